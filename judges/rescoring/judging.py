"""Judges runs' stored answers under a frozen judge."""

from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import Field

from judges.frozen import Judge, find_judge, fingerprint
from judges.frozen.votes import single_votes
from judges.providers import ProviderError, Request, api_key, find_dialect
from judges.replies import Reply
from judges.rescoring.asking import Answers, ask
from judges.rescoring.connections import Settings
from judges.rescoring.prices import is_listed_at_its_endpoint
from judges.rescoring.work import LeaveOut, Work
from judges.result import Result
from judges.runs import FAILED_CALLS, Run, Status, Usage, Verdict
from judges.store import open_store
from judges.wording import count


class Failure(Result):
    """The calls that gave no verdict for one reason."""

    status: Status
    message: str | None
    calls: int


class Effort(Result):
    """What it took to judge."""

    calls: int = 0
    """Requests sent, not counting retries."""
    cached: int = 0
    """Replies that came from the store, from the run itself, or from an identical request."""
    usage: Usage = Field(default_factory=Usage)
    cost: float | None = None
    """In US dollars, where prices are known."""
    failures: list[Failure] = Field(default_factory=list)
    stopped: str | None = None
    """Why some requests were not sent."""
    cautions: list[str] = Field(default_factory=list)

    def add(self, more: "Effort") -> None:
        self.calls += more.calls
        self.cached += more.cached
        self.usage.input_tokens += more.usage.input_tokens
        self.usage.output_tokens += more.usage.output_tokens
        if more.calls:
            self.cost = None if self.cost is None or more.cost is None else self.cost + more.cost
        self.cautions += [caution for caution in more.cautions if caution not in self.cautions]
        calls: Counter[tuple[Status, str | None]] = Counter()
        for failure in (*self.failures, *more.failures):
            calls[failure.status, failure.message] += failure.calls
        self.failures = [Failure(status=status, message=text, calls=size) for (status, text), size in calls.items()]


class Rescored(Effort):
    runs: list[Run] = Field(exclude=True)
    """Each with all its earlier verdicts, and with the judge as the one that it reports on the judge's axis."""
    judge: str | None = Field(default=None, exclude=True)
    """The judge's hash."""

    @property
    def run(self) -> Run:
        return self.runs[0]


def rescore(
    runs: Run | Sequence[Run],
    judge: Judge | str,
    settings: Settings | None = None,
    *,
    leave_out: LeaveOut | None = None,
) -> Rescored:
    """Uses the verdicts that a run holds, then the store, and only then calls a model.

    A request that several runs share is sent once, so equal answers get equal verdicts.
    """
    runs, settings = [runs] if isinstance(runs, Run) else runs, settings or Settings()
    work = Work(runs, find_judge(judge, runs) if isinstance(judge, str) else judge, leave_out)
    work.consult_cache()
    wanted = work.wanted
    answers = _ask(work, settings) if wanted else Answers()
    work.learn(answers.for_all(wanted))
    unsent = sum(key in wanted and key not in answers.replies for task in work.all_tasks() for key in task.keys)
    judged, cost = work.judged_runs(), _cost(answers, settings)
    return Rescored(
        runs=judged,
        judge=work.judge.record.hash,
        calls=len(answers.sent),
        cached=work.size - len(answers.sent) - unsent,
        usage=Usage(
            input_tokens=sum(call.reply.input_tokens or 0 for call in answers.billed),
            output_tokens=sum(call.reply.output_tokens or 0 for call in answers.billed),
        ),
        cost=cost,
        failures=failures_in([item.verdict(run.key_for(work.judge.record)) for run in judged for item in run.items]),
        stopped=answers.stopped(wanted),
        cautions=[*work.notes, *_other_models(wanted, answers.replies), *_uncounted(answers, cost)],
    )


def failures_in(verdicts: Sequence[Verdict | None]) -> list[Failure]:
    votes = (vote for verdict in verdicts if verdict for vote in single_votes(verdict))
    found = Counter(
        (vote.status, vote.reason if vote.status == "error" else None) for vote in votes if vote.status in FAILED_CALLS
    )
    return [Failure(status=status, message=message, calls=calls) for (status, message), calls in found.most_common()]


