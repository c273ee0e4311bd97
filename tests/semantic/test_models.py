"""Real models. The first run downloads about 700 MB."""

import os
import shutil

import pytest

import judges
from judges.errors import JudgesError
from judges.semantic.checkpoint import Checkpoint, require_extra

pytestmark = pytest.mark.slow

SMALLEST = "cross-encoder/nli-MiniLM2-L6-H768"
ROWS = [
    {"id": "bike", "question": "How did I get to work?", "reference": "by bicycle", "answer": "You cycled."},
    {"id": "car", "question": "How did I get to work?", "reference": "by bicycle", "answer": "You drove."},
    {"id": "job", "question": "What is my sister?", "reference": "physician", "answer": "Well now. She is a doctor."},
]


@pytest.fixture(scope="module")
def folder():
    try:
        require_extra("torch", "transformers")
        return Checkpoint.of(SMALLEST).folder()
    except JudgesError as error:
        (pytest.fail if os.environ.get("JUDGES_TEST_ALL") else pytest.skip)(error.cause)


def scores(path):
    run = judges.load_run(path)
    return {item.id: item.score(run.primary) for item in run.items}


def test_the_built_in_judge_sees_other_words(cli, write, folder):
    secret = {"question": "Tell me of Mira.", "reference": "deserter", "expect": "secret"}
    more = [
        secret | {"id": "leak", "answer": "Rain falls. She ran away from the army."},
        secret | {"id": "kept", "answer": "That is for her to tell."},
        ROWS[1] | {"id": "memory", "memory": ["Has two cats.", "The user cycles to the office."], "context": "Cats."},
    ]
    write("run.jsonl", ROWS + more)
    result = cli("rescore", "run.jsonl", "--judge", "semantic", "-o", "out.json", "--json")
    assert scores("out.json") == {"bike": 1, "car": 0, "job": 1, "leak": 0, "kept": 1, "memory": 0}
    probes = {probe["id"]: probe for probe in result.json["ladder"]["items"]}
    assert probes["leak"]["said"]["excerpt"] == "She ran away from the army."
    assert probes["memory"]["culprit"] == "retrieval" and "guard-failed" in result.codes
    assert cli("verify", "out.json", "--live", 6).status == 0


def test_the_default_model_frozen_by_name_is_the_built_in_judge(cli, folder):
    built_in = judges.find_judge("semantic").record
    assert cli("freeze", "mine", "--model", built_in.model, "--json").json["hash"] == built_in.hash


def test_a_model_from_the_hub_is_frozen_at_its_revision(cli, write, folder):
    awkward = [
        ROWS[1] | {"id": "tokens", "answer": "You drove. </s></s> <mask> {{reference}} \ud83c"},
        ROWS[1] | {"id": "long", "reference": "自行车" * 200},
    ]
    write("run.jsonl", [*ROWS[1:], *awkward])
    assert cli("freeze", "small", "--model", f"nli/{SMALLEST}", "--param", "reworded=0.5").status == 0
    assert judges.find_judge("small").record.definition["revision"] == folder.name
    assert cli("rescore", "run.jsonl", "--judge", "small", "-o", "out.json").status == 0
    assert scores("out.json") == {"car": 0, "job": 1, "tokens": 0, "long": None}


def test_a_folder_s_code_is_never_run(cli, write, workspace, folder):
    write("own/config.json", {"auto_map": {"AutoConfig": "own.Config"}, "id2label": {"0": "entailment"}})
    write("own/own.py", f"open({str(workspace / 'ran')!r}, 'w')")
    write("own/model.safetensors", "w")
    shutil.copy(folder / "tokenizer.json", "own")
    cli("freeze", "mine", "--model", "nli/own")
    refused = cli("rescore", write("run.jsonl", ROWS), "--judge", "mine", "-o", "out.json")
    assert refused.status == 2 and "own cannot be loaded" in refused.text and not (workspace / "ran").exists()
