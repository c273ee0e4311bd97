"""promptfoo's results. The score is its pass rate, each provider and prompt a system, and each repeat a seed."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from judges.files import Row, Table
from judges.files.cells import as_text, as_texts
from judges.formats.format import ReadOptions
from judges.formats.promptfoo_tables import ERROR, FAILED_CALL, from_csv, from_table, has_twin_columns, is_csv
from judges.formats.records.names import key_for
from judges.formats.records.tools import (
    Record,
    as_list,
    as_object,
    chat_in,
    first_of,
    get,
    number_repeats,
    read_tool,
    rows_of,
    said,
)
from judges.runs import Run
from judges.runs.keys import as_number
from judges.wording import count

_EXPECTS = re.compile(r"equals|i?contains(-any|-all)?|starts-with|similar|(model-graded-)?factuality|levenshtein")


class _Setup(NamedTuple):
    """One provider with one prompt, which is one column of promptfoo's table."""

    provider: str
    label: str
    prompt_index: str

    @property
    def short_label(self) -> str:
        return self.label.split(": ")[0]


def recognises(document: object) -> bool:
    if isinstance(document, Table) and not document.typed:
        return is_csv(document)
    summary, _ = _summary(document)
    first = first_of(summary.get("results", document))
    return {"prompt", "vars", "success"} <= first.keys() and bool(first.keys() & {"provider", "response", "error"})


def read(document: Any, options: ReadOptions) -> list[Run]:
    summary, items = _summary(document)
    is_sheet = isinstance(document, Table) and not document.typed
    rows = list(from_csv(document, options.file)) if is_sheet else rows_of(summary.get("results", document))
    if "promptIdx" not in first_of([row.cells for row in rows[:1]]) and has_twin_columns(summary):
        rows = list(from_table(summary["table"]))
    rows.sort(key=lambda row: (as_number(row.cells.get("testIdx")) or 0, as_number(row.cells.get("promptIdx")) or 0))
    records = [_record(row, system) for row, system in zip(rows, _systems([row.cells for row in rows]), strict=True)]
    _name_bare_tests(records)
    number_repeats(records, [_test(row.cells) for row in rows])
    if len({(r.fields["system"], r.fields.get("seed")) for r in records}) == 1:  # Else no two results share an id.
        for record in records:
            record.fields["id"] = record.row.cells.get("id")
    variables = {name: None for row in rows for name in _variables(row.cells)}
    origins = {"items": items, "id": "id", "answer": "response.output", "score": "success", "system": "provider"}
    origins |= {"question": "vars", "reference": "testCase.assert", "reason": "gradingResult.reason"}
    origins["messages"] = "prompt.raw"
    origins |= {name: f"vars.{key}" for name, key in _named(variables).items()}
    runs = read_tool(records, options, {} if is_sheet else origins, list(_notes(records)), better=lambda _: "higher")
    for item in (item for run in runs for item in run.items):
        for verdict in item.verdicts:
            verdict.weight = _weight(item.origin.cells, verdict.judge)
    return runs


def _name_bare_tests(records: list[Record]) -> None:
    """A test with no variables is the same test under every prompt, so prompts that differ are not its question."""
    bare = [record for record in records if not _variables(record.row.cells)]
    if len({record.fields["question"] for record in bare}) > 1:
        numbers: dict[str, int] = {}
        for record in bare:
            number = numbers.setdefault(repr(_test(record.row.cells)), len(numbers) + 1)
            record.fields |= {"id": f"test-{number}", "question": None, "messages": None}


def _summary(document: Any) -> tuple[dict[str, Any], str]:
    """The object that holds the results, and their path.

    The command line wraps it in one more than the library does.
    """
    if isinstance(get(document, "results", "results"), list):
        return document["results"], "results.results"
    return (document, "results") if isinstance(get(document, "results"), list) else ({}, "")


def _record(row: Row, system: str) -> Record:
    result, variables = row.cells, _variables(row.cells)
    output, grading = get(result, "response", "output"), as_object(result.get("gradingResult"))
    failed = [part for part in _parts(grading) if part.get("pass") is False]
    is_error = not result.get("success") and (
        result.get("failureReason") == ERROR
        or (output is None and not grading)
        or (bool(failed) and all(map(_is_failed_call, failed)))
    )
    named = {name: variables[key] for name, key in _named(variables).items()}
    given = {key: value for key, value in variables.items() if key != _named(variables).get("reference")}
    asked = named.get("question") or (next(iter(given.values())) if len(given) == 1 else None)
    fields = _expected(result) | named
    fields |= {
        "question": said(asked, "question")
        or "\n".join(f"{key}: {as_text(value)}" for key, value in given.items())
        or said(get(result, "prompt", "raw"), "question"),
        "messages": chat_in(get(result, "prompt", "raw")) or chat_in(asked),
        "answer": output if isinstance(output, str | None) else json.dumps(output, ensure_ascii=False),
        "score": None if is_error else result.get("success"),
        "status": "error" if is_error else None,
        "reason": grading.get("reason") or result.get("error"),
        "system": system,
        "judge": _grader(result),
        "tags": {
            key: value
            for key, value in (as_object(get(result, "testCase", "metadata")) | given).items()
            if isinstance(value, str | int) and len(str(value)) <= 40 and value != asked
        },
    }
    return Record(row, fields, {} if is_error else dict(_named_scores(result)))


