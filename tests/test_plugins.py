"""Another package adds a format, a provider and a kind of judge, and stored versions choose their code."""

import re
from collections import Counter
from pathlib import Path

import pytest

import judges
from judges import Item, Run, Verdict
from judges.errors import NotInstalledError
from judges.frozen import Rule, fingerprint
from judges.frozen.lock import Lock
from judges.frozen.model_judge import ModelJudge
from judges.replies import PARSERS, Reply
from judges.replies.reply import Parsed
from judges.rescoring import verify_run

PROJECT = """
[project]
name = "mine"
version = "1"
entry-points."judges.formats" = { mine = "mine", broken = "mine:nothing" }
entry-points."judges.providers" = { echo = "mine:ECHO", openai = "mine:ECHO" }
entry-points."judges.kinds".long = "mine"
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
"""
CODE = """
from judges import Verdict
from judges.files import Row, Table
from judges.formats import read_records
from judges.frozen import Rule
from judges.providers import Dialect
from judges.replies import Reply

def recognises(document):
    return isinstance(document, dict) and document.get("tool") == "mine"

def read(document, options):
    table = Table([], [Row(f"case {n}", case) for n, case in enumerate(document["cases"])], typed=True)
    return read_records(table, {"id": "n", "answer": "a", "reference": "r", "score": "s"}, options, "cases")

class Echo:
    def __init__(self, dialect, key, timeout): ...
    async def ask(self, request): return Reply("yes" if "Lisbon" in request.user else "no", "stop")
    async def close(self): ...

ECHO = Dialect("echo", "http://127.0.0.1", {}, dict, vars, Reply, client=Echo)

def rebuild(name, definition):
    least = int(definition["model"])
    return Rule(name, definition, lambda item: Verdict(judge=name, score=float(len(item.text) >= least)))
"""
CASES = [{"n": 1, "a": "Lisbon", "r": "Lisbon", "s": 1, "t": 0}, {"n": 2, "a": "Rome", "r": "Oslo", "s": 1, "t": 0}]


def test_a_package_adds_all_three_and_its_runs_outlive_it(cli, write, install, monkeypatch):
    write("mine/pyproject.toml", PROJECT)
    write("mine/mine/__init__.py", CODE)
    write("run.json", {"tool": "mine", "cases": CASES})
    install("./mine")

    shown = cli("show", "run.json", "--json").json
    assert (shown["score"], shown["mapping"]["answer"]) == (1, "a")
    assert any('the format "broken" cannot be loaded' in note for note in shown["notes"])
    assert cli("show", "run.json", "--map", "score=t", "--json").json["score"] == 0

    monkeypatch.setenv("ECHO_API_KEY", "none")
    write("prompt.txt", "Is this right? {{answer}}")
    cli("freeze", "echoed", "--model", "echo/m", "--prompt", "prompt.txt", "--choice", "yes=1,no=0")
    assert "has no batch service" in cli("show", "run.json", "--judge", "echoed", "--batch").err
    assert cli("show", "run.json", "--judge", "echoed", "--json").json["score"] == 0.5
    assert judges.providers.DIALECTS["openai"].name == "openai"

    assert "cannot make a judge of these options" in cli("freeze", "wordy", "--kind", "long").err
    assert cli("freeze", "wordy", "--model", "long/5").status == 0
    assert cli("freeze", "both", "--panel", "wordy,echoed").status == 0
    assert cli("rescore", "run.json", "--judge", "both", "-o", "both.json").status == 0
    assert cli("rescore", "both.json", "--judge", "wordy", "-o", "out.json").status == 0
    assert cli("verify", "out.json", "--json").json["verdicts"] == 4
    assert cli("verify").status == 0

    install()
    assert cli("show", "out.json", "--json").json["score"] == 0.5
    assert cli("show", "out.json", "--judge", "both@1", "--json").json["score"] == 0.5
    assert "NOT INSTALLED" in cli("list").out
    for command in (["verify"], ["verify", "out.json"], ["rescore", "out.json", "--judge", "wordy", "-o", "x.json"]):
        refused = cli(*command)
        assert (refused.status, 'the kind of judge "long" is not installed' in refused.text) == (2, True)


def test_a_name_in_a_file_is_never_imported(cli, write, workspace, monkeypatch):
    write("trap.py", "raise SystemExit(9)")
    monkeypatch.syspath_prepend(workspace)
    definition = {"scheme": 1, "kind": "trap"}
    judge = {"name": "j@1", "hash": fingerprint(definition), "definition": definition}
    write("run.json", {"format": "judges-run", "version": 1, "judges": {"j": judge}, "items": [{"id": "q"}]})
    assert 'the kind of judge "trap" is not installed' in cli("verify", "run.json").text


def test_a_rule_in_a_script_is_verified_when_it_is_given():
    rule = Rule("mine", {"version": 1}, lambda item: Verdict(judge="mine", score=1))
    run = judges.rescore(Run(items=[Item(id="q", answer="Lisbon")]), rule).run
    assert verify_run(run, [rule]).verdicts == 1
    with pytest.raises(NotInstalledError, match='"mine" is not installed'):
        verify_run(run)


def test_the_stored_version_chooses_the_parser(write, monkeypatch):
    prompt = judges.frozen.load_prompt(write("p.txt", "{{answer}}"), reply={"format": "word", "choices": {"yes": 1}})
    monkeypatch.setitem(PARSERS, 99, lambda *_: Parsed(score=0))
    for version in (1, 99):
        Lock().add(ModelJudge(f"j@{version}", prompt, "openai", "m", {}, parser=version))
    scores = [judges.find_judge(name).decide(Item(id="q"), [Reply("yes")]).score for name in ("j@1", "j@99")]
    assert scores == [1, 0]
    monkeypatch.delitem(PARSERS, 99)
    with pytest.raises(judges.JudgesError, match="newer version"):
        judges.find_judge("j@99")


def test_no_two_classes_share_a_name():
    root = Path(__file__).parents[1]
    files = [file for top in ("judges", "adjudication", "app") for file in (root / top).rglob("*.py")]
    names = Counter(name for file in files for name in re.findall(r"^class ([A-Z]\w*)", file.read_text("utf-8"), re.M))
    assert [name for name, times in names.items() if times > 1] == []
