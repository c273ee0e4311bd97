"""Serves items to raters in the order of the runs' samples, and keeps what they decide."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import chain, islice

import numpy as np

from adjudication.labels import Decision, Dispute, Label, Labels, Reason, Subject, find_disputes, rater_name
from adjudication.labels.sides import side_texts
from adjudication.queue.order import EVERYTHING, Entry, Filters, Order, in_order
from adjudication.queue.preferences import checked_preference, own_preference
from adjudication.queue.saves import Grades, OwnLabel, Saves, Undone, checked_labels, own_label, undoing
from adjudication.queue.task import MAIN_ALONE, Task, asked_of, make_task
from adjudication.sampling import DEFAULT_SEED, Answer, Population, Sample, pairs_of, populations
from adjudication.storage import Ledger, Turn, TurnKind, keep_sample
from judges.errors import InputError
from judges.files import fold
from judges.findings import Finding
from judges.runs import Item, Run
from judges.runs.axes import all_axes
from judges.runs.item import Rival
from judges.runs.preferences import check_alike
from judges.store.database import Store
from judges.text import Span

DEFAULT_OVERLAP = 0.2

_SKIP_LASTS = timedelta(hours=12)
_SAVES_BEFORE_A_SKIP_RETURNS = 10


@dataclass(frozen=True)
class Progress:
    total: int
    """Without the unlabelled items of questions that are marked bad."""
    labelled: int
    """Items that some person has labelled."""
    mine: int
    left: int
    """Items that still want a label and that this rater could give it to."""
    pace: float | None
    """The rater's seconds per item, once they have saved a few."""

    @property
    def seconds_left(self) -> float | None:
        return None if self.pace is None else self.pace * self.left


