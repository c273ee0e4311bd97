"""Puts the runs of several files together: as joined fields, parts, judges or seeds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from judges.errors import InputError
from judges.formats.records.verdicts import RECORDED
from judges.runs import Item, JudgeRecord, Run, Seed
from judges.runs.item import Origin
from judges.runs.pairing import Pair, pair_items, same_references
from judges.wording import count, listing, quoted

_JOINED = "different fields of the same items, joined"
_PARTS = "different items, as parts of one run"
_JUDGES = "the same answers under different judges"
_SEEDS = "new answers to the same items, as seeds"
_MOST_FILES_NOTED = 8
_FILLED = [name for name in Item.model_fields if name not in ("id", "seed", "verdicts", "answer", "origin")]


@dataclass(eq=False)
class _Layer:
    """One answer to each item: a seed, or a system where files are ranked."""

    seed: Seed
    parts: list[Run] = field(default_factory=list)
    items: dict[str, Item] = field(default_factory=dict)
    questions: set[str | None] = field(default_factory=set)

    def shared_with(self, items: list[Item]) -> list[Pair]:
        if not any(item.id in self.items or (item.question and item.question in self.questions) for item in items):
            return []
        pairs = pair_items(Run(items=list(self.items.values())), Run(items=items)).pairs
        # With no questions to tell by, ids under which most references differ are each file's own numbering.
        others = sum(not ((p.a[0].question and p.b[0].question) or same_references(p.a[0], p.b[0])) for p in pairs)
        return [] if 2 * others > len(pairs) else pairs


class _Fit(NamedTuple):
    """A layer that some items can join, with those of them that it already has."""

    layer: _Layer
    pairs: list[Pair]


class _Combination:
    def __init__(self) -> None:
        self.layers: list[_Layer] = []
        self.judges: dict[str, JudgeRecord] = {}
        self.origins: dict[str, str] = {}
        """The file that each judge was first met in."""
        self.primary: str | None = None
        self.headlines: set[str] = set()
        """The judges of the files that say which of their verdicts is the score."""
        self.relations: list[str] = []
        """How the files turned out to relate to each other, in words."""

    def add(self, part: Run) -> None:
        seeds: dict[Seed, list[Item]] = {}
        for item in part.items:
            seeds.setdefault(item.seed, []).append(item)
        placed = [(items, *self._place(part, seed, items)) for seed, items in seeds.items()]
        keys = self._judge_keys(part, [pair for *_, pairs in placed for pair in pairs])
        for items, layer, pairs in placed:
            known_items = {pair.b[0].id: pair.a[0] for pair in pairs}
            restarts = any(item.id in layer.items for item in items if item.id not in known_items)
            for item in items:
                item.verdicts = [verdict for verdict in item.verdicts if verdict.judge in keys]
                for verdict in item.verdicts:
                    verdict.judge = keys[verdict.judge]
                if item.id in known_items:
                    _join(known_items[item.id], item)
                else:
                    item.id = f"{part.name}:{item.id}" if restarts else item.id
                    layer.items[item.id] = item
                layer.questions.add(item.question)
            layer.parts.append(part)

    def _place(self, part: Run, seed: Seed, items: list[Item]) -> _Fit:
        """The layer that these items belong to, and those of them that it already has."""
        has_answers = any(item.answer is not None for item in items)
        fitting = []
        for layer in self.layers:
            if seed is not None and layer.seed is not None and seed != layer.seed:
                continue
            pairs = layer.shared_with(items)
            changed = [p for p in pairs if None not in (p.a[0].answer, p.b[0].answer) and not p.identical]
            if len(pairs) < min(len(items), len(layer.items)) / 2:
                pairs = [pair for pair in pairs if pair.a[0].id == pair.b[0].id and not pair.id.startswith("q-")]
                changed = [pair for pair in changed if pair in pairs]
                if changed:
                    raise _conflict(part, layer, changed[0])
            if changed and seed is not None and seed == layer.seed:
                raise _conflict(part, layer, changed[0])
            if not changed and (has_answers or not _is_rerun(part, layer, pairs)):
                fitting.append(_Fit(layer, pairs))
        if not fitting:
            if self.layers:
                self.relations.append(_SEEDS)
            self.layers.append(_Layer(seed))
            return _Fit(self.layers[-1], [])
        layer, pairs = max(fitting, key=lambda fit: (bool(fit.pairs), _likeness(part, fit.layer)))
        layer.seed = seed if layer.seed is None else layer.seed
        if not pairs:
            self.relations.append(_PARTS)
        return _Fit(layer, pairs)

    def _judge_keys(self, part: Run, pairs: list[Pair]) -> dict[str, str]:
        """Maps each of the part's judges to its key in the combined run. A judge that is only a copy is left out."""
        keys: dict[str, str] = {}
        if part.source.pages:  # An export's judges go by their names, and a page may end amid an item's scores.
            self.judges = part.judges | self.judges
            self.origins = dict.fromkeys(part.judges, part.name) | self.origins
            self.primary = self.primary or part.primary
            if part.primary:
                self.headlines.add(part.primary)
            return {key: key for key in part.judges}
        already_judging = {verdict.judge for pair in pairs for verdict in pair.a[0].verdicts}
        for old in sorted(part.judges, key=lambda key: key != part.primary):
            judge = part.judges[old]
            same = [
                key
                for key, known in self.judges.items()
                if (known.hash, known.name) == (judge.hash, judge.name) or (judge.hash and known.hash == judge.hash)
            ]
            copied = [
                k for k in same if k in already_judging and all(p.a[0].score(k) == p.b[0].score(old) for p in pairs)
            ]
            if copied and len(pairs) == len(part.items):
                continue
            # Parts and seeds make one run, which has one judge however its files name it.
            candidates = list(same)
            if old == part.primary and self.primary and not (judge.hash or self.judges[self.primary].hash):
                candidates.append(self.primary)
            free = [key for key in candidates if key not in already_judging and key not in keys.values()]
            usable = same if judge.hash else copied or free
            keys[old] = usable[0] if usable else Run(judges=self.judges).key_for(judge)
            known = self.judges.setdefault(keys[old], judge)
            self.origins.setdefault(keys[old], part.name)
            if known.name != judge.name:
                self._record_models(keys[old], part, old)
            if part.primary:
                self.primary = self.primary or keys[old]
                self.headlines.add(keys[old])
        if pairs:
            self.relations.append(_JUDGES if already_judging and set(keys.values()) - already_judging else _JOINED)
        return keys

    def _record_models(self, key: str, part: Run, old: str) -> None:
        """Notes on each verdict who gave it, as the run's one judge no longer says."""
        known = [item for layer in self.layers for item in layer.items.values()]
        for items, name, judge in ((known, key, self.judges[key]), (part.items, old, part.judges[old])):
            for verdict in filter(None, (item.verdict(name) for item in items)):
                verdict.model = verdict.model or judge.model


