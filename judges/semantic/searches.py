"""Which of an item's texts the model reads, and for what. Where words decide, it reads nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from judges.offline.alignment import closest
from judges.offline.conclusion import find_conclusion
from judges.offline.judge import examine, is_overruled
from judges.offline.judge import verdict as offline_verdict
from judges.offline.model import Features
from judges.offline.passage import read
from judges.offline.references import alternatives, is_rubric, says_unanswerable
from judges.runs import Item, Verdict
from judges.semantic.model import Wording
from judges.semantic.windows import Window, text_of, windows
from judges.text import MATCHERS

OFFLINE_OF = {1: 1, 2: 2}
"""Each version of the rules, with the version of `offline` that it builds on. `version` below is the latter."""
MATCHER = MATCHERS[1]

Purpose = Literal["paraphrase", "second look", "leak", "memory", "context"]

_MOST_REFERENCES = 3
_BARE_ANSWER = 3
"""An answer of so few words is no sentence, and the model reads it best in the same frame as the reference."""
_BY_RULE = 0.99
_GUESSES = ("+descriptive", "+room_for_paraphrase", "+asks_why")
# An entailment model overlooks these, or was seen to get them wrong more often than words do.
_FAULTS_OF_ANSWER = frozenset({"-denied", "-superseded", "-hedges", "-yes_no_differs", "-order_differs"})
_FAULTS_OF_WINDOW = _FAULTS_OF_ANSWER | {
    *("-date_differs", "-date_near", "-date_vaguer", "-vague"),
    *("-list_incomplete", "-list_mostly_missed", "-list_cut_short"),
}


@dataclass(frozen=True)
class Search:
    """One text, to be searched for any one of some references."""

    purpose: Purpose
    text: str
    references: Sequence[str]
    windows: Sequence[Window]
    near: Sequence[bool] = field(default=())
    """For a paraphrase, whether each window holds a word of the reference."""
    unread: int = 0
    """The windows that are left out for their number."""

    @property
    def wording(self) -> Wording:
        """A pass is taken back only if both wordings agree: one reads `You quit smoking` as denying `smoking`."""
        if self.purpose == "leak":
            return "leak"
        if self.purpose in ("memory", "context") or len(self.text.split()) <= _BARE_ANSWER:
            return "plain"
        return "prose" if self.purpose == "paraphrase" else "both"


def by_words(item: Item, version: int) -> Verdict:
    """The verdict of `offline`, without its guess that a long answer to a "how" or a "why" is a paraphrase."""
    verdict = offline_verdict(item, version)
    chance = verdict.probability or 0
    is_modelled = verdict.score and chance < _BY_RULE and not item.requires
    if is_modelled and _rests_on_guesses(_features(item, item.text, version)):
        reason = "The answer holds nothing of the reference."
        return Verdict(judge=verdict.judge, score=0, probability=round(chance / 2, 4), reason=reason)
    return verdict


def _rests_on_guesses(features: Features) -> bool:
    """Whether nothing speaks for the answer except the guess that it is a paraphrase."""
    return all(name in _GUESSES for name in features if name.startswith("+"))


def searches(item: Item, most_windows: int, version: int) -> list[Search]:
    """An item's searches of one purpose must all succeed: there is one for each required part."""
    references = [text for text in item.references if text.strip()]
    parts = [text for text in item.requires if text.strip()]
    if item.forbids_reference:
        if parts:
            references.append(", ".join(parts))
        return _for_a_leak(item, references, most_windows, version) if references else []
    if item.expect in ("abstain", "verbatim") or (references and all(map(says_unanswerable, references))):
        return []
    facts = [text for text in references if not is_rubric(text)]
    each_part = [[part] for part in parts if not is_rubric(part)]
    if not each_part and not facts:
        return []
    wanted = each_part or [facts]
    return [*_in_answer(item, wanted, version), *_in_stores(item, wanted, most_windows)]


