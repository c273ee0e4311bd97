"""Finds the items of labels whose keys no longer match: those of version 1, and those of a run read in another way.

A label goes to an item only if nothing that both record differs. Otherwise it is stranded, and counts for nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from adjudication.labels.differences import ItemChange, differences, is_edit, is_rewording
from adjudication.labels.first_keys import PREFIX, FirstKeys
from adjudication.labels.label import Label
from adjudication.labels.sides import in_any_order, is_recognised, then_and_now
from adjudication.labels.subject import TARGETS, Given, Subject, Subjects, Target, digest, evened, target_text
from judges.runs import Item, Run
from judges.runs.content import even
from judges.runs.conversation import transcript
from judges.runs.preferences import holds_pairs
from judges.text import words

_MOST_ANSWERS = 0.8
"""A run that repeats this share of another's labelled answers is taken for a later state of that run."""
_FEWEST_ANSWERS = 3
"""Fewer different answers may agree by chance, as "yes" and "no" do."""
_FEWEST_WORDS = 4
"""A shorter answer may well be that to another question too."""
OF_ONE_SYSTEM = ("conversation", "context", "memory", "answer")
"""Each system has its own, so where one side does not record them, only the run's name ties the label to the item."""


@dataclass(frozen=True, slots=True)
class Home:
    """An item that a label is about, or was until it changed."""

    run: Run
    item: Item
    subject: Subject
    changes: Sequence[ItemChange] = ()
    is_guess: bool = False
    """Only its place in the file ties the item to the label, and rows have come or gone."""


@dataclass
class _Answers:
    """The labelled answers of one run name, held against those that a run gives to the same items."""

    compared: set[str] = field(default_factory=set)
    repeated: dict[str, str] = field(default_factory=dict)

    @property
    def mostly_repeated(self) -> bool:
        return len(self.repeated) >= _MOST_ANSWERS * len(self.compared) > 0


class Placement:
    """With `by_ids`, a run that records no answers also takes the labels of other such runs that have its ids."""

    def __init__(self, runs: Sequence[Run], *, by_ids: bool = False) -> None:
        self._runs = [RunPlaces(run, by_ids=by_ids) for run in runs if run.items]
        self._known: set[Subject] = set()
        self._homes: dict[tuple[Subject, bool], list[Home]] = {}
        self._flagged: set[str] = set()

    def learn(self, labels: Iterable[Label]) -> None:
        """Labels are placed in view of each other, so all that are known must be learnt first."""
        for label in labels:
            if label.decision == "bad-item":
                self._flagged.add(label.subject.key)
            if label.subject not in self._known:
                self._known.add(label.subject)
                for run in self._runs:
                    run.learn(label.subject)

    def placed(self, label: Label) -> list[Label]:
        """The label under the key of each item that it is about, or as it is if these runs have none."""
        subject = label.subject
        homes = {home.subject.key: home for home in reversed(self.homes(label)) if not home.changes}
        copies = [label.moved_to(home.subject, target_text(home.item, subject.target)) for home in homes.values()]
        if subject.key in self._flagged:
            # A bad item is bad in every run, whatever that run answered.
            known = {copy.subject.question_key for copy in copies}
            questions = {key for run in self._runs for key in run.question_keys(subject)} - known
            copies += [replace(label, subject=replace(subject, question_key=key)) for key in sorted(questions)]
        return copies or [label]

    def homes(self, label: Label) -> list[Home]:
        asked = label.subject, label.axis is not None
        if asked not in self._homes:
            found = [run.homes(label.subject, graded=label.axis is not None) for run in self._runs]
            if any(home.changes or home.subject.key != label.subject.key for own in found for home in own):
                # The very content may stand in one of the runs under another id.
                found = [
                    run.holding(label.subject, label.axis) or own for run, own in zip(self._runs, found, strict=True)
                ]
            self._homes[asked] = [home for own in found for home in own]
        return self._homes[asked]

    @cached_property
    def axis_keys(self) -> set[str]:
        return {run.subjects.of(item).axis_key for run in self._runs for item in run.run.items}

    def marks_a_question(self, label: Label) -> bool:
        return label.decision == "bad-item" and any(run.question_keys(label.subject) for run in self._runs)

    def current_key(self, key: str) -> str:
        """What a key on a sheet of an earlier release is now."""
        found = (run.by_first_key.get(key) for run in self._runs if key.startswith(PREFIX))
        return next(filter(None, found), key)


