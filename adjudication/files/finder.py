"""Finds the answer that a row of a label file is about."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from adjudication.labels import Subjects, Target
from adjudication.labels.label import KEY_VERSION
from adjudication.sampling import Answer
from judges.errors import InputError
from judges.runs import Item, Run, Seed
from judges.text import words
from judges.wording import quoted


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


class _Index:
    """The runs' answers by some key. A subject takes two hashes, so it is made only for an answer that is asked for."""

    def __init__(self, runs: Sequence[Subjects], key: Callable[[Subjects, Item], Hashable]) -> None:
        self._places: dict[Hashable, list[tuple[Subjects, Item]]] = {}
        self._answers: dict[Hashable, list[Answer]] = {}
        for subjects in runs:
            for item in subjects.run.items:
                self._places.setdefault(key(subjects, item), []).append((subjects, item))

    def get(self, key: Hashable) -> list[Answer]:
        if key not in self._answers:
            self._answers[key] = [Answer(own, item, own.of(item)) for own, item in self._places.get(key, ())]
        return self._answers[key]


class Finder:
    def __init__(self, runs: Sequence[Run]) -> None:
        self._subjects = [Subjects(run) for run in runs]
        self._found: dict[Clues, Answer] = {}
        self._by_key: dict[Target, _Index] = {}

    def is_of_another_run(self, clues: Clues) -> bool:
        """Whether the row names a run that was not given, and no key shows that these runs share its answer."""
        if clues.run is None or any(_is_called(subjects.run, clues.run) for subjects in self._subjects):
            return False
        return not self._keyed(clues.target).get(clues.key)

    def find(self, clues: Clues) -> Answer:
        if clues not in self._found:
            self._found[clues] = self._find(clues)
        return self._found[clues]

    def _find(self, clues: Clues) -> Answer:
        answers = self._candidates(clues)
        for fits in (
            lambda answer: answer.item.id == clues.id,
            lambda answer: clues.run is not None and _is_called(answer.run, clues.run),
            lambda answer: _spaced(answer.item.answer) == _spaced(clues.answer),
        ):
            answers = list(filter(fits, answers)) or answers
        if clues.target != "answer":
            answers = [answer._replace(subject=answer.subjects.of(answer.item, clues.target)) for answer in answers]
        if len({answer.subject.key for answer in answers}) > 1:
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
        if clues.key and clues.key.startswith(f"v{KEY_VERSION}-"):
            if found := self._keyed(clues.target).get(clues.key):
                return found
            raise NoSuchAnswer(f"the answer labelled for {_named(clues)} is in none of these runs; give its run too.")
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
        item = answer.item
        return (
            (clues.seed is None or item.seed is None or str(item.seed) == str(clues.seed))
            and (clues.run is None or _is_called(answer.run, clues.run))
            and (clues.answer is None or item.answer is None or words(item.text) == words(clues.answer))
        )

    def _keyed(self, target: Target) -> _Index:
        if target not in self._by_key:
            self._by_key[target] = _Index(self._subjects, lambda subjects, item: subjects.key(item, target))
        return self._by_key[target]

    @cached_property
    def _by_id(self) -> _Index:
        return _Index(self._subjects, lambda _, item: item.id)

    @cached_property
    def _by_question(self) -> _Index:
        return _Index(self._subjects, lambda _, item: words(item.question) if item.question else None)


def _is_called(run: Run, name: str) -> bool:
    path = PurePath(run.source.path)
    return name.casefold() in (known.casefold() for known in (run.name, path.stem, path.name, run.source.path))


def _spaced(text: str | None) -> str:
    return " ".join((text or "").split())


def _named(clues: Clues) -> str:
    return f"the id {quoted(clues.id)}" if clues.id else f"the question {quoted(clues.question or '')}"
