"""Reading options that `judges.toml` remembers."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from judges.advice import Advice
from judges.runs.axis import RisingScale


class SavedMapping(BaseModel):
    """One `[mappings.NAME]` table. Its keys are the names of the command line's options."""

    model_config = ConfigDict(extra="forbid", defer_build=True, validate_by_name=True)

    name: str
    columns: list[str] = Field(min_length=1)
    """The columns that a file must have for the mapping to apply."""
    map: dict[str, str] = {}
    scale: RisingScale | None = None
    verdicts: dict[str, Annotated[float, Field(ge=0, le=1)] | Literal[""]] = {}
    """TOML has no null, so an empty text stands for no verdict."""
    format: str | None = Field(default=None, validation_alias="from", serialization_alias="from")
    encoding: str | None = None
    reference: str | None = None
    drop_reasoning: bool = False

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
