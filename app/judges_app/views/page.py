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
    method: str = ""
    """How its figures were tested, which the short report leaves out."""
    test_columns: int = 0
    """How many of the last columns give such tests, and are left out too."""
    is_detail: bool = False
    """The short report leaves out the whole table. In the full one it keeps its place."""

    def in_brief(self) -> "Grid":
        kept = len(self.columns) - self.test_columns
        rows, totals = ([row[:kept] for row in part] for part in (self.rows, self.totals))
        return replace(self, columns=self.columns[:kept], rows=rows, totals=totals, method="", test_columns=0)

    def in_full(self) -> "Grid":
        return replace(self, note=f"{self.note} {self.method}".strip(), method="", test_columns=0)

    def noted(self, caption: str) -> str:
        """The caption, followed by the sentences of the note that it does not already have."""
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
    has_verdict: bool = False
    """Its label says how it was judged, so a search looks at the label too."""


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
    """The turns of a conversation, of which only the last shows while they are folded."""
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
    routine: Sequence[Finding] = ()
    """Those that nearly every run gets, which share one line."""

    def in_brief(self) -> "Findings":
        routine = [finding for finding in self.findings if finding.in_brief]
        return Findings([finding for finding in self.findings if not finding.in_brief], routine)

    @property
    def routine_line(self) -> str:
        caveats = dict.fromkeys(finding.in_brief for finding in self.routine)
        return f"Keep in mind: {'; '.join(caveats)}."

    @property
    def routine_step(self) -> str | None:
        """The first command that they advise, unless another finding has given it."""
        given = {finding.next_step for finding in self.findings}
        steps = (finding.next_step for finding in self.routine if finding.level == "warning")
        return next((step for step in steps if isinstance(step, Step) and step not in given), None)


@dataclass(frozen=True)
class Quotation:
    """A sentence to copy."""

    lead: str
    text: str


Block = Conclusion | Notes | Steps | Listing | Quotation | Grid | Chart | Examples | Findings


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
    has_labels: bool = False
    """Whether any label went into its figures."""
    details: Sequence[Block] = ()
    """What `--details` adds, and what a web page folds away."""
    about_details: str = ""
    """A few words on what they hold."""
    paper_table: Grid | None = None
    """The one table that goes into a paper, if there is such a one."""

    def folded(self) -> "Page":
        """The short report, with all that it leaves out among its details."""
        blocks: list[Block] = []
        left_out: list[Block] = []
        for block in self.blocks:
            if isinstance(block, Grid) and block.is_detail:
                left_out.append(block)
                continue
            brief = block.in_brief() if isinstance(block, Grid | Findings) else block
            blocks.append(brief)
            if isinstance(block, Grid) and block.test_columns:
                left_out.append(block)
            elif isinstance(block, Grid) and block.method:
                left_out.append(Notes([block.method]))
            elif isinstance(brief, Findings):
                left_out.append(Findings(brief.routine))
        return replace(self, blocks=blocks, details=_in_full([*left_out, *self.details]))

    def unfolded(self) -> "Page":
        return replace(self, blocks=_in_full([*self.blocks, *self.details]), details=())

    @property
    def grids(self) -> list[Grid]:
        """Its tables, each with a title that no other has."""
        found: dict[str, Grid] = {}
        for grid in self.unfolded().blocks:
            if not isinstance(grid, Grid):
                continue
            title = grid.title or self.title
            if title in found and grid.columns[0]:
                title += f", by {grid.columns[0]}"
            if title in found:
                title += f", part {len(found) + 1}"
            found[title] = replace(grid, title=title)
        return list(found.values())

    @property
    def where(self) -> list[str]:
        """The clauses that the runs were sliced by."""
        return list(dict.fromkeys(clause for run in self.runs for clause in run.source.where))

    def naming_its_slice(self) -> "Page":
        """Says which items `--where` kept, so that their score is not taken for the whole run's."""
        if not self.where or not self.blocks or not isinstance(first := self.blocks[0], Conclusion):
            return self
        details = [f"Only the items where {' and '.join(self.where)}.", *first.details]
        return replace(self, blocks=[replace(first, details=details), *self.blocks[1:]])


def _in_full(blocks: Iterable[Block]) -> list[Block]:
    return [block.in_full() if isinstance(block, Grid) else block for block in blocks if not _is_empty(block)]


def _is_empty(block: Block) -> bool:
    match block:
        case Grid():
            return not (block.rows or block.totals)
        case Notes():
            return not block.lines
        case Findings():
            return not block.findings
    return False
