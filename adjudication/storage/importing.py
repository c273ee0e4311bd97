"""Adds a file's labels to the store: all of them or none, and none twice."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from adjudication.files import LabelFile
from adjudication.files.sheets import Held, ReturnedSheet
from adjudication.labels import Label, Labels
from adjudication.labels.subject import content_key
from adjudication.storage.ledger import Ledger, Turn
from adjudication.storage.raters import known_name
from judges.findings import Finding
from judges.result import Result
from judges.store.database import Store
from judges.wording import listing


class Imported(Result):
    file: str
    labels: int
    """How many the file holds."""
    added: int
    reversed: int
    """How many of those added say otherwise than the same rater's label that stood."""
    reversed_items: list[str]
    without_excerpt: int
    bad_items: int
    returned: int
    """Blank rows of a sheet, whose items went back to the queue."""
    raters: list[str]
    axes: list[str]
    models: list[str]
    notes: list[str]
    findings: list[Finding]


def import_labels(store: Store, file: LabelFile) -> Imported:
    ledger, now = Ledger(store, file.runs), datetime.now(UTC)
    file = _with_known_names(store, file)
    batch = content_key(sorted(repr((tuple(one.slot), one.content, one.model)) for one in file.labels))
    with ledger.writing() as additions:
        known = ledger.labels
        # The same file again must not take back what its raters have changed since.
        if all(old.batch != batch for old in known):
            news = (one for one in file.labels if _is_news(one, known, file) and not _is_outdated(one, ledger, file))
            additions.labels += [replace(label, batch=batch) for label in news]
        added = {label.slot for label in additions.labels}
        left_out = (label for label in file.labels if label.slot not in added)
        overruled = list(dict.fromkeys(label.subject.id for label in left_out if not known.repeats(label)))
        reversed_ = [label for label in additions.labels if _reverses(label, known)]
        sheet = file.sheet or ReturnedSheet()
        # Without its time, a sheet that was imported before can only be told by its labels.
        is_spent = sheet.issued is None and any(_was_said(label, known) for label in file.labels)
        returned = [] if is_spent else _releases(ledger, sheet.blank, sheet.issued, now)
        additions.turns += [*returned, *_releases(ledger, sheet.done, None, now)]
    with ledger.reading() as labels:
        findings = labels.findings()
    raters = {label.rater for label in file.labels}
    notes = []
    if overruled:
        notes.append(f"For {listing(overruled)}, the store has a later label by the same rater, which still counts.")
    return Imported(
        file=str(file.path),
        labels=len(file.labels),
        added=len(additions.labels),
        reversed=len(reversed_),
        reversed_items=list(dict.fromkeys(label.subject.id for label in reversed_)),
        without_excerpt=file.without_excerpt,
        bad_items=len({label.subject.question_key for label in file.labels if label.decision == "bad-item"}),
        returned=len(returned),
        raters=sorted(raters),
        axes=list(dict.fromkeys(label.axis for label in file.labels if label.axis)),
        models=sorted(raters & (file.labels.models | ledger.labels.models)),
        notes=[
            *file.notes,
            *notes,
            *_tied_to_ids(file.labels),
            *_namesakes(raters, {label.rater for label in ledger.labels}),
        ],
        findings=findings,
    )


def _with_known_names(store: Store, file: LabelFile) -> LabelFile:
    """Spellings that stand side by side in one file are left apart: merging them could lose labels."""
    sheet = file.sheet or ReturnedSheet()
    typed = {label.rater for label in file.labels} | {one.rater for one in (*sheet.blank, *sheet.done)}
    spellings = Counter(name.casefold() for name in typed)
    names = {name: known_name(store, name) if spellings[name.casefold()] == 1 else name for name in sorted(typed)}
    notes = [f"{name} is taken to be {known}, whom the store knows." for name, known in names.items() if name != known]
    labels = Labels(replace(label, rater=names[label.rater]) for label in file.labels)
    blank, done = ([Held(key, names[rater]) for key, rater in rows] for rows in (sheet.blank, sheet.done))
    renamed = file.sheet and replace(sheet, blank=blank, done=done)
    return replace(file, labels=labels, sheet=renamed, notes=[*file.notes, *notes])


def _was_said(label: Label, labels: Labels) -> bool:
    """Whether the same rater has given this label before, in the queue or in a file."""
    history = labels.history(label.subject.key)
    return any(old.slot == label.slot and _typed(old) == _typed(label) for old in history)


def _typed(label: Label) -> tuple[object, ...]:
    """What the rater put into it, without an excerpt that was only proposed."""
    return label.decision, label.grade, None if label.proposed else label.excerpt, label.reason, label.note


def _is_news(label: Label, labels: Labels, file: LabelFile) -> bool:
    """An old export, or an old row of a sheet, must not overrule what the same rater has said since."""
    marks_a_model = label.model and label.rater not in labels.models
    history = [old for old in labels.history(label.subject.key) if old.slot == label.slot]
    superseded = any(old.time > label.time for old in history)
    was_imported = any(old.origin == "import" and old.content == label.content for old in history)
    corrected = _was_said(label, labels) if file.sheet else was_imported and history[-1].origin in ("review", "undo")
    return not labels.repeats(label) and (marks_a_model or not (superseded or corrected))


def _is_outdated(label: Label, ledger: Ledger, file: LabelFile) -> bool:
    """Whether the rater was given the item again after this sheet was written, and labelled it then."""
    turn = ledger.turns(ledger.labels.placement.current_key(label.subject.key)).get(label.rater)
    issued = file.sheet.issued if file.sheet else None
    return bool(turn and issued and turn.taken_at > issued and ledger.has_labelled(turn))


def _reverses(label: Label, labels: Labels) -> bool:
    before = (old for old in labels.standing(label.subject.key) if old.slot == label.slot)
    return any((old.decision, old.grade) != (label.decision, label.grade) for old in before)


def _releases(ledger: Ledger, rows: Iterable[Held], issued: datetime | None, now: datetime) -> list[Turn]:
    """What gives back the items of these rows, unless a sheet that was written after `issued` holds them."""
    turns = ((key, ledger.turns(ledger.labels.placement.current_key(key)).get(rater)) for key, rater in set(rows))
    return [
        Turn(key, turn.rater, "released", now, now)
        for key, turn in turns
        if turn and turn.kind == "sheet" and turn.taken_at <= (issued or now)
    ]


def _namesakes(new: set[str], known: set[str]) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for name in sorted(new | known):
        spellings.setdefault(name.casefold(), []).append(name)
    alike = [names for names in spellings.values() if len(names) > 1 and new.intersection(names)]
    return [f"{listing(names)} count as different raters." for names in alike]


def _tied_to_ids(labels: Labels) -> list[str]:
    if unrecorded := sorted({label.subject.run for label in labels if label.subject.answer is None}):
        return [
            f"No answers are recorded, so these labels are tied to the ids and the name of {listing(unrecorded)}. "
            "Only audit applies them to other runs with those ids."
        ]
    return []
