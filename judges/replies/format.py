"""How a prompt's replies are to be read."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

FormatName = Literal["word", "json", "excerpt", "axes", "rubric", "contains-yes"]

EXCERPT_SCORES = {"correct": 1.0, "partial": 0.5, "wrong": 0.0}

_NEEDS = {"word": {"choices"}, "json": {"choices", "field"}, "axes": {"axes", "scale"}}
_MAY_HAVE = {
    "word": {"marker"},
    "json": {"schema"},
    "excerpt": {"schema"},
    "axes": {"schema"},
    "rubric": {"schema", "scale", "better"},
}


class ReplyFormat(BaseModel):
    """The `[reply]` table of a prompt."""

    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True, defer_build=True)

    format: FormatName
    choices: dict[str, Annotated[float, Field(ge=0, le=1)]] = {}
    marker: str = ""
    field: str = ""
    axes: tuple[str, ...] = ()
    scale: tuple[FiniteFloat, FiniteFloat] | None = None
    better: Literal["higher", "lower"] = "higher"
    enforced: bool = Field(default=False, alias="schema")
    """Whether the provider is asked to hold the reply to `json_schema`."""

    @model_validator(mode="after")
    def _fits_its_format(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True)) - {"format"}
        needed = _NEEDS.get(self.format, set())
        if missing := needed - given:
            raise ValueError(f"the format {self.format} needs {' and '.join(sorted(missing))}")
        if spare := given - needed - _MAY_HAVE.get(self.format, set()):
            raise ValueError(f"the format {self.format} takes no {' or '.join(sorted(spare))}")
        for names in (self.choices, self.axes):
            if len({name.strip().casefold() for name in names} - {""}) < len(names):
                raise ValueError("choices and axes must not be blank, and must differ by more than case")
        if self.scale:
            low, high = self.scale
            if low >= high:
                raise ValueError("the scale must run from low to high, as in [1, 5]")
        return self

    def json_schema(self) -> dict[str, Any]:
        """The reason stands before the verdict, so that the model has written it when it decides."""
        text = {"type": "string"}
        if self.format == "excerpt":
            return _object({"excerpt": text, "reason": text, "verdict": {**text, "enum": list(EXCERPT_SCORES)}})
        if self.format == "rubric" and not self.scale:
            return _object({"excerpt": text, "reason": text, "verdict": {**text, "enum": ["pass", "fail"]}})
        if self.scale:
            low, high = self.scale
            # Not every provider takes `minimum` and `maximum`, but all take a list.
            steps = low.is_integer() and high.is_integer() and 1 < high - low <= 10
            grade = {"type": "integer", "enum": list(range(int(low), int(high) + 1))} if steps else {"type": "number"}
            if self.format == "rubric":
                return _object({"excerpt": text, "reason": text, "grade": grade})
            return _object({"reason": text, **dict.fromkeys(self.axes, grade)})
        return _object({"reason": text, self.field: {**text, "enum": sorted(self.choices)}})


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