class RunPlaces:
    """Where in one run a labelled text stands."""

    def __init__(self, run: Run, *, by_ids: bool = False) -> None:
        self.run, self._by_ids = run.whole, by_ids
        self._names = {run.name, run.whole.name, *run.source.other_names}
        self.subjects, self._first = Subjects(self.run, as_stored=True), FirstKeys(self.run)
        self._answers: defaultdict[str, _Answers] = defaultdict(_Answers)
        self._recognised: set[str] = set()
        """The names of runs for which some key of version 1 shows that the ids are as they were."""
        self._counterparts: dict[Subject, Item | None] = {}
        self._by_key: dict[Target, dict[str, Item]] = {}

    def learn(self, then: Subject) -> None:
        item = self.counterpart(then)
        if item and _rests_on_ids(then) and then.run not in self._recognised and self._from_key(then, item):
            self._recognised.add(then.run)
        if item and then.answer is not None and item.answer is not None:
            answers = self._answers[then.run]
            answers.compared.add(then.id)
            if _same(_labelled_answer(then), _answer(item)):
                answers.repeated[then.id] = item.answer

    def homes(self, then: Subject, *, graded: bool) -> list[Home]:
        """The items that it is about; or else, with its changes, the item that it was about."""
        if then.is_pair != holds_pairs(self.run):
            return []
        if then.given is None and (equal := self._equal_items(then, graded)):
            return equal
        item = self.counterpart(then)
        if item is None:
            return []
        now = self.subjects.of(item, then.target)
        if now.key == then.key and (now.axis_key == then.axis_key or not graded):
            return [Home(self.run, item, now)]
        given = then.given or self.recall(then, item)
        if self._has_other_conditions(then, given):
            return []
        found = differences(then, given, now, graded=graded)
        changes = [one for one in found if not one.is_lack]
        if _rests_on_ids(then) and then.run not in self._recognised and (given is None or item.messages):
            # Its key covered the run's ids, which have changed. It cannot show whether anything else has.
            changes = [ItemChange(part="ids"), *(one for one in changes if one.part != "reference")]
        systems = {own.system for own in (given, now.given) if own and own.system}
        if len(systems) > 1 and (changes or any(one.part in OF_ONE_SYSTEM for one in found)):
            return []
        if not changes and self._vouches_for(then, given, item, found):
            return [Home(self.run, item, now)]
        if self._may_be_the_run(then) and is_related(then, item):
            return [Home(self.run, item, now, changes or found or [ItemChange(part="ids")], self._is_guess(then, item))]
        return []

    def holding(self, then: Subject, axis: str | None) -> list[Home]:
        """The item that has its very key, whatever its id."""
        if then.given is None:
            return []
        if then.target not in self._by_key:
            subjects = ((self.subjects.of(item, then.target), item) for item in self.run.items)
            self._by_key[then.target] = {key: item for own, item in subjects for key in (own.key, own.axis_key)}
        item = self._by_key[then.target].get(then.key_on(axis))
        return [Home(self.run, item, self.subjects.of(item, then.target))] if item else []

    def question_keys(self, then: Subject) -> set[str]:
        """The keys that the run has for the question of this subject."""
        named = self._by_id.get(even(then.id), [])
        items = [*named, *self._plain_items.get(even(then.question or ""), ())]
        subjects = ((item, self.subjects.of(item)) for item in items)
        return {now.question_key for item, now in subjects if self._asks_the_same(then, item, now)}

    def counterpart(self, then: Subject) -> Item | None:
        """The item that stands where the labelled one stood."""
        if then not in self._counterparts:
            self._counterparts[then] = self._counterpart(then)
        return self._counterparts[then]

    def _counterpart(self, then: Subject) -> Item | None:
        if then.is_pair != holds_pairs(self.run):
            return None
        if then.is_pair and not then.id:
            return self._pair_like(then)
        answer = _labelled_answer(then)
        named = self._by_id.get(even(then.id)) or self._in_row(then)
        in_its_seed = [item for item in named if str(item.seed) == str(then.seed)]
        same = [item for item in (*in_its_seed, *named) if answer is not None and _same(answer, _answer(item))]
        if self._makes_its_ids:
            # Such ids change with the question, or with the place in the file, so the content comes first.
            fitting = self._fitting(then)
            alone = self._by_answer.get(even(answer or ""), [])
            edited = [item for item in alone if len(alone) == 1 and _may_be_edit(then.question, item.question)]
            if same_and_fitting := [item for item in same if item in fitting]:
                same = same_and_fitting
            elif len(fitting) == 1:
                same = fitting
            else:
                same = same or edited
        return next(iter([*same, *in_its_seed]), None)

    def _pair_like(self, then: Subject) -> Item | None:
        """A sheet of pairs has no ids. Its row means the one pair that has its answers, or small edits of them."""
        if then.answer is None:
            return None
        same = self._by_answer.get(even(in_any_order(then.answer)), [])
        asking = self._by_question.get(even(then.question or ""), [])
        edited = [
            item
            for item in asking
            if all(
                before is not None and after is not None and is_recognised(before, after)
                for before, after in then_and_now(then, self.subjects.of(item))
            )
        ]
        found = [item for item in same if item in asking] or same or edited
        return found[0] if len({self.subjects.key(item) for item in found}) == 1 else None

    def _fitting(self, then: Subject) -> list[Item]:
        """The items that have all that a label records, whatever their ids."""
        if then.given is None:
            return []
        texts = (
            even(then.question or ""),
            even(_labelled_answer(then) or ""),
            then.given.conversation,
            *evened(then.given.references),
        )
        return self._by_content.get(texts, [])

    def _in_row(self, then: Subject) -> list[Item]:
        """An item that had neither id nor question was numbered. Its conversation may have given it both since."""
        number = then.id.removeprefix("row-")
        in_its_seed = self._by_seed.get(str(then.seed), [])
        return in_its_seed[int(number) - 1 : int(number)] if self._makes_its_ids and number.isdecimal() else []

    def _equal_items(self, then: Subject, graded: bool) -> list[Home]:
        homes = []
        asking = self._plain_items.get(even(then.question or ""), []) if then.answer is not None else []
        for item in asking:
            if then.target == "answer" and not _same(then.answer, item.answer):
                continue
            if given := self._first.recall(then, item):
                now = self.subjects.of(item, then.target)
                if not differences(then, given, now, graded=graded):
                    homes.append(Home(self.run, item, now))
        return sorted(homes, key=lambda home: home.item.key != (then.id, then.seed))

    def recall(self, then: Subject, item: Item) -> Given | None:
        """What was given with a label whose key is of version 1, as far as that key bears it out."""
        if given := self._from_key(then, item):
            return (
                replace(given, ids=self.subjects.ids, conditions=self.subjects.conditions)
                if _rests_on_ids(then)
                else given
            )
        lacks_references = then.target == "answer" and not (item.references or item.requires)
        return Given(expect=item.expect) if lacks_references and not self.subjects.conditions else None

    def _from_key(self, then: Subject, item: Item) -> Given | None:
        was_numbered = then.id.startswith("row-") and then.id != item.id
        return (self._numbered if was_numbered else self._first).recall(then, item)

    def _is_guess(self, then: Subject, item: Item) -> bool:
        is_numbered = self._makes_its_ids and (not item.question or bool(item.messages))
        return is_numbered and then.given is not None and then.given.ids != self.subjects.ids

    def _has_other_conditions(self, then: Subject, given: Given | None) -> bool:
        own = self.subjects.conditions
        if then.given is None:
            return bool(own) and not (given and given.conditions) and not self._answers[then.run].mostly_repeated
        return None not in (own, then.given.conditions) and own != then.given.conditions

    def _vouches_for(self, then: Subject, given: Given | None, item: Item, lacks: Sequence[ItemChange]) -> bool:
        """Whether this is the labelled item, though some part of it is not recorded on one side or on both."""
        has_its_ids = given is not None and given.ids == self.subjects.ids
        answers = self._answers[then.run]
        is_a_copy = answers.mostly_repeated and len(set(answers.repeated.values())) >= _FEWEST_ANSWERS
        if then.answer is None and item.answer is None:
            return self._is_named(then) or is_a_copy or (self._by_ids and has_its_ids)
        if any(lack.part in OF_ONE_SYSTEM for lack in lacks):
            return self._is_named(then)
        if then.question and item.question:
            return True
        return has_its_ids or is_a_copy or (self._is_named(then) and answers.mostly_repeated)

    def _asks_the_same(self, then: Subject, item: Item, now: Subject) -> bool:
        if then.question_key == now.question_key:
            return True
        if then.question and item.question and not _same(then.question, item.question):
            return False
        is_named = even(then.id) == even(item.id)
        if then.given is None:
            is_exact = self._first.question_key(item) == then.question_key and not item.messages
            return is_exact or (is_named and self._first.has_question(then, item))
        found = differences(then, then.given, now, graded=False)
        agrees = all(one.is_lack for one in found if one.part in ("conversation", "reference"))
        return is_named and agrees and (bool(then.question and item.question) or then.given.ids == self.subjects.ids)

    def _may_be_the_run(self, then: Subject) -> bool:
        return self._is_named(then) or self._answers[then.run].mostly_repeated

    def _is_named(self, then: Subject) -> bool:
        """Runs that were labelled as one go by their names joined, and the first of them was shown."""
        return then.run in self._names or then.run.partition(" + ")[0] in self._names

    @cached_property
    def by_first_key(self) -> dict[str, str]:
        texts = ((item, target) for item in self.run.items for target in TARGETS if getattr(item, target) is not None)
        return {self._first.key(item, target): self.subjects.key(item, target) for item, target in reversed([*texts])}

    @cached_property
    def _makes_its_ids(self) -> bool:
        mapping = self.run.source.mapping
        return bool(mapping) and not mapping.get("id")

    @cached_property
    def _by_id(self) -> dict[str, list[Item]]:
        return _grouped((item.id, item) for item in self.run.items)

    @cached_property
    def _numbered(self) -> FirstKeys:
        return FirstKeys(self.run, [f"row-{number}" for number in range(1, max(map(len, self._by_seed.values())) + 1)])

    @cached_property
    def _by_seed(self) -> dict[str, list[Item]]:
        return _grouped((str(item.seed), item) for item in self.run.items)

    @cached_property
    def _by_content(self) -> dict[tuple[str | None, ...], list[Item]]:
        found: dict[tuple[str | None, ...], list[Item]] = {}
        for item in self.run.items:
            conversation = digest(transcript(item.messages)) if item.messages else None
            texts = even(item.question or ""), even(_answer(item) or ""), conversation, *evened(tuple(item.references))
            found.setdefault(texts, []).append(item)
        return found

    @cached_property
    def _by_answer(self) -> dict[str, list[Item]]:
        return _grouped((_answer(item), item) for item in self.run.items)

    @cached_property
    def _by_question(self) -> dict[str, list[Item]]:
        return _grouped((item.question, item) for item in self.run.items)

    @cached_property
    def _plain_items(self) -> dict[str, list[Item]]:
        """By their questions, those that are no conversations."""
        return _grouped((item.question, item) for item in self.run.items if not item.messages)


