"""Items and their verdicts."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, Self, overload

from pydantic import BaseModel, ConfigDict, Field

from judges.text import Match, Span, match

Expect = Literal["answer", "abstain", "verbatim", "absent", "secret", "cued"]
Status = Literal["ok", "unparsed", "truncated", "refused", "unsupported", "error", "undecided"]
Seed = int | str | None

ABSTENTION = "abstention"
"""The slice of items that expect `abstain`, whatever their category."""

FAILED_CALLS: frozenset[Status] = frozenset({"unparsed", "truncated", "refused", "unsupported", "error"})


@overload
def passes(score: float) -> bool: ...
@overload
def passes(score: object) -> Any: ...
def passes(score: Any) -> Any:
    """Of one score, or of each in an array."""
    return score > 0.5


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


class Usage(Stored):
    input_tokens: int = 0
    output_tokens: int = 0


class Entailment(Stored):
    """Whether an entailment model finds the reference, in other words, in one of an item's texts."""

    said: bool | None = None
    """`None` where it may be, or where a part of the text is unread."""
    probability: float
    excerpt: Span | None = None
    """The sentence that says it or may, in the text without its outer white space."""
    unread: int = 0
    """How many windows of the text the model did not read."""


class Verdict(Stored):
    """One judge's decision on one item. Only an `ok` verdict has a score."""

    judge: str
    """A key of `Run.judges`."""
    status: Status = "ok"
    score: float | None = Field(default=None, ge=0, le=1)
    recorded: float | None = None
    """The score that a file gave in spite of marking the call as failed."""
    shortfall: float | None = Field(default=None, ge=0, le=1)
    """How far below its scale the judge rated, as a share of the scale, where its tool counts that."""
    axes: dict[str, float] | None = None
    """In the judge's own scale."""
    excerpt: Span | None = None
    """Offsets into `Item.text`."""
    probability: float | None = None
    reason: str | None = None
    reply: str | None = None
    finish_reason: str | None = None
    model: str | None = None
    """The model that served the call."""
    usage: Usage | None = None
    votes: list["Verdict"] | None = None
    """The repeats or panel members that this verdict sums up."""
    entailment: dict[str, Entailment] | None = None
    """For each of `answer`, `memory` and `context` that an entailment model searched."""
    digest: str | None = None
    """Binds a frozen judge's verdict to the item as it was judged."""


class Item(Stored):
    """One question, its accepted references and the system's answer. `None` means not recorded."""

    id: str
    seed: Seed = None
    category: str | None = None
    group: str | None = None
    question: str | None = None
    references: list[str] = Field(default_factory=list, validation_alias="reference", serialization_alias="reference")
    requires: list[str] = Field(default_factory=list)
    evidence: str | None = None
    answer: str | None = None
    expect: Expect = "answer"
    system: str | None = None
    tags: dict[str, Any] = Field(default_factory=dict)
    columns: dict[str, Any] = Field(default_factory=dict)
    """Kept only to slice and group by. They stand apart from `tags`, so that a slice changes no judge's request."""
    memory: str | None = None
    context: str | None = None
    context_tokens: int | None = None
    history_tokens: int | None = None
    verdicts: list[Verdict] = Field(default_factory=list)

    @property
    def key(self) -> tuple[str, Seed]:
        return self.id, self.seed

    @property
    def text(self) -> str:
        """The answer without its outer white space, which is what offsets count in."""
        return (self.answer or "").strip()

    @property
    def forbids_reference(self) -> bool:
        """Whether showing the reference is the fault, so that it is the fail that rests on an excerpt."""
        return self.expect in ("absent", "secret")

    @property
    def is_guard(self) -> bool:
        is_tagged = bool(self.tags) and str(self.tag("guard")).lower() not in ("none", "", "false", "0", "0.0", "no")
        return is_tagged or self.expect == "secret"

    def tag(self, name: str) -> Any:
        """A tag's value, whatever the case of its name; `None` if the item lacks it."""
        return next((value for key, value in self.tags.items() if key.casefold() == name.casefold()), None)

    def match(self) -> Match:
        return match(self.text, self.references, self.requires)

    def verdict(self, judge: str | None) -> Verdict | None:
        """That judge's latest verdict: verdicts are only ever added."""
        for verdict in reversed(self.verdicts):
            if verdict.judge == judge:
                return verdict
        return None

    def semantic_verdict(self) -> Verdict | None:
        """The latest for which an entailment model read this item, be it a panel's member."""
        verdicts = list({verdict.judge: verdict for verdict in self.verdicts}.values())[::-1]
        for verdict in verdicts:
            if verdict.entailment is not None:
                return verdict
            verdicts.extend(verdict.votes or ())
        return None

    def entailment(self, target: str = "answer") -> Entailment | None:
        verdict = self.semantic_verdict()
        return (verdict.entailment or {}).get(target) if verdict else None

    def excerpt(self, judge: str | None) -> Span | None:
        """The judge's own excerpt, or else the place where the answer matches the reference."""
        verdict = self.verdict(judge)
        return (verdict and verdict.excerpt) or self.match().span

    def score(self, judge: str | None) -> float | None:
        verdict = self.verdict(judge)
        if not verdict or verdict.status != "ok":
            return None
        return -verdict.shortfall if verdict.shortfall else verdict.score


def ids_of(items: Iterable[Item]) -> list[str]:
    """The items' ids, each once however many seeds it has."""
    return list(dict.fromkeys(item.id for item in items))