def _order(part: Run) -> tuple[bool, bool]:
    """Files with answers go first, so that verdicts can join them. People's go last, as the first judge is reported."""
    return all(item.answer is None for item in part.items), bool(re.search("human|manual|annot", part.name.lower()))


def _is_rerun(part: Run, layer: _Layer, pairs: list[Pair]) -> bool:
    """Verdicts without answers are a new seed if the same judge already gave others on these items."""
    if not pairs or not part.judge or part.source.pages or any(pair.a[0].answer is not None for pair in pairs):
        return False
    return any(other.judge and other.judge.name == part.judge.name for other in layer.parts)


def _likeness(part: Run, layer: _Layer) -> float:
    """How alike two files' names are. For verdicts with no answers and no seed, only that says whose they are."""
    return SequenceMatcher(None, part.source.path, layer.parts[0].source.path).ratio()


def _conflict(part: Run, layer: _Layer, pair: Pair) -> InputError:
    earlier = next(other for other in layer.parts if any(item.id == pair.id for item in other.items))
    return InputError(
        f"id {quoted(pair.id)} already appears in {earlier.source.path} with another answer.",
        file=part.source.path,
        fix="If these are repeats, give them different seeds. If one replaces the other, remove the old one.",
    )


def _join(item: Item, other: Item) -> None:
    for name in _FILLED:
        if getattr(item, name) in (None, [], {}) or (name == "expect" and item.expect == "answer"):
            setattr(item, name, getattr(other, name))
    item.answer = other.answer if item.answer is None else item.answer
    item.verdicts += other.verdicts
    item.origin = Origin({**other.origin.cells, **item.origin.cells})


