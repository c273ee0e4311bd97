"""Answers that hold something other than an answer: a harness's error, or a model's raw reasoning.

The text matching is frozen with the judges that use it, so whatever is learnt about real answers is added here.
"""

import re

from judges.runs.item import Item, passes
from judges.runs.run import Run
from judges.text import is_error_message
from judges.wording import count

# A harness's tag for an error looks like `[agent error]`, `__timeout__`, `API_ERROR: …` or `tool_failed`.
_TROUBLE = r"(error|exception|failed|failure|timeout|timed[ _]out|crash(ed)?)"
_TAG = rf"(?:[\w.-]+[ _:-]){{0,3}}{_TROUBLE}(?:[ _-]\w+){{0,2}}"
_ERROR_TAG = re.compile(
    rf"\s*(?:(?i:[\[<]+\s*{_TAG}\s*[\]>:=]|_+{_TAG}_+)"
    rf"|(?:[A-Z0-9]+[ _-]){{0,3}}{_TROUBLE.upper()}(?:_[A-Z0-9]+)*\s*(?::|\||-\s|\n|$)"
    rf"|(?i:(?:[a-z0-9]+_){{1,3}}{_TROUBLE})\s*(?::|$))"
)
_THOUGHT = r"think|thinking|thought|reasoning|scratchpad|seed:think"
_OPENS = re.compile(
    rf"\s*(<({_THOUGHT})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|(<\|start\|>assistant)?<\|channel\|>analysis"
    r"|(?-i:analysis(?=[A-Z][a-z ])))",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"</({_THOUGHT})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>|assistantfinal",
    re.IGNORECASE,
)


def is_failed_answer(answer: str) -> bool:
    """Whether it opens as an error does, or with a harness's own tag for one, such as `[AGENT_ERROR]`."""
    return is_error_message(answer) or _ERROR_TAG.match(answer[:200]) is not None


def is_harness_error(item: Item, judge: str | None) -> bool:
    """Whether the answer is the harness's error message.

    An error message that holds the reference may be the real answer. It counts as an error only if the item failed and
    the reference stands after an error tag, as it would in a log.
    """
    if not is_failed_answer(item.text):
        return False
    found, tag = item.match(), _ERROR_TAG.match(item.text[:200])
    if found.kind != "verbatim":
        return True
    if not tag or not found.span:
        return False
    start, _ = found.span
    return start >= tag.end() and not passes(item.score(judge) or 0)


def final_part(answer: str) -> str | None:
    """What follows the model's reasoning: empty if that was cut short, and `None` if the answer shows none."""
    # Many chat templates put the opening mark in the prompt, so only the closing one is seen.
    closing = list(_CLOSES.finditer(answer)) if _may_close(answer) else []
    marks = [mark for mark in closing if answer[mark.end() : mark.end() + 1] not in ("`", '"', "'")]
    if marks:
        return re.sub(r"<\|(return|end)\|>\s*$", "", answer[marks[-1].end() :]).strip()
    return "" if _OPENS.match(answer) and not closing else None


def _may_close(answer: str) -> bool:
    """A quick test that spares most answers the search for `_CLOSES`: every closing mark holds one of these."""
    return "/" in answer or "<|" in answer or "assistantfinal" in answer.lower()


def drop_reasoning(run: Run) -> None:
    """Cuts a model's reasoning from each answer.

    A frozen judge's verdict was about the uncut text, so it is dropped.
    """
    changed = [(item, final) for item in run.items if (final := final_part(item.text)) is not None]
    frozen = {key for key, judge in run.judges.items() if judge.hash}
    lost = 0
    for item, final in changed:
        kept = [
            verdict.model_copy(update={"excerpt": None}) for verdict in item.verdicts if verdict.judge not in frozen
        ]
        lost += len(item.verdicts) - len(kept)
        item.answer, item.verdicts = final, kept
    if changed:
        note = f"Kept only the final part of {count(len(changed), 'answer')}"
        if lost:
            note += f", and left out {count(lost, 'frozen verdict')} that judged the whole text"
            run.summary = None
        elif any(item.verdicts for item, _ in changed):
            note += "; the recorded verdicts are unchanged"
        run.source.notes.append(f"{note}.")
