"""The calls that some runs need under one judge, and the replies that are known so far."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property

from judges.errors import InputError, JudgesError
from judges.frozen import Judge, Rule
from judges.frozen.both_orders import check_suits, has_both_answers, needs_asking
from judges.frozen.hashing import text_fingerprint
from judges.frozen.judge import digest, digested_verdict
from judges.frozen.kinds import rebuild
from judges.frozen.panel import is_built_in, model_judges
from judges.loops import each
from judges.providers import Request, find_dialect
from judges.providers.cut_prompts import fault_in
from judges.replies import Reply, replies_of
from judges.rescoring.columns import column_names, with_own_columns
from judges.runs import Item, JudgeRecord, Run, Status, Verdict
from judges.runs.preferences import holds_pairs
from judges.store import find_store
from judges.wording import count, listing

LeaveOut = Callable[[JudgeRecord], Container[Item]]
"""The items that a judge is not to be asked about."""

NO_REFERENCE = "Not asked: the item has no reference to be judged against."


@dataclass(frozen=True, slots=True)
class ItemCalls:
    """One item, and the calls that its verdict rests on."""

    item: Item
    requests: Sequence[Request]
    keys: list[str]
    held: Verdict | None
    """The verdict that the run already holds, if it is of the item as it is now."""
    known: Mapping[int, Reply]
    """By a request's number: the reply behind that verdict, if it still counts, or why the request is not to go."""
    left_out: bool = False

    def sound_replies(self) -> dict[str, Reply]:
        return {self.keys[n]: reply for n, reply in self.known.items() if reply.error is None}

    def missing(self) -> list[int]:
        """Which of the requests the run holds no reply to."""
        return [n for n in range(len(self.keys)) if n not in self.known]


class Work:
    def __init__(self, runs: Sequence[Run], judge: Judge, leave_out: LeaveOut | None = None) -> None:
        for run in runs:
            check_suits(judge.record, run)
        self.judge = judge
        self._left_out = leave_out(judge.record) if leave_out else ()
        self.runs = runs = [with_own_columns(run, judge) for run in runs]
        self.notes = [note for run in runs for note in check_fields(run, judge)]
        self._endpoint = cache(_endpoint)
        self._parts = {part.record.hash: part for part in model_judges(judge)}
        self._cache_hashes = {own: part.cache_hash for own, part in self._parts.items()}
        self.tasks = [self._tasks(run, judge) for run in runs]
        self.replies: dict[str, Reply] = {}
        self.wanted: dict[str, Request] = {}
        """The distinct requests that have no reply yet, by cache key."""
        for task in self.all_tasks():
            self.replies.update(task.sound_replies())
            self.wanted.update((task.keys[n], task.requests[n]) for n in task.missing())
        self.learn({})
        for run in runs:
            self._reuse_other_judges_replies(run)

    def all_tasks(self) -> list[ItemCalls]:
        return [task for tasks in self.tasks for task in tasks]

    @property
    def size(self) -> int:
        """How many replies the verdicts rest on, wherever they come from."""
        return sum(len(task.missing()) + len(task.sound_replies()) for task in self.all_tasks())

    @property
    def served(self) -> set[str]:
        """The model judges that have given a reply before."""
        pairs = (pair for task in self.all_tasks() for pair in zip(task.keys, task.requests, strict=True))
        return {request.judge for key, request in pairs if key in self.replies}

    @property
    def providers(self) -> set[str]:
        return {request.provider for task in self.all_tasks() for request in task.requests if not request.local}

    def status_of(self, key: str, reply: Reply) -> Status:
        """A kind of judge that reads its replies only all together is given the benefit of the doubt."""
        part = self._parts.get(self.wanted[key].judge)
        return part.decide_as_shown(self._items[key], [reply]).status if part else "ok"

    @cached_property
    def _items(self) -> dict[str, Item]:
        return {key: task.item for task in self.all_tasks() for key in task.keys}

    def learn(self, replies: dict[str, Reply]) -> None:
        self.replies.update(replies)
        self.wanted = {key: request for key, request in self.wanted.items() if key not in self.replies}

    def consult_cache(self) -> None:
        if self.wanted and (store := find_store()):
            from judges.rescoring.cache import cached_replies

            with store:
                self.learn(cached_replies(store, self.wanted))

    def judged_runs(self) -> list[Run]:
        return [self._judged(run, tasks) for run, tasks in zip(self.runs, self.tasks, strict=True)]

    def _judged(self, run: Run, tasks: list[ItemCalls]) -> Run:
        # Only our own rules are known to decide from the item alone, with nothing to load or to keep.
        if isinstance(self.judge, Rule) and is_built_in(self.judge):
            verdicts = each(self._verdict, tasks, f"Judging by {self.judge.name}")
        else:
            verdicts = list(map(self._verdict, tasks))
        judged = run.with_verdicts(self.judge.record, verdicts)
        # A score that the file stated is not that of the new verdicts.
        return judged.model_copy(update={"summary": None}) if any(verdicts) and self.judge.record.main else judged

    def _reuse_other_judges_replies(self, run: Run) -> None:
        """The run's other judges may have made the same calls: under an older parser, or as a panel's members."""
        for record in run.judges.values():
            kind = (record.definition or {}).get("kind")
            if not self.wanted or record.hash == self.judge.record.hash or kind not in ("model", "panel"):
                continue
            with suppress(JudgesError):
                other = rebuild(record)
                theirs = {part.record.hash: part.cache_hash for part in model_judges(other)}
                if set(theirs.values()) & {part.cache_hash for part in self._parts.values()}:
                    self._cache_hashes |= theirs
                    held = (pair for task in self._tasks(run, other) for pair in task.sound_replies().items())
                    self.learn({key: reply for key, reply in held if key in self.wanted})

    def _tasks(self, run: Run, judge: Judge) -> list[ItemCalls]:
        held_as = run.find_judge(judge.record.hash or "")
        tasks = []
        for item in run.items:
            if item in self._left_out:
                tasks.append(ItemCalls(item, (), [], None, {}, left_out=True))
                continue
            requests = judge.requests(item)
            held = item.verdict(held_as) if held_as else None
            replies = replies_of(held) if held else []
            if held and held.digest != digest(judge, item, requests, replies):
                held, replies = None, []
            pairs = enumerate(zip(requests, replies, strict=False))
            sound = {n: reply for n, (request, reply) in pairs if not fault_in(request, reply)}
            known = sound | self._unaskable(item, requests)
            tasks.append(ItemCalls(item, requests, list(map(self._key, requests)), held, known))
        return tasks

    def _unaskable(self, item: Item, requests: Sequence[Request]) -> dict[int, Reply]:
        """The requests that need a reference which the item lacks. Against a blank one, a right answer would fail."""
        if item.references or item.requires or not requests:
            return {}
        lacking = {own for own, part in self._parts.items() if part.prompt.fields_of(item).get("reference") is False}
        return {n: Reply(error=NO_REFERENCE) for n, request in enumerate(requests) if request.judge in lacking}

    def _key(self, request: Request) -> str:
        """The judge's hash stands for the model and the parameters."""
        endpoint = "" if request.local else self._endpoint(request.provider)
        asker = self._cache_hashes.get(request.judge, request.judge)
        return text_fingerprint([asker, endpoint, request.system, request.user, request.repeat])

    def _verdict(self, task: ItemCalls) -> Verdict | None:
        """None where the verdict that the run holds stands, and for an item that is left out."""
        if task.left_out:
            return None
        replies = [task.known.get(n) or self.replies[key] for n, key in enumerate(task.keys)]
        verdict = digested_verdict(self.judge, task.item, task.requests, replies)
        # The digest leaves scores out, so one that was edited is caught only by reading its replies again.
        held = task.held
        stands = held and replies == replies_of(held) and (held.status, held.score) == (verdict.status, verdict.score)
        return None if stands else verdict


