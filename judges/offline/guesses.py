"""An answer that lists guesses, of which the reference is only one."""

import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from judges.offline.alignment import Alignment
from judges.offline.passage import read, term
from judges.offline.withholding import says
from judges.text.tokens import ARTICLES

_SEPARATOR = re.compile(
    r"""( (?:,(?!\d{3}\b)(?!(?<=[a-z]\ \d,)\ \d{4}|(?<=[a-z]\ \d\d,)\ \d{4})   # not within 1,500 or May 4, 1990
           | [;|\n?•] | :(?!\d) | (?<!\d)/|\ /\  | (?<!\b[A-Z])\.(?!\S) | \ (?:or|and)\b )+ )""",
    re.VERBOSE,
)
_BULLET = re.compile(r"(?:^|(?<=\s))\(?\d\d?[.)](?= +\D)(?<![a-z] \d\.)(?<![a-z] \d\d\.)")
_GUESSING = re.compile(
    r"\b(?:maybe|perhaps|possible answers|possibl[ey]|possibilities|guess(?:es)?|candidates|alternatively"
    r"|one of these|any of these|(?:could|might|may) (?:also |even |well )?(?:be|have))\b"
)
_CUES = ("maybe", "perhaps", "possib", "guess", "alternatively", "could ", "might ", "may ")
"""Every hedge holds one of these, and they are far quicker to look for."""
_ANNOUNCEMENTS = ("guesses", "candidates", "possibilities", "possible answers", "one of these", "any of these")
_FRAME = read(
    """maybe perhaps possibly possible possibilities guess guesses candidates alternatively might may even well answer
    answers options here some think else either one any best top few include"""
).terms
_ASKS_SEVERAL = re.compile(
    r"""\b(?: (?:what|which)\ (?:(?!(?:is|was|does|did|has|the)\b)[\w'-]+\ ){0,3}?
              (?!(?:is|was|does|has|his|its|this|as|us)\b)[a-z]+[^\W\dsu]s\b(?!'|\ name)   # a plural
            | (?:what|which|who|where)\ (?:[\w'-]+\ ){0,2}?(?:are|were|have) | (?:what|where|who)\ has
            | list | all | some | examples? | names | people | children | kinds?\ of | types?\ of | and
            | name\ (?:an?|one|\d+) | one\ of | order | address
        )\b""",
    re.VERBOSE,
)
_ASKS_OPENLY = re.compile(r"\b(?:what|how) (?:do|does|did|can|could|should|would|might)\b|\bwhy\b")
_MOST_PROSE = 12
"""An answer with more words around its list is taken for guesses only if it says so."""
_LONGEST_GUESS = 6
"""In terms."""

