"""Ranking the systems that met in pairs."""

import math

import pytest

import judges
from tests.support.contests import contest, pair

TRUE = {"w": -0.9, "x": -0.1, "y": 0.2, "z": 0.8}


def ranked(rows):
    return {system.name: system for system in judges.rank([rows]).systems}


def test_two_systems_are_as_far_apart_as_the_logit_of_the_win_rate():
    found = ranked([pair(str(n), winner) for n, winner in enumerate(["b", "b", "tie", "tie"] * 20)])
    assert found["new"].strength == pytest.approx(math.log(3) / 2, abs=1e-5) == -found["old"].strength
    assert [(one.rank_range, one.score) for one in found.values()] == [((1, 1), 0.75), ((2, 2), 0.25)]


def test_systems_that_never_met_are_ranked_apart(cli, write):
    rows = [*contest({"a": 0, "b": 1, "c": 2}, 30, 0), *contest({"x": 0, "y": 2}, 30, 0)]
    found = ranked(rows)
    assert [(name, one.league, one.rank) for name, one in found.items()] == [
        ("c", 1, 1),
        ("b", 1, 2),
        ("a", 1, 3),
        ("y", 2, 1),
        ("x", 2, 2),
    ]
    assert "2 sets that never met" in cli("rank", write("pairs.jsonl", rows)).text


def test_a_system_that_never_lost_has_a_finite_strength(cli, write):
    rows = [*contest({"a": 0, "b": 0}, 20, 0), *(pair(f"p{n}", "b", "ab"[n % 2], "best") for n in range(20))]
    best = ranked(rows)["best"]
    assert best.rank_range == (1, 1) and 0 < min(best.strength_interval) < best.strength < 4
    assert "never lost" in cli("rank", write("pairs.jsonl", rows)).text


def test_pairs_without_systems_or_verdicts_cannot_be_ranked(cli, write):
    nameless = cli("rank", write("a.jsonl", [{"answer_a": "x", "answer_b": "y", "winner": "a"}]))
    unjudged = cli("rank", write("b.jsonl", [pair("1", "")]))
    assert (nameless.status, unjudged.status) == (2, 2)
    assert "system_a" in nameless.text and "--prompt pairwise" in unjudged.text


@pytest.mark.slow
@pytest.mark.parametrize(("questions", "sway"), [(8, 1.0), (30, 1.0), (30, 0.0)])
def test_strengths_and_ranks_cover_with_several_pairs_to_a_question(questions, sway):
    trials, covered, ranks_held = 120, 0, 0
    for seed in range(trials):
        found = ranked(contest(TRUE, questions, seed, sway=sway))
        covered += sum(
            min(one.strength_interval) <= TRUE[name] <= max(one.strength_interval) for name, one in found.items()
        )
        ranges = (found[name].rank_range for name in "zyxw")
        ranks_held += all(best <= rank <= worst for rank, (best, worst) in enumerate(ranges, start=1))
    assert covered / (trials * len(TRUE)) >= 0.93
    assert ranks_held / trials >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("questions", [10, 40])
def test_a_win_rate_covers_with_several_pairs_to_a_question(questions):
    truth, trials, covered = 1 / (1 + math.exp(-1)), 150, 0
    for seed in range(trials):
        once = contest({"old": 0, "new": 1}, questions, seed)
        rows = [row | {"id": f"{row['id']}-{n}", "answer_b": f"Try {n}."} for row in once for n in range(4)]
        low, high = judges.show(rows).quoted_interval
        covered += low <= truth <= high
    assert covered / trials >= 0.93


def test_by_gives_strengths_for_each_value(cli, write):
    rows = [pair(str(n), "ab"[n % 2] if n < 16 else "tie", topic="uv"[n % 2]) for n in range(20)]
    arguments = "rank", write("pairs.jsonl", rows), "--by", "topic"
    found = cli(*arguments, "--json").json["strengths_by_category"]
    assert [found["v"]["new"], found["u"]["old"]] == pytest.approx([math.log(9) / 2] * 2, abs=1e-4)
    assert "Strengths in each topic" in cli(*arguments).text
