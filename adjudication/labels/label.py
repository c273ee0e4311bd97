"""A rater's decision on one subject."""

import unicodedata
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple, get_args

from adjudication.labels.sides import OTHER_HAND, find_on_side, hand_of, have_changed_sides
from adjudication.labels.subject import Subject
from judges.display import one_line
from judges.errors import InputError
from judges.text import Span, find_excerpt
from judges.wording import quoted

Decision = Literal["correct", "partial", "wrong", "unsure", "bad-item", "not-staged", "left", "tie", "right"]
Reason = Literal["paraphrase", "vague", "invented", "dodged", "stale", "leaked"]
Origin = Literal["review", "undo", "import", "errata", "carry"]

DECISIONS: tuple[Decision, ...] = ("correct", "partial", "wrong", "unsure", "bad-item", "not-staged")
"""Those on one answer."""
PREFERENCES: tuple[Decision, ...] = ("left", "tie", "right")
"""Those that compare a pair's answers, which stand as `sides_of` puts them."""
PAIR_DECISIONS: tuple[Decision, ...] = (*PREFERENCES, "unsure", "bad-item")
REASONS: tuple[Reason, ...] = get_args(Reason)
SCORES: dict[Decision | None, float] = {"correct": 1.0, "partial": 0.5, "wrong": 0.0}
SCORES |= {"left": 0.0, "tie": 0.5, "right": 1.0}
OTHER_SIDE: dict[Decision | None, Decision] = {"left": "right", "right": "left"}

_LONGEST_NAME = 200


class Slot(NamedTuple):
    """Of the labels with the same slot, the latest counts."""

    key: str
    rater: str
    axis: str | None
    settles: bool


COPIED = "Read from the run's own score column."
"""The note of a label that is a judge's verdict, or a person's that the run records as one."""


@dataclass(frozen=True, slots=True)
class Label:
    """A decision, or a grade on an axis. With neither, it withdraws the rater's earlier label."""

    subject: Subject
    rater: str
    decision: Decision | None = None
    axis: str | None = None
    grade: float | None = None
    excerpt: str | None = None
    span: Span | None = None
    reason: Reason | None = None
    note: str | None = None
    model: bool = False
    """The rater is a model."""
    settles: bool = False
    """It settles a dispute: it overrules the raters, and is left out of their agreement."""
    origin: Origin = "import"
    batch: str = ""
    """Shared by the labels of one save or one import."""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    proposed: bool = False
    """The excerpt was proposed, and the rater only let it stand."""

    def __repr__(self) -> str:
        said = {"axis": self.axis, "decision": self.decision, "grade": self.grade}
        return one_line(self, {"id": self.subject.id, "run": self.subject.run, "rater": self.rater, **said})

    @property
    def withdrawn(self) -> bool:
        return self.decision is None and self.grade is None

    @property
    def score(self) -> float | None:
        return SCORES.get(self.decision) if self.grade is None else self.grade

    @property
    def key(self) -> str:
        return self.subject.key_on(self.axis)

    @property
    def slot(self) -> Slot:
        return Slot(self.key, self.rater, self.axis, self.settles)

    @property
    def content(self) -> tuple[object, ...]:
        """What it says, whenever and however it arrived."""
        return self.decision, self.grade, self.excerpt, self.span, self.reason, self.note

    def moved_to(self, subject: Subject, text: str | None) -> "Label":
        """The same label on another subject, whose text this is. An excerpt that the text lacks is left behind."""
        if self.subject.is_pair and subject.target == "answer" and subject.answer != self.subject.answer:
            return self._moved_to_pair(subject)
        span = self.span
        if span and self.excerpt and text is not None and text[slice(*span)] != self.excerpt:
            span = find_excerpt(text, self.excerpt)
            return replace(self, subject=subject, span=span, excerpt=span and text[slice(*span)])
        return self if subject == self.subject else replace(self, subject=subject)

    def _moved_to_pair(self, subject: Subject) -> "Label":
        """The preference and the excerpt each stay with their answer, on whichever side it now stands."""
        crossed = have_changed_sides(self.subject, subject)
        decision = OTHER_SIDE.get(self.decision, self.decision) if crossed else self.decision
        moved = replace(self, subject=subject, decision=decision)
        if not (self.span and self.excerpt and self.subject.answer and subject.answer):
            return moved
        hand = hand_of(self.subject.answer, self.span)
        span = find_on_side(subject.answer, self.excerpt, OTHER_HAND[hand] if crossed else hand)
        return replace(moved, span=span, excerpt=span and subject.answer[slice(*span)])


def rater_name(typed: str) -> str:
    """The name as it is stored, with its spacing evened out."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not name:
        raise InputError("the rater has no name.", fix="Give each rater a name, such as their first name.")
    if len(name) > _LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InputError(
            f"{quoted(ascii(name)[1:-1])} cannot be a rater's name.",
            fix=f"Use at most {_LONGEST_NAME} characters, and no control characters.",
        )
    return name