class Queue:
    """One serves all the raters of a process, from any thread. Queues in other processes may share its store.

    Opening it draws and stores the samples that are not stored yet. Two runs of the same questions also get a sample
    of their pairs, which `gap_first` serves before all else. `overlap` is the share of items that two raters see,
    and `hold` is how long an item on a rater's screen is kept from the others.
    """

    def __init__(
        self,
        store: Store,
        runs: Sequence[Run],
        *,
        overlap: float = DEFAULT_OVERLAP,
        seed: int = DEFAULT_SEED,
        gap_first: bool = False,
        hold: timedelta = timedelta(minutes=10),
    ) -> None:
        if not 0 <= overlap <= 1:
            raise InputError(f"an overlap of {overlap:g} is not a share.", fix="For 20%, give 0.2.")
        check_alike(runs)
        found = populations(runs, by_ids=False)
        pairs = pairs_of(found)
        if gap_first and not pairs:
            raise InputError("a gap needs exactly two runs, with different answers to the same questions.")
        singles = [(population, keep_sample(store, population, seed)) for population in found]
        paired: list[tuple[Population, Sample]] = [(pairs, keep_sample(store, pairs, seed))] if pairs else []
        self.runs = [population.run for population in found]
        """The runs as given, but those that record the same answers are one, with the judges of them all."""
        self.samples: dict[str, Sample] = {population.key: sample for population, sample in (*singles, *paired)}
        self.categories = sorted({item.category for run in runs for item in run.items if item.category})
        self._asked = {id(run): asked_of(run) for run in self.runs}
        rounds = [paired, singles] if gap_first else [[*singles, *paired]]
        self._order = Order(in_order(rounds, overlap, self._asked))
        self._hold = hold
        self._saves: defaultdict[str, Saves] = defaultdict(Saves)
        self._ledger = Ledger(store, self.runs, self._take_in, lambda turn: self._saves[turn.rater].add_turn(turn))

    def next(self, rater: str, filters: Filters = EVERYTHING) -> Task | None:
        """Reserves the rater's next item. Asking again gives the same one, until they save or skip it."""
        rater, now = rater_name(rater), datetime.now(UTC)
        self._order.matching(filters)  # A filter's first use reads every answer, and must not hold the lock for that.
        with self._ledger.writing() as additions:
            entry = next(self._available(rater, filters, now), None)
            if entry is None:
                return None
            held = self._ledger.on_screen(rater)
            if not (held and held.key == entry.key and held.until - now > self._hold / 2):
                additions.turns.append(Turn(entry.key, rater, "screen", now, now + self._hold))
        return self.task(entry.key)

    def reserve(self, rater: str, number: int, hold: timedelta, filters: Filters = EVERYTHING) -> list[Task]:
        """Reserves the rater's next items for a sheet, beginning with those that a sheet of theirs still holds."""
        rater, now = rater_name(rater), datetime.now(UTC)
        self._order.matching(filters)
        with self._ledger.writing() as additions:
            is_open, places = self._order.open_to(rater, filters), self._order.places
            held = [key for key in self.on_sheets(rater) if is_open[places[key]]]
            keys = list(islice(chain(held, (one.key for one in self._available(rater, filters, now))), number))
            additions.turns += [Turn(key, rater, "sheet", now, now + hold) for key in keys]
        return list(map(self.task, keys))

    def clear_screen(self, rater: str) -> None:
        """Gives the item on the rater's screen back to the queue."""
        turns = (turn for turn in self._ledger.held() if (turn.rater, turn.kind) == (rater, "screen"))
        if keys := [turn.key for turn in turns]:
            self.release(keys, rater)

    def on_sheets(self, rater: str) -> list[str]:
        """The keys of the items that the rater's sheets hold, in the queue's order."""
        places = self._order.places
        turns = (turn for turn in self._ledger.held() if (turn.rater, turn.kind) == (rater, "sheet"))
        return sorted((turn.key for turn in turns if turn.key in places), key=places.__getitem__)

    def release(self, keys: Sequence[str], rater: str) -> None:
        self._turn(keys, rater, "released", timedelta())

    def skip(self, key: str, rater: str) -> None:
        """Others can take the item at once. It comes back to this rater a little later, as the sample needs it."""
        self._turn([self.task(key).key], rater, "skipped", _SKIP_LASTS)

    def save(
        self,
        key: str,
        rater: str,
        decision: Decision | None = None,
        *,
        span: Span | None = None,
        grades: Grades | None = None,
        spans: Mapping[str, Span | None] | None = None,
        reason: Reason | None = None,
        note: str | None = None,
        settles: bool = False,
        proposed: bool = False,
        seen: int | None = None,
        on_main: bool = False,
    ) -> bool:
        """Stores the label, unless it is what the rater said already. With `settles` it overrules the raters.

        `grades` and `spans` are by axis. A span that was only `proposed` is kept only if the decision needs one.
        `seen` is the length of the item's history as the rater saw it: they cannot overrule another's later settlement.
        `on_main` is as for `task`.
        """
        subject = self._answers(key)[0].subject
        draft = Label(subject, rater_name(rater), decision, span=span, reason=reason, note=note, settles=settles)
        task, draft = self.task(key, on_main=on_main), replace(draft, proposed=proposed)
        if task.pair:
            labels = [checked_preference(task, task.pair, draft, grades or {})]
        else:
            labels = checked_labels(task, draft, grades or {}, spans or {})
        with self._ledger.writing() as additions:
            unseen = self._ledger.labels.history(key)[seen:] if settles and seen is not None else ()
            settled = {label.axis for label in labels}
            by_others = (one for one in reversed(unseen) if one.rater != draft.rater)
            if other := next((one for one in by_others if one.settles and one.decision and one.axis in settled), None):
                raise InputError(
                    f"meanwhile, {other.rater} settled it as {other.decision}.", fix="To overrule that, choose again."
                )
            additions.labels += [label for label in labels if not self._ledger.labels.repeats(label)]
        return bool(additions.labels)

    def undo(self, rater: str, key: str | None = None) -> Undone | None:
        """Takes back the rater's last save or skip, and puts that item on their screen; or their last save of `key`."""
        rater, now = rater_name(rater), datetime.now(UTC)
        with self._ledger.writing() as additions:
            save = self._saves[rater].last(self._ledger.labels, [key] if key else self._order.places)
            skip = None if key else self._saves[rater].last_skip(self._order.places, now)
            if skip and (not save or skip.taken_at > save[0].time):
                shown, save = skip.key, []
                additions.turns.append(Turn(shown, rater, "released", now, now))
            elif save:
                shown = key or self.key_of(save[0].subject)
                additions.labels += undoing(save, self._ledger.labels)
            else:
                return None
            if key is None:
                additions.turns.append(Turn(shown, rater, "screen", now, now + self._hold))
        return Undone(self.task(shown), save, [label for label in additions.labels if not label.withdrawn])

    def unsettle(self, key: str, rater: str, axis: str | None = None) -> None:
        """Takes back the rater's settlement."""
        label = Label(
            self._answers(key)[0].subject, rater, axis=axis, settles=True, origin="undo", batch=uuid.uuid4().hex
        )
        with self._ledger.writing() as additions:
            additions.labels += (
                [label] if any(old.slot == label.slot for old in self._ledger.labels.standing(key)) else []
            )

    def task(self, key: str, *, on_main: bool = False) -> Task:
        """With `on_main` it asks the main question alone, whatever axes the queue asks for."""
        answer = self._answers(key)[0]
        return make_task(key, answer, MAIN_ALONE if on_main else self._asked[id(answer.run)])

    def own_label(self, key: str, rater: str) -> OwnLabel | None:
        choice = self.task(key).pair
        with self._ledger.reading() as labels:
            return own_preference(labels, key, rater, choice) if choice else own_label(labels, key, rater)

    def overruling(self, key: str) -> Label | None:
        """The mark of a bad item, or the settlement, that keeps raters' labels of this item from counting."""
        choice = self.task(key).pair
        axis = choice.axis if choice else None
        with self._ledger.reading() as labels:
            flags = labels.flags(self._answers(key)[0].subject.question_key)
            settlements = [label for label in labels.standing(key) if label.settles and label.axis == axis]
        return next(iter([*flags, *reversed(settlements)]), None)

    def reveal(self, key: str) -> list[Answer]:
        """The runs and items, with their verdicts, that a task stands for. Not for a rater who has yet to decide."""
        return list(self._answers(key))

    def progress(self, rater: str, filters: Filters = EVERYTHING) -> Progress:
        rater, order = rater_name(rater), self._order
        matching = order.matching(filters)
        with self._ledger.reading():
            masks = (
                order.labelled | (order.wanted > 0),
                order.labelled,
                order.seen(rater),
                order.open_to(rater, filters),
            )
            total, labelled, mine, left = (int(np.count_nonzero(mask & matching)) for mask in masks)
            return Progress(total, labelled, mine, left, self._saves[rater].pace())

    def disputes(self) -> list[Dispute]:
        """All that a lead may have to settle on these runs, the open disputes first."""
        with self._ledger.reading() as labels:
            subjects = [entry.subject for entry in self._order.entries]
            found = find_disputes(labels, subjects)
            asked = {fold(axis.name) for own in self._asked.values() for axis in own.axes}
            for axis in (axis for axis in all_axes(self.runs, labels.grades()) if fold(axis.name) in asked):
                own = find_disputes(labels.under(axis), (subject.on_axis() for subject in subjects))
                found += [replace(one, axis=axis.name) for one in own if _is_about_grades(one)]
        return sorted(found, key=lambda dispute: dispute.state != "open")

    def history(self, key: str) -> list[Label]:
        with self._ledger.reading() as labels:
            return list(labels.history(key))

    def labels(self) -> Labels:
        """A copy of all the labels in the store, as they were given."""
        with self._ledger.reading() as labels:
            history = list(labels.as_given)
        return Labels(history)

    def findings(self) -> list[Finding]:
        """What must be said of labels that were given to these runs and do not count."""
        with self._ledger.reading() as labels:
            return labels.findings()

    def key_of(self, subject: Subject) -> str:
        """The key of the task that stands for a subject of these runs."""
        places = self._order.places
        place = places.get(subject.axis_key, places.get(subject.key))
        return subject.key if place is None else self._order.entries[place].key

    def _answers(self, key: str) -> list[Answer]:
        order = self._order
        if key in order.places:
            return order.entries[order.places[key]].answers
        # One of these questions may have been marked bad on another run's answer, which its label holds.
        for subject in (label.subject for label in self.history(key) if label.decision == "bad-item"):
            for place in order.by_question.get(subject.question_key, ()):
                subjects, item, _ = order.entries[place].answers[0]
                return [Answer(subjects, _as_labelled(item, subject), subject)]
        raise InputError("that item is not in this queue.", fix="Open the queue with the run that holds it.")

    def _turn(self, keys: Sequence[str], rater: str, kind: TurnKind, lasts: timedelta) -> None:
        rater, now = rater_name(rater), datetime.now(UTC)
        with self._ledger.writing() as additions:
            additions.turns += [Turn(key, rater, kind, now, now + lasts) for key in keys]

    def _take_in(self, label: Label) -> None:
        self._order.recount(label.subject, self._ledger.labels)
        if label.origin in ("review", "undo") and not label.settles:
            self._saves[label.rater].add(label)

    def _available(self, rater: str, filters: Filters, now: datetime) -> Iterator[Entry]:
        """What the rater may take: what is on their screen, then the queue's order, then what they just skipped."""
        is_open = self._order.open_to(rater, filters)
        held = self._ledger.on_screen(rater)
        first = [place] if held and (place := self._order.places.get(held.key, -1)) >= 0 and is_open[place] else []
        is_open[first] = False
        skipped = []
        for place in chain(first, map(int, np.flatnonzero(is_open))):
            entry = self._order.entries[place]
            turns = {name: turn for name, turn in self._ledger.turns(entry.key).items() if turn.until > now}
            turns = {
                name: one for name, one in turns.items() if one.kind == "skipped" or not self._ledger.has_labelled(one)
            }
            own = turns.pop(rater, None)
            holders = sum(turn.kind != "skipped" and not self._order.seen(name)[place] for name, turn in turns.items())
            if holders >= self._order.wanted[place] or (own and own.kind == "sheet"):
                continue
            if own and own.kind == "skipped" and not self._skip_is_over(own):
                skipped.append((own.taken_at, place))
            else:
                yield entry
        yield from (self._order.entries[place] for _, place in sorted(skipped))

    def _skip_is_over(self, skip: Turn) -> bool:
        return self._saves[skip.rater].made_since(skip.taken_at, _SAVES_BEFORE_A_SKIP_RETURNS)


def _as_labelled(item: Item, subject: Subject) -> Item:
    """The item's question, with the answer or the pair that was labelled in another run."""
    answer, rival = subject.answer, Rival() if subject.is_pair else None
    if rival and answer is not None:
        left, answer = side_texts(answer)
        rival = Rival(answer=left)
    return item.model_copy(update={"answer": answer, "rival": rival, "memory": None, "context": None})


def _is_about_grades(dispute: Dispute) -> bool:
    """A bad or an undecided item is listed once, with the main axis."""
    is_flagged = dispute.verdict is not None and dispute.verdict.decision == "bad-item"
    return dispute.state in ("open", "outvoted", "settled") and not is_flagged
