"""The `offline` judge, which needs no key and no network.

Its hash covers the versions of its features and rules. A change to what it decides must come as a new version
beside the others.
"""

from judges.offline.judge import probability, versions, yardstick

__all__ = ["probability", "versions", "yardstick"]
