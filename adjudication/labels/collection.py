"""Labels in the order in which they were given, and those of them that stand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from adjudication.labels.consensus import Consensus, consensus
from adjudication.labels.label import Label, Slot
from adjudication.labels.placing import Placement
from adjudication.labels.stranded import Stranded
from adjudication.labels.subject import Subject, Subjects, Target
from judges.display import Displayed
from judges.errors import InputError
from judges.files import fold
from judges.findings import Finding, gather
from judges.reading.arguments import RunLike, as_run
from judges.runs import Axis, Run, Seed
from judges.runs.axes import how_to_declare
from judges.wording import quoted


class Labels(Displayed):
    """Labels are only ever added. Each rater's latest label of a subject is the one that stands."""

    def __init__(self, labels: Iterable[Label] = ()) -> None:
        self.models: set[str] = set()
        """The raters that any label has marked as a model."""
        self._all: list[Label] = []
        self._by_key: dict[str, list[Label]] = {}
        self._standing: dict[str, list[Label]] = {}
        self._targets: set[Target] = set()
        self._by_question: dict[str, dict[str, None]] = {}
        self._flagged: dict[str, dict[str, None]] = {}
        for label in labels:
            self.add(label)

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[Label]:
        """The whole history, oldest first."""
        return iter(self._all)

    def add(self, label: Label) -> None:
        key, slot = label.subject.key, label.slot
        self._all.append(label)
        self._targets.add(label.subject.target)
        self._by_question.setdefault(label.subject.question_key, {})[key] = None
        for own in {key, label.subject.axis_key}:
            self._by_key.setdefault(own, []).append(label)
            others = [old for old in self._standing.get(own, ()) if old.rater != label.rater or old.slot != slot]
            self._standing[own] = others if label.withdrawn else [*others, label]
        if label.model:
            self.models.add(label.rater)
        if label.decision == "bad-item":
            self._flagged.setdefault(label.subject.question_key, {})[key] = None

    def on(self, runs: Sequence[Run], *, by_ids: bool = False) -> "PlacedLabels":
        """The labels under the keys that their items have in these runs. `by_ids` is as for `Placement`.

        For runs that are seen under an axis, these are that axis's labels.
        """
        placed = PlacedLabels(Placement(runs, by_ids=by_ids))
        placed.take(self._all)
        placed.models |= self.models
        return placed.on(runs)

    def history(self, key: str) -> Sequence[Label]:
        return self._by_key.get(key, ())

    def keys_of(self, question_key: str) -> Iterable[str]:
        """The subjects of this question that were ever labelled."""
        return self._by_question.get(question_key, ())

    def ever_flagged(self, question_key: str) -> Iterable[str]:
        return self._flagged.get(question_key, ())

    def standing(self, key: str) -> list[Label]:
        """The labels of a subject that were neither replaced nor withdrawn, oldest first."""
        return list(self._standing.get(key, ()))

    def about(self, subject: Subject) -> list[Label]:
        """The standing labels of a subject, without the grades that its answer got in other contexts."""
        return [label for label in self._standing.get(subject.key, ()) if label.key == subject.key_on(label.axis)]

    def stands(self, label: Label) -> bool:
        return any(label is other for other in self._standing.get(label.subject.key, ()))

    def all_standing(self) -> list[Label]:
        return list(filter(self.stands, self._all))

    def repeats(self, label: Label) -> bool:
        """Whether adding this label would change nothing."""
        if label.model and label.rater not in self.models:
            return False
        if label.origin == "errata":
            keys = self._flagged.get(label.subject.question_key, ())
            return any(old.origin == "errata" and old.rater == label.rater for k in keys for old in self.standing(k))
        standing = self.standing(label.subject.key)
        if label.settles:
            standing = [old for old in standing if old.settles and (old.key, old.axis) == (label.key, label.axis)][-1:]
        before = next((old for old in standing if old.slot == label.slot), None)
        return label.withdrawn if before is None else before.content == label.content

    def flags(self, question_key: str) -> list[Label]:
        """The labels that call this question's reference faulty. One is enough, until a settlement says otherwise."""
        found = []
        for key in self._flagged.get(question_key, ()):
            decisions = [label for label in self.standing(key) if label.axis is None]
            counted = [label for label in decisions if label.settles][-1:] or self.people_first(decisions)
            found += [label for label in counted if label.decision == "bad-item"]
        return found

    def consensus(self, subject: Subject, axis: str | None = None) -> Consensus | None:
        """The raters' verdict. What models said counts only where no person has said anything.

        On a pair, its decision names a side as raters see them, and its score is that of the item's own answer.
        """
        labels = self.people_first(
            self.flags(subject.question_key)
            or [
                label
                for label in self.about(subject)
                if label.axis == axis or (label.axis is None and label.score is None)
            ]
        )
        found = consensus(labels, labels[0].rater in self.models) if labels else None
        if found and found.score is not None and subject.is_turned:
            return replace(found, score=1 - found.score)
        return found

    def verdicts(self, run: RunLike, target: Target = "answer") -> dict[tuple[str, Seed], Consensus]:
        """The verdict on each labelled item of a run, by `Item.key`."""
        run = as_run(run)
        if target not in self._targets and not self._flagged:
            return {}
        subjects, own = Subjects(run), self.on([run])
        found = ((item.key, own.consensus(subjects.of(item, target))) for item in run.items)
        return {key: verdict for key, verdict in found if verdict}

    def bad_items(self, run: Run) -> set[str]:
        """The ids of the run's items whose reference is faulty."""
        if not self._flagged:
            return set()
        subjects, own = Subjects(run), self.on([run])
        return {item.id for item in run.items if own.flags(subjects.of(item).question_key)}

    def without_models(self) -> "Labels":
        return Labels(label for label in self._all if label.rater not in self.models)

    def people_first(self, labels: list[Label]) -> list[Label]:
        return [label for label in labels if label.rater not in self.models] or labels


