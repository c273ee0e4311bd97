"""Inspect's logs. Each scorer is a judge, and each epoch a seed."""

from collections.abc import Callable
from typing import Any

from judges.files import Row, Table
from judges.files.cells import as_text
from judges.formats.format import ReadOptions
from judges.formats.records.rows import read_records
from judges.formats.records.stated import apply_settings, summarise
from judges.formats.records.tools import as_list, as_object, get
from judges.runs import Run
from judges.runs.keys import as_number
from judges.wording import count, listing, percent

_PATHS = {"id": "id", "question": "input", "reference": "target", "answer": "output.completion", "tags": "metadata"}
_PATHS |= {"messages": "messages"}


def recognises(document: object) -> bool:
    return "task" in as_object(get(document, "eval")) and "plan" in as_object(document)


def read(log: dict[str, Any], options: ReadOptions) -> list[Run]:
    """A run for each scorer, with that of the log's headline score first."""
    samples = [sample for sample in as_list(log.get("samples")) if isinstance(sample, dict)]
    results, headline = as_list(get(log, "results", "scores")), get(log, "results", "headline")
    leading = get(headline, "scorer") or get(results, 0, "scorer")
    scorers = [*dict.fromkeys(name for sample in samples for name in as_object(sample.get("scores")))]
    runs = []
    for scorer in sorted(scorers, key=lambda name: name != leading) or [leading or ""]:
        # A scorer has a result for each reducer of epochs, and for each key of its values that the task reports.
        own = [entry for entry in results if get(entry, "scorer") == scorer]
        key = (get(headline, "score") if scorer == leading else None) or get(own, 0, "name")
        figures = {get(entry, "reducer") or "mean": _figure(entry) for entry in own if get(entry, "name") == key}
        revised = (sample for sample in samples if get(sample, "scores", scorer, "history"))
        edited = sum(
            _unedited_score(one, scorer).get("value") != get(one, "scores", scorer, "value") for one in revised
        )
        notes = ["An Inspect log." if log.get("status") == "success" else "An Inspect log of an unfinished evaluation."]
        if edited:
            notes.append(f"A person changed {count(edited, 'score')}; the judge's own verdicts are reported.")
        if others := [f"{name} ({percent(figure)})" for name, figure in figures.items() if name != "mean"]:
            notes.append(f"Here an item's score is the mean of its epochs. The log reduces them by {listing(others)}.")
        found = _items(samples, scorer, own, key, notes, options) if samples else [Run()]
        stated = figures.get("mean") if samples else figures.get(get(headline, "reducer") or next(iter(figures), ""))
        # The log's figure counts people's edits, and on another scale it could be a mean grade as well as a share.
        if len(found) == 1 and stated is not None and not edited and not (samples and options.scale):
            found[0].summary = summarise({"score": stated}, {}, options.scale, options.file)
            found[0].source.mapping = found[0].source.mapping or {"score": "accuracy"}
        settings = {"benchmark": log["eval"]["task"], "reader": log["eval"].get("model"), "judge": _judge(log, scorer)}
        for run in found:
            apply_settings(run, {name: str(value) for name, value in settings.items() if value})
        runs += found
    return runs


def _figure(result: Any) -> float | None:
    """The mean that a result states, if it can be a share."""
    figure = as_number(get(get(result, "metrics", "accuracy") or get(result, "metrics", "mean"), "value"))
    return figure if figure is not None and 0 <= figure <= 1 else None


def _items(
    samples: list[Any], scorer: str, results: list[Any], key: str | None, notes: list[str], options: ReadOptions
) -> list[Run]:
    """The run of one scorer.

    If its values are objects, the keys that the log has results for are axes, and `key` is the score if it lies within
    0 to 1.
    """
    repeated = len({str(sample.get("epoch")) for sample in samples}) > 1
    paths = _PATHS | {"seed": "epoch" if repeated else "", "reader": "", "reason": f"scores.{scorer}.explanation"}
    paths["score"] = f"scores.{scorer}.value"
    rows = [_row(sample, scorer) for sample in samples]
    scores = [row.cells["scores"][scorer] for row in rows]
    scores = [score for score in scores if isinstance(score["value"], dict)]
    if keys := list(dict.fromkeys(name for score in scores for name in score["value"])):
        reported = [name for name in keys if any(get(result, "name") == name for result in results)] or keys
        is_share = key in keys and all(0 <= (as_number(score["value"].get(key)) or 0) <= 1 for score in scores)
        for score in scores:
            score["reported"] = {name: score["value"].get(name) for name in reported}
        paths |= {"score": f"scores.{scorer}.value.{key}" if is_share else "", "axes": f"scores.{scorer}.reported"}
        if unread := [name for name in keys if name not in reported]:
            notes = [*notes, f"Not read, as the log has no result for them: {listing(unread, len(unread))}."]
    return read_records(Table([], rows, notes, typed=True), paths, options, "samples")


def _row(sample: dict[str, Any], scorer: str) -> Row:
    def text(value: Any) -> Any:
        """Inspect keeps long texts apart from the sample."""
        is_link = isinstance(value, str) and value.startswith("attachment://")
        return get(sample, "attachments", value.removeprefix("attachment://")) or value if is_link else value

    choices = as_list(get(sample, "output", "choices"))
    answer = get(sample, "output", "completion") or (get(choices[0], "message", "content") if choices else "")
    if isinstance(answer, list):
        answer = as_text([text(get(part, "text")) for part in answer if get(part, "type") == "text"])
    question = sample.get("input")
    if isinstance(question, list):
        question = [{"role": get(turn, "role"), "content": text(get(turn, "content"))} for turn in question]
    score = _unedited_score(sample, scorer)
    metadata = {
        key: value for key, value in as_object(sample.get("metadata")).items() if not isinstance(value, dict | list)
    }
    cells = {
        "id": sample.get("id"),
        "epoch": sample.get("epoch"),
        "input": text(question),
        "messages": _attached(sample.get("messages") or sample.get("input"), text),
        "target": sample.get("target"),
    }
    cells |= {"output": {"completion": text(answer) or ""}, "metadata": metadata}
    cells["scores"] = {scorer: {"value": score.get("value"), "explanation": text(score.get("explanation"))}}
    return Row(f"sample {sample.get('id')}", cells)


def _attached(value: Any, text: Callable[[Any], Any]) -> Any:
    """The value with every link in it replaced by its text."""
    if isinstance(value, dict):
        return {key: _attached(inner, text) for key, inner in value.items()}
    return [_attached(inner, text) for inner in value] if isinstance(value, list) else text(value)


def _unedited_score(sample: dict[str, Any], scorer: str) -> dict[str, Any]:
    """The judge's own score, which a person's edit moves into the history."""
    score = as_object(get(sample, "scores", scorer))
    history = as_list(score.get("history"))
    return as_object(history[0]) if history else score


def _judge(log: dict[str, Any], scorer: str) -> str:
    """The grading model, or the scorer's name if it uses none."""
    options = next(
        (get(entry, "options") for entry in as_list(log["eval"].get("scorers")) if get(entry, "name") == scorer), None
    )
    model = get(options, "model") or get(log, "eval", "model_roles", "grader")
    model = get(model, "model") if isinstance(model, dict) else model
    if not scorer.startswith("model_graded") and not get(options, "model"):
        return scorer
    return model if isinstance(model, str) else str(log["eval"].get("model") or scorer)
