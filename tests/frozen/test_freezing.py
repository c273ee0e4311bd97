import hashlib
import subprocess
import sys
from pathlib import Path

import pytest

from judges.frozen import Lock, find_judge, fingerprint, lock_file
from tests.support.models import YES_OR_NO

LOCK = Path("judges.lock")


def edit_lock(old, new):
    assert old in LOCK.read_text()
    LOCK.write_text(LOCK.read_text().replace(old, new, 1))


def test_the_hash_is_that_of_canonical_json(write, freeze):
    prompt = write("p.toml", 'template = "Is {{answer}} é?"\n[reply]\nformat = "word"\nchoices = { yes = 1.0, no = 0 }')
    canonical = (
        '{"kind":"model","model":"m","parameters":{"temperature":0},"parser":2,"prompt":{"reply":{"choices":'
        '{"no":0,"yes":1},"format":"word"},"separator":" OR ","template":"Is {{answer}} \\u00e9?"},'
        '"provider":"openai","scheme":1}'
    )
    frozen = freeze("j", "--param", "temperature=0.0", model="openai/m", prompt=prompt)
    assert frozen["hash"] == hashlib.sha256(canonical.encode()).hexdigest()


def test_names_endpoints_and_the_order_of_keys_leave_the_hash_alone(freeze, monkeypatch):
    first = freeze("a", "--param", "temperature=0", "--param", 'extra={"x": 1, "y": null}')
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    second = freeze("b", "--param", 'extra={"y": null, "x": 1.0}', "--param", "temperature=0.0", "--repeats", "1")
    assert first["hash"] == second["hash"] == find_judge("b").record.hash


def test_all_that_can_change_a_verdict_changes_the_hash(freeze, write):
    prompts = [
        YES_OR_NO.replace("state", "hold"),
        YES_OR_NO.replace("no = 0", "no = 0.1"),
        YES_OR_NO + 'marker = "GRADE:"',
        'system = "Be fair."\n' + YES_OR_NO,
        'separator = "; "\n' + YES_OR_NO,
        YES_OR_NO + '[[routes]]\ncategory = "a"\ntemplate = "{{answer}}"',
        YES_OR_NO + '[[routes]]\ncategory = "b"\ntemplate = "{{answer}}"',
    ]
    frozen = [
        freeze(),
        freeze(model="openai/other"),
        freeze(model="anthropic/other"),
        freeze("j", "--repeats", "3"),
        *(freeze("j", "--param", f"seed={value}") for value in ("0", "1", "false", '"0"', "null")),
        *(freeze(prompt=write("p.toml", text)) for text in prompts),
    ]
    assert len({judge["hash"] for judge in frozen}) == len(frozen)
    assert [judge["version"] for judge in frozen] == list(range(1, len(frozen) + 1))
    assert find_judge("j").record.hash == frozen[-1]["hash"]
    assert find_judge("j@2").record.hash == find_judge(frozen[1]["hash"][:8]).record.hash == frozen[1]["hash"]


def test_freezing_the_same_judge_again_changes_nothing(freeze):
    freeze()
    before = LOCK.read_bytes()
    assert (freeze()["version"], freeze()["created"], LOCK.read_bytes()) == (1, False, before)


def test_editing_the_prompt_file_leaves_the_judge_as_it_was(freeze, write):
    prompt = write("p.toml", YES_OR_NO)
    frozen = freeze(prompt=prompt)
    prompt.write_text("ruined")
    assert find_judge("j").record.hash == frozen["hash"]
    assert "Reference: {{reference}}\nAnswer: {{answer}}\n" in LOCK.read_text()


def test_awkward_text_survives_the_lock_and_a_checkout_on_windows(freeze, write):
    text = r'template = "\n\"\"\" \\ \r\n\u0000 🎈\n=======\n{{answer}} \t\n"' + '\n[reply]\nformat = "excerpt"'
    hashes = [freeze("a", prompt=write("p.toml", text))["hash"], freeze("b", prompt="balanced")["hash"]]
    LOCK.write_bytes(LOCK.read_bytes().replace(b"\n", b"\r\n"))
    assert [find_judge(name).record.hash for name in "ab"] == hashes


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Reply yes or no", "Reply yes"),
        ("judge-2026-01-01", "judge-2027-01-01"),
        ("yes = 1.0", "yes = 0.9"),
        ("parser = 2", "parser = 2\nrepeats = 2"),
        ("parser = 2", "parser = 2\nunknown = 2026-01-01"),
        ("parser = 2\n", ""),
        ('\nhash = "', '\nhash = "0'),
        ('prompt_hash = "', 'prompt_hash = "0'),
        ("temperature", "top_p"),
    ],
)
def test_an_edited_judge_fails_verify_and_every_use_but_spoils_no_other(cli, freeze, write, old, new):
    freeze("a", "--param", "temperature=0")
    freeze("b", model="openai/other")
    cli("freeze", "panel", "--panel", "a,b")
    assert cli("verify").status == 0
    edit_lock(old, new)
    checked = cli("verify", "--json")
    assert (checked.status, [problem["judge"] for problem in checked.json["problems"]]) == (1, ["a@1", "panel@1"])
    run = write("run.jsonl", [{"question": "Q", "reference": "R", "answer": "A"}])
    for use in (["list", "a"], ["rescore", run, "--judge", "a", "--dry-run"], ["show", run, "--judge", "panel"]):
        refused = cli(*use)
        assert refused.status == 2 and "has been edited" in refused.text
    assert cli("list", "b").status == 0
    assert "EDITED" in cli("list").out


def test_a_lock_that_is_not_toml_fails_verify_and_is_not_overwritten(cli, freeze):
    freeze()
    edit_lock('kind = "model"', "kind = ")
    damaged = LOCK.read_bytes()
    assert cli("verify").status == 1
    assert cli("freeze", "k", "--model", "openai/m").status == 2
    assert LOCK.read_bytes() == damaged


