"""Runs, and what they know of their judges and their files."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from pydantic import ConfigDict, Field

from judges.advice import Choice, Command, Question, QuestionError, Sentence, UnsettledError
from judges.display import Displayed, one_line
from judges.errors import InputError
from judges.result import Result
from judges.runs.axis import Axis
from judges.runs.item import Item, Seed, Verdict
from judges.runs.saved import SavedMapping
from judges.runs.stored import Stored
from judges.wording import count, listing, quoted, shell_words


class JudgeRecord(Stored):
    """A judge as a run records it. Without a hash it is unfrozen: known only from a file."""

    name: str
    hash: str | None = None
    model: str | None = None
    definition: dict[str, Any] | None = None
    """A frozen judge in full: all that its hash covers."""
    scale: tuple[float, float] | None = None
    """The scale on which its tool reports it, if that is not 0 to 1."""
    axis: Axis | None = None
    """The axis that its scores are on, if it has a name."""
    main: bool = True
    """Whether its scores say if an answer is correct, which is the main axis. It may have a named axis as well."""
    chooses_answers: bool = False
    """Whether its verdicts carry the answers that they are about. See `Verdict.answer`."""
    axes_scale: tuple[float, float] | None = None
    """The scale that its file or the user gives for the grades in its verdicts' `axes`."""
    graded: dict[str, Axis] = Field(default_factory=dict)
    """The scale and direction of each of those grades, where its file records them."""

    @property
    def signature(self) -> str:
        """What is printed beside every score."""
        return f"{self.name} #{self.hash[:8]}" if self.hash else f"{self.name} (unfrozen)"

    def __repr__(self) -> str:
        return one_line(self, {"signature": self.signature, "model": self.model, "axis": self.axis and self.axis.name})

    __str__ = __repr__


class Stated(Stored):
    """A score that a file states, as opposed to one computed from items."""

    score: float | None = None
    items: int | None = None
    f1: float | None = None
    decimals: int | None = None
    """How many decimals of the fraction the file gave, which bounds its rounding error."""


class Summary(Stated):
    categories: dict[str, Stated] = Field(default_factory=dict)


class ExportPage(Result):
    """A file's place in an export that its tool gives out in pages."""

    entries: str
    """What the export lists, in the plural. A folder may hold several exports."""
    number: int | None = None
    total: int | None = None
    has_cursor: bool = False
    """Where pages have no numbers, each but the last points to the next."""


def missing_pages(pages: Sequence[ExportPage]) -> list[str]:
    """For each export that lacks pages, a phrase that says how much of it is there."""
    found = []
    for entries in dict.fromkeys(page.entries for page in pages):
        own = [page for page in pages if page.entries == entries]
        held, total = len({page.number for page in own if page.number}), max(page.total or 0 for page in own)
        if held < total:
            found.append(f"{held:,} of {total:,} pages of {entries}")
        elif all(page.has_cursor for page in own):
            found.append(f"{count(len(own), 'page')} of {entries}, and more follow")
    return found


class Source(Result):
    """How a run was read."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    path: str = ""
    format: str = ""
    files: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each file read, by its path."""
    pages: list[ExportPage] = Field(default_factory=list, exclude=True)
    """One for each file that is a page of an export."""
    mapping: dict[str, str] = Field(default_factory=dict)
    also_read: dict[str, str] = Field(default_factory=dict, exclude=True)
    """The paths of the fields that `--map` does not take, such as the reader."""
    notes: list[Sentence] = Field(default_factory=list)
    options: list[str] = Field(default_factory=list)
    """The command-line options that read it the same way again."""
    categories: list[str] = Field(default_factory=list)
    """The run's categories before `--only` and `--skip` chose among them."""
    is_selection: bool = False
    """Whether `--only`, `--skip` or `--where` chose its items."""
    where: list[str] = Field(default_factory=list)
    """The clauses that it was sliced by."""
    whole: "Run | None" = Field(default=None, exclude=True, repr=False)
    """The run that it is a slice of."""
    other_names: list[str] = Field(default_factory=list, exclude=True)
    """What it may have been called when it was labelled: the runs that it was merged or exported from."""
    conditions: dict[str, str] = Field(default_factory=dict)
    """What sets it apart from the other runs of the same items in its file or folder, such as a dose."""
    grouped_by: str = "category"
    """What the items' `category` holds: see `regroup`."""
    declared: list[Axis] = Field(default_factory=list, exclude=True)
    """The axes of `judges.toml`."""
    axis: str | None = None
    """The axis that the user chose as the score."""
    all_axes: "Run | None" = Field(default=None, exclude=True, repr=False)
    """The run with all its axes, if this one shows a single axis of it."""
    scale: tuple[float, float] | None = Field(default=None, exclude=True)
    """The scale that the file states for its grades. A `max_score` is not used, as it may be the sum of the axes."""
    saved: SavedMapping | None = Field(default=None, exclude=True)
    """The options that `judges.toml` remembers for files with these columns."""
    unsettled: UnsettledError | None = Field(default=None, exclude=True, repr=False)
    """Set where its file has columns that could be the score, and nothing says which is."""
    ask: Callable[[], Question] | None = Field(default=None, exclude=True, repr=False)
    """Builds the question that settles `unsettled`. It reads the file again, so it is called only when needed."""


