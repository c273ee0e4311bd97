"""Files as people save them: any encoding, separator or compression."""

from judges.files.documents import Document, read_table
from judges.files.opening import file_hash, read_text
from judges.files.table import Row, Table, fold, is_blank
from judges.files.writing import check_writable, write_bytes, write_table, write_text

__all__ = [
    "Document",
    "Row",
    "Table",
    "check_writable",
    "file_hash",
    "fold",
    "is_blank",
    "read_table",
    "read_text",
    "write_bytes",
    "write_table",
    "write_text",
]
