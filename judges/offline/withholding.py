"""An answer that holds the reference's words, but rules it out, picks something else, or declines to answer."""

import re

from judges.offline import choosing, stance
from judges.offline.alignment import Alignment, closest
from judges.offline.passage import read

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)\s+|\n+")
_CLAUSE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)\s+|\n+|[;—]| - |,? (?=(?:but|so|because|since|which|leaving|though|although|while)\b)"
    r"|(?:,| and) (?=(?:and )?(?:I|we|it|she|he|they|you|my|the answer)\b)"
)
# A text that rules out or picks, or that gives up, holds one of these. They are far quicker to look for.
_CHOOSING_CUES = (
    *("rule out", "ruled out", "ruling out", "rules out", "crossed o", "crossing o", "is out", "elimin", "exclud"),
    *("reject", "discard", "dismiss", "wrong", "incorrect", "is false", "herring", "distractor", "not fit", "not it"),
    *("not correct", "not right", "not the answer", "not the right", "not the correct", "not the best"),
    *(" pick", "choose", "i chose", "go with", "going with", " select ", "d say", "settle on"),
)
_REFUSING_CUES = ("not ", "unable", "no ", "nothing", "never ", "none of", "impossible")
_OWN_PICK = re.compile(r"(?:i|we)\b", re.IGNORECASE)
_POINTERS = read("first second third last former latter earlier later recent option one").terms
"""What is picked by such a word may be the reference."""
_GIVES_UP = re.compile(
    r"""\b(?=[cdeinu])(?: (?:can\ not|could\ not|(?:unable|not\ able|impossible|not\ possible|enough\ \w+)\ to
                |no\ way\ (?:to|of))
              \ (?:be\ )?(?:\w+ly\ )?(?:answer|determin|tell|say|find|help|provide|give|know|recall|remember|identif)\w*
            | do\ not\ (?:know|recall|remember) | no\ idea | not\ sure
            | (?P<silent>nothing|no\ (?:\w+\ )?(?:information|mention|record|details?|indication)
                | not\ have\ (?:\w+\ ){0,2}information
                | (?:not|never|none\ of\ \w+(?:\ \w+)?)\ (?:says?|said|mention\w*|specif\w+|state[sd]?|tells?|told))
        )\b(?P<what>[^,.;:!?\n]*)""",
    re.VERBOSE,
)
_OF_THE_SOURCE = read(
    """answer question this that information context conversation chat history note record memory provided given
    available based from with any anything me us have has here regarding unfortunately sorry there text passage
    help one mention indicating says said stating specific actually previous past"""
).terms
_WH_WORD = re.compile(r"\b(?:who|whom|whose|where|when|why|which|what|how)\b")
_THE_QUESTION = re.compile(
    r"\b(?:answer|question|(?:that|this|enough) information\s*$)\b|\b(?:about|on) (?:that|this|it)\s*$"
)
_IN_PASSING = re.compile(
    r"\b(?:mention\w*|asked|whether|if|talk\w* about|discuss\w*"
    r"|came up|comes up|appears? in|references? to|only|unrelated)\b"
)
_OFFERS = re.compile(r"\b(?:likely|probably|guess|suggests?|impl(?:y|ies)|infer\w*|seems?|presumably|must)\b")


def says(aligned: Alignment, text: str, share: float = 0.5) -> bool:
    """Whether a part of the answer holds that share of what the whole answer holds of a reference."""
    return closest(aligned.question, aligned.accepted, read(text), aligned.rarity).recall >= share * aligned.recall


def rules_it_out(aligned: Alignment) -> bool:
    """Whether the last word on the reference is that it is ruled out, or that something else is picked."""
    if not _may_choose(aligned.answer.text) or _may_choose(aligned.reference.text):
        return False
    asks_for_the_wrong_one = choosing.may_ask_for_the_wrong_one(aligned.question.text)
    is_out = False
    for clause in _CLAUSE_END.split(aligned.answer.raw):
        if not is_out and not _may_choose(clause.lower().replace("n't", " not").replace("n’t", " not")):
            continue
        pick = choosing.PICKS.search(clause)
        if says(aligned, clause):
            is_out = (not asks_for_the_wrong_one and _rejects(aligned, clause)) or _picks_over_it(aligned, clause, pick)
        elif pick and _OWN_PICK.match(pick[0]) and _is_a_rival(aligned, clause[pick.end() :]):
            is_out = True
    return is_out


