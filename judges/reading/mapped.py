"""How one file is read, column by column."""

from dataclasses import replace
from pathlib import Path

from judges.advice import Advice, ColumnSummary, Question, Sentence
from judges.formats import ReadOptions
from judges.reading.asking import choice_of, columns_of
from judges.reading.loading import Loader
from judges.reading.saved import save_mapping
from judges.result import Result
from judges.runs.preferences import lacks_score


class MappedFile(Result):
    file: str
    format: str
    rows: int
    mapping: dict[str, str]
    columns: list[ColumnSummary]
    scores: dict[str, float | None] = {}
    """The score of each run in the file."""
    question: Question | None = None
    saved: str | None = None
    """The name of the mapping in `judges.toml` that applies to it."""
    is_new: bool = False
    """Whether that mapping has just been saved."""
    options: list[str] = []
    """The options that have just been saved."""
    replaced: list[str] = []
    """The options that the mapping had before, if they have changed."""
    notes: list[Sentence] = []


def mapped_run(file: Path, loader: Loader) -> MappedFile:
    loader = replace(loader, optional=())
    runs = loader.checked(loader.systems(file))
    source = runs[0].source
    return MappedFile(
        file=str(file),
        format=source.format,
        rows=sum(len(run.items) for run in runs),
        mapping=source.mapping,
        columns=columns_of(runs),
        scores={} if any(map(lacks_score, runs)) else choice_of(Advice(), runs).scores,
        question=source.ask() if source.ask else None,
        saved=source.saved.name if source.saved else None,
        notes=source.notes,
    )


def remember(mapped: MappedFile, loader: Loader) -> MappedFile:
    file = Path(mapped.file)
    options = ReadOptions(file, loader.mapping, loader.scale, loader.format, (), loader.verdicts, loader.encoding)
    reference = Path(str(loader.reference)).as_posix() if loader.reference else None
    saving = save_mapping(replace(options, reference=reference), drop_reasoning=loader.drop_reasoning)
    now, before = saving.saved.flags, saving.replaced.flags if saving.replaced else []
    replaced = [] if set(before) == set(now) else before
    return mapped.model_copy(update={"saved": saving.saved.name, "is_new": True, "options": now, "replaced": replaced})
