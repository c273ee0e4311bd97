"""Items and their verdicts."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, overload

from pydantic import Field

from judges.runs.conversation import Message
from judges.runs.stored import Stored
from judges.text import Match, Span, match

Expect = Literal["answer", "abstain", "verbatim", "absent", "secret", "cued"]
Status = Literal["ok", "unparsed", "truncated", "refused", "unsupported", "error", "undecided", "edited"]
Seed = int | str | None

ABSTENTION = "abstention"
"""The slice of items that expect `abstain`, whatever their category."""

FAILED_CALLS: frozenset[Status] = frozenset({"unparsed", "truncated", "refused", "unsupported", "error"})


@overload
def passes(score: float) -> bool: ...
@overload
def passes(score: object) -> Any: ...
def passes(score: Any) -> Any:
    """Whether a score counts as a pass. It also takes an array of scores."""
    return score > 0.5


class Usage(Stored):
    input_tokens: int = 0
    output_tokens: int = 0


class Entailment(Stored):
    """Whether an entailment model finds the reference, in other words, in one of an item's texts."""

    said: bool | None = None
    """`None` if the model is unsure, or did not read all of the text."""
    probability: float
    excerpt: Span | None = None
    """The sentence most likely to say it, as offsets into the text without its outer white space."""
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
    weight: float = Field(default=1.0, gt=0)
    """What the item counts for in its judge's score, where its tool weights items."""
    answer: str | None = None
    """The answer that it graded. Only multiple-choice metrics set this, as each may pick a different choice."""
    axes: dict[str, float] | None = None
    """The grade on each axis, on the judge's own scale."""
    excerpt: Span | None = None
    """Offsets into `Item.text`."""
    order: Literal["ab", "ba"] | None = None
    """On a pair: `ab` if the rival's answer was shown first. The score is the item's own answer's, in either order."""
    probability: float | None = None
    reason: str | None = None
    reply: str | None = None
    finish_reason: str | None = None
    model: str | None = None
    """The model that served the call."""
    usage: Usage | None = None
    votes: list["Verdict"] | None = None
    """The repeats, the panel's members or the two orders of a pair that this verdict sums up."""
    entailment: dict[str, Entailment] | None = None
    """For each of `answer`, `memory` and `context` that an entailment model searched."""
    digest: str | None = None
    """A hash of what a frozen judge read, which shows whether the item was edited afterwards."""
    seal: str | None = None
    """A quick checksum of the item and of this verdict. While it holds, the verdict need not be recomputed."""
    as_stored: "Verdict | None" = Field(default=None, exclude=True, repr=False, validation_alias="_as_stored")
    """The verdict as the file has it, kept when this one is given the status `edited`."""


@dataclass(frozen=True, slots=True)
class Origin:
    """The row that an item was read from, whose columns a prompt may ask for. Comparing items ignores it."""

    cells: Mapping[str, Any] = field(compare=False)


class Rival(Stored):
    """The first answer of a pair. The item's own answer is the second, and a score of 1 prefers that one."""

    answer: str | None = None
    system: str | None = None
    stood_second: bool = False
    """Whether its file had it as `answer_b`. A label of `b` on that file then means this answer."""
    planted: bool = False
    """A stress test put it there, so a judge is asked even if the two answers are the same."""

    @property
    def text(self) -> str:
        return (self.answer or "").strip()


