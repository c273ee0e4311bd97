"""Lets commands share options: a parameter whose type is a dataclass stands for all of its fields."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from typer import Option
from typer.core import TyperCommand

from judges.errors import InputError

T = TypeVar("T")


class StrictCommand(TyperCommand):
    """Refuses two values for an option that takes one. Typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        single = [p for p in self.get_params(ctx) if not (p.multiple or getattr(p, "is_flag", True))]
        for option in single:
            option.multiple = True
        try:
            given, *_ = self.make_parser(ctx).parse_args(list(args))
        finally:
            for option in single:
                option.multiple = False
        for option in single:
            if len(values := list(dict.fromkeys(given.get(option.name or "", ())))) > 1:
                cause = f"{max(option.opts, key=len)} takes one value here, and is given {' and '.join(values)}."
                raise InputError(cause, fix="Keep one, or run the command once for each.")
        return super().parse_args(ctx, args)


def once_each(option: str, settings: Iterable[tuple[str, T]]) -> dict[str, T]:
    """The values of an option that repeats as NAME=VALUE."""
    found: dict[str, T] = {}
    for name, value in settings:
        if found.setdefault(name, value) != value:
            raise InputError(f"{option} is given twice{f' for {name}' if name else ''}.", fix="Keep one.")
    return found


def options_in(panel: str) -> Callable[..., Any]:
    """Makes options that `--help` lists under one heading."""

    def option(name: str, text: str, metavar: str | None = None, **more: Any) -> Any:
        return Option(name, help=text, metavar=metavar, rich_help_panel=panel, **more)

    return option


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each group's fields as options, and hands the command the filled groups."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in parameters if dataclasses.is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        option.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for option in (
            *(parameter for parameter in parameters if parameter.name not in groups),
            *(field for group in fields.values() for field in group.values()),
        )
    ]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        filled = {name: group(**{field: values.pop(field) for field in fields[name]}) for name, group in groups.items()}
        command(**values, **filled)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {option.name: option.annotation for option in flat}
    return run