def _may_choose(text: str) -> bool:
    return any(cue in text for cue in _CHOOSING_CUES)


def _rejects(aligned: Alignment, clause: str) -> bool:
    if cue := choosing.RULES_OUT.search(clause):
        listed, _, rest = clause[cue.end() :].rpartition(",")
        # What follows the last comma is a clause of its own, unless it ends a list.
        scope = listed if listed and len(rest.split()) > 2 and " and " not in rest else clause[cue.end() :]
        return says(aligned, scope) and not says(aligned, clause.replace(scope, " ", 1))
    cue = choosing.IS_WRONG.search(clause)
    subject = clause[: cue.start()] if cue else ""
    is_bare = len(read(subject).terms & aligned.spare) <= 2 and not re.search(r"\b(?:that|not)\b", subject)
    return bool(cue and is_bare and says(aligned, subject) and not says(aligned, clause[cue.end() :]))


def _picks_over_it(aligned: Alignment, clause: str, pick: re.Match[str] | None) -> bool:
    if not pick or not _OWN_PICK.match(pick[0]):
        return False
    picked, *_ = re.split(r"\b(?:over|instead of)\b", clause[pick.end() :])
    return _is_a_rival(aligned, picked)


def _is_a_rival(aligned: Alignment, picked: str) -> bool:
    offered = read(picked).terms & aligned.offered
    if not _POINTERS.isdisjoint(offered):
        return False
    return (
        0 < len(offered) <= len(aligned.reference.terms) + 1 and offered <= aligned.spare and not says(aligned, picked)
    )


def declines_in_the_end(aligned: Alignment) -> bool:
    """Whether it says that it cannot answer this very question, and names the reference only in passing."""
    text = aligned.answer.text
    if not any(cue in text for cue in _REFUSING_CUES) or not _gives_up(aligned, text, in_passing=True):
        return False
    if stance.declines(aligned.reference.text) or stance.polarity(aligned.reference.text) is not None:
        return False
    sentences = _SENTENCE_END.split(aligned.answer.raw)
    texts = [read(sentence).text for sentence in sentences]
    naming = [index for index, sentence in enumerate(sentences) if says(aligned, sentence)]
    in_passing = all(_IN_PASSING.search(texts[index]) for index in naming)
    refusals = [index for index, said in enumerate(texts) if _gives_up(aligned, said, in_passing)]
    return bool(naming and refusals) and not any(
        _answers(aligned, sentences[index], index >= refusals[-1]) for index in naming
    )


def _gives_up(aligned: Alignment, sentence: str, in_passing: bool) -> bool:
    """What it cannot tell must be what was asked, and not some further detail or the degree of its certainty."""
    asked = set(_WH_WORD.findall(aligned.question.text))
    for found in _GIVES_UP.finditer(sentence):
        what = found["what"].partition(" but ")[0]
        terms = read(what).terms - _OF_THE_SOURCE if not read(what).only_fillers else frozenset()
        is_the_question = terms <= aligned.question.terms and asked.issuperset(_WH_WORD.findall(what))
        # That the source is silent on something is a refusal only if that is plainly the question.
        is_plain = not found["silent"] or _WH_WORD.search(what) or _THE_QUESTION.search(found[0])
        if is_the_question and (is_plain or (terms and in_passing)) and found[0] not in aligned.question.text:
            return True
    return False


def _answers(aligned: Alignment, sentence: str, is_after: bool) -> bool:
    """Whether a sentence that names the reference gives it as the answer."""
    if _OFFERS.search(read(sentence).text):
        return True
    whole = read(sentence)
    is_plain = not (_IN_PASSING.search(whole.text) or _GIVES_UP.search(whole.text))
    if is_plain and len(whole.terms & aligned.question.terms) >= 2:
        return True
    for clause in _CLAUSE_END.split(sentence):
        text = read(clause).text
        if not says(aligned, clause) or _GIVES_UP.search(text) or re.search(r"\b(?:whether|if)\b", text):
            continue
        terms = read(clause).terms
        restates = aligned.share(terms, aligned.question.terms) >= 0.6 or len(terms & aligned.question.terms) >= 4
        is_bare = not terms & aligned.spare
        if restates or is_bare or (is_after and not _IN_PASSING.search(text)):
            return True
    return False