class PlacedLabels(Labels):
    """Labels under the keys that their items have in some runs."""

    def __init__(self, placement: Placement) -> None:
        super().__init__()
        self.placement = placement
        self.as_given: list[Label] = []

    def on(self, runs: Sequence[Run], *, by_ids: bool = False) -> "PlacedLabels":
        """Labels are placed once, on all the runs that a command has, and then serve each of them."""
        axis = next((run.axis for run in runs if run.axis), None)
        return self.under(axis) if axis else self

    def under(self, axis: Axis) -> "PlacedLabels":
        return AxisLabels(self, axis)

    def grades(self) -> dict[str, list[float]]:
        """Each axis on which these runs have labels, with the grades among those."""
        found: dict[str, list[float]] = {}
        graded = [label for label in self._all if label.axis and self.stands(label)]
        keys = self.placement.axis_keys if graded else set()
        for label in graded:
            if label.axis and label.key in keys:
                name = next((known for known in found if fold(known) == fold(label.axis)), label.axis)
                found.setdefault(name, []).extend([] if label.grade is None else [label.grade])
        return found

    def take(self, labels: Sequence[Label]) -> list[Label]:
        """Places and adds further labels, and gives them as they were added."""
        self.as_given += labels
        self.placement.learn(labels)
        placed = [copy for label in labels for copy in self.placement.placed(label)]
        for label in placed:
            self.add(label)
        return placed

    def stranded(self) -> list[Stranded]:
        """The labels whose items have changed, unless they were carried, or new labels have taken their place."""
        latest: dict[Slot, Stranded] = {}
        for label in self.as_given:
            homes = self.placement.homes(label)
            if homes and all(home.changes for home in homes) and not self.placement.marks_a_question(label):
                slot = label.slot._replace(key=homes[0].subject.key_on(label.axis))
                latest[slot] = Stranded(label, homes[0])
        return [
            one
            for slot, one in latest.items()
            if not one.label.withdrawn and not self._is_replaced(one.label, slot)
            if not (one.is_outdated and self.consensus(one.home.subject, slot.axis))
        ]

    def _is_replaced(self, label: Label, slot: Slot) -> bool:
        """A label that came with this one is on another item that has moved here, unless it is this one, carried."""
        others = (other for other in self.history(slot.key) if other.slot == slot)
        return any(other.batch != label.batch or other.time == label.time for other in others)

    def borrowed_from(self) -> set[str]:
        """The names of the runs whose labels on unrecorded answers count here."""
        unrecorded = (label for label in self.as_given if label.subject.answer is None)
        return {one.subject.run for one in unrecorded if any(not home.changes for home in self.placement.homes(one))}

    def findings(self, others: Iterable[Finding] = ()) -> list[Finding]:
        """What must be said of the stranded labels, among the other findings of a command."""
        return gather("labels", self.stranded(), others)


class AxisLabels(PlacedLabels):
    """One axis's labels as if they were the main axis's, with each grade as a merit."""

    def __init__(self, every: PlacedLabels, axis: Axis) -> None:
        super().__init__(every.placement)
        self.every, self.axis = every, axis
        self.as_given, self.models = every.as_given, set(every.models)
        for label in every:
            if label.axis and fold(label.axis) == fold(axis.name):
                self.add(replace(label, subject=label.subject.on_axis(), axis=None, grade=self._merit(label)))
        # An item that cannot be decided at all cannot be on any axis.
        for label in every.all_standing():
            is_flag = label.decision == "bad-item" and label in every.flags(label.subject.question_key)
            is_open = label.decision in ("unsure", "not-staged") and not label.settles
            has_graded = any(own.rater == label.rater for own in self.standing(label.subject.axis_key))
            if label.axis is None and label.subject.target == "answer" and (is_flag or (is_open and not has_graded)):
                self.add(replace(label, subject=label.subject.on_axis()))

    def on(self, runs: Sequence[Run], *, by_ids: bool = False) -> PlacedLabels:
        return self

    def grades(self) -> dict[str, list[float]]:
        return self.every.grades()

    def stranded(self) -> list[Stranded]:
        return [one for one in self.every.stranded() if fold(one.label.axis or "") == fold(self.axis.name)]

    def _merit(self, label: Label) -> float | None:
        if label.grade is None:
            return None
        low, high = self.axis.ends
        if not low <= label.grade <= high and self.every.stands(label) and label.key in self.placement.axis_keys:
            raise InputError(
                f"{label.rater} gave item {quoted(label.subject.id)} the grade {label.grade:g} on "
                f"{quoted(self.axis.name)}, whose scale runs from {low:g} to {high:g}.",
                fix="The axis must have the raters' scale. " + how_to_declare(self.axis.name, "scale = [LOW, HIGH]"),
            )
        return self.axis.turned(self.axis.score(label.grade))
