"""What a report is made of. A view turns a result into a page; the terminal, Markdown and HTML each draw it.

All text in a page is plain text. Escaping is the renderer's job.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from judges.advice import Step
from judges.findings import Finding
from judges.result import Interval
from judges.runs import JudgeRecord, Message, Run
from judges.runs.conversation import around_question
from judges.text import Span
from judges.wording import count, quoted


@dataclass(frozen=True)
class Conclusion:
    """The answer, which comes first: one sentence, and a few that qualify it."""

    headline: str
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Notes:
    """Quiet lines: how a file was read, what a column means."""

    lines: Sequence[str]
    title: str = ""


@dataclass(frozen=True)
class Steps:
    """Commands to choose from."""

    title: str
    steps: Sequence[Step]


@dataclass(frozen=True)
class Listing:
    """Text whose lines must stay as they are, such as a prompt or a diff."""

    text: str
    title: str = ""


@dataclass(frozen=True)
class Grid:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    totals: Sequence[Sequence[str]] = ()
    """Rows set off below the others."""
    text_columns: int = 1
    """How many leading columns hold words; the others hold figures and are aligned right."""
    note: str = ""
    step: Step | None = None
    """What to run for more. A table for a paper leaves it out."""

    def noted(self, caption: str) -> str:
        """The caption, and what the note adds to it."""
        added = [part for part in re.split(r"(?<=\.) ", self.note) if part and f" {part} " not in f" {caption} "]
        return " ".join([caption, *added])


@dataclass(frozen=True)
class Point:
    label: str
    value: float | None
    interval: Interval | None = None
    series: str = ""


@dataclass(frozen=True)
class Chart:
    """Fractions with their intervals. Only HTML draws it, so a table must give the same figures."""

    title: str
    points: Sequence[Point]
    signed: bool = False
    """Gaps in points around zero, rather than percentages."""


@dataclass(frozen=True)
class Quote:
    label: str
    text: str
    excerpt: Span | None = None
    folded: str = ""
    """What stands for the text where it is folded: in HTML until it is opened, and elsewhere always."""


def asked(question: str | None, references: Sequence[str], messages: Sequence[Message]) -> list[Quote]:
    """How an example opens, as far as the run has these texts."""
    earlier, steps = around_question(messages, question)
    quotes = (
        turns("earlier", earlier),
        Quote("question", question or ""),
        turns("then", steps),
        Quote("reference", " | ".join(references)),
    )
    return [quote for quote in quotes if quote.text]


def turns(label: str, messages: Sequence[Message]) -> Quote:
    """Folded to the last of them."""
    said = [f"{message.speaker}: {message.text}" for message in messages]
    if len(said) < 2:
        return Quote(label, "".join(said))
    folded = f"({count(len(said) - 1, 'turn')} before) {messages[-1].speaker}: {quoted(messages[-1].text, 160)}"
    return Quote(label, "\n\n".join(said), folded=folded)


@dataclass(frozen=True)
class Example:
    heading: str
    quotes: Sequence[Quote]


@dataclass
class Examples:
    """Items with their texts. HTML has them all, searchable; the terminal and Markdown show the first `shown`."""

    title: str
    examples: Iterable[Example]
    """A generator costs nothing where none is shown, since only HTML then reads it."""
    shown: int = 0

    def __post_init__(self) -> None:
        if self.shown:
            self.examples = list(self.examples)


@dataclass(frozen=True)
class Findings:
    findings: Sequence[Finding]


Block = Conclusion | Notes | Steps | Listing | Grid | Chart | Examples | Findings


@dataclass(frozen=True)
class Page:
    title: str
    blocks: Sequence[Block]
    runs: Sequence[Run] = ()
    """For the provenance: their files' hashes and their judges are listed."""
    judges: Sequence[JudgeRecord] = ()
    """Further judges for the provenance."""
    facts: dict[str, str] = field(default_factory=dict)
    """Further lines for the provenance, such as label counts."""

    @property
    def grids(self) -> list[Grid]:
        """Its tables, each with a title that no other has."""
        found: dict[str, Grid] = {}
        for grid in (block for block in self.blocks if isinstance(block, Grid) and (block.rows or block.totals)):
            title = grid.title or self.title
            title += f", by {grid.columns[0]}" if title in found and grid.columns[0] else ""
            title += f", part {len(found) + 1}" if title in found else ""
            found[title] = replace(grid, title=title)
        return list(found.values())

    @property
    def where(self) -> list[str]:
        """The clauses that the runs were sliced by."""
        return list(dict.fromkeys(clause for run in self.runs for clause in run.source.where))

    def naming_its_slice(self) -> "Page":
        """A slice's score must not be taken for the whole run's."""
        if not self.where or not self.blocks or not isinstance(first := self.blocks[0], Conclusion):
            return self
        details = [f"Only the items where {' and '.join(self.where)}.", *first.details]
        return replace(self, blocks=[replace(first, details=details), *self.blocks[1:]])
