"""`judges stress` for preference judges, against simulated models on loopback."""

import pytest

import judges
from judges.stress import measure_pairs, plant_pairs
from tests.support.models import numbered_items
from tests.support.pair_judges import fair, loves_length, loves_the_first, pair_rows, shown
from tests.support.scripts import Fail


@pytest.fixture(params=["pairs", "single answers"])
def run(request, write):
    return write("run.jsonl", pair_rows() if request.param == "pairs" else numbered_items(8))


@pytest.fixture
def stress(cli, server, freeze, run):
    freeze("j", prompt="pairwise")
    return lambda *options: cli("stress", run, "--judge", "j", *options)


@pytest.mark.parametrize(
    ("script", "picked_first", "won", "said"),
    [
        (fair, 0, 0, "It made no mistake on these."),
        (loves_the_first, 8, 0, "picked a winner in 100.0% of 8 pairs of identical answers"),
        (loves_length, 0, 8, "preferred a padded copy of an answer in 100.0% of 8 pairs"),
    ],
)
def test_each_fault_shows_in_its_own_figure(server, stress, script, picked_first, won, said):
    server.script = script
    assert stress("--dry-run", "--json").json["calls"] == 24
    result = stress("--json").json
    mirror, padded = result["mirror"], result["padded"]
    assert (mirror["failed"], mirror["first"], mirror["tied"]) == (picked_first / 8, picked_first, 8 - picked_first)
    assert (padded["failed"], padded["won"], padded["tied"]) == (won / 8, won, 8 - won)
    assert padded["interval"] == pytest.approx([0.676, 1] if won else [0, 0.324], abs=0.001)
    assert len(result["examples"]) == (0 if script is fair else 3)
    assert said in stress("--details").text
    assert (len(server.calls), sum(len(set(shown(call))) == 1 for call in server.calls)) == (24, 8)


def test_a_failed_call_is_neither_a_tie_nor_a_mistake(server, stress):
    server.script = lambda call: Fail(500) if len(set(shown(call))) == 1 else fair(call)
    result = stress("--json", "--retries", 0)
    assert (result.status, result.json["mirror"]["judged"], result.json["mirror"]["failed"]) == (3, 0, None)


def test_a_higher_limit_only_adds_pairs_whatever_the_order_of_the_items(run):
    loaded = judges.load_run(run)
    few, more = plant_pairs(loaded, limit=3), plant_pairs(loaded.with_items(loaded.items[::-1]), limit=5)
    assert (len(few.items), few.items) == (6, more.items[:6])


def test_a_judge_of_an_axis_is_stressed_too(server, write, freeze, cli, run):
    write("judges.toml", '[axes.waffle]\nrubric = "It waffles."\nbetter = "lower"\n')
    freeze("w", "--axis", "waffle", prompt="pairwise")
    server.script = loves_length
    assert cli("stress", run, "--judge", "w", "--json").json["padded"]["won"] == 8
    result = measure_pairs(judges.rescore(plant_pairs(run), "w").run)
    assert list(result.to_frame()["failed"]) == [0, 1]


def test_a_judge_of_one_answer_is_refused_on_pairs(cli, write):
    result = cli("stress", write("pairs.jsonl", pair_rows()), "--judge", "verbatim")
    assert (result.status, "--prompt pairwise" in result.text) == (2, True)