# The names with which an address ends, so that `Alfama, Lisbon, Portugal` is one place and not three guesses.
_REGION_NAMES = """
    Africa, America, Antarctica, Asia, Europe, Oceania, Afghanistan, Albania, Algeria, Angola, Argentina, Armenia,
    Australia, Austria, Azerbaijan, Bahamas, Bangladesh, Belarus, Belgium, Bolivia, Bosnia, Botswana, Brazil, Britain,
    Bulgaria, Cambodia, Cameroon, Canada, Chile, China, Colombia, Congo, Costa Rica, Croatia, Cuba, Cyprus, Czechia,
    Denmark, Ecuador, Egypt, Emirates, England, Estonia, Ethiopia, Fiji, Finland, France, Germany, Ghana, Greece,
    Guatemala, Guinea, Haiti, Honduras, Hong Kong, Hungary, Iceland, India, Indonesia, Iran, Iraq, Ireland, Israel,
    Italy, Jamaica, Japan, Jordan, Kazakhstan, Kenya, Korea, Kuwait, Laos, Latvia, Lebanon, Libya, Lithuania,
    Luxembourg, Madagascar, Malaysia, Mali, Malta, Mexico, Mongolia, Montenegro, Morocco, Mozambique, Myanmar,
    Namibia, Nepal, Netherlands, New Zealand, Nicaragua, Nigeria, Norway, Oman, Pakistan, Palestine, Panama, Paraguay,
    Peru, Philippines, Poland, Portugal, Puerto Rico, Qatar, Republic, Romania, Russia, Rwanda, Saudi Arabia,
    Scotland, Senegal, Serbia, Singapore, Slovakia, Slovenia, Somalia, Spain, Sri Lanka, Sudan, Sweden, Switzerland,
    Syria, Taiwan, Tanzania, Thailand, Tunisia, Turkey, UAE, Uganda, Ukraine, United Kingdom, United States, Uruguay,
    US, Uzbekistan, Venezuela, Vietnam, Wales, Yemen, Zambia, Zimbabwe, Alabama, Alaska, Arizona, Arkansas,
    California, Carolina, Colorado, Connecticut, Dakota, DC, Delaware, Florida, Georgia, Hawaii, Idaho, Illinois,
    Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland, Massachusetts, Michigan, Minnesota, Mississippi,
    Missouri, Montana, Nebraska, Nevada, New Hampshire, New Jersey, New York, Ohio, Oklahoma, Oregon, Pennsylvania,
    Rhode Island, Tennessee, Texas, Utah, Vermont, Virginia, Washington, Wisconsin, Wyoming, Alberta,
    British Columbia, Ontario, Quebec, Queensland, County, District, Province, Region, State
"""
_REGIONS = frozenset(tuple(name.lower().split()) for name in _REGION_NAMES.split(","))
_STATE_CODE = re.compile(r"\W*[A-Z]{2}\W*")

_Role = Literal["reference", "rival", "frame", "prose"]
"""What a part of the answer is. A rival is another candidate. A frame, such as `My guesses`, offers no candidate.
Prose says more than a candidate does, or names another kind of thing."""
_Shape = Literal["number", "name", "words"]


class _Part(NamedTuple):
    text: str
    before: str
    """The separator that stands before it."""
    role: _Role
    is_hedged: bool
    is_bare: bool
    """Whether it is the candidate alone, and no sentence or phrase about it."""


def lists_guesses(aligned: Alignment) -> bool:
    """Whether the reference stands only in a row of like candidates, where the question asks for one."""
    text = aligned.answer.text
    separators = sum(map(text.count, (",", ";", "\n", "/", "|", ". ", "?")))
    is_list = separators >= max(2, (len(aligned.answer.words) - _MOST_PROSE) / (len(aligned.reference.words) + 2))
    is_announced = _announces_guesses(text)
    gives_examples = "including" in text or "such as" in text
    if not (is_announced or (is_list and not gives_examples)) or _ASKS_SEVERAL.search(aligned.question.text):
        return False
    if (
        not aligned.spare
        or len(aligned.reference.terms) > _LONGEST_GUESS
        or _SEPARATOR.search(aligned.reference.raw.rstrip(". "))
    ):
        return False
    parts: list[_Part] = []
    prose_words = 0
    for part in _parts(aligned):
        parts.append(part)
        if part.role == "prose":
            prose_words += len(part.text.split())
        if prose_words > _MOST_PROSE and not is_announced:
            return False
    rows = [list(row) for is_prose, row in groupby(parts, lambda part: part.role == "prose") if not is_prose]
    holding = [row for row in rows if any(part.role == "reference" for part in row)]
    prose = [part for part in parts if part.role == "prose"]
    if len(holding) != 1 or not _are_guesses(aligned, holding[0], prose_words):
        return False
    return not any(says(aligned, part.text) for part in prose)


def _announces_guesses(text: str) -> bool:
    """Whether it calls its candidates guesses, or hedges twice or more."""
    if any(phrase in text for phrase in _ANNOUNCEMENTS):
        return True
    return sum(map(text.count, _CUES)) >= 2 and len(_GUESSING.findall(text)) >= 2


