"""Writes and reads small files in the formats of other tools."""

import csv
import json
from pathlib import Path

import judges


def saved(document, name="run.json"):
    lines = map(json.dumps, document) if name.endswith(".jsonl") else [json.dumps(document)]
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


def sheet(rows, name="run.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    return name


def shown(path, **options):
    return judges.show(judges.load_run(path, **options))


def result(test, success, provider="a", **more):
    reason = "All assertions passed" if success else "Expected output to contain Oslo"
    return {
        "provider": {"id": provider},
        "prompt": {"raw": f"Say: city {test}?", "label": "Say: {{ask}}"},
        "vars": {"ask": f"city {test}?", "town": "Oslo"},
        "testCase": {"assert": [{"type": "icontains", "value": "{{town}}"}]},
        "response": {"output": "Oslo" if success else "Bergen"},
        "success": success,
        "score": 1 if success else 0.5,
        "gradingResult": {"pass": success, "reason": reason},
        **({} if success else {"error": reason, "failureReason": 1}),
    } | more


def promptfoo(*results):
    return saved({"results": {"version": 3, "results": results}})
