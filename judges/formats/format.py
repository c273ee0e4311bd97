"""What a format knows, and the table of formats."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from judges.advice import Scale
from judges.files.frames import Frame
from judges.plugins import Registry
from judges.runs import Run

INFERRED = "inferred"
"""Stands for the format of a file that none of `FORMATS` reads."""

_EXTENSIONS = re.compile(r"(\.(jsonl?|ndjson|csv|tsv|txt|xlsx|parquet|eval|gz)|\.eval-results.*)+$", re.IGNORECASE)


@dataclass(frozen=True)
class ReadOptions:
    """The file, and what the user said of it."""

    file: Path
    mapping: Mapping[str, str] = field(default_factory=dict)
    scale: Scale | None = None
    format: str | None = None
    """A name in `FORMATS`, or `INFERRED`, to use whatever the file looks like."""
    keys: Sequence[str] = ()
    """What the command slices or groups by. Such a column is kept as a tag, and may tell conditions apart."""
    verdicts: Mapping[str, float | None] = field(default_factory=dict)
    """The score that each of the file's own words stands for; `None` for no verdict."""
    encoding: str | None = None
    """The encoding to use if the file is not Unicode."""
    axes: Sequence[str] = ()
    """The declared axes. A column of such a name holds grades on it, and is not offered as the score."""
    sheet: str | None = None
    """The sheet to read, if the file is a workbook."""
    is_scale_saved: bool = False
    """Whether the scale is remembered from another file of this shape, which may have had another judge."""
    reference: str | None = None
    """The benchmark's own file, which is joined after reading."""
    frame: Frame | None = None
    """The rows, where they were given in memory. `file` then only names them."""


class Format(Protocol):
    """Reads one tool's files. A module with these two functions will do.

    A document is a `Table` for flat files and JSON Lines, and the value itself for JSON.
    """

    def recognises(self, document: Any) -> bool:
        """Whether the file is this tool's. Go only by what no other tool's files have."""

    def read(self, document: Any, options: ReadOptions) -> list[Run]:
        """A run for each system or judge. One that is given no name is called after its file."""


FORMATS: Registry[Format] = Registry(
    "judges.formats",
    "format",
    {
        "native": "judges.formats.native",
        "inspect": "judges.formats.inspect",
        "promptfoo": "judges.formats.promptfoo",
        "deepeval": "judges.formats.deepeval",
        "lm-eval": "judges.formats.lm_eval",
        "openai-evals": "judges.formats.openai_evals",
        "helm": "judges.formats.helm",
        "mlflow": "judges.formats.mlflow",
        "mt-bench": "judges.formats.mt_bench",
        "alpacaeval": "judges.formats.alpacaeval",
        "arena-hard": "judges.formats.arena_hard",
        "pairs": "judges.formats.pairs",
        "langfuse": "judges.formats.langfuse",
        "simpleqa": "judges.formats.simpleqa",
        "ragas": "judges.formats.ragas",
        "export": "judges.formats.export",
    },
)


def run_name_for(path: Path) -> str:
    """The file's name without its extensions."""
    return _EXTENSIONS.sub("", path.name or path.resolve().name) or path.name
