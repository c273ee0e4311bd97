"""Makes the prompt of a judge that grades one axis."""

import re
from collections.abc import Callable
from typing import Any

from judges.errors import InputError
from judges.frozen.pair_prompts import shows_a_pair
from judges.frozen.prompt import Prompt, literal
from judges.runs import Axis
from judges.runs.axes import how_to_declare
from judges.runs.axis import passing_rule
from judges.wording import quoted

_OF_THE_AXIS = re.compile(r"\{\{ *(?P<name>rubric|best|worst|passing) *\}\}")


def default_prompt(axis: Axis) -> str:
    return "graded-rubric" if axis.scale else "rubric"


def for_axis(prompt: Prompt, axis: Axis) -> Prompt:
    """The prompt with the axis written into it, so that the judge's hash covers the rubric."""
    if prompt.reply.format in ("axes", "excerpt") and not shows_a_pair(prompt):
        raise InputError(
            f"a prompt whose reply format is {prompt.reply.format} does not grade one axis.",
            fix="Leave out --prompt, or give one whose format is rubric, word or json.",
        )
    worst, best = axis.ends if axis.better == "higher" else axis.ends[::-1]
    texts = {"rubric": axis.rubric and literal(axis.rubric), "best": f"{best:g}", "worst": f"{worst:g}"}
    texts["passing"] = passing_rule(axis.better)

    def text(found: re.Match[str]) -> str:
        if value := texts[found["name"]]:
            return value
        raise InputError(
            f"the axis {quoted(axis.name)} has no rubric to give the judge.", fix=how_to_declare(axis.name)
        )

    fields = _written_in(prompt, text)
    if prompt.reply.format == "rubric":
        fields["reply"] |= {"scale": axis.scale, "better": axis.better}
    return Prompt.model_validate(fields)


def for_no_axis(prompt: Prompt) -> Prompt:
    """The prompt with its own rubric written into it, if it has one."""
    if not prompt.rubric:
        return prompt
    rubric = literal(prompt.rubric)
    fields = _written_in(prompt, lambda found: rubric if found["name"] == "rubric" else found[0])
    return Prompt.model_validate(fields)


def _written_in(prompt: Prompt, text: Callable[[re.Match[str]], str]) -> dict[str, Any]:
    fields = prompt.model_dump(exclude={"rubric"})
    for holder in (fields, *fields["routes"]):
        for name in holder.keys() & {"system", "template"}:
            holder[name] = _OF_THE_AXIS.sub(text, holder[name])
    return fields
