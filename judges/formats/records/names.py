"""The table of names: what a column may mean, going by its name alone. Its values decide among these."""

import re
from collections.abc import Mapping
from functools import lru_cache

from judges.files import fold

_GOLD = (
    r"(gold(en)?|ground ?truth|gt|ref|reference|expected|ideal|correct|true|target|standard|accepted|canonical"
    r"|benchmark)"
)
_MADE = r"(gen|generated|pred|predicted|model|ai|system|sys|llm|actual|agent|assistant|bot|candidate|student|given)"
_SAID = r"(answer|ans|response|output|reply|completion|prediction|text)"
_JUDGE = r"(llm ?judge|llm as( a)? judge|judge[ds]?|judge?ments?|grader?|graded|grading|auto ?eval|eval(uat(ion|or))?)"
_RULING = r"(score|label|verdict|grade|judge?ment|result|correct|correctness|accuracy|acc|pass(ed)?|rating|decision)"
_TALK = r"(conversation|conv|convo|dialog(ue)?|chat|story|persona|user|episode|document|doc|scenario|cluster)"
_NUMBER = r"(id|idx|index|no|num|number|uid|uuid|key)"
_CATEGORY = r"(category|categories|cat|type|ability|subset|skill|capability|task)"

# For each field, patterns from the surest to the loosest. They match a folded name as a whole.
NAMES: dict[str, tuple[str, ...]] = {
    "id": (
        r"(question|qa|q|query) ?id",
        r"id",
        r"(question|qa|q|query|item|example|probe|case|test( case)?|instance|problem|task|sample|doc|prompt"
        rf"|custom) ?{_NUMBER}",
        r"uid|uuid|idx|index|key|no|nr",
    ),
    "question": (
        r"question",
        r"(question|query) (\w*(text|str)|input)|(user|original) (question|query)|query|q|probe",
        r"(user )?input|prompt|problem|instruction",
    ),
    "messages": (r"messages",),
    "reference": (
        rf"references?|{_GOLD}( {_GOLD}| outputs?)? ?{_SAID}s?|answer (gold|gt|key|ref)|ground ?truths?|gold label",
        r"gold(en|s)?|gt|refs?|expected|ideal|targets?|truth|solution|answers|original answer",
        r"label|rubric|criteri(a|on)|expect|correct",
    ),
    "answer": (
        rf"answer|hypothesis|hyp|response|prediction|pred|predicted|generation|generated|{_MADE}( final)? ?{_SAID}",
        r"output|completion|actual|candidate|final (answer|response)|submission|filtered resps",
        r"(\w+ ){1,3}(answer|response|prediction|output)|answer \w+|(responses|predictions)( \w+){0,3}|outputs",
        r"reply|result",
    ),
    "score": (
        r"score|(is |was )?correct|verdict|grade|(is )?pass(ed)?|correctness|acceptable|label|answer correct(ness)?"
        r"|true false"
        rf"|(final|majority)( \w+)? {_RULING}|majority( vote)?|(llm|{_JUDGE})( is)? ?{_RULING}|{_JUDGE}",
        rf"(\w+ ){{0,4}}({_RULING}|{_JUDGE}|vote)s?( ?\d+)?|{_RULING}( \w+){{1,4}}|{_JUDGE} (\w+ )*\w*\d\w*( \w+)*"
        rf"|{_JUDGE} ({_SAID}|ok|match|score total)|outcome|(is )?(right|match|solved|resolved|satisfied)|marks?",
        r"(\w+ )?(success|ok)|status|reward|points",
    ),
    "judge": (
        rf"{_JUDGE}( llm| model)? (snapshot|model|name|llm|id)( name)?|judged by|graded by",
        r"(llm ?)?judge|grader|evaluator|scorer",
    ),
    "reason": (
        rf"({_JUDGE} )?(reason(ing)?|explanation|rationale|justification|assessment|feedback|comment|critique)",
    ),
    "reply": (rf"reply|(raw )?{_JUDGE} (raw|reply|response|output|text|answer)( \w+)?",),
    "status": (rf"({_JUDGE} )?status",),
    "category": (
        r"category|(question|qa|q|query|task|probe) ?(type|category)",
        rf"{_CATEGORY}( (name|id|label))?|topic|domain",
    ),
    "group": (rf"group( {_NUMBER})?", rf"{_TALK} ?({_NUMBER}|name)|{_TALK}", rf"(sample|session) ?{_NUMBER}|sample"),
    "system": (r"system", r"(memory )?system (name|id|label)|memory system|method|adapter|framework|approach"),
    "reader": (
        r"(reader|answer(ing|er)?|generat(or|ion)|qa|response) (model|llm)|reader|backbone",
        r"model( name| id| tag)?|llm",
    ),
    "variant": (r"(dataset |benchmark )?variant",),
    "seed": (r"seed", rf"epoch|(repeat|repetition|trial|rep|attempt)( {_NUMBER})?|run( (idx|index|no|num|number))?"),
    "expect": (r"expect|expectation",),
    "abstain": (r"(is |should )?(abstention|abstain|unanswerable)",),
    "rubric": (r"((grading|evaluation|eval|scoring) )?(rubrics?|criteria)",),
    "trap": (r"adversarial answer",),
    "requires": (r"requires|required parts",),
    "evidence": (r"evidence( text| passage)?",),
    "memory": (r"memory|(stored|all) memor(y|ies)|memory (store|dump|state)",),
    "context": (
        r"context",
        r"(retriev(al|ed)|search|memory|formatted) (contexts?|memories|passages|chunks|docs|documents)|contexts",
    ),
    "context_tokens": (r"context tokens",),
    "history_tokens": (r"history tokens",),
    "axes": (r"axes", r"(dimension|axis|aspect)s? scores|dimensions"),
    "tags": (r"tags",),
    "count": (r"n|count|total|items|size|support|questions|(num|n|total|number of) (questions|items|samples|queries)",),
    "top": (r"max(imum)? (score|points)|score max|out of",),
}

