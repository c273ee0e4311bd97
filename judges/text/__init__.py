"""Matching answers against references.

Frozen judges rest on this package, and their hashes cover `MATCHER_VERSION`. A change to what it finds
must come as a new version beside this one.
"""

from judges.text.leaks import find_leak, match_secret
from judges.text.matching import (
    MATCHER_VERSION,
    MATCHERS,
    Match,
    Matcher,
    find_excerpt,
    find_verbatim,
    is_error_message,
    match,
    matching_words,
)
from judges.text.numerals import find_with_whole_numbers
from judges.text.tokens import Span, overlap, words

__all__ = [
    "MATCHERS",
    "MATCHER_VERSION",
    "Match",
    "Matcher",
    "Span",
    "find_excerpt",
    "find_leak",
    "find_verbatim",
    "find_with_whole_numbers",
    "is_error_message",
    "match",
    "match_secret",
    "matching_words",
    "overlap",
    "words",
]
