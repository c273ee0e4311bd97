"""The base of all that a native run holds."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    """A part of a native run. Keys that it does not know are kept, so they survive a round trip."""

    model_config = ConfigDict(extra="allow", validate_by_name=True, serialize_by_alias=True, defer_build=True)
