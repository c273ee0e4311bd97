"""The wording with which an answer picks a candidate, or rules one out."""

import re

_OPTION = r"(?:(?:option|choice|answer|letter)s?\W{1,4})?"
_WRONG = r"""(?: wrong | incorrect | false | ruled\ out | eliminated | excluded | rejected | out(?=\W*$|[,.;])
    | a\ (?:distractor|red\ herring|trap)
    | (?:not|n['’]t)\ (?:\w+ly\ )?(?:right|correct|it|the\ (?:right\ |correct\ |best\ )?(?:answer|choice|option))
)"""
_ASKS_FOR_WRONG = re.compile(r"\b(?:not|wrong|incorrect|false|except|out|(?:reject|eliminat|exclud|dismiss)\w*)\b")

PICKS = re.compile(
    rf"""\b(?: (?:i|we)(?:['’](?:ll|d|m)|\ (?:will|would|must|am|have\ to))?\ (?:\w+ly\ |therefore\ )?
               (?:pick|choose|chose|select|(?<=d\ )say|(?:go|going)\ (?:with|for)
                 |settle\ on|vote\ for|opt\ for)
             | (?:answer|choice|pick|(?:correct|right|best)\ (?:option|one))
               (?:\ (?:is|must\ be|should\ be|has\ to\ be|would\ be)\b:?|\**:)(?:\ (?:\w+ly|therefore))?
             | (?:that|which|this)\ leaves(?:\ only)? | leaving(?:\ only)? | it\ must\ be | boxed
        )(?![\w'’])[\s*_"“'(\[{{$]*{_OPTION}""",
    re.VERBOSE | re.IGNORECASE,
)
"""What stands before the candidate that is picked."""

IS_RIGHT = re.compile(
    r"[)\]*\"”]* (?:is|must be) (?:\w+ly )?"
    r"(?:right|correct|the (?:right |correct |best )?(?:answer|choice|option|one\W*$))",
    re.IGNORECASE,
)
"""What stands after it."""

RULES_OUT = re.compile(
    r"""\b(?<!not\ )(?<!n['’]t\ )(?<!\bbe\ )(?<!ly\ )(?<!been\ )
        (?: rul(?:e|es|ed|ing)\ out | cross(?:ed|ing)?\ (?:out|off)
          | (?<![\w,]\ )(?:excluding|eliminating|discarding)
          | (?:(?:i|we)(?:['’]ve|\ (?:can|have|first|then|also))*|having|after)
            \ (?:eliminat|exclud|reject|discard|dismiss)(?:e|ed|ing)?
        )\b(?![,.;])""",
    re.VERBOSE | re.IGNORECASE,
)
"""What stands before a candidate that is ruled out, or a list of them."""

IS_WRONG = re.compile(
    rf"""(?:\b(?:is|are|seems?|(?:can|must|would|should)\ be|ha(?:s|ve)\ been)
            \ ?(?:\w+ly\ |also\ |both\ |all\ )?{_WRONG}
          | \b(?:cannot|can['’]t|can\ not)\ be\ (?:right|correct|it|the\ answer)
          | \b(?:does|do)(?:\ not|n['’]t)\ fit
        )\b""",
    re.VERBOSE | re.IGNORECASE,
)
"""What stands after it."""


def may_ask_for_the_wrong_one(question: str) -> bool:
    """If so, to call a candidate wrong or ruled out may be to give it as the answer. The question is a plain text."""
    return _ASKS_FOR_WRONG.search(question) is not None
