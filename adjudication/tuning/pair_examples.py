"""Writes a labelled pair as a worked example, in a preference judge's own terms."""

import re

from adjudication.tuning.examples import HEADINGS, LONGEST, rater_of, reply_with, shown_texts
from adjudication.tuning.material import Labelled
from judges.frozen.both_orders import needs_asking
from judges.frozen.model_judge import ModelJudge
from judges.frozen.prompt import SIDES
from judges.replies import Reply
from judges.runs.preferences import SHARES, Preference, preferred, swapped

_SAID: dict[Preference, str] = {"a": "preferred answer A", "b": "preferred answer B", "tie": "called it a tie"}
_NAMES_A_SIDE = re.compile(
    r"""\b(?:left|right|first|second|1st|2nd|former|latter|top|bottom|upper|lower)\b
    | \b(?:(?-i:A)|[b12])\b                                # A, B, 1 or 2 by itself
    | (?:answer|response|output|model)[ _(]*[ab12]\b
    | \ba(?:[ ]\w+s\b|'s\b|\W*$)                           # "a is", "a's" or a closing "a", which is no article""",
    re.IGNORECASE | re.VERBOSE,
)


def worked_pair(judge: ModelJudge, one: Labelled, winner_at: Preference) -> dict[str, str] | None:
    """The pair with the answer that people preferred on the side `winner_at`, and the reply that would have been right.

    `None` if it is too long, if the judge is never asked about it, or if none of its replies says what people said.
    """
    form, people = judge.prompt.reply, one.people
    if not (needs_asking(one.item) and form.choices):
        return None
    winner: Preference = "tie" if one.preference == "tie" else winner_at
    item = one.item if winner == one.preference else swapped(one.item)
    said = f"{rater_of(one)} {_SAID[winner]}"
    # The sides that a rater saw need not be those of the example.
    note = None if _NAMES_A_SIDE.search(people.note or "") else people.note
    choice = min(form.choices, key=lambda word: abs(form.choices[word] - SHARES[winner]))
    reply = reply_with(choice, note or f"{said}.", form)
    if preferred(judge.decide_as_shown(item, [Reply(reply)])) != winner:
        return None
    texts = shown_texts(judge, item) | {"Passage that decides": people.excerpt, "The reason": note}
    answers = [HEADINGS[side] for side in SIDES]
    fields = {label: text or "" for label, text in texts.items() if text or label in answers}
    fields[f"{said}, so the right reply is"] = reply
    return fields if sum(map(len, fields.values())) <= 2 * LONGEST else None
