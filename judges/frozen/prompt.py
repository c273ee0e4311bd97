"""A prompt: its templates, which items each serves, and how a reply is read.

Judges' hashes cover the filling of a template as part of their scheme, so it never changes.
"""

import json
import re
from functools import cached_property
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from judges.errors import InputError
from judges.frozen.hashing import SCHEME, fingerprint
from judges.replies import ReplyFormat
from judges.replies.reply import encodable
from judges.runs import Expect, Item
from judges.runs.conversation import transcript
from judges.wording import quoted

_T = TypeVar("_T")
_OneOrMore = Annotated[
    tuple[_T, ...], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
]
_STRICT = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)
_GAPS = re.compile(r"[\s_]+")
_PLACEHOLDER = re.compile(r"\{\{ *([^\W\d][\w.-]*(?: [\w.-]+)*) *\}\}")
_BACKTICKS = re.compile("`+")

SIDES = ("answer_a", "answer_b")
"""The placeholders of a pair's answers, in the order in which they are shown."""

_FIELDS = frozenset(
    {"id", "category", "question", "answer", "evidence", "expect", "group", "system", "seed"}
    | {"memory", "context", "context_tokens", "history_tokens", "tags"}
)


class Route(BaseModel):
    """A template for the items that meet all of its conditions."""

    model_config = _STRICT

    expect: _OneOrMore[Expect] = ()
    category: _OneOrMore[str] = ()
    id_contains: str = ""
    template: str = Field(min_length=1)

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.expect or self.category or self.id_contains):
            raise ValueError("a route needs expect, category or id_contains")
        return self

    @cached_property
    def _categories(self) -> set[str]:
        return set(map(_folded, self.category))

    def serves(self, item: Item) -> bool:
        return (
            (not self.expect or item.expect in self.expect)
            and (not self.category or _folded(item.category or "") in self._categories)
            and self.id_contains in item.id
        )


def _folded(category: str) -> str:
    return _GAPS.sub("-", category.strip().casefold())


class Prompt(BaseModel):
    model_config = _STRICT

    name: str = ""
    description: str = ""
    parameters: dict[str, Any] = {}
    """Defaults for the judges made from it, whose hashes cover them."""
    system: str = ""
    template: str = ""
    routes: tuple[Route, ...] = ()
    """The first that serves an item is used, and `template` if none does."""
    separator: str = " OR "
    """Stands between alternative references."""
    optional: _OneOrMore[str] = ()
    """The placeholders that are left blank for an item that lacks them, even if all items do."""
    rubric: str = ""
    """What `{{rubric}}` stands for in a judge that is frozen for no axis."""
    reply: ReplyFormat

    @model_validator(mode="after")
    def _shows_the_item(self) -> Self:
        if not self.templates:
            raise ValueError("the prompt has no template")
        if not all(placeholders(self.system + template) for template in self.templates):
            raise ValueError("a template has no placeholder; they take two pairs of braces, as in {{answer}}")
        return self

    @property
    def templates(self) -> list[str]:
        return [route.template for route in self.routes] + ([self.template] if self.template else [])

    @property
    def names(self) -> set[str]:
        """The placeholders of all its texts."""
        return {name for text in (self.system, *self.templates) for name in placeholders(text)}

    @property
    def definition(self) -> dict[str, Any]:
        """All of the prompt that can change a verdict. Unset fields are left out, so new options keep old hashes."""
        fields = self.model_dump(mode="json", exclude={"name", "description", "parameters"}, exclude_defaults=True)
        return {**fields, "separator": self.separator}

    @property
    def hash(self) -> str:
        return fingerprint({"scheme": SCHEME, **self.definition})

    def template_for(self, item: Item) -> str:
        template = next((route.template for route in self.routes if route.serves(item)), self.template)
        if not template:
            category = f"whose category is {quoted(item.category)}" if item.category else "which has no category"
            raise InputError(
                f"the prompt has no template for item {quoted(item.id)}, {category}.",
                fix="Add the benchmark's file with --reference, leave the category out with --skip, "
                "or freeze a prompt that has a default template.",
            )
        return template

    def fields_of(self, item: Item) -> dict[str, bool]:
        """The placeholders that the item's request needs, and whether the item has each."""
        names = placeholders(self.system + self.template_for(item))
        present = {name: value_of(name, item, self.separator) is not None for name in names}
        optional = set(self.optional)
        if item.expect == "abstain":
            optional.add("reference")
        if self.reply.format == "rubric":
            optional |= {"reference", "context"}
            if item.context is not None:  # As for a summary, which answers no question.
                optional |= {"question", "messages"}
        return {name: has for name, has in present.items() if has or name not in optional}


def placeholders(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)


def literal(text: str) -> str:
    """Makes a text safe to put in a template, where an `{{answer}}` in it would otherwise be filled in."""
    return encodable(re.sub(r"\{(?=\{)", "{ ", text) if placeholders(text) else text)


def fill(template: str, item: Item, separator: str) -> str:
    """One pass, so that braces in an answer reach the model as typed. What the item lacks is left blank."""
    values = {name: value_of(name, item, separator) or "" for name in placeholders(template)}
    if "fence" in values:
        # No text can close a fence that is longer than any run of backticks in it.
        longest = max(map(len, _BACKTICKS.findall(" ".join(values.values()))), default=0)
        values["fence"] = "`" * max(3, longest + 1)
    return encodable(_PLACEHOLDER.sub(lambda found: values[found[1]], template))


def value_of(name: str, item: Item, separator: str) -> str | None:
    """A placeholder's text, or None if the item lacks it."""
    match name:
        case "reference":
            return separator.join(item.references) or "; ".join(item.requires) or None
        case "requires":
            return "; ".join(item.requires)
        case "messages" if name not in item.tags and name not in item.columns:
            return transcript(item.conversation) or None
        case "answer_a" if item.rival:
            return item.rival.answer
        case "answer_b" if item.rival:
            return item.answer
        case "fence":
            return ""
        case "score" | "judge" | "axes":
            # The verdict that came with the run: frozen judges add theirs later, each with a digest.
            recorded = next((verdict for verdict in item.verdicts if not verdict.digest), None)
            value = getattr(recorded, name, None)
        case _:
            tags = item.columns | item.tags
            value = getattr(item, name) if name in _FIELDS else tags.get(name.removeprefix("tags."))
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
