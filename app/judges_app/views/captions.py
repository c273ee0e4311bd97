"""The caption of a table that is used outside its report. It names the items, the judge and the labels."""

from collections.abc import Iterable, Sequence

from adjudication.auditing import Audit
from judges.comparing import Comparison
from judges.ranking import Ranking
from judges.result import Result
from judges.scoring import Scores
from judges.wording import count, listing
from judges_app.views.page import Page

_BASES = {
    "complete": "they cover every item",
    "sample": "they follow a random sample",
    "declared-random": "they are declared a random sample",
    "not-a-sample": "they are no random sample",
}


def caption(result: Result, page: Page) -> str:
    labels = next((text for name, text in page.facts.items() if name.casefold() == "labels"), "")
    others: list[str] = []
    match result:
        case Scores():
            size, judges = _sizes([result.items]), [result.judge.signature]
            size += f", of which {result.judged:,} judged" if 0 < result.judged < result.items else ""
        case Comparison():
            a, b = result.runs
            size = count(result.paired, "paired item") if result.paired else _sizes([a.items, b.items])
            size, judges = f"A is {a.name} and B is {b.name}; {size}", [a.judge.signature, b.judge.signature]
        case Ranking():
            size = _size_of_each([system.items for system in result.systems])
            if unjudged := sum(system.items - system.judged for system in result.systems if system.judged):
                size += f" ({unjudged:,} unjudged in all)"
            judges = [system.judge.signature for system in result.systems]
            others = [name for name in result.by_judge if not {name, f"{name} (unfrozen)"} & set(judges)]
        case Audit():
            size = _size_of_each([run.items for run in result.runs])
            judges = [score.signature for run in result.runs for score in run.scores.values()]
            judges += [result.judges[name].signature for run in result.runs for name in run.strengths_by_judge]
            bases = list(dict.fromkeys(_BASES[run.basis] for run in result.runs if run.basis in _BASES))
            labels += f"; {bases[0]}" if len({run.basis for run in result.runs}) == 1 and bases else ""
        case _:
            raise TypeError(type(result))
    where = f", where {listing(page.where, 99)}" if page.where else ""
    beside = f"; {listing(others, 99)} only where named" if others else ""
    labels = f"Labels: {labels}" if page.has_labels else "No labels used"
    if axis := getattr(result, "axis", None):
        size += f", on {axis.name}{' (lower is better)' if axis.better == 'lower' else ''}"
    return f"{size}{where}. {judges_named(judges)}{beside}. {labels}."


def _size_of_each(counts: Sequence[int]) -> str:
    return f"{_sizes(counts)} each" if len(counts) > 1 else _sizes(counts)


def _sizes(counts: Iterable[int]) -> str:
    sizes = sorted(set(counts))
    if not sizes or not sizes[0]:
        return "Number of items not stated"
    return count(sizes[0], "item") if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,} items"


def judges_named(signatures: Sequence[str]) -> str:
    names = [name for name in dict.fromkeys(signatures) if name != "no judge"]
    return f"{'Judge' if len(names) == 1 else 'Judges'}: {listing(names, 99)}" if names else "No judge"
