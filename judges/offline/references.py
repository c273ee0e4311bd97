"""What a reference asks for: a fact, an admission that there is none, or a quality that no rule can judge."""

import re

from judges.offline.spelling import plain
from judges.offline.stance import declines

_RUBRIC = re.compile(
    r"""\b(?:prefers?|appreciates?)\ (?:\w+\ )?(?:responses?|answers?|suggestions?|recommendations?)
      | ^\W*the\ user\ (?:would|might)\ (?:prefer|like|appreciate)
      | \b(?:responses?|answers?|reply|summary|assistant|model|llm|output)
        \ (?:should|must|ought\ to|needs\ to|is\ expected\ to)\b
      | ^\W*(?:should|must)\ (?:not\ )?(?:mention|include|state|contain|explain|cover|acknowledge|avoid)\b
      | ^\W*(?:rubric|criteria|award|full\ (?:marks|credit)|any\ (?:\w+\ )?(?:answer|response)|accept\ any)\b
      | ^\W*(?:an?|the)\ (?:good|ideal|strong|complete|acceptable|helpful)\ (?:answer|response|reply)\b
      | \banswers\ (?:may|will)\ vary""",
    re.VERBOSE | re.IGNORECASE,
)
_ESSAY_WORDS = 80
_ABOUT_THE_SOURCE = re.compile(r"information|mention|unanswerable|specified|stated|provided|determine|no answer")
_ALSO_ACCEPTED = re.compile(
    r"[.;,] (?P<other>[^.;]{1,80}?)(?: \([^()]*\))? (?:is|are) also (?:acceptable|accepted|correct)\W*$"
)
_ASIDE = re.compile(r" ?\(([^()]{0,200})\)")
_OTHER_NAME = re.compile(r"(?:or|also|aka|i\.e\.,?) (?P<name>.+)")


def is_rubric(reference: str) -> bool:
    """Whether it describes a good answer, or is a whole essay, rather than stating a fact."""
    return len(reference.split()) > _ESSAY_WORDS or _RUBRIC.search(reference) is not None


def says_unanswerable(reference: str) -> bool:
    """Whether it opens by saying that the question has no answer."""
    opening = reference.partition(". ")[0]
    return _ABOUT_THE_SOURCE.search(opening.lower()) is not None and declines(plain(opening))


def alternatives(reference: str) -> list[str]:
    """The answers that one reference accepts: `7 days. 8 days is also acceptable.` holds two."""
    if also := _ALSO_ACCEPTED.search(reference):
        return [reference[: also.start()], also["other"]]
    others = [other["name"] for aside in _ASIDE.findall(reference) if (other := _OTHER_NAME.match(aside))]
    bare = _ASIDE.sub("", reference).strip()
    return list(dict.fromkeys(filter(None, [reference, bare, *others])))
