"""Lets a function of runs and labels take paths and frames for both, as `judges.reading.arguments` does for runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias, TypeVar, Union

from adjudication.files import LabelFile, read_labels
from adjudication.files.by_id import read_by_id
from adjudication.labels import Labels
from adjudication.sampling import Sample
from judges.errors import InputError
from judges.reading.arguments import Arguments, RunLike, RunsLike, read_run_arguments, reading_first
from judges.reading.memory import Readable, is_pandas
from judges.runs import Run

if TYPE_CHECKING:
    import pandas as pd

P = ParamSpec("P")
R = TypeVar("R")

LabelsLike: TypeAlias = Labels | LabelFile | Readable
ById = Mapping[str, float | str | None]
ByIdLike: TypeAlias = Union[ById, "pd.Series[Any]", Readable]


def _read_runs_and_labels(arguments: Arguments) -> None:
    read_run_arguments(arguments)
    labels = arguments.get("labels")
    if isinstance(labels, LabelFile):
        arguments["labels"] = labels.labels
    elif "labels" in arguments and not isinstance(labels, Labels):
        runs = arguments.get("runs") or [arguments[name] for name in ("run", "a", "b") if name in arguments]
        arguments["labels"] = read_labels(arguments["labels"], runs).labels


def _read_labels_by_id(arguments: Arguments) -> None:
    labels = arguments["labels"]
    if isinstance(labels, Labels | LabelFile):
        cause = "a sample has only ids, and these labels are known by their items' texts."
        raise InputError(cause, fix="Call adjudication.people_score(run, labels), or give a dict of labels by id.")
    if is_pandas(labels, "Series"):
        arguments["labels"] = labels.dropna().to_dict()
    elif not isinstance(labels, Mapping):
        arguments["labels"] = read_by_id(labels)


def takes_labelled_run(
    function: Callable[Concatenate[Run, Labels, P], R],
) -> Callable[Concatenate[RunLike, LabelsLike, P], R]:
    return reading_first(function, _read_runs_and_labels)


def takes_two_labelled_runs(
    function: Callable[Concatenate[Run, Run, Labels, P], R],
) -> Callable[Concatenate[RunLike, RunLike, LabelsLike, P], R]:
    return reading_first(function, _read_runs_and_labels)


def takes_labelled_runs(
    function: Callable[Concatenate[Sequence[Run], Labels, P], R],
) -> Callable[Concatenate[RunsLike, LabelsLike, P], R]:
    return reading_first(function, _read_runs_and_labels)


def takes_name_and_labelled_runs(
    function: Callable[Concatenate[str, Sequence[Run], Labels, P], R],
) -> Callable[Concatenate[str, RunsLike, LabelsLike, P], R]:
    return reading_first(function, _read_runs_and_labels)


def takes_file_and_runs(
    function: Callable[Concatenate[Readable, Sequence[Run], P], R],
) -> Callable[Concatenate[Readable, RunsLike, P], R]:
    return reading_first(function, read_run_arguments)


def takes_labels_by_id(
    function: Callable[Concatenate[Sample, ById, P], R],
) -> Callable[Concatenate[Sample, ByIdLike, P], R]:
    return reading_first(function, _read_labels_by_id)
