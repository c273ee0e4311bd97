"""Tools' files, each read by its own rules: a module per format."""

from judges.formats.format import ReadOptions
from judges.formats.records.rows import read_records

__all__ = ["ReadOptions", "read_records"]
