"""The database: one engine, every table, and one history of migrations.

Importing this package is cheap. SQLModel loads only once a store is opened or a table is imported.
"""

from judges.errors import StoreError
from judges.store.location import find_store, open_store

__all__ = ["StoreError", "find_store", "open_store"]
