"""LongMemEval's official judge, read from the user's own checkout, and its result format."""

import ast
import hashlib
import warnings
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.frozen.hashing import canonical
from judges.frozen.model_judge import ModelJudge
from judges.frozen.prompt import Prompt, Route
from judges.replies import ReplyFormat
from judges.runs import Item, Run, passes
from judges.wording import count, listing

_NAME = "longmemeval"
_MODEL = "openai/gpt-4o-2024-08-06"
_PARAMETERS = {"max_tokens": 10, "n": 1, "temperature": 0}
_SLOTS = ("question", "reference", "answer")
_ABSTENTION = "_abs"

# In the script's order. The last template serves the abstention items of every category.
_CATEGORIES = (
    ("single-session-user", "single-session-assistant", "multi-session"),
    ("temporal-reasoning",),
    ("knowledge-update",),
    ("single-session-preference",),
)
_HASHES = (
    "fba020ba3d57982efdc9a937c1c01f897b789a608c7f88e60244121f6505e5bc",
    "8d33a5fdd83afeeb4592454a965eab43d1fcb2dedc042d1d3892f4254be6c273",
    "183a9b3a6197ec620940f610cdc1207201ec98c1113dd633ea685cfc322fafac",
    "741ee3bcbea7ff5e8ed359acef61d2f8ded3de021bbcff6ee13de455f2e2aa9b",
    "5c0b365a1e1d06db36377c735432b56e122ca3c428f89faf61d43a0d5a7e050b",
)


def official_prompt(script: str, file: Path, *, allow_edited: bool = False) -> Prompt:
    """The templates of `evaluate_qa.py`. The script is parsed, never run."""
    *by_category, abstention = (_with_placeholders(text, file) for text in _templates(script, file))
    routes = [Route(category=names, template=text) for names, text in zip(_CATEGORIES, by_category, strict=True)]
    prompt = Prompt(
        name=_NAME,
        routes=(Route(id_contains=_ABSTENTION, template=abstention), *routes),
        reply=ReplyFormat(format="contains-yes"),
        parameters=_PARAMETERS,
    )
    if (edited := _edited(prompt)) and not allow_edited:
        raise InputError(
            f"is not LongMemEval's official script: the template for {listing(edited)} has been changed.",
            file=file,
            fix="Use commit 9e0b455f of xiaowu0162/LongMemEval, or add --allow-edited to freeze this copy as it is.",
        )
    return prompt


def official_standing(judge: ModelJudge) -> str | None:
    """For a judge made from the script: whether it is the official one, or how it departs from it."""
    if judge.prompt.name != _NAME or len(judge.prompt.routes) != len(_HASHES):
        return None
    departures = []
    if edited := _edited(judge.prompt):
        departures.append(f"the template for {listing(edited)} is edited")
    if judge.prompt.reply.format != "contains-yes":
        departures.append("replies are read another way")
    if judge.full_model != _MODEL:
        departures.append(f"the model is not {_MODEL}")
    if canonical(judge.parameters) != canonical(_PARAMETERS):
        departures.append("the parameters are not n=1, temperature=0 and max_tokens=10")
    if judge.repeats > 1:
        departures.append("it asks more than once")
    if departures:
        return f"This is not LongMemEval's official judge: {'; '.join(departures)}."
    return "This is LongMemEval's official judge: its templates, model and parameters."


def official_rows(run: Run) -> list[dict[str, Any]]:
    """The run as `evaluate_qa.py` writes it, a row a line; without verdicts, as that script reads it."""
    file = run.location
    if len(run.seeds) > 1:
        raise InputError("holds several seeds.", file=file, fix="LongMemEval's format holds one: export each alone.")
    rows: list[dict[str, Any]] = [{"question_id": item.id, "hypothesis": item.answer or ""} for item in run.items]
    if run.judge is None:
        return rows
    if unjudged := [item.id for item in run.items if item.score(run.primary) is None]:
        raise InputError(
            f"has no verdict on {count(len(unjudged), 'item')}: {listing(unjudged)}.",
            file=file,
            fix="LongMemEval's format can only say right or wrong. Rescore the run, or export it as .csv.",
        )
    return [{**row, "autoeval_label": _label(item, run)} for row, item in zip(rows, run.items, strict=True)]


def _label(item: Item, run: Run) -> dict[str, Any]:
    verdict, judge = item.verdict(run.primary), run.judge
    assert verdict and judge and verdict.score is not None
    return {"model": judge.model or verdict.model or judge.name, "label": passes(verdict.score)}


def _templates(script: str, file: Path) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(script)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise _not_the_script(f"it is not valid Python ({error})", file) from error
    found = sorted(
        (node.lineno, node.value.value)
        for function in ast.walk(tree)
        if isinstance(function, ast.FunctionDef) and function.name == "get_anscheck_prompt"
        for node in ast.walk(function)
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "template"
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    )
    if len(found) != len(_HASHES):
        raise _not_the_script(f"it has {count(len(found), 'template')} in get_anscheck_prompt, not 5", file)
    return [text for _, text in found]


def _with_placeholders(template: str, file: Path) -> str:
    pieces = template.split("{}")
    if len(pieces) != len(_SLOTS) + 1 or {"{", "}"} & set("".join(pieces)):
        raise _not_the_script("a template has other braces than three {}", file)
    return template.format(*(f"{{{{{slot}}}}}" for slot in _SLOTS))


def _edited(prompt: Prompt) -> list[str]:
    """What the templates that differ from the official ones serve."""
    abstention, *by_category = prompt.routes
    edited = []
    for route, official in zip((*by_category, abstention), _HASHES, strict=True):
        text = route.template
        for slot in _SLOTS:
            text = text.replace(f"{{{{{slot}}}}}", "{}")
        if hashlib.sha256(text.encode(errors="replace")).hexdigest() != official:
            edited.append(route.category[0] if route.category else "abstention")
    return edited


def _not_the_script(why: str, file: Path) -> InputError:
    return InputError(
        f"is not LongMemEval's evaluate_qa.py: {why}.",
        file=file,
        fix="Give src/evaluation/evaluate_qa.py from its repository, or write the prompt as TOML or plain text.",
    )