class Run(Displayed, Stored):
    """One system's items, with the verdicts of any number of judges. A summary-only run has no items."""

    name: str = "run"
    config: dict[str, Any] = Field(default_factory=dict)
    """Recorded settings. `system`, `reader`, `benchmark` and `variant` go by these names in every run."""
    judges: dict[str, JudgeRecord] = Field(default_factory=dict)
    primary: str | None = None
    """The key of the judge that commands report. It is `None` if there is no judge, or nothing says which to report."""
    axis_judges: dict[str, str] = Field(default_factory=dict)
    """For each axis that was rescored, the key of the judge that commands report."""
    axis: Axis | None = Field(default=None, exclude=True, validation_alias="_axis")
    """Set if this is a view of one axis. The run then has only that axis's judges, and its scores are merits."""
    summary: Summary | None = None
    items: list[Item] = Field(default_factory=list)
    source: Source = Field(default_factory=Source, exclude=True, validation_alias="_source")

    @property
    def judge(self) -> JudgeRecord | None:
        return self.judges.get(self.primary) if self.primary else None

    @property
    def lacks_headline(self) -> bool:
        """Whether it has verdicts, but nothing says which of them are its score."""
        return self.primary is None and bool(self.judges or self.source.unsettled)

    def question(self) -> Question | None:
        """What to ask, if it holds measures and nothing says which is its score."""
        if not self.lacks_headline:
            return None
        if self.source.ask:
            return self.source.ask()
        choices = []
        for key, judge in self.judges.items():
            scores = [score for item in self.items if (score := item.score(key)) is not None]
            options = ["--axis", judge.axis.name] if judge.axis else ["--judge", key]
            choices.append(Choice(options=options, scores={self.name: sum(scores) / len(scores) if scores else None}))
        cause = f"holds verdicts of {listing(list(self.judges), 8)}, and nothing says which is its score."
        return Question(cause=cause, file=self.location, choices=choices)

    def require_headline(self) -> None:
        """Raises the question of which verdicts are the score, if that is open."""
        if question := self.question():
            raise QuestionError(question)

    @property
    def location(self) -> str:
        """What messages and suggested commands call it: its path, or its name if it was read from no file."""
        return self.source.path or self.name

    @property
    def whole(self) -> "Run":
        """The run before `--where`, which is what labels and samples belong to."""
        return self.source.whole or self

    @property
    def taken_out(self) -> int:
        """How many items have been deleted from its file since a frozen judge scored it."""
        is_rescored = self.judge and self.judge.hash and self.source.format == "native"
        stated = self.summary.items if is_rescored and self.summary else None
        return max(0, (stated or 0) - len(self.by_id())) if self.items else 0

    @property
    def seeds(self) -> list[Seed]:
        return list(dict.fromkeys(item.seed for item in self.items))

    def by_id(self) -> dict[str, list[Item]]:
        """Each distinct item, with its repeats over seeds."""
        repeats: dict[str, list[Item]] = {}
        for item in self.items:
            repeats.setdefault(item.id, []).append(item)
        return repeats

    def find_judge(self, wanted: str) -> str | None:
        """The key of the judge with this key, hash or name. A bare name will do where the run holds one version."""
        if wanted in self.judges:
            return wanted
        exact = (key for key, judge in self.judges.items() if wanted in (judge.hash, judge.name))
        versions = [key for key, judge in self.judges.items() if judge.hash and judge.name.split("@")[0] == wanted]
        return next(exact, versions[0] if len(versions) == 1 else None)

    def under(self, judge: str) -> Self:
        """The same run, reporting another of its judges. A stated score belongs to the first judge, and is dropped."""
        key = self.find_judge(judge)
        if key is None:
            raise InputError(
                f"holds no verdicts of {quoted(judge)}; it has {listing(list(self.judges)) or 'none'}.",
                file=self.location,
                fix="Rescore the run under that judge first.",
            )
        run = self.model_copy(update={"primary": key, "summary": self.summary if key == self.primary else None})
        if self.judges[key].chooses_answers:
            run.items = [item.as_answered_for(key) for item in self.items]
        return run

    def with_items(self, items: Sequence[Item]) -> Self:
        """A part of the run. The stated summary described the whole, so it is left behind."""
        return self.model_copy(update={"items": list(items), "summary": None})

    def key_for(self, judge: JudgeRecord) -> str:
        """The key that this judge has or would get here. Only equal hashes make two judges one."""
        key = self.find_judge(judge.hash) if judge.hash else None
        if key is None:
            key, copies = judge.name, 1
            while key in self.judges:
                copies += 1
                key = f"{judge.name} ({copies})"
        return key

    def with_verdicts(self, judge: JudgeRecord, verdicts: Sequence[Verdict | None]) -> Self:
        """A copy with one verdict (or none) added to each item, in order. The judge is then the one for its axis."""
        key = self.key_for(judge)
        items = [
            item
            if verdict is None
            else item.model_copy(update={"verdicts": [*item.verdicts, verdict.model_copy(update={"judge": key})]})
            for item, verdict in zip(self.items, verdicts, strict=True)
        ]
        judged = self.model_copy(update={"items": items, "judges": {**self.judges, key: judge}})
        if judge.axis and not judge.main and not self.axis:
            judged.axis_judges = {**self.axis_judges, judge.axis.name: key}
            return judged
        return judged.under(key)


def command_for(name: str, *runs: Run) -> Command:
    """The command that reads these runs as they were read."""
    return Command(name, (shell_words(*(run.location for run in runs)), *runs[0].source.options))
