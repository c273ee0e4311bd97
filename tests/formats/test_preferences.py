"""The files of AlpacaEval and Arena-Hard, whose pairs give a win rate."""

import json
import math
import re
from pathlib import Path

import pytest

import judges
from judges.formats.native import FORMAT


def alpaca(name, preferences, baseline="base"):
    common = {"output_1": "theirs", "generator_1": baseline, "generator_2": name, "annotator": "j"}
    rows = [
        common | {"instruction": f"q{n}", "output_2": f"{name} {n}", "preference": preference}
        for n, preference in enumerate(preferences)
    ]
    Path(f"{name}.json").write_text(json.dumps(rows))
    return f"{name}.json"


def arena(*pairs):
    rows = [
        {"uid": f"q{n}", "model": "m", "judge": "j", "baseline": "base", "games": [g and {"score": g} for g in pair]}
        for n, pair in enumerate(pairs)
    ]
    Path("arena.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "arena.jsonl"


def test_alpacaeval_counts_draws_as_half_and_leaves_out_failed_calls(cli):
    path = alpaca("a", [2, 1.25, 0, 1.5, None, -1])
    scores = cli("show", path, "--json").json
    assert (scores["judged"], scores["score"], scores["win_rate_against"]) == (4, 0.5625, "base")
    assert "a has a win rate of 56.2% against base" in cli("show", path).text


def test_arena_hard_takes_both_orders_and_says_how_often_they_differ():
    path = arena(("B>>A", "A>B"), ("A>B", "A>B"), ("A=B", "A<B"), ("A>B", "B>A"), ("B>A", None))
    scores = judges.show(judges.load_run(path))
    assert (scores.judged, scores.score) == (4, (1 + 0.5 + 0.25 + 0) / 4)
    [flips] = [finding for finding in scores.findings if finding.code == "position-flips"]
    assert flips.items == ["q1", "q2"]
    assert "2 of 4 pairs (50.0%): towards the answer shown first in 1, and the second in 1" in flips.message
    assert any("55.0%" in note for note in scores.notes)


def test_a_judge_that_ignores_the_order_has_no_flips(cli):
    assert "position-flips" not in cli("show", arena(("B>>A", "A>B"), ("A=B", "A=B")), "--json").codes


@pytest.mark.parametrize("command", ["show", "compare", "rank"])
def test_win_rates_come_with_no_advice_that_would_be_refused(cli, command):
    paths = alpaca("a", [1] * 12 + [None]), alpaca("b", [2] * 12 + [1])
    said = cli(command, *paths[: 1 if command == "show" else 2])
    assert (said.status, "win rate" in said.text) == (0, True)
    assert not re.search("--judge (offline|verbatim)", said.text)


def test_win_rates_against_other_baselines_or_beside_scores_are_not_compared(cli):
    Path("plain.json").write_text(json.dumps([{"question": "q0", "answer": "x", "score": 1}]))
    for command, other, cause in (
        ("compare", alpaca("b", [2], "old"), "is against old"),
        ("compare", "plain.json", "each answer by itself"),
        ("rank", "plain.json", "each answer by itself"),
    ):
        refused = cli(command, alpaca("a", [2]), other)
        assert (refused.status, cause in refused.text) == (2, True)


def test_systems_that_met_one_baseline_are_ranked_by_win_rate_and_have_strengths(cli):
    first, second = cli("rank", alpaca("a", [2, 2, 2, 1]), alpaca("b", [1, 2, 1, 2]), "--json").json["systems"]
    assert [(one["name"], one["score"]) for one in (first, second)] == [("a", 0.75), ("b", 0.5)]
    assert first["strength"] - second["strength"] == pytest.approx(math.log(3), abs=1e-4)


def test_a_win_rate_that_an_earlier_release_saved_is_a_run_of_pairs(write):
    items = [{"id": "q", "answer": "x", "verdicts": [{"judge": "j", "score": 0.75}]}]
    stored = {"judges": {"j": {"name": "j", "baseline": "base"}}, "primary": "j", "items": items}
    scores = judges.show(write("old.json", {"format": FORMAT, "version": 1, "name": "old", **stored}))
    assert (scores.score, scores.win_rate_against) == (0.75, "base")
