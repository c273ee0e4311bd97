"""Judges and prompts, as `freeze` and `list` print them."""

import json
from collections.abc import Sequence

from judges.advice import Command, Step
from judges.frozen import LOCK, Catalogue, Frozen
from judges.frozen.describing import JudgeEntry, PromptEntry
from judges_app.views.page import Block, Conclusion, Grid, Listing, Notes, Page

_LONGEST_VALUE = 40


def frozen_page(frozen: Frozen) -> Page:
    label = f"{frozen.name}@{frozen.version}"
    headline = f"Froze {label} in {LOCK}." if frozen.created else f"{label} is already this judge; nothing changed."
    step = Step.run(
        "To see what judging a run would cost", Command("rescore").plus("RUN", "--judge", frozen.name, "--dry-run")
    )
    return Page("Freeze", [Conclusion(headline), Listing(_facts(frozen)), Notes([*frozen.notes, step])])


def catalogue_page(catalogue: Catalogue) -> Page:
    entries: list[JudgeEntry | PromptEntry] = [*catalogue.judges, *catalogue.prompts]
    if catalogue.diff is not None:
        return Page("Judges", _difference(entries, catalogue.diff))
    if all(entry.text for entry in entries):
        return Page("Judges", [block for entry in entries for block in _in_full(entry)])
    return Page("Judges", _in_brief(catalogue))


def _in_brief(catalogue: Catalogue) -> list[Block]:
    judges = [[_label(judge), judge.hash[:8], _made_of(judge)] for judge in catalogue.judges]
    prompts = [[prompt.name, prompt.hash[:8], prompt.description] for prompt in catalogue.prompts]
    return [
        Grid(["Judge", "Hash", "Made of"], judges, text_columns=3),
        Grid(["Prompt", "Hash", "What it asks for"], prompts, text_columns=3),
        Notes([f"{_label(judge)}: {note}" for judge in catalogue.judges for note in judge.notes]),
    ]


def _in_full(entry: JudgeEntry | PromptEntry) -> list[Block]:
    if isinstance(entry, PromptEntry):
        facts = [entry.description] if entry.description else []
        return [Conclusion(f"Prompt {entry.name}", [*facts, f"Hash {entry.hash}"]), Listing(entry.text or "")]
    return [
        Conclusion(f"Judge {_label(entry)}", entry.notes),
        Listing(_facts(entry)),
        Listing(entry.text or "", "What the hash covers"),
    ]


def _difference(entries: Sequence[JudgeEntry | PromptEntry], diff: str) -> list[Block]:
    names = " and ".join(map(_label, entries))
    first, second = entries
    if first.hash == second.hash and not diff:
        return [Conclusion(f"{names} are the same: both have the hash {first.hash[:8]}.")]
    return [Conclusion(f"{names} differ."), Listing(diff)]


def _label(entry: JudgeEntry | PromptEntry) -> str:
    return entry.name if isinstance(entry, PromptEntry) else f"{entry.name}@{entry.version}"


def _made_of(judge: JudgeEntry) -> str:
    if judge.prompt:
        return f"{judge.prompt.name}, {judge.model}" + (f", {judge.repeats} repeats" if judge.repeats > 1 else "")
    if judge.members:
        return "panel of " + ", ".join(member.partition(" ")[0] for member in judge.members)
    usual = {"edited": "EDITED", "missing": "NOT INSTALLED", "offline": "rules that call no model", "nli": judge.model}
    return usual.get(judge.kind) or ", ".join(filter(None, (f"the kind {judge.kind}", judge.model)))


def _facts(judge: JudgeEntry) -> str:
    facts = {
        "Hash": judge.hash,
        "Model": judge.model,
        "Prompt": judge.prompt and judge.prompt.name,
        "Prompt hash": judge.prompt and judge.prompt.hash,
        "Parameters": ", ".join(_parameter(key, value) for key, value in judge.parameters.items()),
        "Judges": judge.pairs and "pairs of answers, each in both orders",
        "Repeats": judge.repeats > 1 and judge.repeats,
        "Members": ", ".join(judge.members),
    }
    return "\n".join(f"{name:<13}{value}" for name, value in facts.items() if value)


def _parameter(key: str, value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return f"{key}={text if len(text) <= _LONGEST_VALUE else '…'}"
