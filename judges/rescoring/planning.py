"""What rescoring would send and cost. It needs no key, and creates no store."""

from collections.abc import Sequence
from itertools import chain

from pydantic import Field

from judges.frozen import Judge
from judges.providers import Request, find_dialect
from judges.rescoring.budget import estimated_tokens
from judges.rescoring.connections import Settings
from judges.rescoring.work import LeaveOut, Work
from judges.result import Result
from judges.runs import Run


class RenderedPrompt(Result):
    model: str
    endpoint: str
    parameters: dict[str, object]
    system: str | None
    user: str


class Plan(Result):
    dry_run: bool = True
    judges: list[str]
    calls: int
    local_calls: int = 0
    """Those of the calls that a model in this process answers. The tokens and the cost are of the others."""
    cached: int
    input_tokens: int
    """Estimated from the text's length."""
    output_tokens: int
    """For short replies. A model that thinks first uses more."""
    cost: float | None
    """In US dollars; None if a model's price is not known."""
    cost_at_cap: float | None = None
    """If every reply used its whole token cap, where all calls have one."""
    unpriced: list[str] = Field(default_factory=list)
    prompt: RenderedPrompt | None = None
    cautions: list[str] = Field(default_factory=list)


def plan(
    runs: Sequence[Run], judges: Sequence[Judge], settings: Settings | None = None, *, leave_out: LeaveOut | None = None
) -> Plan:
    works = [Work(runs, judge, leave_out) for judge in judges]
    for work in works:
        work.consult_cache()
    wanted = list({key: request for work in works for key, request in work.wanted.items()}.values())
    known = (request for work in works for task in work.all_tasks() for request in task.requests)
    shown = next((request for request in chain(wanted, known) if not request.local), None)
    planned = plan_requests(judges, wanted, settings or Settings())
    return planned.model_copy(
        update={
            "cached": sum(work.size for work in works) - len(wanted),
            "prompt": _rendered(shown),
            "cautions": [note for work in works for note in work.notes] + planned.cautions,
        }
    )


def plan_requests(judges: Sequence[Judge], requests: Sequence[Request], settings: Settings) -> Plan:
    budget, batch = settings.budget, settings.batch
    calls, requests = len(requests), [request for request in requests if not request.local]
    for name in {request.provider for request in requests}:
        find_dialect(name).endpoint()
    tokens = list(map(estimated_tokens, requests))
    unpriced = budget.unpriced(requests, batch=batch)
    capped = not unpriced and all(request.token_cap for request in requests)
    return Plan(
        judges=[judge.record.signature for judge in judges],
        calls=calls,
        local_calls=calls - len(requests),
        cached=0,
        input_tokens=sum(estimate.sent for estimate in tokens),
        output_tokens=sum(estimate.received for estimate in tokens),
        cost=None if unpriced else sum(budget.cost(request, batch=batch) or 0.0 for request in requests),
        cost_at_cap=sum(budget.worst_cost(request, batch=batch) for request in requests) if capped else None,
        unpriced=unpriced,
        prompt=_rendered(requests[0] if requests else None),
        cautions=budget.unused_prices(requests),
    )


def _rendered(request: Request | None) -> RenderedPrompt | None:
    if request is None or not find_dialect(request.provider).has_address:
        return None
    return RenderedPrompt(
        model=request.full_model,
        endpoint=find_dialect(request.provider).endpoint(),
        parameters=dict(request.parameters),
        system=request.system,
        user=request.user,
    )