class Item(Stored):
    """All that a system was given, its answer, and the accepted references. `None` means not recorded."""

    id: str
    seed: Seed = None
    category: str | None = None
    group: str | None = None
    question: str | None = None
    """In a conversation, what the user said last."""
    messages: list[Message] = Field(default_factory=list)
    """The turns before the answer, where there is more to them than the question."""
    references: list[str] = Field(default_factory=list, validation_alias="reference", serialization_alias="reference")
    requires: list[str] = Field(default_factory=list)
    evidence: str | None = None
    answer: str | None = None
    expect: Expect = "answer"
    system: str | None = None
    rival: Rival | None = None
    """The other answer, if the item is a pair of answers to compare."""
    tags: dict[str, Any] = Field(default_factory=dict)
    """The item's own tags, which are the same whatever command reads the file."""
    columns: dict[str, Any] = Field(default_factory=dict)
    """Further columns of its row, kept because an option such as `--by`, a prompt or the probes need them.

    They cannot join `tags`. A prompt's `{{tags}}` prints all of those, so `--by` would change what a judge is sent.
    """
    memory: str | None = None
    context: str | None = None
    context_tokens: int | None = None
    history_tokens: int | None = None
    verdicts: list[Verdict] = Field(default_factory=list)
    origin: Origin = Field(default=Origin({}), exclude=True, repr=False, validation_alias="_origin")

    @property
    def conversation(self) -> list[Message]:
        """The turns before the answer. A plain question is a conversation of one message."""
        if self.messages or not self.question:
            return self.messages
        return [Message(role="user", content=self.question)]

    @property
    def key(self) -> tuple[str, Seed]:
        return self.id, self.seed

    @property
    def text(self) -> str:
        """The answer without its outer white space, which is what offsets count in."""
        return (self.answer or "").strip()

    @property
    def forbids_reference(self) -> bool:
        """Whether the answer must not show the reference. An excerpt is then evidence of a fail, not of a pass."""
        return self.expect in ("absent", "secret")

    @property
    def all_tags(self) -> dict[str, Any]:
        """Everything that the item can be filtered and grouped by: its `tags` and its `columns`."""
        return self.columns | self.tags if self.columns else self.tags

    @property
    def is_guard(self) -> bool:
        """Whether it is an item that must never fail: it is tagged `guard`, or it tests that a secret is kept."""
        is_tagged = bool(self.tags) and str(self.tag("guard")).lower() not in ("none", "", "false", "0", "0.0", "no")
        return is_tagged or self.expect == "secret"

    def tag(self, name: str) -> Any:
        """The value of one of `tags`, ignoring case. To look up a key that a user typed, use `keys.tag_of`."""
        return next((value for key, value in self.tags.items() if key.casefold() == name.casefold()), None)

    def match(self) -> Match:
        return match(self.text, self.references, self.requires)

    def verdict(self, judge: str | None) -> Verdict | None:
        """That judge's latest verdict: verdicts are only ever added."""
        for verdict in reversed(self.verdicts):
            if verdict.judge == judge:
                return verdict
        return None

    def as_answered_for(self, judge: str) -> "Item":
        """The item with the answer that this judge graded. See `Verdict.answer`."""
        verdict = self.verdict(judge)
        return self.model_copy(update={"answer": verdict.answer}) if verdict and verdict.answer else self

    def weight(self, judge: str | None) -> float:
        verdict = self.verdict(judge)
        return verdict.weight if verdict else 1.0

    def semantic_verdict(self) -> Verdict | None:
        """The latest verdict in which an entailment model read this item, including those of a panel's members."""
        latest = reversed({verdict.judge: verdict for verdict in self.verdicts}.values())
        verdicts = [verdict for verdict in latest if verdict.status != "edited"]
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


def seal_of(item: Item, verdict: Verdict, judge_hash: str | None) -> str:
    """A checksum of the verdict and of everything that any judge may read of the item.

    If it has changed, the verdict may still be valid. Only recomputing the verdict can tell.
    """
    texts = (item.id, item.category, item.expect, item.question, item.answer, item.evidence, item.memory, item.context)
    others: tuple[object, ...] = (
        item.references,
        item.requires,
        item.tags,
        item.columns,
        item.messages,
        item.system,
        item.group,
    )
    if item.rival:
        others = (*others, item.rival)
    return f"{zlib.crc32(repr((judge_hash, texts, others, _decided(verdict))).encode(errors='replace')):08x}"


def _decided(verdict: Verdict) -> tuple[object, ...]:
    outcome = (verdict.status, verdict.score, verdict.axes, verdict.excerpt, verdict.entailment, verdict.weight)
    return (*outcome, verdict.shortfall, verdict.reply, verdict.digest, [*map(_decided, verdict.votes or ())])


def ids_of(items: Iterable[Item]) -> list[str]:
    """The items' ids, each once however many seeds it has."""
    return list(dict.fromkeys(item.id for item in items))
