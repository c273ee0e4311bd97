"""The base of all that a native run holds."""

from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    """A part of a native run. Keys that it does not know are kept, so they survive a round trip."""

    model_config = ConfigDict(extra="allow", validate_by_name=True, serialize_by_alias=True, defer_build=True)

    @classmethod
    def unchecked(cls, **values: Any) -> Self:
        """For values that have their fields' types already: several times as fast, and in under half the memory.

        It counts every field as given, and shares its fields' names with the others of its class.
        """
        names, blank, containers = _layout(cls)
        own = blank.copy()
        own.update(values)
        for name, make in containers.items():
            if name not in values:
                own[name] = make()
        made = cls.__new__(cls)
        made.__setstate__({"__dict__": own, "__pydantic_fields_set__": names, "__pydantic_extra__": {}})
        return made


@cache
def _layout(model: type[BaseModel]) -> tuple[set[str], dict[str, Any], dict[str, Any]]:
    """The fields' names, their defaults, and what makes those defaults that cannot be shared."""
    fields = model.model_fields
    # Copies of a plain object's `__dict__` share their keys (PEP 412). It has no spare room once many were made.
    plain = type("Plain", (), {})
    for _ in range(30):
        blank = plain()
        for name, field in fields.items():
            setattr(blank, name, field.default)
    return set(fields), vars(blank), {name: make for name, field in fields.items() if (make := field.default_factory)}
