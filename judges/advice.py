"""What to do next: commands to suggest, and the question to ask where a file can be read in more than one way."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field, InstanceOf, PlainSerializer

from judges.errors import InputError
from judges.result import Result
from judges.wording import listing, percent, shell_words

Scale = tuple[float, float]

FRAME = "<frame "
"""Opens what stands for the path of rows that were given in memory."""

_IN_PYTHON = {"show": "call judges.show(run).", "labels import": "call adjudication.read_labels(frame, runs)."}


@dataclass(frozen=True)
class Command:
    """One of our commands. Each argument is as it is typed in a shell."""

    name: str
    arguments: tuple[str, ...] = ()

    def plus(self, *words: object) -> "Command":
        return Command(self.name, (*self.arguments, shell_words(*words))) if words else self

    def __str__(self) -> str:
        if any(FRAME in argument for argument in self.arguments):
            return self._without_a_file()
        return " ".join(["judges", self.name, *self.arguments])

    def _without_a_file(self) -> str:
        """A frame has no file that a shell could name, so this says what to do in Python."""
        if judge := self._values("--judge"):
            return f'call judges.rescore(runs, "{judge[0]}"), and go on with the runs that it gives.'
        if across := self._values("--across"):
            within = f", within={json.dumps(keys)}" if (keys := self._values("--within")) else ""
            return f'call judges.rank(frame, across="{across[0]}"{within}).'
        return _IN_PYTHON.get(
            self.name, f"save each run with judges.save_run(run, FILE), and give the files to the {self.name} command."
        )

    def _values(self, flag: str) -> list[str]:
        quoted_or_bare = r"""('[^']*'|"[^"]*"|\S+)"""
        return [value.strip("'\"") for value in re.findall(f"{flag} {quoted_or_bare}", " ".join(self.arguments))]


class Step(str):
    """Advice as a sentence. It keeps its parts, so that each screen can set a command apart or put it its own way."""

    lead: str
    command: Command | None = None
    options: tuple[str, ...] = ()
    """Where there is no command: the words to add to the one that was given."""

    @staticmethod
    def run(lead: str, command: Command) -> "Step":
        step = Step(f"{lead}: {command}")
        step.lead, step.command = lead, command
        return step

    @staticmethod
    def add(lead: str, *options: str) -> "Step":
        step = Step(f"{lead}, add {shell_words(*options)}")
        step.lead, step.options = lead, options
        return step

    @property
    def needs_references(self) -> bool:
        """Whether it advises one of the judges that hold an answer against its reference."""
        return any(f"--judge {name}" in self for name in ("verbatim", "offline", "semantic"))


Sentence = Annotated[InstanceOf[Step] | str, PlainSerializer(str, return_type=str)]
"""For a result's field, in which a step would otherwise become plain text."""


@dataclass(frozen=True)
class Advice:
    """Reading options that may settle a question."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    scale: Scale | None = None
    verdicts: Mapping[str, float | None] = field(default_factory=dict)
    hint: str = ""
    """What they mean, where their figure would not tell."""

    @property
    def options(self) -> list[tuple[str, str]]:
        options = [("--map", f"{name}={path}") for name, path in self.mapping.items()]
        if self.scale:
            options.append(("--scale", "{:g}:{:g}".format(*self.scale)))
        if self.verdicts:
            words = (f"{word}=" if score is None else f"{word}={score:g}" for word, score in self.verdicts.items())
            options.append(("--verdicts", ",".join(words)))
        return options

    @property
    def flags(self) -> list[str]:
        """Each option as it is typed in a shell."""
        return [shell_words(*option) for option in self.options]

    def then(self, later: "Advice") -> "Advice":
        mapping, verdicts = {**self.mapping, **later.mapping}, {**self.verdicts, **later.verdicts}
        return Advice(mapping, later.scale or self.scale, verdicts, self.hint or later.hint)


class Choice(Result):
    """Options that have been tried on the file, with what they gave."""

    options: list[str]
    scores: dict[str, float | None] = {}
    """The score of each run that the file then holds."""
    hint: str = ""
    saving: Command | None = Field(default=None, exclude=True)
    """Set where they would not do for the command's other files: the command that saves them for this one."""

    @property
    def outcome(self) -> str:
        known = {name: percent(score) for name, score in self.scores.items() if score is not None}
        figures = [f"{name} {score}" for name, score in known.items()] if len(self.scores) > 1 else [*known.values()]
        gives = f"gives {listing(figures, 4)}" if figures else "gives no score"
        return f"This {self.hint}, and {gives}" if self.hint else f"This {gives}"


class ColumnSummary(Result):
    """One column of a file: an example of a text, or the mean and range of numbers."""

    path: str
    read_as: str | None = None
    example: str | None = None
    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def holds(self) -> str:
        if self.mean is None:
            return self.example or "nothing"
        if self.low == self.high:
            return f"always {self.low:.6g}"
        return f"mean {self.mean:.4g}, from {self.low:.6g} to {self.high:.6g}"


class Question(Result):
    cause: str
    file: str
    place: str = ""
    columns: list[ColumnSummary] = []
    choices: list[Choice] = []
    """The likeliest first."""
    otherwise: Sentence = ""
    """What to do if none of them is meant."""
    ranking: Command | None = Field(default=None, exclude=True)
    """The command that takes the file if it turns out to hold several systems."""


class UnsettledError(InputError):
    """The file can be read only with further options. `fix` is what to do where none of the `advice` is meant."""

    def __init__(self, cause: str, advice: Sequence[Advice], *, file: Path, place: str = "", fix: str = "") -> None:
        super().__init__(cause, file=file, place=place, fix=fix)
        self.advice = advice
        self.columns: list[ColumnSummary] = []


class QuestionError(InputError):
    """The file leaves a choice, and these are the options that work."""

    def __init__(self, question: Question) -> None:
        lines = [f"{choice.outcome}: {shell_words(*choice.options)}" for choice in question.choices if choice.options]
        fix = "\n".join(filter(None, [*lines, question.otherwise]))
        super().__init__(question.cause, file=question.file, place=question.place, fix=fix)
        self.question = question
