"""The options of every command that reads runs."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judges.errors import InputError
from judges.reading import Loader
from judges.runs import Run
from judges.runs.slicing import Clause
from judges.wording import quoted
from judges_app.cli.groups import once_each, options_in

RunPath = Annotated[Path, Argument(metavar="RUN", help="A file or a folder.", show_default=False)]
RunPaths = Annotated[list[Path], Argument(metavar="RUN", help="Files or folders.", show_default=False)]
By = Annotated[
    list[str] | None,
    Option(
        "--by",
        metavar="KEY",
        help="Give a score for each value of this field or tag. Repeat it for a two-way table. "
        "KEY:10,45 groups numbers into ranges.",
    ),
]
Percent = Annotated[bool, Option("--percent", help="Show the grades of axes on a scale from 0 to 100.")]

_option = options_in("Reading runs")


def comma_separated(values: list[str] | None) -> list[str]:
    """The values of an option that may be repeated, or given once with commas."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


@dataclass(frozen=True)
class Reading:
    reference: Annotated[
        Path | None, _option("--reference", "The benchmark's file of questions, references and categories.", "FILE")
    ] = None
    maps: Annotated[
        list[str] | None,
        _option(
            "--map",
            "Say which column holds a field, as in answer=output. With no PATH, the field is not read.",
            "FIELD=PATH",
        ),
    ] = None
    scale: Annotated[str | None, _option("--scale", "The scale of recorded scores, such as 1:5.", "LOW:HIGH")] = None
    only: Annotated[list[str] | None, _option("--only", "Keep only these categories.", "CATEGORY,...")] = None
    skip: Annotated[list[str] | None, _option("--skip", "Leave these categories out.", "CATEGORY,...")] = None
    file_format: Annotated[
        str | None,
        _option(
            "--from",
            "The tool that wrote the file, such as promptfoo. Give inferred to go by column names alone.",
            "FORMAT",
        ),
    ] = None
    where: Annotated[
        list[str] | None,
        _option("--where", 'Keep only the items that match KEY=A,B, KEY!=A or "KEY>=N". May be repeated.', "CLAUSE"),
    ] = None
    verdicts: Annotated[
        list[str] | None,
        _option(
            "--verdicts",
            "Give scores to the file's own verdict words, as in A=1,B=0. A word with no score means unjudged.",
            "WORD=SCORE,...",
        ),
    ] = None
    encoding: Annotated[str | None, _option("--encoding", "The encoding of files that are not Unicode.", "NAME")] = None
    drop_reasoning: Annotated[
        bool, _option("--drop-reasoning", "Keep only what follows a model's raw reasoning in its answers.")
    ] = False
    axis: Annotated[
        str | None, _option("--axis", "Score this quality, such as faithfulness, instead of correctness.", "NAME")
    ] = None

    def load(self, path: Path, by: Sequence[str] | None = None) -> Run:
        return self.load_each([path], by)[0]

    def load_each(
        self,
        paths: Iterable[Path],
        by: Sequence[str] | None = None,
        *,
        labels: Sequence[Path] = (),
    ) -> list[Run]:
        """`labels` are the command's label files, which a mapping may be meant for."""
        loader = replace(self.beside_labels(labels), keys=by or (), paths=list(paths))
        return loader.checked([loader.run(path) for path in loader.paths])

    @property
    def mapping(self) -> dict[str, str]:
        return once_each("--map", map(_field_and_path, self.maps or ()))

    @property
    def words(self) -> dict[str, float | None]:
        return once_each("--verdicts", map(_word_and_score, comma_separated(self.verdicts)))

    @cached_property
    def loader(self) -> Loader:
        return self.beside_labels(())

    def beside_labels(self, labels: Sequence[Path]) -> Loader:
        optional = []
        if labels and self.maps:
            from adjudication.files.mapping import fields_for_labels

            optional = fields_for_labels(list(labels), self.mapping, self.encoding)
        return Loader(
            reference=self.reference,
            mapping=self.mapping,
            scale=_low_and_high(self.scale) if self.scale else None,
            only=comma_separated(self.only),
            skip=comma_separated(self.skip),
            format=self.file_format,
            where=[*map(Clause.parse, self.where or ())],
            verdicts=self.words,
            encoding=self.encoding,
            drop_reasoning=self.drop_reasoning,
            axis=self.axis,
            optional=optional,
        )


def _field_and_path(text: str) -> tuple[str, str]:
    field, equals, path = text.partition("=")
    if not equals:
        raise InputError(f"--map {quoted(text)} has no =.", fix="Write it as in: --map answer=output.text")
    return field.strip(), path.strip()


def _word_and_score(text: str) -> tuple[str, float | None]:
    word, _, score = map(str.strip, text.rpartition("="))
    with suppress(ValueError):
        if word:
            return word, float(score) if score else None
    raise InputError(f"--verdicts {quoted(text)} is not WORD=SCORE.", fix="Write it as in: --verdicts 'A=1,B=0,-1='")


def _low_and_high(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        low = high = 0
    if not (low < high and math.isfinite(high - low)):
        raise InputError(f"--scale {quoted(text)} is not a range.", fix="Write it as in: --scale 1:5")
    return low, high
