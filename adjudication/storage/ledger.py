"""The store's labels and turns, kept up to date in memory."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, insert, literal_column, select
from sqlmodel import col

from adjudication.labels import Label, PlacedLabels, Subject
from adjudication.labels.placing import Placement
from adjudication.labels.subject import Given
from judges.errors import StoreError, UnconfirmedError
from judges.runs import Run
from judges.store.database import Store
from judges.store.tables.labels import StoredLabel, StoredTurn

TurnKind = Literal["screen", "sheet", "skipped", "released"]
_PAGE = 1000
# Without the limit, PostgreSQL may guess that many rows are new, and scan the whole table for each save.
_ROWS_AFTER = {
    table: select(table)
    .where(col(table.id) > bindparam("after"))
    .order_by(col(table.id))
    .limit(literal_column(str(_PAGE)))
    for table in (StoredLabel, StoredTurn)
}
_SUBJECT_TEXTS = ("run", "id", "seed", "question", "answer")
_COLUMNS = ("rater", "decision", "axis", "grade", "reason", "model", "settles", "origin", "batch")


@dataclass(frozen=True, slots=True)
class Turn:
    """An item is on a rater's screen or sheet, or they skipped it or gave it back."""

    key: str
    rater: str
    kind: TurnKind
    taken_at: datetime
    until: datetime


@dataclass
class Additions:
    labels: list[Label] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)


class Ledger:
    """Every write holds one lock, so rows are committed in the order of their ids, and catching up misses none.

    Labels and turns stand under the keys that their items have in `runs`.
    """

    def __init__(
        self,
        store: Store,
        runs: Sequence[Run] = (),
        on_label: Callable[[Label], None] | None = None,
        on_turn: Callable[[Turn], None] | None = None,
    ) -> None:
        self.labels = PlacedLabels(Placement(runs))
        self._store = store
        self._on_label = on_label
        self._on_turn = on_turn
        self._turns: dict[str, dict[str, Turn]] = {}
        self._screens: dict[str, Turn] = {}
        self._last_label = self._last_turn = 0
        self._lock = threading.RLock()

    @contextmanager
    def reading(self) -> Iterator[PlacedLabels]:
        """The labels as they are now. No other thread adds to them within the block."""
        with self._lock:
            with self._store.reading() as session:
                self._read_labels(session.connection())
            yield self.labels

    @contextmanager
    def writing(self) -> Iterator[Additions]:
        """All that the block adds is stored at once or not at all, and nobody else writes in between."""
        additions = Additions()
        try:
            with self._locked() as connection:
                yield additions
                if additions.labels:
                    connection.execute(insert(StoredLabel), [to_row(label) for label in additions.labels])
                if additions.turns:
                    connection.execute(insert(StoredTurn), [asdict(turn) for turn in additions.turns])
        except UnconfirmedError as error:
            error.confirm = partial(self._confirm, additions, error)
            error.confirm()

    def held(self) -> list[Turn]:
        """The items on raters' screens and sheets that they have yet to label."""
        now = datetime.now(UTC)
        with self._lock, self._store.reading() as session:
            self._read_labels(session.connection())
            self._read_turns(session.connection())
            return [
                turn
                for turns in self._turns.values()
                for turn in turns.values()
                if turn.kind != "skipped" and turn.until > now
                if not self.has_labelled(turn)
            ]

    def has_labelled(self, turn: Turn) -> bool:
        """An earlier label of theirs may be on another axis than the one that the item was taken for."""
        own = [label for label in self.labels.standing(turn.key) if label.rater == turn.rater]
        return any(label.time >= turn.taken_at for label in own)

    def turns(self, key: str) -> dict[str, Turn]:
        """Each rater's latest turn for this item, as of the last `writing`. It may have lapsed."""
        return self._turns.get(key, {})

    def on_screen(self, rater: str) -> Turn | None:
        turn = self._screens.get(rater)
        return turn if turn and self.turns(turn.key).get(rater) is turn else None

    @contextmanager
    def _locked(self) -> Iterator[Connection]:
        with self._lock, self._store.writing(lock="labels") as session:
            self._read_labels(session.connection())
            self._read_turns(session.connection())
            yield session.connection()

    def _confirm(self, additions: Additions, doubt: UnconfirmedError) -> None:
        """The lock is free only once the transaction in doubt has ended, one way or the other."""
        try:
            with self._locked():
                stored = self._holds(additions)
        except StoreError:
            raise doubt from None
        if not stored:
            cause = "the connection to the store was lost, and the change was not stored."
            raise StoreError(cause, file=self._store.name, fix="Try again.")

    def _holds(self, additions: Additions) -> bool:
        if additions.labels:
            new = additions.labels[0]
            return any((old.batch, old.origin) == (new.batch, new.origin) for old in reversed(self.labels.as_given))
        now = datetime.now(UTC)
        latest = {(turn.key, turn.rater): turn for turn in additions.turns}.values()
        return all(self.turns(new.key).get(new.rater) == (new if new.until > now else None) for new in latest)

    def _read_labels(self, connection: Connection) -> None:
        rows = list(_rows_after(connection, StoredLabel, self._last_label))
        if not rows:
            return
        self._last_label = rows[-1].id
        for label in self.labels.take([from_row(row) for row in rows]):
            if self._on_label:
                self._on_label(label)

    def _read_turns(self, connection: Connection) -> None:
        now = datetime.now(UTC)
        for row in _rows_after(connection, StoredTurn, self._last_turn):
            turn = Turn(self.labels.placement.current_key(row.key), row.rater, row.kind, row.taken_at, row.until)
            if turn.kind == "screen":
                # A rater has one screen, so what was on it goes back to the queue.
                if before := self.on_screen(turn.rater):
                    del self._turns[before.key][turn.rater]
                self._screens[turn.rater] = turn
            if turn.until > now:
                self._turns.setdefault(turn.key, {})[turn.rater] = turn
            else:
                self.turns(turn.key).pop(turn.rater, None)
            self._last_turn = row.id
            if self._on_turn:
                self._on_turn(turn)


def _rows_after(connection: Connection, table: type[StoredLabel | StoredTurn], after: int) -> Iterator[Any]:
    while True:
        rows = connection.execute(_ROWS_AFTER[table], {"after": after}).all()
        yield from rows
        if len(rows) < _PAGE:
            return
        after = rows[-1].id


def to_row(label: Label) -> dict[str, Any]:
    subject = label.subject
    texts = {name: getattr(subject, name) for name in _SUBJECT_TEXTS}
    return {
        "key": subject.key,
        "question_key": subject.question_key,
        "target": subject.target,
        **{name: getattr(label, name) for name in _COLUMNS},
        "given_at": label.time,
        "texts": {
            **texts,
            "axis_key": subject.axis_key,
            "given": subject.given and asdict(subject.given),
            "excerpt": label.excerpt,
            "span": label.span,
            "note": label.note,
            "proposed": label.proposed,
        },
    }


def from_row(row: Any) -> Label:
    texts = row.texts
    subject = Subject(
        key=row.key,
        axis_key=texts.get("axis_key", row.key),
        question_key=row.question_key,
        target=row.target,
        given=Given.read(texts["given"]) if texts.get("given") else None,
        **{name: texts[name] for name in _SUBJECT_TEXTS},
    )
    return Label(
        subject,
        **{name: getattr(row, name) for name in _COLUMNS},
        time=row.given_at,
        excerpt=texts["excerpt"],
        span=texts["span"] and tuple(texts["span"]),
        note=texts["note"],
        proposed=texts.get("proposed", False),
    )