def _grouped(texts: Iterable[tuple[str | None, Item]]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for text, item in texts:
        if text and not text.isspace():
            groups.setdefault(even(text), []).append(item)
    return groups


def _answer(item: Item) -> str | None:
    if not item.rival:
        return item.answer
    both = target_text(item, "answer")
    return both and in_any_order(both)


def _labelled_answer(then: Subject) -> str | None:
    return in_any_order(then.answer) if then.is_pair and then.answer else then.answer


def _same(then: str | None, now: str | None) -> bool:
    return then == now or (then is not None and now is not None and even(then) == even(now))


def _may_be_edit(then: str | None, now: str | None) -> bool:
    return not then or not now or is_edit(then, now)


def is_related(then: Subject, item: Item) -> bool:
    """Two benchmarks may share a file name and their ids, and nothing else."""
    if not then.question or not item.question or is_rewording(then.question, item.question):
        return True
    references = evened(then.given.references) if then.given else []
    has_its_reference = bool(references) and references == evened(tuple(item.references))
    is_telling = has_its_reference or len(words(then.answer or "")) >= _FEWEST_WORDS
    return is_telling and _may_be_edit(_labelled_answer(then), _answer(item))


def _rests_on_ids(then: Subject) -> bool:
    """A key of version 1 covers the run's ids and conditions where the item has no question or no answer."""
    return then.given is None and (not then.question or then.answer is None)
