"""Reading options that `judges.toml` remembers."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from judges.advice import Advice


class SavedMapping(BaseModel):
    """Its keys are the names of the command line's options."""

    model_config = ConfigDict(extra="forbid", defer_build=True, validate_by_name=True)

    name: str
    columns: list[str] = Field(min_length=1)
    """The shape of the files that it is for."""
    map: dict[str, str] = {}
    scale: tuple[FiniteFloat, FiniteFloat] | None = None
    verdicts: dict[str, Annotated[float, Field(ge=0, le=1)] | Literal[""]] = {}
    """TOML has no null, so an empty text stands for no verdict."""
    format: str | None = Field(default=None, validation_alias="from", serialization_alias="from")
    encoding: str | None = None
    reference: str | None = None
    drop_reasoning: bool = False

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("the scale must run from low to high")
        return self

    @property
    def scores_of_words(self) -> dict[str, float | None]:
        return {word: None if score == "" else score for word, score in self.verdicts.items()}

    @property
    def flags(self) -> list[str]:
        flags = Advice(self.map, self.scale, self.scores_of_words).flags
        others = {"--from": self.format, "--encoding": self.encoding, "--reference": self.reference}
        flags += [f"{flag} {value}" for flag, value in others.items() if value]
        return [*flags, "--drop-reasoning"] if self.drop_reasoning else flags

    @property
    def notes(self) -> list[str]:
        return [f"Read by the mapping {self.name} in judges.toml: {' '.join(self.flags)}"] if self.flags else []
