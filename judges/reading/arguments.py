"""Lets a function of runs take paths and frames too. The function itself is still given runs.

An argument is read by its parameter's name, and all others pass through. The `takes_` functions differ only in the
type that they give it.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence, ValuesView
from functools import wraps
from os import PathLike
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias, TypeVar, Union

from judges.reading.loading import load_run, load_runs
from judges.reading.memory import Readable, is_pandas, not_taken
from judges.runs import Run

if TYPE_CHECKING:
    import pandas as pd

P = ParamSpec("P")
R = TypeVar("R")

RunLike: TypeAlias = Run | Readable
# This has only one kind of sequence. With two, a type checker would refuse a mixed list.
RunsLike: TypeAlias = Union[Run, str, PathLike[str], "pd.DataFrame", Sequence[RunLike | Mapping[str, Any]]]
Arguments = dict[str, Any]


def as_run(given: RunLike) -> Run:
    return given if isinstance(given, Run) else load_run(given)


def as_runs(given: RunsLike) -> list[Run]:
    return list(map(as_run, _each(given)))


def _each(given: Any) -> list[Any]:
    """A list of dicts is the rows of one run."""
    if isinstance(given, Run | str | PathLike) or is_pandas(given, "DataFrame"):
        return [given]
    if not isinstance(given, list | tuple | Iterator | ValuesView):
        raise not_taken(given, "runs", "a run, a path, a pandas DataFrame, a list of dicts, or a list of any of these")
    entries = list(given)
    return [entries] if entries and isinstance(entries[0], Mapping) else entries


def read_run_arguments(arguments: Arguments) -> None:
    for name in arguments.keys() & {"run", "a", "b", "planted"}:
        arguments[name] = as_run(arguments[name])
    for name in arguments.keys() & {"runs", "rescored"}:
        arguments[name] = as_runs(arguments[name])


def _read_systems(arguments: Arguments) -> None:
    within = arguments.get("within") or ()
    keys = [*filter(None, [arguments.get("across")]), *([within] if isinstance(within, str) else within)]
    found = ([one] if isinstance(one, Run) else load_runs(one, keys=keys) for one in _each(arguments["runs"]))
    arguments["runs"] = [run for own in found for run in own]


def reading_first(function: Callable[..., R], read: Callable[[Arguments], None]) -> Callable[..., R]:
    """The function, with `read` changing its arguments before each call."""
    signature = inspect.signature(function)

    @wraps(function)
    def public(*args: Any, **kwargs: Any) -> R:
        bound = signature.bind(*args, **kwargs)
        read(bound.arguments)
        return function(*bound.args, **bound.kwargs)

    return public


def takes_run(function: Callable[Concatenate[Run, P], R]) -> Callable[Concatenate[RunLike, P], R]:
    return reading_first(function, read_run_arguments)


def takes_two_runs(function: Callable[Concatenate[Run, Run, P], R]) -> Callable[Concatenate[RunLike, RunLike, P], R]:
    return reading_first(function, read_run_arguments)


def takes_runs(function: Callable[Concatenate[Sequence[Run], P], R]) -> Callable[Concatenate[RunsLike, P], R]:
    return reading_first(function, read_run_arguments)


def takes_systems(function: Callable[Concatenate[Sequence[Run], P], R]) -> Callable[Concatenate[RunsLike, P], R]:
    """As `takes_runs`, but one file or frame may hold several systems or conditions."""
    return reading_first(function, _read_systems)
