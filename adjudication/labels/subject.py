"""What a label is about: an item's content, so that it serves every run that gave that answer."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self, get_args

from judges.files import fold
from judges.probes import Target as Target
from judges.runs import Expect, Item, Run, Seed
from judges.runs.content import even
from judges.runs.conversation import transcript
from judges.runs.item import Rival

TARGETS: tuple[Target, ...] = get_args(Target)
BETWEEN_SIDES = "\n\n[The other answer]\n\n"

_REMEMBERED = 20_000
"""A command asks for each item's subject several times: to read labels, to place them and to count them."""


@dataclass(frozen=True, slots=True)
class Given:
    """What an item held beside its question and answer, by which a label finds it again when its key has changed.

    The conversation, the memory and the context can be long, so digests stand for them. `None` means not recorded.
    """

    references: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    expect: Expect = "answer"
    conversation: str | None = None
    memory: str | None = None
    context: str | None = None
    ids: str | None = None
    """A digest of all the ids of its run."""
    conditions: str | None = None
    """A digest of what sets its run apart from the others in its file, such as a dose."""
    system: str | None = None
    """A digest of the name of the system that answered. It is no part of any key."""
    pair: bool = False
    """The item is a pair of answers. This and the next two are no part of any key either."""
    turned: bool = False
    """In a pair: the item's own answer stands on the left."""
    b_is_left: bool = False
    """In a pair: the answer that its file has as `answer_b` stands on the left."""

    @classmethod
    def read(cls, fields: Mapping[str, Any]) -> Self:
        """From its fields as JSON has them."""
        lists: dict[str, Any] = {name: tuple(fields.get(name, ())) for name in ("references", "requires")}
        return cls(**{**fields, **lists})

    @property
    def has_reference(self) -> bool:
        return bool(self.references or self.requires)


@dataclass(frozen=True, slots=True)
class Subject:
    """One text of one item. The keys identify it, and the rest says where it was met and what it held."""

    key: str
    """Covers all that decides whether the text is right. Where there is a reference, the context does not."""
    axis_key: str
    """Covers the context too, since a grade such as faithfulness rests on it."""
    question_key: str
    """Covers the conversation and references alone, which is what a `bad-item` label is about."""
    target: Target
    run: str
    id: str
    seed: Seed
    question: str | None
    answer: str | None
    given: Given | None
    """`None` in a label whose key is of version 1, which recorded only the question and the answer."""

    @property
    def content(self) -> str:
        """What two runs share if they are one system's: the key, but without the run's name of an unrecorded answer."""
        is_unrecorded = self.target == "answer" and self.answer is None
        content = f"{self.question_key} {self.id} {self.seed}" if is_unrecorded else self.axis_key
        return f"{content} turned" if self.is_turned else content

    @property
    def is_pair(self) -> bool:
        """Whether its `answer` is two answers, the left one and the right one."""
        return bool(self.given and self.given.pair)

    @property
    def is_turned(self) -> bool:
        """Whether a preference for the right is one against the item's own answer."""
        return self.target == "answer" and bool(self.given and self.given.turned)

    def on_axis(self) -> "Subject":
        return self if self.key == self.axis_key else replace(self, key=self.axis_key)

    def key_on(self, axis: str | None) -> str:
        return self.key if axis is None else self.axis_key


@lru_cache(maxsize=_REMEMBERED)
def make_subject(
    given: Given, *, target: Target, run: str, item_id: str, seed: Seed, question: str | None, answer: str | None
) -> Subject:
    """Stores hold these keys, so a change to them needs a new version, and the old one kept as in `first_keys`."""
    asked = [even(question or "") or [given.ids, item_id], given.conversation, evened(given.references)]
    question_key = content_key(asked)
    text = (answer and even(answer)) if target == "answer" else getattr(given, target)
    # Only its place tells one unrecorded answer from another.
    said = [run, given.conditions, item_id, seed] if text is None else text
    content = [question_key, evened(given.requires), given.expect, target, said]
    context = given.context if target == "answer" else None
    axis_key = content_key([*content, context])
    key = content_key([*content, None]) if context and given.has_reference else axis_key
    return Subject(key, axis_key, question_key, target, run, item_id, seed, question, answer, given)


class Subjects:
    """Gives the subjects of one run's items. Under an axis their key is the axis key, unless they are `as_stored`."""

    def __init__(self, run: Run, *, as_stored: bool = False) -> None:
        self.run = run
        self._on_axis = run.axis is not None and not as_stored

    def of(self, item: Item, target: Target = "answer") -> Subject:
        sides = sides_of(item) if item.rival else None
        given = Given(
            references=tuple(item.references),
            requires=tuple(item.requires),
            expect=item.expect,
            conversation=digest(transcript(item.messages)) if item.messages else None,
            memory=digest(item.memory) if target == "memory" else None,
            context=digest(item.context),
            ids=self.ids,
            conditions=self.conditions,
            system=digest(item.system),
            pair=sides is not None,
            turned=bool(sides and sides.is_turned),
            b_is_left=bool(sides and item.rival and sides.is_turned != item.rival.stood_second),
        )
        subject = make_subject(
            given,
            target=target,
            run=self.run.whole.name,
            item_id=item.id,
            seed=item.seed,
            question=item.question,
            answer=sides.text if sides else item.answer,
        )
        return subject.on_axis() if self._on_axis else subject

    def key(self, item: Item, target: Target = "answer") -> str:
        return self.of(item, target).key

    @cached_property
    def ids(self) -> str:
        return _digest([sorted({even(item.id) for item in self.run.whole.items}), self.conditions])

    @cached_property
    def conditions(self) -> str | None:
        conditions = sorted((fold(key), value) for key, value in self.run.source.conditions.items())
        return _digest(conditions) if conditions else None


class Sides(NamedTuple):
    """A pair's answers as raters see them. The same two answers stand so wherever they meet."""

    left: str | None
    right: str | None
    is_turned: bool
    """The item's own answer is on the left."""

    @property
    def text(self) -> str | None:
        """Both answers as the one text that a label is about, and that an excerpt's offsets count in."""
        return None if self.left is None or self.right is None else f"{self.left}{BETWEEN_SIDES}{self.right}"


def sides_of(item: Item) -> Sides:
    """By a hash, so that a side says nothing of the system. Labels' keys rest on this, so it never changes."""
    rival = item.rival or Rival()
    if item.answer is None or rival.answer is None:
        return Sides(None, None, (item.system or "") < (rival.system or ""))
    own, other = (_digest([even(item.question or ""), even(text)]) for text in (item.text, rival.text))
    return Sides(item.text, rival.text, True) if own < other else Sides(rival.text, item.text, False)


def target_text(item: Item, target: Target) -> str | None:
    """The text without its outer white space, which is what offsets count in."""
    if item.rival and target == "answer":
        return sides_of(item).text
    text: str | None = getattr(item, target)
    return None if text is None else text.strip()


def evened(texts: tuple[str, ...]) -> list[str]:
    return sorted(map(even, texts))


def digest(text: str | None) -> str | None:
    return None if text is None else _digest(even(text))


def content_key(content: object) -> str:
    # The prefix also keeps spreadsheets from reading a key of digits as a number.
    return f"v2-{_digest(content)}"


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
