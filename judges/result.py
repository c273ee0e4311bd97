"""The base of all that the libraries return for showing."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict

from judges.display import Displayed

Interval = tuple[float, float]

Names = tuple[str, ...]

T = TypeVar("T")


class Result(Displayed, BaseModel):
    """A typed result. Its JSON form is what `--json` prints; fields marked `exclude` serve the screens alone."""

    model_config = ConfigDict(defer_build=True, ser_json_inf_nan="null")

    SCORES: ClassVar[Names] = ()
    """The fields that hold scores or their intervals, for `mirrored`."""
    GAPS: ClassVar[Names] = ()
    """Those that hold differences of scores."""


class Figure(Result):
    """A value with its 95% interval."""

    value: float | None = None
    interval: Interval | None = None


def mirrored(value: T) -> T:
    """The result with each score replaced by 1 minus that score, and each gap with the other sign.

    Figures are computed with 1 as the best score. Where lower is better, this turns them back into those recorded.
    """
    found: Any = value
    if isinstance(value, Result):
        fields = {name: mirrored(own) for name, own in value}
        fields |= {name: _turned(getattr(value, name), lambda score: 1 - score) for name in value.SCORES}
        fields |= {name: _turned(getattr(value, name), lambda gap: 0.0 - gap) for name in value.GAPS}
        found = value.model_copy(update=fields)
    elif isinstance(value, dict):
        found = {key: mirrored(own) for key, own in value.items()}
    elif type(value) in (list, tuple):
        found = type(found)(map(mirrored, found))
    result: T = found
    return result


def _turned(value: Any, turn: Callable[[float], float]) -> Any:
    match value:
        case None:
            return None
        case (low, high):
            return turn(high), turn(low)
        case dict():
            return {key: _turned(own, turn) for key, own in value.items()}
        case Figure():
            return value.model_copy(update={name: _turned(getattr(value, name), turn) for name in Figure.model_fields})
    return turn(value)