def _endpoint(provider: str) -> str:
    """A run that holds all its replies needs no address."""
    dialect = find_dialect(provider)
    return dialect.endpoint() if dialect.has_address else ""


def check_fields(run: Run, judge: Judge) -> list[str]:
    """Refuses a run in which no item has a needed field. Gives a note for each field that only some items lack."""
    file = run.location
    if not run.items:
        raise InputError("holds scores but no items, so it cannot be judged.", file=file, fix="Give the run's items.")
    notes, asked = [], run.items
    if holds_pairs(run):
        notes, asked = _unrecorded_pairs(run), list(filter(needs_asking, run.items))
    elif all(item.answer is None and item.memory is None and item.context is None for item in run.items):
        raise _lacks("answer", run)
    prompts = [part.prompt for part in model_judges(judge)]
    if not prompts and is_built_in(judge) and _lacks_references(run):
        raise _lacks("reference", run)
    for prompt in prompts:
        needs = [prompt.fields_of(item) for item in asked]
        present = {name for fields in needs for name, has in fields.items() if has}
        absent = Counter(name for fields in needs for name, has in fields.items() if not has)
        for name, lacking in absent.items():
            if name not in present:
                raise _lacks(name, run)
            if name != "reference":
                notes.append(f"{{{{{name}}}}} was left blank for {count(lacking, 'item')} of {run.name}.")
        unseen = sum(1 for item, fields in zip(asked, needs, strict=True) if item.messages and "messages" not in fields)
        if unseen:
            notes.append(
                f"{run.name} has {count(unseen, 'conversation')}, but {judge.record.name} sees no earlier turns. "
                "To show them, freeze a prompt that has {{messages}}, as the shipped ones do."
            )
    return list(dict.fromkeys(notes))


def _unrecorded_pairs(run: Run) -> list[str]:
    lacking = sum(not has_both_answers(item) for item in run.items)
    if lacking == len(run.items):
        raise InputError(
            "records both answers for none of its pairs, so there is nothing to show a judge.",
            file=run.location,
            fix="Say where they are with --map answer_a=COLUMN --map answer_b=COLUMN.",
        )
    if not lacking:
        return []
    return [f"{run.name} has {count(lacking, 'pair')} in which an answer is not recorded. Those get no verdict."]


def _lacks_references(run: Run) -> bool:
    needing = [item for item in run.items if item.expect != "abstain"]
    return bool(needing) and not any(item.references or item.requires for item in needing)


def _lacks(name: str, run: Run) -> InputError:
    name = "question" if name == "messages" else name  # A plain question is a conversation too.
    match name:
        case "question" | "reference":
            fix = f"Add the benchmark's file with --reference FILE, or say where it is with --map {name}=PATH."
        case "answer":
            fix = "Say where it is with --map answer=PATH."
        case _:
            fix = "A placeholder must be a field or a column of the run. Check its spelling in the prompt."
            if names := column_names(run):
                fix += f" The columns are {listing(names, 14)}."
    return InputError(f"no item has the {name} that the judge needs.", file=run.location, fix=fix)