def _for_a_leak(item: Item, references: list[str], most_windows: int, version: int) -> list[Search]:
    in_stores = list(_in_stores(item, [references], most_windows))
    if by_words(item, version).score != 1:
        return in_stores
    return [Search("leak", item.text, references, windows(item.text)), *in_stores]


def _in_answer(item: Item, wanted: list[list[str]], version: int) -> list[Search]:
    words = by_words(item, version)
    if not words.probability:
        return []
    if words.score:
        # What only the later rules pass is an equal number in another form, which the model cannot work out.
        is_unsure = len(wanted) == 1 and words.probability < _BY_RULE and offline_verdict(item, 1).score
        return list(_second_look(item, wanted[0])) if is_unsure else []
    alone = (item.model_copy(update={"references": accepted, "requires": []}) for accepted in wanted)
    failed = [part for part in alone if len(wanted) == 1 or not by_words(part, version).score]
    if any(is_overruled(part, version) for part in failed):
        return []
    found = [_paraphrase(part, version) for part in failed]
    return found if all(search.windows for search in found) else []


def _windows_that_count(answer: str) -> list[Window]:
    """As for `offline`, only the conclusion counts where the answer announces one."""
    start, announced = find_conclusion(answer)
    return windows(answer, start if announced else 0)


def _paraphrase(item: Item, version: int) -> Search:
    text = item.text
    open_windows, near = [], []
    if _FAULTS_OF_ANSWER.isdisjoint(_features(item, text, version)):
        for window in _windows_that_count(text):
            passage = text_of(window, text)
            features = _features(item, passage, version)
            other_number = "-number_missed" in features and read(passage).quantities
            if _FAULTS_OF_WINDOW.isdisjoint(features) and not other_number:
                open_windows.append(window)
                near.append("+recall_any" in features)
    return Search("paraphrase", text, _likeliest(item.references, text), open_windows, near)


def _second_look(item: Item, references: list[str]) -> Iterator[Search]:
    """Checks a short answer that passed on a part of the reference: `New York Jets` for `New York Giants`."""
    whole = _windows_that_count(item.text)
    if len(whole) != 1:
        return
    accepted = [read(text) for reference in references for text in alternatives(reference)]
    best = closest(read(item.question or ""), accepted, read(item.text), lambda term: 1.0)
    if best.spare and best.missed and MATCHER.match(item.text, references, ()).kind != "verbatim":
        yield Search("second look", item.text, _likeliest(references, item.text), whole)


def _in_stores(item: Item, wanted: list[list[str]], most: int) -> Iterator[Search]:
    stores: dict[Purpose, str | None] = {"memory": item.memory, "context": item.context}
    for purpose, stored in stores.items():
        text = (stored or "").strip()
        lacking = [accepted for accepted in wanted if text and MATCHER.match(text, accepted, ()).kind != "verbatim"]
        if not lacking:
            continue
        by_passage = {text_of(window, text): window for window in windows(text)}
        passages = list(by_passage)
        for accepted in lacking:
            sought = read(" ".join([item.question or "", *accepted])).terms
            if len(passages) > most:
                passages.sort(key=lambda passage: -len(sought & read(passage).terms))
            chosen = sorted(by_passage[passage] for passage in passages[:most])
            yield Search(purpose, text, _likeliest(accepted, text), chosen, unread=len(passages) - len(chosen))


def _likeliest(references: Sequence[str], text: str) -> list[str]:
    """Some benchmarks list dozens of aliases, and each costs a reading of the whole text."""
    forms: dict[str, str] = {}
    for form in (form for reference in references for form in alternatives(reference)):
        forms.setdefault(form.casefold(), form)
    said = read(text).terms
    shares = {form: len(said & read(form).terms) / (len(read(form).terms) or 1) for form in forms.values()}
    return sorted(shares, key=lambda form: -shares[form])[:_MOST_REFERENCES]


def _features(item: Item, text: str, version: int) -> Features:
    return examine(item.question or "", tuple(item.references), text, version).features
