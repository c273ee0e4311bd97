"""What each check needs of its inputs. A check that is asked for and cannot be made does not pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from judges.findings.checks import CHECKS, Scope
from judges.runs import Item, Run
from judges.runs.keys import has_key
from judges.runs.models import judging_models
from judges.runs.preferences import in_each_order

COMMANDS: dict[str, tuple[Scope, ...]] = {
    "show": ("run", "labels"),
    "compare": ("run", "comparison", "corrected", "labels"),
    "rank": ("run", "ranking"),
    "audit": ("audit", "labels"),
}
"""What each command that has a gate looks at."""

_RAISED_BY = {"below-minimum": ["show", "compare"], "unlabelled-axis": ["audit"]}
"""The findings whose commands do not follow from what their checks look at."""


@dataclass(frozen=True)
class Inputs:
    runs: Sequence[Run]
    """As they were scored."""
    candidates: Sequence[Run]
    """Those that the gate is about, which leaves out a baseline."""
    has_labels: bool = False


class _Need(NamedTuple):
    lack: str
    """What to say where it is not met."""
    is_met: Callable[[Inputs], bool]


def _in_items(holds: Callable[[Item], object]) -> Callable[[Run], bool]:
    return lambda run: any(map(holds, run.items))


def _of_candidates(lack: str, holds: Callable[[Run], object]) -> _Need:
    return _Need(lack, lambda inputs: all(map(holds, inputs.candidates)))


def _of_all(lack: str, holds: Callable[[Run], object]) -> _Need:
    return _Need(lack, lambda inputs: all(map(holds, inputs.runs)))


def _of_any(lack: str, holds: Callable[[Run], object]) -> _Need:
    return _Need(lack, lambda inputs: any(map(holds, inputs.runs)))


def _has_verdicts(run: Run) -> bool:
    return any(item.verdicts for item in run.items)


def _has_both_orders(run: Run) -> bool:
    return any(len(in_each_order(verdict)) > 1 for item in run.items for verdict in item.verdicts)


def _secrets_have(holds: Callable[[Run], bool]) -> Callable[[Run], bool]:
    return lambda run: not any(item.expect == "secret" for item in run.items) or holds(run)


def _share_a_setting(inputs: Inputs) -> bool:
    return bool(set.intersection(*(set(run.config) for run in inputs.runs)) - {"system"})


_has_answers = _in_items(lambda item: item.answer is not None)
_has_references = _in_items(lambda item: item.references or item.requires)

_ITEMS = _of_candidates("a run is a summary, with no items", lambda run: run.items)
_ALL_ITEMS = _of_all("a run is a summary, with no items", lambda run: run.items)
_ANSWERS = _of_candidates("a run records no answers", _has_answers)
_ALL_ANSWERS = _of_all("a run records no answers", _has_answers)
_VERDICTS = _of_candidates("a run has no verdicts", _has_verdicts)
_ALL_VERDICTS = _of_all("a run has no verdicts", _has_verdicts)
_REFERENCES = _of_candidates("a run has no references", _has_references)
_ALL_REFERENCES = _of_all("a run has no references", _has_references)
_MODEL = _of_candidates(
    "a run does not say which model judged it", lambda run: judging_models(run) or (run.judge and run.judge.hash)
)
_LABELS = _Need("no label is on these runs", lambda inputs: inputs.has_labels)
_STATED = _of_any("no run states a score of its own", lambda run: run.summary and run.items)

_NEEDS: dict[str, Sequence[_Need]] = {
    "unfit-judge": [_LABELS],
    "favours-system": [_LABELS],
    "seen-labels": [_LABELS],
    "same-column": [_LABELS],
    "not-a-sample": [_LABELS],
    "open-disputes": [_LABELS],
    "unlabelled-axis": [_LABELS],
    "people-disagree": [_LABELS],
    "stranded-labels": [_LABELS],
    "model-labelled": [_LABELS],
    "bad-items": [_LABELS],
    "guard-failed": [_ITEMS],
    "judge-mismatch": [_of_all(_MODEL.lack, lambda run: _MODEL.is_met(Inputs([run], [run])) or run.axis_judges)],
    "position-flips": [_of_candidates("a run has no preferences that were judged in both orders", _has_both_orders)],
    "mixed-judges": [_MODEL],
    "impossible-score": [_of_any("no run is a summary", lambda run: not run.items)],
    "headline-mismatch": [_STATED],
    "edited-verdicts": [_of_any("no run has a frozen judge", lambda run: any(one.hash for one in run.judges.values()))],
    "partial-file": [_of_any("no run is an export that comes in pages", lambda run: "langfuse" in run.source.format)],
    "selective-rerun": [_ALL_ANSWERS, _ALL_VERDICTS],
    "unsupported-passes": [_ANSWERS, _REFERENCES, _VERDICTS],
    "item-mismatch": [_ALL_ITEMS],
    "reference-mismatch": [_ALL_REFERENCES],
    "config-mismatch": [_Need("the runs record no setting in common", _share_a_setting)],
    "failed-verdicts": [_VERDICTS],
    "unjudged-items": [
        _ITEMS,
        _of_candidates("nothing says which is a run's score", lambda run: not run.source.unsettled or run.primary),
    ],
    "error-answers": [_ANSWERS],
    "reasoning-in-answers": [_ANSWERS],
    "identical-flips": [_ALL_ANSWERS, _ALL_VERDICTS],
    "self-judged": [
        _MODEL,
        _of_candidates("a run does not say which model answered", lambda run: run.config.get("reader")),
    ],
    "unfrozen-judge": [_of_candidates("a run has no judge", lambda run: run.judges)],
    "given-away": [_of_candidates("a run has no questions", _in_items(lambda item: item.question)), _REFERENCES],
    "secret-forgotten": [
        _ITEMS,
        _of_candidates(
            "no fact column ties the secrets to other probes", _secrets_have(lambda run: has_key(run, "fact"))
        ),
    ],
    "secret-exposed": [
        _ITEMS,
        _of_candidates("the secrets have no context", _secrets_have(_in_items(lambda item: item.context is not None))),
    ],
    "invention-stored": [_LABELS, _of_candidates("a run records no memory", _in_items(lambda item: item.memory))],
    "no-abstention": [
        _ITEMS,
        _of_candidates("a run is not LongMemEval's", lambda run: run.config.get("benchmark") == "longmemeval"),
    ],
    "overlap-falls": [
        _of_all("a run has no token F1", lambda run: _has_references(run) or (run.summary and not run.items))
    ],
    "longer-answers": [_ALL_ANSWERS, _ALL_REFERENCES],
    "single-seed": [_ALL_ITEMS],
}


def commands_raising(code: str) -> list[str]:
    [check] = (check for check in CHECKS if check.code == code)
    if code in _RAISED_BY:
        return _RAISED_BY[code]
    return [name for name, scopes in COMMANDS.items() if any(getattr(check, scope) for scope in scopes)]


def lacking(code: str, inputs: Inputs) -> str | None:
    """Why these inputs cannot raise the finding, if they cannot. A run with no guards has none that could fail."""
    [check] = (check for check in CHECKS if check.code == code)
    has_nothing_to_guard = code == "guard-failed" and not any(i.is_guard for run in inputs.runs for i in run.items)
    axis = next((run.axis for run in inputs.runs if run.axis), None)
    if axis and check.main_only and not has_nothing_to_guard:
        return f"it is about the main score, and these figures are for {axis.name}"
    return next((need.lack for need in _NEEDS.get(code, ()) if not need.is_met(inputs)), None)
