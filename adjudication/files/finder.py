"""Finds the answer that a row of a label file is about."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

from adjudication.labels import Subjects, Target
from adjudication.labels.differences import differences, is_misreading
from adjudication.labels.first_keys import PREFIX
from adjudication.labels.placing import OF_ONE_SYSTEM, RunPlaces, is_related
from adjudication.labels.subject import Given, Subject, make_subject
from adjudication.sampling import Answer
from judges.errors import InputError
from judges.runs import Item, Run, Seed
from judges.text import words
from judges.wording import quoted

_KEY = re.compile(r"v[12]-[0-9a-f]{32}")


class NoSuchAnswer(InputError):
    """None of the runs holds the answer that a row names."""


@dataclass(frozen=True, slots=True)
class Clues:
    """What a row says of its item. Any of it may be missing."""

    key: str | None = None
    run: str | None = None
    id: str | None = None
    seed: Seed = None
    question: str | None = None
    answer: str | None = None
    target: Target = "answer"
    given: Given | None = None
    is_graded: bool = False
    """Whether it has a grade on an axis, which rests on the context too."""

    @property
    def has_our_key(self) -> bool:
        return bool(self.key and _KEY.fullmatch(self.key))


@dataclass(frozen=True, slots=True)
class Found:
    answer: Answer
    labelled: Subject | None = None
    """The item as the row has it, if its key is not the item's."""
    has_changed: bool = False
    """Then the row's labels are kept under their own key, stranded."""
    is_unchecked: bool = False
    """The row's key is of version 1, and cannot show that the references are the same."""
    is_foreign: bool = False
    """Its item may as well be another system's: it is gone, or has another answer, conversation or context."""


class _Index:
    """The runs' answers by some key. A subject takes two hashes, so it is made only for an answer that is asked for."""

    def __init__(self, runs: Sequence[Subjects], keys: Callable[[Subjects, Item], Iterable[Hashable]]) -> None:
        self._places: dict[Hashable, list[tuple[Subjects, Item]]] = {}
        self._answers: dict[Hashable, list[Answer]] = {}
        for subjects in runs:
            for item in subjects.run.items:
                for key in keys(subjects, item):
                    self._places.setdefault(key, []).append((subjects, item))

    def get(self, key: Hashable) -> list[Answer]:
        if key not in self._answers:
            self._answers[key] = [Answer(own, item, own.of(item)) for own, item in self._places.get(key, ())]
        return self._answers[key]


class Finder:
    def __init__(self, runs: Sequence[Run]) -> None:
        self._subjects = [Subjects(run) for run in runs]
        self._places = [RunPlaces(run) for run in runs]
        self._found: dict[Clues, Found] = {}
        self._by_key: dict[Target, _Index] = {}

    def is_of_another_run(self, clues: Clues) -> bool:
        """Whether the row names a run that was not given, and no key shows that these runs share its answer."""
        if clues.run is None or any(_is_called(subjects.run, clues.run) for subjects in self._subjects):
            return False
        if self._keyed(clues.target).get(clues.key):
            return False
        again = self._find_again(clues) if clues.has_our_key and clues.answer is not None else None
        return again is None

    def with_system(self, clues: Clues, system: str | None) -> Clues:
        """The system that a row names stands for its run, unless the row itself shows an answer of these runs."""
        if system is None:
            return clues
        if clues.answer is not None and not any(_is_called(subjects.run, system) for subjects in self._subjects):
            items = (answer.item for answer in (*self._by_id.get(clues.id), *self.asking(clues.id, clues.question)))
            if any(item.answer is not None and words(item.text) == words(clues.answer) for item in items):
                return clues
        return replace(clues, run=system)

    def find(self, clues: Clues) -> Found:
        if clues not in self._found:
            self._found[clues] = self._find(clues)
        return self._found[clues]

    def _find(self, clues: Clues) -> Found:
        if not clues.has_our_key:
            return Found(self._choose(self._candidates(clues), clues))
        if answers := self._keyed(clues.target).get(clues.key):
            return Found(self._choose(answers, clues))
        if found := self._find_again(clues):
            return found
        then = _labelled(clues, clues.run or self._subjects[0].run.name)
        if then.given is None or clues.key not in _keys(then) or then.target != "answer":
            raise in_no_run(clues)
        # The row holds all that its key covers, so its label can be kept for a run that has the item.
        item = Item(id=then.id, seed=then.seed, question=then.question, answer=then.answer)
        return Found(Answer(self._subjects[0], item, then), then, has_changed=True, is_foreign=True)

    def _find_again(self, clues: Clues) -> Found | None:
        """The item of a row whose key no item has: it is of version 1, or the run has changed since."""
        places = sorted(self._places, key=lambda one: not (clues.run and _is_called(one.run, clues.run)))
        found = [one for own in places if (one := _find_in(own, clues))]
        return min(found, key=lambda one: (one.has_changed, one.is_foreign, one.is_unchecked), default=None)

    def _choose(self, answers: list[Answer], clues: Clues) -> Answer:
        for fits in (
            lambda answer: answer.item.id == clues.id,
            lambda answer: clues.run is not None and _is_called(answer.run, clues.run),
            lambda answer: _spaced(answer.item.answer) == _spaced(clues.answer),
        ):
            answers = list(filter(fits, answers)) or answers
        if clues.target != "answer":
            answers = [answer._replace(subject=answer.subjects.of(answer.item, clues.target)) for answer in answers]
        subjects = [answer.subject for answer in answers]
        shares_a_key = not clues.is_graded and len({subject.key for subject in subjects}) == 1
        # A key says which answer stood on the left, whichever way round each run has the pair.
        shares_a_key |= all(subject.is_pair and subject.axis_key == clues.key for subject in subjects)
        if not shares_a_key and len({subject.content for subject in subjects}) > 1:
            runs, ids = ({id(one.run) for one in answers}, {one.item.id for one in answers})
            column = "a run" if len(runs) > 1 else "an id" if len(ids) > 1 else "a seed"
            raise InputError(f"{_named(clues)} has {len(answers)} answers; add {column} column to say which is meant.")
        return answers[0]

    def asking(self, item_id: str | None, question: str | None) -> list[Answer]:
        """Every answer to a question, which is known by its words if they are given and recorded, else by its id."""
        by_id = self._by_id.get(item_id)
        by_question = self._by_question.get(words(question)) if question else []
        return by_question or [answer for answer in by_id if not (question and answer.item.question)]

    def _candidates(self, clues: Clues) -> list[Answer]:
        if clues.id is None and clues.question is None:
            raise InputError("there is no id.")
        by_id = self._by_id.get(clues.id)
        by_question = self._by_question.get(words(clues.question)) if clues.question else []
        # Some files number their questions, not their answers, so the texts have the last word.
        for pool in (by_question, by_id) if clues.answer is not None or clues.id is None else (by_id or by_question,):
            if found := [answer for answer in pool if self._fits(answer, clues)]:
                return found
        if not (by_id or by_question):
            raise NoSuchAnswer(f"no item has {_named(clues)}.")
        seed = "" if clues.seed is None else f" in seed {clues.seed}"
        answer = "answer" if clues.answer is None else f"answer {quoted(clues.answer)}"
        raise NoSuchAnswer(f"{_named(clues)} has no {answer}{seed}{f' in {clues.run}' if clues.run else ''}.")

    def _fits(self, answer: Answer, clues: Clues) -> bool:
        item, text = answer.item, answer.subject.answer
        return (
            (clues.seed is None or item.seed is None or str(item.seed) == str(clues.seed))
            and (clues.run is None or _is_called(answer.run, clues.run))
            and (clues.answer is None or text is None or words(text) == words(clues.answer))
        )

    def _keyed(self, target: Target) -> _Index:
        if target not in self._by_key:
            self._by_key[target] = _Index(self._subjects, lambda subjects, item: _keys(subjects.of(item, target)))
        return self._by_key[target]

    @cached_property
    def _by_id(self) -> _Index:
        return _Index(self._subjects, lambda _, item: [item.id])

    @cached_property
    def _by_question(self) -> _Index:
        return _Index(self._subjects, lambda _, item: [words(item.question)] if item.question else [])