def _parts(aligned: Alignment) -> Iterator[_Part]:
    raw = aligned.answer.raw
    pieces = ["", *_SEPARATOR.split(_BULLET.sub("\n", raw)), ""]
    shape = _shape(raw, aligned.hit & aligned.answer.terms or aligned.hit, raw)
    for before, text, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        passage = read(text.strip())
        offered = frozenset() if passage.only_fillers else (passage.terms & aligned.offered) - (_FRAME - aligned.wanted)
        role: _Role
        if not offered:
            role = "frame"
        elif len(offered) > len(aligned.reference.terms) + 2 or _shape(text, offered, raw) != shape:
            role = "prose"
        else:
            role = "reference" if says(aligned, text, share=1) else "rival"
        is_bare = all(
            word in ARTICLES or word in aligned.reference.words or term(word) in offered for word in passage.words
        )
        is_hedged = "?" in after or _GUESSING.search(passage.text) is not None
        if role == "rival" and not is_bare and not is_hedged and "." in before and not passage.names:
            role = "prose"  # A new sentence, whose capital is no name's.
        yield _Part(text, before, role, is_hedged, is_bare)


def _shape(text: str, terms: frozenset[str], answer: str) -> _Shape:
    """Capitals tell nothing in an answer that has none but its first letter."""
    if any(term[-1].isdigit() for term in terms):
        return "number"
    capitalised = len(terms & read(text).capitalised)
    long_terms = sum(len(term) > 3 for term in terms)
    is_name = capitalised > 0 and capitalised >= long_terms
    return "name" if is_name and not answer[1:].islower() else "words"


def _are_guesses(aligned: Alignment, row: list[_Part], prose_words: int) -> bool:
    candidates = [part for part in row if part.role != "frame"]
    rivals = [part for part in candidates if part.role == "rival"]
    own = [part for part in candidates if part.role == "reference"]
    if len(own) > len(rivals):
        return False
    if all(part.is_hedged for part in own) and any(part.is_hedged for part in rivals):
        return True
    if len(rivals) < 2 or not all(part.is_bare or part.is_hedged for part in candidates[1:]) or _is_address(candidates):
        return False
    if any(part.is_hedged for part in row[: row.index(candidates[0]) + 1]):
        return len(own) == 1
    fewest = _fewest_unannounced(aligned, candidates)
    if not prose_words:
        return len(candidates) >= fewest
    # Within prose, a list that has an `and` or labels tells of several things.
    is_told = any("and" in part.before or ":" in part.before for part in candidates[1:])
    return prose_words <= _MOST_PROSE and not is_told and len(candidates) >= max(fewest, 5)


def _is_address(candidates: list[_Part]) -> bool:
    ends_in_a_region = _is_region(candidates[-1].text) and not _is_region(candidates[0].text)
    return ends_in_a_region and all(part.before.strip() == "," for part in candidates[1:])


def _is_region(text: str) -> bool:
    """Whether it ends in the name of a continent, a country or a state."""
    words = read(text).words
    return words[-1:] in _REGIONS or words[-2:] in _REGIONS or _STATE_CODE.fullmatch(text) is not None


def _fewest_unannounced(aligned: Alignment, candidates: list[_Part]) -> float:
    """How many candidates are guesses where no word says so. A few may describe one thing, or all be true."""
    is_exact = bool(aligned.reference.capitalised or aligned.reference.amounts or aligned.reference.dates)
    is_joined = any("and" in part.before for part in candidates)
    if not is_exact:
        is_open = is_joined or not candidates[0].is_bare or _ASKS_OPENLY.search(aligned.question.text)
        return math.inf if is_open else 4
    if is_joined:
        return 5 if candidates[0].is_bare else math.inf  # A sentence with `and` claims that all are true.
    return 3 if candidates[0].is_bare else 4
