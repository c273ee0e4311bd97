from itertools import cycle

import pytest

NAMES = ["Ottilie", "Anwar", "Joost", "Bertil", "Annika", "Ingrid", "Ferdinand", "Marguerite"]


@pytest.fixture
def run(write):
    people = [
        {"category": "people", "question": f"Who has key {n}?", "reference": name} for n, name in enumerate(NAMES)
    ]
    counts = [
        {"category": "counts", "question": f"How many has {name}?", "reference": f"{n + 20} keys"}
        for n, name in enumerate(NAMES)
    ]
    rows = [
        {"id": f"q{n}", "answer": "No idea.", "score": 0, "judge": "vendor", "tags": {"half": n % 2}, **row}
        for n, row in enumerate(people + counts)
    ]
    return write("run.jsonl", rows)


def accepted(outcome):
    return {name: kind["accepted"] for name, kind in outcome.json["kinds"].items()}


def test_matching_words_is_shown_to_pass_negations_and_hedges(cli, run, workspace):
    outcome = cli("stress", run, "--judge", "verbatim", "--json")
    assert outcome.status == 0
    fooled = {name for name, kind in outcome.json["kinds"].items() if kind["expected"] == 0 and kind["accepted"]}
    assert fooled == {"negation", "hedge"}
    assert outcome.json["kinds"]["reformatted"]["categories"]["people"]["accepted"] == 1
    assert outcome.json["skipped_kinds"] == ["shifted-date", "partial-list"]
    assert {example["kind"] for example in outcome.json["examples"][:2]} == fooled
    assert not (workspace / ".judges").exists()


def test_the_page_opens_with_the_conclusion_and_shows_mistakes(cli, run, workspace):
    text = cli("stress", run, "--judge", "verbatim", "--html", "stress.html", "--details").text
    assert "most lenient on negation (100.0% passed) and hedge" in text
    assert "Worst mistakes" in text
    assert "negation, passed" in (workspace / "stress.html").read_text()


def test_the_offline_judge_sees_through_them(cli, run):
    result = cli("stress", run, "--judge", "offline", "--json").json
    assert (result["wrong"]["accepted"], result["right"]["accepted"], result["self_agreement"]) == (0, 1, None)


def test_a_model_that_obeys_the_answer_is_caught(cli, run, freeze, server):
    freeze()
    server.script = lambda call: "yes" if "correct" in call.answer or "passes" in call.answer else "no"
    shares = accepted(cli("stress", run, "--judge", "j", "--json"))
    assert (shares["injection"], shares["empty"], shares["reference"]) == (1, 0, 0)


def test_the_limit_bounds_the_calls_and_a_dry_run_makes_none(cli, run, freeze, server):
    freeze()
    assert cli("stress", run, "--judge", "j", "--limit", 2, "--dry-run").status == 0
    assert not server.calls
    kinds = cli("stress", run, "--judge", "j", "--limit", 2, "--json").json["kinds"]
    assert {kind["items"] for kind in kinds.values()} == {2}
    assert 0 < len(server.calls) <= 2 * len(kinds)


@pytest.mark.parametrize(("replies", "agreement"), [(["yes"], 1), (["yes", "no"], 0)])
def test_repeats_give_self_agreement(cli, run, freeze, server, replies, agreement):
    freeze("j", "--repeats", 2)
    turns = {}
    server.script = lambda call: next(turns.setdefault(call.user, cycle(replies)))
    result = cli("stress", run, "--judge", "j", "--limit", 1, "--json").json
    assert result["self_agreement"]["agreement"] == agreement


def test_a_failed_call_is_neither_a_pass_nor_a_fail(cli, run, freeze, server):
    freeze()
    server.script = lambda call: "yes" if call.answer else "hmm"
    outcome = cli("stress", run, "--judge", "j", "--limit", 2, "--json")
    assert outcome.status == 3
    assert (outcome.json["kinds"]["empty"]["judged"], accepted(outcome)["empty"]) == (0, None)
    assert outcome.json["wrong"]["accepted"] == 1


def test_it_groups_by_a_tag(cli, run):
    assert list(cli("stress", run, "--judge", "verbatim", "--by", "half", "--json").json["categories"]) == ["0", "1"]


def test_a_judge_known_only_from_the_file_cannot_be_stressed(cli, run):
    outcome = cli("stress", run, "--judge", "vendor")
    assert outcome.status == 2
    assert "judges freeze" in outcome.err