def in_no_run(clues: Clues) -> NoSuchAnswer:
    return NoSuchAnswer(f"the answer labelled for {_named(clues)} is in none of these runs; give its run too.")


def _find_in(places: RunPlaces, clues: Clues) -> Found | None:
    is_named = clues.run is None or _is_called(places.run, clues.run)
    then = _labelled(clues, clues.run or places.run.name)
    item = places.counterpart(then)
    if item is None or (not is_named and (item.answer is None or clues.answer is None)):
        return None
    answer = Answer(places.subjects, item, places.subjects.of(item, clues.target))
    if then.is_pair and not then.id:
        then = replace(then, id=item.id, seed=item.seed)
    if clues.target != "answer" and clues.run is None:  # A sheet has the memory or context where the answer would be.
        then = replace(then, answer=item.answer)
    given = then.given or places.recall(then, item)
    found = differences(then, given or answer.subject.given, answer.subject, graded=clues.is_graded)
    changes = [one for one in found if not one.is_lack and not is_misreading(one.then, one.now)]
    if not is_named and any(one.part in OF_ONE_SYSTEM for one in found):
        return None
    if changes:
        is_foreign = any(one.part in OF_ONE_SYSTEM for one in changes)
        return Found(answer, then, has_changed=True, is_foreign=is_foreign) if is_related(then, item) else None
    return Found(answer, then, is_unchecked=given is None)


def _labelled(clues: Clues, run: str) -> Subject:
    subject = make_subject(
        clues.given or Given(),
        target=clues.target,
        run=run,
        item_id=clues.id or "",
        seed=clues.seed,
        question=clues.question,
        answer=clues.answer,
    )
    if clues.key and clues.key.startswith(PREFIX):
        return replace(subject, key=clues.key, axis_key=clues.key, given=None)
    return subject


def _keys(subject: Subject) -> set[str]:
    return {subject.key, subject.axis_key}


def _is_called(run: Run, name: str) -> bool:
    path = PurePath(run.source.path)
    settings = (str(run.config[setting]) for setting in ("system", "reader") if setting in run.config)
    return name.casefold() in map(str.casefold, (run.name, path.stem, path.name, run.source.path, *settings))


def _spaced(text: str | None) -> str:
    return " ".join((text or "").split())


def _named(clues: Clues) -> str:
    if not (clues.id or clues.question):
        return "this row"
    return f"the id {quoted(clues.id)}" if clues.id else f"the question {quoted(clues.question or '')}"