def combine(parts: Sequence[Run], path: Path, name: str, *, files_are_systems: bool) -> list[Run]:
    """One system's parts as one run; with `files_are_systems`, a run for each set of answers that names no seed."""
    combination = _Combination()
    with_items = [part for part in parts if part.items]
    for part in sorted(with_items, key=_order):
        combination.add(part)
    layers, headers = combination.layers, [part for part in parts if not part.items]
    if files_are_systems and len(layers) > 1 and all(layer.seed is None for layer in layers):
        apart = [
            _run(combination, [layer], [], Path(layer.parts[0].source.path), layer.parts[0].name) for layer in layers
        ]
        for run in apart:
            run.source.notes.append("Files with no seed field are read as systems. Give repeats a seed field.")
        return apart + [header for header in headers if header.summary]
    if len(layers) > 1:
        taken = {layer.seed for layer in layers}
        for layer in (layer for layer in layers if layer.seed is None):
            layer.seed = layer.parts[0].name if layer.parts[0].name not in taken else layer.parts[0].source.path
            taken.add(layer.seed)
    return [_run(combination, layers, headers, path, name)]


def _run(combination: _Combination, layers: list[_Layer], headers: list[Run], path: Path, name: str) -> Run:
    parts = list({id(part): part for layer in layers for part in layer.parts}.values())
    run = Run(name=name, **(parts[0].model_extra or {}))
    for layer in layers:
        for item in layer.items.values():
            item.seed = layer.seed
            run.items.append(item)
    used = {verdict.judge for item in run.items for verdict in item.verdicts}
    if len(layers) == len(combination.layers):
        used.add(combination.primary or "")  # If all its calls failed, no other judge takes its place.
    run.judges = {key: judge for key, judge in combination.judges.items() if key in used}
    run.primary = next((key for key in run.judges if key in combination.headlines), None)
    if len(layers) < len(combination.layers) and len(run.judges) == 1 and run.primary:
        run.judges = {key: next(part.judge for part in parts if part.judge) for key in run.judges}
    for part in (*parts, *headers):
        run.config = part.config | run.config
        run.source.files |= part.source.files
        run.source.pages += part.source.pages
        run.source.conditions |= part.source.conditions
        run.source.scale = run.source.scale or part.source.scale
        run.source.saved = run.source.saved or part.source.saved
        run.source.unsettled = run.source.unsettled or (part.source.unsettled if part.items else None)
        run.source.mapping = (part.source.mapping if part.items else {}) | run.source.mapping
        if len(parts) <= _MOST_FILES_NOTED:
            run.source.notes += [note for note in part.source.notes if note not in run.source.notes]
    run.source.format = ", ".join(dict.fromkeys(part.source.format for part in parts))
    named = run.config.pop("judge", None) or next((h.judge.model for h in headers if h.judge), None)
    if named and run.judge and run.judge.name == RECORDED:
        run.judge.name = run.judge.model = named
    for key, judge in run.judges.items():
        if judge.name == RECORDED and len(run.judges) > 1:
            judge.name = combination.origins[key]
    whole = [part for part in parts if len(part.items) == len(run.items) and part.judge and part.judge is run.judge]
    stated = [part.summary for part in (*headers, *whole) if part.summary]
    run.summary = stated[0] if stated and (len(headers) <= 1 or len(layers) == 1) else None
    run.source.path = str(path)
    if len(run.source.files) > 1:
        relations = [way for way in dict.fromkeys(combination.relations) if way != _SEEDS or len(layers) > 1] or [
            "items and their summary"
        ]
        names = [Path(file).name for file in run.source.files]
        run.source.notes.insert(0, f"{count(len(names), 'file')} ({listing(names, 4)}) hold {'; '.join(relations)}.")
    return run
