"""What the prompt of a preference judge must be like."""

from judges.errors import InputError
from judges.frozen.prompt import SIDES, Prompt, placeholders

HOW_TO_READ = (
    "Say what each reply means, with 0 for the answer shown first, 1 for the second and 0.5 for a tie, as in: "
    "--choice A=0,B=1,tie=0.5"
)

_OF_ONE_ANSWER = frozenset({"answer", "system", "score", "axes"})


def shows_a_pair(prompt: Prompt) -> bool:
    return not prompt.names.isdisjoint(SIDES)


def check_pair_prompt(prompt: Prompt) -> None:
    for template in prompt.templates:
        shown = placeholders(prompt.system + template)
        lacking = next((side for side in SIDES if side not in shown), None)
        if lacking:
            raise InputError(
                f"a template has no {{{{{lacking}}}}}, so the model would not see both answers of a pair.",
                fix="Use both {{answer_a}} and {{answer_b}} to judge pairs, or {{answer}} to judge one answer.",
            )
    paired = {name for name in prompt.names if name.endswith("_a") and f"{name.removesuffix('_a')}_b" in prompt.names}
    if one_sided := sorted((paired - set(SIDES)) | (prompt.names & _OF_ONE_ANSWER)):
        raise InputError(
            f"{{{{{one_sided[0]}}}}} is about one side of a pair, but only {{{{answer_a}}}} and {{{{answer_b}}}} "
            "change sides when the pair is asked in the other order.",
            fix="Take it out of the prompt.",
        )
    if prompt.reply.format in ("excerpt", "rubric"):
        raise InputError(f"the reply format {prompt.reply.format} grades one answer, not a pair.", fix=HOW_TO_READ)