def test_a_lock_or_a_judge_of_a_later_version_asks_for_an_upgrade(cli, freeze):
    freeze()
    later = {**find_judge("j").record.definition, "parser": 99}
    tables = lock_file.read_tables(LOCK)
    lock_file.write_tables(LOCK, {"j@1": {**tables["j@1"], "parser": 99, "hash": fingerprint(later)}})
    assert "Upgrade judges" in cli("list", "j").text
    edit_lock("version = 1", "version = 2")
    assert "Upgrade judges" in cli("list").text


def merged(freeze, ours, theirs):
    """Merges two branches' locks as git would, and gives the number of conflicts."""
    freeze("m")
    base = LOCK.read_bytes()
    freeze(theirs, model="openai/theirs")
    LOCK.rename("theirs")
    LOCK.write_bytes(base)
    Path("base").write_bytes(base)
    freeze(ours, model="openai/ours")
    return subprocess.run(["git", "merge-file", LOCK, "base", "theirs"]).returncode


def test_branches_that_freeze_different_judges_merge(cli, freeze):
    assert merged(freeze, "a", "z") == 0
    assert (cli("verify").status, Lock().labels) == (0, ["a@1", "m@1", "z@1"])


@pytest.mark.parametrize(("theirs", "label"), [("y", "y@1"), ("x", "x@2")])
def test_a_merge_conflict_is_resolved_by_keeping_both_sides(cli, freeze, theirs, label):
    assert merged(freeze, "x", theirs) > 0
    assert "judges verify --resolve" in cli("list").text
    assert cli("verify", "--resolve").status == 0
    assert (find_judge("x@1").model, find_judge(label).model) == ("ours", "theirs")


@pytest.mark.slow
def test_processes_that_freeze_at_once_lose_no_judge():
    code = "import sys; from judges.frozen import freeze; [freeze(sys.argv[1], model=f'openai/{n}') for n in range(4)]"
    processes = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert len(Lock().labels) == 12


def test_parameters_are_json_or_text_and_can_be_removed_or_nested(freeze, write):
    prompt = write("p.toml", YES_OR_NO + "[parameters]\ntemperature = 0\nseed = 1")
    given = ["--param", "temperature=", "--param", "effort=low", "--param", 'stop=["a=b"]']
    assert freeze("j", *given, prompt=prompt)["parameters"] == {"effort": "low", "seed": 1, "stop": ["a=b"]}
    assert freeze("j", "--param", "response_format=", prompt="strict")["parameters"] == {}
    claude = freeze("j", "--param", "output_config.effort=low", model="anthropic/m", prompt="strict")["parameters"]
    assert (claude["max_tokens"], set(claude["output_config"])) == (2048, {"effort", "format"})


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("j", "needs a model"),
        ("j --model gpt", "is not PROVIDER/MODEL"),
        ("j --model gemini-pro", "NAME_BASE_URL"),
        ("j@2 --model openai/m", "cannot name a judge"),
        ("verbatim --model openai/m", "cannot name a judge"),
        ("j --model openai/m --prompt fair", "balanced@1"),
        ("j --model openai/m --repeats 0", "cannot have 0 repeats"),
        ("j --model openai/m --param temperature", "KEY=VALUE"),
        ("j --model openai/m --param temperature=NaN", "not JSON"),
        ("j --model openai/m --param api_key=abc", "meant for git"),
        ("j --model openai/m --param n=3", "--repeats"),
        ("j --model anthropic/m --param max_tokens=", "requires max_tokens"),
        ("j --panel verbatim", "two or more"),
        ("j --panel verbatim,verbatim", "all different"),
        ("j --panel verbatim,strict", "only a prompt"),
        ("j --panel a,b --model openai/m", "of its own"),
    ],
)
def test_bad_usage_is_refused_and_writes_no_lock(cli, arguments, said):
    refused = cli("freeze", *arguments.split())
    assert (refused.status, LOCK.exists()) == (2, False)
    assert said in refused.text


def test_an_undated_model_is_noted_and_both_hashes_are_printed(cli):
    undated = cli("freeze", "a", "--model", "openai/gpt-5.5")
    judge = find_judge("a")
    assert "alias" in undated.text and judge.record.hash in undated.out and judge.prompt.hash in undated.out
    for dated in ("openai/gpt-5.5-2026-04-23", "anthropic/claude-haiku-4-5-20251001", "openai/gpt-4-0613"):
        assert "alias" not in cli("freeze", "b", "--model", dated).text


def test_list_gives_all_in_brief_one_in_full_and_two_as_a_diff(cli, freeze, write):
    freeze("j")
    freeze("j", "--param", "seed=7", prompt=write("p.toml", YES_OR_NO.replace("state", "hold")))
    everything = cli("list", "--json").json
    assert [judge["name"] for judge in everything["judges"]] == ["j", "j", "verbatim", "offline", "semantic"]
    assert "balanced@1" in [prompt["name"] for prompt in everything["prompts"]]
    assert "Does the answer state the reference?" in cli("list", "j@1").out
    changed = [line[:22] for line in cli("list", "j@1", "j").out.splitlines() if line.startswith(("+", "-"))][2:]
    assert changed == ["+parameters.seed = 7", "-Does the answer state", "+Does the answer hold "]
    assert "are the same" in cli("list", "j@2", "j").out


def test_a_listed_prompt_can_be_saved_as_a_file(cli, write, freeze):
    copy = write("copy.toml", cli("list", "balanced", "--json").json["prompts"][0]["text"])
    assert freeze("a", prompt=copy)["hash"] == freeze("b", prompt="balanced")["hash"]
