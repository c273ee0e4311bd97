"""A tool's records whose score is a preference for the system's answer over a baseline's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from judges.formats.format import ReadOptions
from judges.formats.records.tools import Record, read_tool
from judges.runs import Item, Run
from judges.runs.item import Rival


def read_preferences(
    records: Sequence[Record], options: ReadOptions, origins: Mapping[str, str], notes: Sequence[str] = ()
) -> list[Run]:
    """As `read_tool`, for records whose field `rival` has the baseline's side of the pair."""
    runs = read_tool(records, replace(options, scale=None), origins, notes)
    for run in runs:
        if run.source.mapping.get("score", origins["score"]) == origins["score"]:
            for item in run.items:
                as_pair(item, item.origin.cells["@rival"])
    return runs


def as_pair(item: Item, rival: Rival) -> None:
    """Where a verdict has two votes, the baseline's answer was shown first in the first."""
    item.rival = rival
    for verdict in item.verdicts:
        if verdict.votes and len(verdict.votes) == 2:
            verdict.votes[0].order, verdict.votes[1].order = "ab", "ba"