def _named_scores(result: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A result that states a score's weight has the weighted mean of its assertions. Older ones have their sum."""
    for name, value in as_object(result.get("namedScores")).items():
        is_sum = get(result, "gradingResult", "namedScoreWeights", name) is None and isinstance(value, int | float)
        if (weight := _weight(result, name)) > 0:
            yield name, value / weight if is_sum else value


def _weight(result: Mapping[str, Any], name: str) -> float:
    """What the test counts for in a named score: its assertions' weights, or else their number."""
    if (stated := as_number(get(result, "gradingResult", "namedScoreWeights", name))) is not None:
        return stated
    parts = as_list(get(result, "gradingResult", "componentResults"))
    return float(sum(get(part, "assertion", "metric") == name for part in parts) or 1)


def _variables(result: dict[str, Any]) -> dict[str, Any]:
    """The test's own variables, without those that promptfoo adds as it runs."""
    variables = as_object(get(result, "testCase", "vars")) or as_object(result.get("vars"))
    return {name: value for name, value in variables.items() if not name.startswith("_") and name != "sessionId"}


def _named(variables: dict[str, Any]) -> dict[str, str]:
    keys = {"question": key_for("question", variables), "reference": key_for("reference", variables)}
    return {name: key for name, key in keys.items() if key}


def _parts(grading: dict[str, Any]) -> list[dict[str, Any]]:
    """The assertions' own results, which may stand in sets."""
    parts = [leaf for part in as_list(grading.get("componentResults")) for leaf in _parts(as_object(part))]
    return parts or [grading]


def _assertions(result: dict[str, Any]) -> list[dict[str, Any]]:
    graded = [part.get("assertion") for part in _parts(as_object(result.get("gradingResult")))]
    return [one for one in as_list(get(result, "testCase", "assert")) or graded if isinstance(one, dict)]


def _test(result: dict[str, Any]) -> object:
    test = as_object(result.get("testCase"))
    return _variables(result), test.get("description"), test.get("assert")


def _is_failed_call(part: dict[str, Any]) -> bool:
    return get(part, "metadata", "graderError") is True or bool(FAILED_CALL.match(str(part.get("reason"))))


def _expected(result: dict[str, Any]) -> dict[str, list[str]]:
    """What the assertions look for: a reference, or parts that must all be said."""
    variables, wanted = _variables(result), []
    for assertion in _assertions(result):
        kind = str(assertion.get("type"))
        texts = [
            re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda found: as_text(variables.get(found[1])) or found[0], text)
            for text in as_texts(assertion.get("value"))
        ]
        if _EXPECTS.fullmatch(kind) and texts and not any("{{" in t or t.startswith("file://") for t in texts):
            wanted += [[text] for text in texts] if kind.endswith("-all") else [texts]
    if len(wanted) == 1:
        return {"reference": wanted[0]}
    return {"requires": [texts[0] for texts in wanted]} if wanted and all(len(t) == 1 for t in wanted) else {}


def _provider(provider: Any, *keys: str) -> str | None:
    return provider if isinstance(provider, str) else next(filter(None, (get(provider, key) for key in keys)), None)


def _grader(result: dict[str, Any]) -> str | None:
    for assertion in _assertions(result):
        if re.search("rubric|graded|factuality|g-eval|relevance|^context-", str(assertion.get("type"))):
            return _provider(assertion.get("provider") or get(result, "testCase", "options", "provider"), "id")
    return None


def _systems(results: list[dict[str, Any]]) -> list[str]:
    """Each result's provider; with its prompt, by a short label or else by number, if the provider had several."""
    setups = [
        _Setup(
            str(_provider(result.get("provider"), "label", "id") or "prompt"),
            str(get(result, "prompt", "label") or get(result, "prompt", "display") or ""),
            str(result.get("promptIdx")),
        )
        for result in results
    ]
    distinct = list(dict.fromkeys(setups))
    names = {}
    for setup in distinct:
        own = [other for other in distinct if other.provider == setup.provider]
        labels = {other.short_label for other in own}
        are_names = len(labels) == len(own) and all(re.fullmatch(r"[^{\n]{1,50}", label) for label in labels)
        prompt = setup.short_label if are_names else own.index(setup) + 1
        names[setup] = setup.provider if len(own) == 1 else f"{setup.provider}/{prompt}"
    return [names[setup] for setup in setups]


def _notes(records: list[Record]) -> Iterator[str]:
    gradings = [as_object(record.row.cells.get("gradingResult")) for record in records]
    if any(record.fields["status"] for record in records):
        yield "promptfoo counts a failed call to a provider or a grader against the pass rate. Here it is unjudged."
    if unchecked := sum(grading.get("reason") == "No assertions" for grading in gradings):
        yield f"{count(unchecked, 'result has', 'results have')} no assertion, which promptfoo counts as a pass."
    if rated := sum(any(get(p, "assertion", "type") == "human" for p in _parts(grading)) for grading in gradings):
        yield f"A person set {count(rated, 'verdict')} in promptfoo's viewer."