def some_items(run: Run, number: int) -> Run:
    """The run with only that many items, picked from all over it.

    A larger number keeps the items of a smaller one, so their cached replies are reused.
    """
    ids = run.by_id()
    chosen = set(sorted(ids, key=fingerprint)[:number])
    return run if number >= len(ids) else run.with_items([item for item in run.items if item.id in chosen])


def check_can_judge(runs: Sequence[Run], judge: Judge, settings: Settings) -> None:
    """Raises what `rescore` would before its first call, such as that a field, a key or a price is missing."""
    work = Work(runs, judge)
    work.consult_cache()
    check_ready(work.wanted, settings)


def check_ready(requests: Mapping[str, Request], settings: Settings) -> None:
    """Raises what would stop every call, before a store is made or an SDK is loaded."""
    one_each = {request.judge: request for request in requests.values() if not request.local}.values()
    for model in {request.local for request in requests.values() if request.local}:
        model.check()
    for request in one_each:
        find_dialect(request.provider).endpoint()
    for note in settings.budget.unused_prices(one_each):
        settings.notify(note)
    settings.budget.require_prices(one_each)
    for request in one_each:
        api_key(find_dialect(request.provider))


def _ask(work: Work, settings: Settings) -> Answers:
    check_ready(work.wanted, settings)
    from judges.rescoring.batching import ask_in_batches, collect_left_batches
    from judges.rescoring.cache import claiming

    batched = {
        key: request
        for key, request in work.wanted.items()
        if settings.batch and not request.local and find_dialect(request.provider).batch_requests
    }
    direct = {key: request for key, request in work.wanted.items() if key not in batched}
    unbatched = sorted({request.provider for request in direct.values() if not request.local})
    if settings.batch and unbatched:
        names = " or ".join(unbatched)
        if not batched and not any(find_dialect(name).batch_requests for name in work.providers):
            raise ProviderError(f"{unbatched[0]} has no batch service.", fix="Leave out --batch.")
        settings.notify(f"There is no batch service for {names}, so those calls are made directly.")
    with open_store() as store:
        store.check_writable()
        with claiming(store, work.wanted) as claims:
            answers = Answers()
            collect_left_batches(direct, settings, claims, answers)
            direct = {key: request for key, request in direct.items() if key not in answers.replies}
            if direct:
                answers.add(ask(direct, settings, claims, work.served, work.status_of))
            if batched:
                ask_in_batches(batched, settings, claims, answers)
            return answers


def _other_models(requests: Mapping[str, Request], replies: Mapping[str, Reply]) -> list[str]:
    """A local server answers to any model's name. An alias that was served by its own snapshot is no surprise."""
    pairs = {(requests[key].model, reply.model) for key, reply in replies.items() if reply.model}
    return [
        f"{asked} was asked for, but {served} answered."
        for asked, served in sorted(pairs)
        if asked.removeprefix("models/") not in served
    ]


def _uncounted(answers: Answers, cost: float | None) -> list[str]:
    """What the tokens and the cost leave out, where either is given."""
    silent = sum(call.reply.input_tokens is None for call in answers.billed)
    notes = []
    if silent and (cost or silent < len(answers.billed)):
        guess = ", and their cost is estimated from their length" if cost else ""
        notes.append(
            f"The server gave no token counts for {count(silent, 'reply', 'replies')}. "
            f"The totals leave those tokens out{guess}."
        )
    if answers.lost and cost:
        notes.append(f"The cost omits {count(answers.lost, 'try', 'tries')} with no response, which may be billed too.")
    return notes


def _cost(answers: Answers, settings: Settings) -> float | None:
    budget = settings.budget
    one_each = {call.request.judge: call.request for call in answers.billed}.values()
    # Listed prices are applied to another endpoint only when a cost was asked for.
    if budget.limit is None and not budget.prices and not all(map(is_listed_at_its_endpoint, one_each)):
        return None
    costs = [budget.cost(call.request, call.reply, batch=call.in_batch) for call in answers.billed]
    return None if None in costs else sum(filter(None, costs))
