"""promptfoo's tables, in CSV and in version 2's JSON, as the results that they were made from."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.files import Row, Table, fold
from judges.files.cells import structured
from judges.formats.records.tools import as_list, as_object, get

ERROR = 2
_PASSES = {"PASS": True, "FAIL": False, "ERROR": False}
_AFTER_OUTPUT = re.compile(r"status|score|named scores|metric .*|grader reason|comment")
_CELL = re.compile(
    r"\[(?P<status>PASS|FAIL|ERROR)\](?: \((?P<score>[\d.]+|undefined)[^\n]*?\))?"
    r"\s*(?P<output>.*?)(?:\s*(?:Pass|Fail) Reason: (?P<reason>.*))?",
    re.DOTALL,
)
FAILED_CALL = re.compile(r"API (call )?error|Could not (extract JSON|perform remote)|Error parsing output|No output$")


def has_twin_columns(summary: dict[str, Any]) -> bool:
    """Version 2's results cannot tell two settings of one provider apart, but its table can."""
    heads = as_list(get(summary, "table", "head", "prompts"))
    names = [str([get(head, key) for key in ("provider", "display", "label")]) for head in heads]
    return len(set(names)) < len(names)


def from_table(table: dict[str, Any]) -> Iterator[Row]:
    for number, line in enumerate(as_list(table.get("body")), start=1):
        variables = dict(zip(as_list(get(table, "head", "vars")), as_list(get(line, "vars")), strict=False))
        for index, cell in enumerate(map(as_object, as_list(get(line, "outputs")))):
            head, grading = get(table, "head", "prompts", index), cell.get("gradingResult")
            result = {"provider": get(head, "provider"), "prompt": head, "promptIdx": index, "vars": variables}
            result |= {"success": cell.get("pass"), "gradingResult": grading, "testCase": get(line, "test")}
            output = _shown_output(str(cell.get("text")), bool(cell.get("pass")))
            yield Row(f"row {number} of the table", result | {"response": {"output": output if grading else None}})


def _shown_output(text: str, passed: bool) -> str:
    """Tables put the reason for a failure above the output."""
    _, _, output = text.partition("\n---\n")
    return output if output and not passed else text


def is_csv(table: Table) -> bool:
    names = _headings(table)
    names_providers = any(re.match(r'\[.+\] .|\{"raw"', name) for name in table.order)
    if "named scores" in names or (names_providers and {"status", "score"} <= set(names)):
        return True
    # Other harnesses write a bare [PASS] too.
    cells = (str(row.cells[table.order[n]]) for n in _opened_by_status(table) for row in table.rows)
    return any(names_providers or found["score"] for found in filter(None, map(_CELL.fullmatch, cells)))


def _headings(table: Table) -> list[str]:
    """Folded, and without the numbers that tell repeated ones apart, be they ours or pandas's."""
    return [fold(re.sub(r"( \(\d+\)|\.\d+)$", "", name)) for name in table.order]


def _opened_by_status(table: Table) -> list[int]:
    def is_opened(name: str) -> bool:
        cells = (str(row.cells[name]) for row in table.rows if row.cells[name])
        return bool(_CELL.fullmatch(next(cells, ""))) and all(map(_CELL.fullmatch, cells))

    return [n for n, name in enumerate(table.order) if is_opened(name)]


def from_csv(table: Table, file: Path) -> Iterator[Row]:
    """Newer files have Status and further columns after each output; older ones open each output with its status."""
    headings = _headings(table)
    starts = [n - 1 for n, name in enumerate(headings) if name == "status"]
    older = _opened_by_status(table)
    is_whole = len(starts) >= max(headings.count("named scores"), headings.count("grader reason"))
    if not older and (not is_whole or any(n < 0 or _AFTER_OUTPUT.fullmatch(headings[n]) for n in starts)):
        cause = "has promptfoo's columns, but some output is not followed by its Status column."
        raise InputError(cause, file=file, fix="Put the columns back as promptfoo wrote them, or give its JSON.")
    starts = older or starts
    for row in table.rows:
        cells = [row.cells[name] or "" for name in table.order]
        variables = dict(zip(table.order[: min(starts, default=0)], cells, strict=False))
        test = {"description": variables.pop("Description", None)}
        for start, end in zip(starts, [*starts[1:], len(cells)], strict=False):
            own = dict(zip(headings[start + 1 : end], cells[start + 1 : end], strict=True))
            output, status, reason = cells[start], str(own.get("status", "")).strip().upper(), own.get("grader reason")
            if older and (found := _CELL.fullmatch(output)):
                status, reason = found["status"], found["reason"]
                output = _shown_output(found["output"], status == "PASS")
                status = "ERROR" if status == "FAIL" and not reason and FAILED_CALL.match(output) else status
            if status:
                result = _heading(table.order[start]) | {"promptIdx": start, "vars": variables, "testCase": test}
                result |= {"success": _PASSES.get(status, status), "failureReason": ERROR if status == "ERROR" else 0}
                result |= {"gradingResult": {"pass": status == "PASS", "reason": reason}}
                result |= {"namedScores": structured(own.get("named scores"))}
                result["response"] = {"output": None if status == "ERROR" else output}
                yield Row(row.place, variables | own | result)


def _heading(heading: str) -> dict[str, Any]:
    if isinstance(prompt := structured(heading), dict):
        return {"provider": prompt.get("provider"), "prompt": {"label": prompt.get("label") or prompt.get("display")}}
    found = re.fullmatch(r"\[(?P<provider>.+?)\] (?P<label>.*)", heading, re.DOTALL)
    return {"provider": found and found["provider"], "prompt": {"label": found["label"] if found else heading}}
