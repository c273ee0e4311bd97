"""What is known of LongMemEval and LoCoMo, applied to the runs that are recognised as theirs."""

import re

from judges.files import fold
from judges.runs import Item, Run
from judges.wording import count, listing

LONGMEMEVAL = "longmemeval"
LOCOMO = "locomo"

LOCOMO_CATEGORIES = {"1": "multi-hop", "2": "temporal", "3": "open-domain", "4": "single-hop", "5": "adversarial"}
_LONGMEMEVAL_CATEGORIES = (
    *("single-session-user", "single-session-assistant", "single-session-preference"),
    *("multi-session", "temporal-reasoning", "knowledge-update", "abstention"),
)
CATEGORIES = frozenset(map(fold, (*LOCOMO_CATEGORIES.values(), *_LONGMEMEVAL_CATEGORIES)))
_REFERENCE_FILES = {LONGMEMEVAL: "longmemeval_s.json", LOCOMO: "locomo10.json"}
_LONGMEMEVAL_ID = re.compile(r"(gpt4_)?[0-9a-f]{7,8}(_abs)?")
_ONLY_IN_LONGMEMEVAL = re.compile(r"gpt4_|_abs$|single-session-")
_CONVERSATION = re.compile(r"locomo[_-]?\d+|conv-\d\d")
_SPEAKERS = (
    *("Caroline|Melanie", "Jon|Gina", "Maria", "Joanna|Nate", "Tim", "Audrey|Andrew", "James"),
    *("Deborah|Jolene", "Evan|Sam", "Calvin|Dave"),
)
# John speaks in three conversations, so he tells that a question is LoCoMo's but not whose.
_SPEAKER = re.compile(rf"\b(?:{'|'.join(f'({names})' for names in _SPEAKERS)}|John)\b")
_ABSTENTION = re.compile(r"\b(no|not|never|unknown|unanswerable|cannot|undefined)\b", re.IGNORECASE)


def apply_benchmark(run: Run) -> None:
    for item in run.items:
        if item.id.endswith("_abs") and item.expect == "answer":
            item.expect = "abstain"
    if _is_longmemeval(run):
        _record_benchmark(run, LONGMEMEVAL)
    elif _is_locomo(run):
        _record_benchmark(run, LOCOMO)
        _apply_locomo(run)


def missing_texts(run: Run) -> list[str]:
    """A note on which file would add what a known benchmark's run lacks."""
    file = _REFERENCE_FILES.get(run.config.get("benchmark", ""))
    present = {
        "questions": any(item.question for item in run.items),
        "references": any(item.references for item in run.items),
        "categories": any(item.category for item in run.items),
    }
    missing = [name for name, found in present.items() if not found]
    return [f"For {listing(missing)}, add --reference {file}"] if file and missing and run.items else []


def _record_benchmark(run: Run, benchmark: str) -> None:
    """A recorded name such as `longmemeval_s` gives the variant too."""
    if benchmark == LONGMEMEVAL:
        recorded = " ".join(fold(str(run.config.get(setting, ""))) for setting in ("variant", "benchmark"))
        if variant := re.search(r"\b(s|m|oracle)\b", recorded):
            run.config["variant"] = variant.group()
    run.config["benchmark"] = benchmark


def _is_recorded_as(run: Run, benchmark: str) -> bool:
    return benchmark in fold(str(run.config.get("benchmark", ""))).replace(" ", "")


def _is_longmemeval(run: Run) -> bool:
    if _is_recorded_as(run, LONGMEMEVAL):
        return True
    if not run.items or sum(bool(_LONGMEMEVAL_ID.fullmatch(item.id)) for item in run.items) < 0.9 * len(run.items):
        return False
    is_official = run.source.mapping.get("answer") == "hypothesis"
    return is_official or any(_ONLY_IN_LONGMEMEVAL.search(f"{item.category} {item.id}") for item in run.items)


def _is_locomo(run: Run) -> bool:
    if _is_recorded_as(run, LOCOMO) or any(LOCOMO in f"{item.id} {item.group}".lower() for item in run.items[:20]):
        return True
    categories = {item.category for item in run.items} - {None} or set(run.summary.categories if run.summary else ())
    numbered = bool(categories) and categories <= LOCOMO_CATEGORIES.keys()
    if numbered and (LOCOMO in run.name.lower() or any("adversarial_answer" in item.tags for item in run.items)):
        return True
    sample = run.items[:2000]
    speakers = list(filter(None, (_SPEAKER.search(item.question or "") for item in sample)))
    if len(speakers) <= 0.7 * len(sample) or all(found.group() == "John" for found in speakers):
        return False
    has_many_speakers = len({found.group() for found in speakers}) >= 6
    return numbered or has_many_speakers or _CONVERSATION.match(sample[0].group or "") is not None


def _apply_locomo(run: Run) -> None:
    numbered = any(item.category in LOCOMO_CATEGORIES for item in run.items)
    group = None
    ungrouped = all(item.group is None for item in run.items)
    for item in run.items:
        if item.category in LOCOMO_CATEGORIES:
            item.category = LOCOMO_CATEGORIES[item.category]
        if fold(item.category or "") == "adversarial":
            _as_abstention(item)
        if ungrouped:
            item.group = group = _conversation(item) or group
    if run.summary:
        run.summary.categories = {
            LOCOMO_CATEGORIES.get(name, name): part for name, part in run.summary.categories.items()
        }
    adversarial = [item for item in run.items if fold(item.category or "") == "adversarial"]
    if numbered:
        fifth = f"5 adversarial ({count(len(adversarial), 'item')})" if adversarial else "5 is absent"
        run.source.notes.append(f"LoCoMo: category 1 is multi-hop, 2 temporal, 3 open-domain, 4 single-hop; {fifth}.")
    if trapped := sum(item.expect == "answer" for item in adversarial):
        run.source.notes.append(
            f"The reference of {count(trapped, 'adversarial item')} is an answer, although LoCoMo means such questions "
            "to be declined. It is read as recorded, so a judge will reward an answer that falls for the trap. "
            "To leave them out, add --skip adversarial"
        )


def _conversation(item: Item) -> str | None:
    if named := _CONVERSATION.match(item.id):
        return named[0]
    speakers = (found.lastindex for found in _SPEAKER.finditer(item.question or ""))
    return next((_SPEAKERS[number - 1].replace("|", " and ") for number in speakers if number), None)


def _as_abstention(item: Item) -> None:
    """Makes declining the right answer to an adversarial item.

    Some harnesses put the trap answer where the reference belongs. Such an item stays an ordinary one, as their
    verdicts treat it so.
    """
    item.references = item.references or ["The conversation does not say."]
    if item.references[0] != item.tags.get("adversarial_answer") and _ABSTENTION.search(item.references[0]):
        item.expect = "abstain"
