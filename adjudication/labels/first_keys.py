"""Label keys of version 1, under which stores and label files still hold labels, samples and sheets.

Such a key covers the exact characters of the question, the references and the text, but neither the earlier turns nor
the context.
"""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from typing import Literal

from adjudication.labels.subject import Given, Subject, Target, digest, target_text
from judges.files import fold
from judges.runs import Item, Run

PREFIX = "v1-"


class FirstKeys:
    """Those of one run's items."""

    def __init__(self, run: Run, ids: Collection[str] = ()) -> None:
        """`ids` are those that the run had, if they were not its present ones."""
        self._run, self._had = run, ids

    def key(self, item: Item, target: Target = "answer") -> str:
        text = target_text(item, target)
        said = [self._ids, item.id, item.seed] if text is None else text
        return first_key([self._asked(item), sorted(item.requires), item.expect, target, said])

    def question_key(self, item: Item) -> str:
        return first_key(self._asked(item))

    def recall(self, subject: Subject, item: Item) -> Given | None:
        """What was given with a labelled text, if its key shows that this item still holds that."""
        for then in self._as_it_may_have_been(subject, item):
            if self.key(then, subject.target) == subject.key:
                return Given(
                    tuple(_references(then)),
                    tuple(then.requires),
                    then.expect,
                    memory=digest(then.memory) if subject.target == "memory" else None,
                    context=digest(then.context) if subject.target == "context" else None,
                )
        return None

    def has_question(self, subject: Subject, item: Item) -> bool:
        """Whether the item still has the references that this question was labelled with, if it had any."""
        versions = self._as_it_may_have_been(subject, item)
        return any(self.question_key(then) == subject.question_key for then in versions)

    def _as_it_may_have_been(self, subject: Subject, item: Item) -> Iterator[Item]:
        """The item with the texts that the label recorded, and its others as a file may have been saved."""
        recorded = {"id": subject.id, "seed": subject.seed, "question": subject.question, "answer": subject.answer}
        for saved in _WAYS_TO_SAVE:
            lists = {name: [saved(text) for text in getattr(item, name)] for name in ("references", "requires")}
            text = None if subject.target == "answer" else getattr(item, subject.target)
            then = item.model_copy(update=recorded | lists | ({subject.target: saved(text)} if text else {}))
            yield then
            # It may have been labelled without the file of references.
            yield then.model_copy(update={"references": []})
            yield then.model_copy(update={"references": [], "requires": [], "expect": "answer"})

    def _asked(self, item: Item) -> list[object]:
        question = (item.question or "").strip()
        return [question or [self._ids, item.id], sorted(reference.strip() for reference in _references(item))]

    @cached_property
    def _ids(self) -> str:
        ids = sorted(self._had or {item.id for item in self._run.whole.items})
        conditions = sorted((fold(key), value) for key, value in self._run.source.conditions.items())
        return first_key([*ids, *conditions])


def first_key(content: object) -> str:
    return PREFIX + hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


def _references(item: Item) -> list[str]:
    """These keys leave out a reference that was made of a rubric."""
    return [] if item.tags.get("reference_from") == "rubric" else item.references


def _saved(ending: str, form: Literal["NFC", "NFD"], text: str) -> str:
    return unicodedata.normalize(form, text.replace("\r\n", "\n").replace("\n", ending))


_WAYS_TO_SAVE: tuple[Callable[[str], str], ...] = (
    str,
    *(partial(_saved, ending, form) for ending in ("\n", "\r\n") for form in ("NFC", "NFD")),
)
