"""What it took to judge, which calls gave no verdict, and what a dry run would take."""

import json
from collections.abc import Sequence

from judges.rescoring import Effort, Failure, Plan
from judges.rescoring.budget import OVER_BUDGET, price_options
from judges.rescoring.pacing import UNREADABLE
from judges.rescoring.work import NO_REFERENCE
from judges.runs import Status
from judges.wording import count, listing
from judges_app.views.page import Block, Conclusion, Listing, Notes, Page

_MOST_FAILURES = 6

_MEANING: dict[Status, str] = {
    "unparsed": "The reply did not state a verdict in the prompt's format.",
    "truncated": "The reply was cut at the token cap. Freeze the judge with a higher one.",
    "refused": "The model declined to judge.",
    "unsupported": "The excerpt that the verdict rests on is not in the answer.",
}


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def effort_lines(effort: Effort) -> list[str]:
    spent = f"Made {count(effort.calls, 'call')} and reused {count(effort.cached, 'reply', 'replies')}"
    if effort.usage.input_tokens:
        spent += f"; {effort.usage.input_tokens:,} tokens in, {effort.usage.output_tokens:,} out"
    if effort.cost:
        spent += f", about {dollars(effort.cost)}"
    return [
        *([f"{spent}."] if effort.calls or effort.cached else []),
        *([f"Stopped early: {effort.stopped}."] if effort.stopped else []),
        *failure_lines(effort.failures),
        *effort.cautions,
    ]


def failure_lines(failures: Sequence[Failure]) -> list[str]:
    lines = [
        f"No verdict from {count(failure.calls, 'call')} ({failure.status}). "
        f"{failure.message or _MEANING.get(failure.status, '')}"
        for failure in failures[:_MOST_FAILURES]
    ]
    if rest := sum(failure.calls for failure in failures[_MOST_FAILURES:]):
        lines.append(f"No verdict from {count(rest, 'other call')}.")
    errors = [failure.message or "" for failure in failures if failure.status == "error"]
    if NO_REFERENCE in errors:
        errors.remove(NO_REFERENCE)
        lines.append("Give those items a reference, or freeze a prompt whose template for them needs none.")
    if any(UNREADABLE in message for message in errors):
        lines.append("Mend the judge first. The same command would pay for more such replies, and stop again.")
    elif any(OVER_BUDGET in message for message in errors):
        lines.append("The next call might have exceeded --max-cost. Raise it to go on. Each command counts from zero.")
    elif errors:
        lines.append("Run the same command again to retry the errors.")
    return lines


def plan_page(plan: Plan) -> Page:
    blocks: list[Block] = [Conclusion(f"Dry run: {count(plan.calls, 'call')} would be made.", _details(plan))]
    if prompt := plan.prompt:
        parameters = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in prompt.parameters.items()]
        blocks.append(Notes([f"{prompt.model} at {prompt.endpoint}", *parameters], "One request"))
        if prompt.system:
            blocks.append(Listing(prompt.system, "System message"))
        blocks.append(Listing(prompt.user, "User message"))
    return Page("Dry run", blocks)


def _details(plan: Plan) -> list[str]:
    lines = [f"Judge: {listing(plan.judges)}."] if plan.judges else []
    if plan.cached:
        lines.append(f"{count(plan.cached, 'reply', 'replies')} would be reused.")
    if plan.local_calls:
        lines.append(f"{count(plan.local_calls, 'call')} would go to a model on this machine, at no cost.")
    if plan.calls > plan.local_calls:
        lines += [f"About {plan.input_tokens:,} tokens in and {plan.output_tokens:,} out.", _cost(plan)]
    return lines + plan.cautions


def _cost(plan: Plan) -> str:
    if plan.cost is None:
        options = price_options(plan.unpriced, "IN:OUT")
        return f"Cost unknown: no price is listed for {listing(plan.unpriced)}. Give one with {options}"
    if plan.cost_at_cap is None:
        return f"Cost: about {dollars(plan.cost)}, and more if the model thinks before it replies."
    return f"Cost: about {dollars(plan.cost)}; {dollars(plan.cost_at_cap)} if every reply fills its token cap."