FLAT_FIELDS = (
    *("id", "category", "question", "answer", "reference", "requires", "evidence", "score", "judge", "axes"),
    *("expect", "group", "system", "seed", "tags", "memory", "context", "context_tokens", "history_tokens"),
)
MAPPABLE = (*FLAT_FIELDS, "messages", "reason", "reply", "rubric", "items")

LOOSE_VERDICT = 2
"""The doubt from which a name, such as `success`, may as well say that the call worked."""

BY_PEOPLE = re.compile(
    r"\b(humans?|annotator\d*|rater\d*|manual|expert|gold(en)?|true(?! false)|expected|ground ?truth|gt)\b"
)
BY_CATEGORY = re.compile(rf".*\b({_CATEGORY}s?|abilities|breakdown)\b.*")
BY_GROUP = re.compile(rf".*\b({_TALK}|group|sample)s?\b.*")

_PATTERNS = {field: [re.compile(pattern) for pattern in patterns] for field, patterns in NAMES.items()}
_OF_THE_JUDGE = re.compile(rf"(\w+ )*({_JUDGE}|verdicts?|scores)( \w+)*")
_WRAPPER = re.compile(r"text|content|value|message|choices|data|\d+")
_MACHINERY = re.compile(r"\b(retriev\w+|search|usage|tokens?|timing|time|latency|ms|cost|provenance|debug|config)\b")
OTHER_METRIC = re.compile(
    r"\b(f1|bleu\d?|rouge\w*|meteor|em|exact|bert\w*|similarity|cosine|recall|precision|confidence|prob\w*|kendall"
    r"|ndcg|mrr|hit|lexical|substring|string|contains|rerank\w*|importance|difficulty|max|min|std|count|num"
    r"|(?<!score )total(?! score)|readability|flesch|kincaid|grade level|perplexity|complexity|sentiment"
    r"|divergence|distance|entropy|uncertainty|anomaly|novelty|risk|priority)\b"
)
_NOT_THE_VERDICT = re.compile(
    r"^(is )?(judged|graded)$|\b(temperature|top [pk]|seed|attempts?|retries|cached?|threshold|weight|version|id|index"
    r"|length|prompt|provider|model$|called|skipped|enabled|at \d+|fail\w*|errors?|wrong|incorrect|invalid"
    r"|hallucinat\w+"
    r"|toxic\w*|refus\w+|abst\w+)\b"
)
_HOLDS_THE_ITEM = re.compile(
    rf"\b({_GOLD}|doc|data\w*|meta\w*|item|example|sample|row|record|input|question|qa|task|case|vars|answer)s?\b"
)
_NOT_THE_ANSWER = re.compile(rf"\b({_GOLD}|{_JUDGE}|adversarial|prompt|id|ids|type|model$|reason\w*|wrong)\b")


@lru_cache(maxsize=1 << 12)
def meanings(path: str) -> Mapping[str, int]:
    """The fields that a column at this dotted path may be, each with its doubt: 0 is the surest."""
    steps = [fold(step) for step in path.split(".")]
    if steps[-1] == "choices" and steps[-2:-1] in (["input"], ["question"], ["prompt"]):
        return {}
    while len(steps) > 1 and (
        _WRAPPER.fullmatch(steps[-1]) or (steps[-1] == "raw" and not _OF_THE_JUDGE.fullmatch(steps[-2]))
    ):
        steps.pop()
    *parents, leaf = steps
    whole, above = " ".join(steps), " ".join(parents)
    names = [whole, " ".join(steps[-2:]), leaf]
    judges = bool(parents) and bool(_OF_THE_JUDGE.fullmatch(above))
    if judges:
        names = [
            whole,
            f"judge {leaf}",
        ]
    found: dict[str, int] = {}
    for field, patterns in _PATTERNS.items():
        doubt = next((doubt for doubt, pattern in enumerate(patterns) if any(map(pattern.fullmatch, names))), None)
        if doubt is None and judges:
            # Under `evaluation`, a metric of any name may be the verdict, and the item's texts may stand again.
            is_text = field in ("question", "reference", "category") and patterns[0].fullmatch(leaf)
            doubt = LOOSE_VERDICT if field == "score" else len(patterns) if is_text else None
        if doubt is not None and not _ruled_out(field, whole, above):
            found[field] = doubt
    return found


def _ruled_out(field: str, whole: str, above: str) -> bool:
    if field.startswith(("context", "history")):
        return False
    if field == "score":
        others = (_MACHINERY, OTHER_METRIC, _NOT_THE_VERDICT, BY_PEOPLE)
        return any(other.search(whole) for other in others) or above.startswith("tags")
    if field == "judge" and re.fullmatch(r"eval(uation)? (id|name)", whole):
        return True  # It names the run.
    if field == "reference" and above and whole == f"{above} label" and not _HOLDS_THE_ITEM.search(above):
        return True  # It names the class that something else gave, as in `confidence.label`.
    if field == "answer":
        return bool(_MACHINERY.search(whole) or _NOT_THE_ANSWER.search(whole))
    return bool(_MACHINERY.search(above)) or above.startswith(("tags", "axes"))
