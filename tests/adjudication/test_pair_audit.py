"""A judge of pairs against people."""

import json
import random

import pytest
from sklearn.metrics import cohen_kappa_score

import adjudication
import judges
from tests.support.contests import contest, pair, turned


def said(rows, truths, rater="ann"):
    return [{"id": row["id"], "rater": rater, "label": truth} for row, truth in zip(rows, truths, strict=True)]


def simulated(judge, size=200, seed=0, chances=(0.4, 0.2, 0.4)):
    """`judge` takes the row, people's choice and the generator. Either answer is as often the longer."""
    chance = random.Random(seed)
    truths = chance.choices(["a", "tie", "b"], chances, k=size)
    rows = [pair(f"q{n}", "", judge="j") for n in range(size)]
    for row, truth in zip(rows, truths, strict=True):
        row[f"answer_{chance.choice('ab')}"] += " And more."
        row["winner"] = judge(row, truth, chance)
    return rows, truths


def audited(rows, truths):
    return adjudication.audit([rows], said(rows, truths))


def noisy(rate):
    def judge(row, truth, chance):
        return chance.choice([one for one in ("a", "tie", "b") if one != truth]) if chance.random() < rate else truth

    return judge


def leanings(result):
    return {one.system or one.towards for one in result.judges["j"].leanings if one.beyond_noise}


def test_agreement_and_kappa_are_over_a_b_and_tie():
    rows, truths = simulated(noisy(0.3))
    winners, found = [row["winner"] for row in rows], audited(rows, truths).judges["j"]
    assert found.kappa == pytest.approx(cohen_kappa_score(winners, truths))
    assert found.agreement == pytest.approx(sum(map(str.__eq__, winners, truths)) / 200)
    missed = [winner != truth for winner, truth in zip(winners, truths, strict=True) if truth != "tie"]
    assert found.missed == pytest.approx(sum(missed) / len(missed))
    assert sum(found.choices["tie"].values()) == truths.count("tie")


def test_the_verdict_rests_on_the_pairs_that_people_decided():
    assert audited(*simulated(lambda row, truth, _: "a" if truth == "tie" else truth)).judges["j"].fit == "fit"
    assert audited(*simulated(lambda row, truth, _: "tie")).judges["j"].fit == "unfit"
    one_sided = audited(*simulated(lambda row, truth, _: "b", chances=(0.08, 0, 0.92)))
    assert one_sided.judges["j"].missed < 0.2 and one_sided.judges["j"].fit == "unfit"
    assert "pairs where the first is better" in one_sided.fitness[0].reason


@pytest.mark.slow
def test_a_judge_just_past_the_limit_is_seldom_called_fit_and_seldom_said_to_lean():
    results = [audited(*simulated(noisy(0.21), 150, seed)) for seed in range(60)]
    assert sum(result.judges["j"].fit == "fit" for result in results) <= 3
    assert sum(bool(leanings(result)) for result in results) <= 5
    for towards in ("first", "longer"):
        found = [one.difference for result in results for one in result.judges["j"].leanings if one.towards == towards]
        assert sum(min(one.interval) <= 0 <= max(one.interval) for one in found) >= 54


def test_it_says_what_the_judge_prefers_more_than_people_do():
    def longer(row, truth, chance):
        return max("ab", key=lambda side: len(row[f"answer_{side}"])) if chance.random() < 0.5 else truth

    assert leanings(audited(*simulated(longer))) == {"longer"}

    rows, truths = simulated(lambda row, truth, _: truth)
    both = [row | {"winner": "a"} if n % 2 else row for n, row in enumerate(rows)]
    both += [turned(row, "a" if n % 2 else None) for n, row in enumerate(rows)]
    assert leanings(adjudication.audit([both], said(rows, truths))) == {"first"}


def test_it_says_that_a_judge_favours_its_own_model(cli, write):
    rows = contest({"gpt-4o": 0, "x": 0, "y": 0}, 60, 0)
    labels = said(rows, [row["winner"] for row in rows])
    judged = [row | {"judge": "gpt-4o"} | ({"winner": "a"} if row["system_a"] == "gpt-4o" else {}) for row in rows]
    shown = cli("audit", write("p.jsonl", judged), "--labels", write("l.jsonl", labels), "--fail-on", "favours-system")
    assert shown.status == 1 and "favours gpt-4o, its own model," in shown.text


def test_raters_who_split_evenly_are_unsure_and_their_alpha_counts_ties():
    rows, truths = simulated(noisy(0), 60)
    others = ["tie" if truth == "a" else truth for truth in truths]
    result = adjudication.audit([rows], [*said(rows, truths), *said(rows, others, "bo")])
    assert result.judges["j"].items == 60 - truths.count("a")
    assert result.raters.agreement == pytest.approx(1 - truths.count("a") / 60)


def test_labels_may_have_the_systems_on_the_other_sides():
    rows = [row | {"id": row["question"]} for row in contest({"x": 0, "y": 1, "z": 2}, 12, 0)]
    votes = [{name: turned(row)[name] for name in ("id", "system_a", "system_b", "winner")} for row in rows]
    [found] = adjudication.audit([rows], votes).judges.values()
    assert (found.items, found.agreement) == (36, 1)


@pytest.mark.slow
def test_the_win_rate_from_a_sample_covers_that_of_all_the_labels():
    rows, truths = simulated(lambda row, truth, chance: "b" if chance.random() < 0.4 else truth, 400)
    run = judges.load_run(rows)
    truth, covered = (truths.count("b") + truths.count("tie") / 2) / 400, 0
    for seed in range(1, 41):
        first = set(adjudication.draw(run, seed).order[:80])
        labels = [label for label in said(rows, truths) if label["id"] in first]
        low, high = adjudication.audit([run], labels, seed=seed, details=False).runs[0].estimate.interval
        covered += low <= truth <= high
    assert covered >= 37


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "expected-axes-and-pairs.json").read_text())


@pytest.mark.parametrize("judge", ["gpt-3.5", "pandalm-7b"])
def test_pandalm_gives_the_figures_computed_separately(cli, data, expected, judge):
    run, figures = data / "pandalm" / f"{judge}.jsonl", expected["pandalm"][judge]
    result = cli("audit", run, "--labels", data / "pandalm/human.csv", "--json").json
    [found] = result["judges"].values()
    assert (found["items"], found["agreement"], found["kappa"]) == pytest.approx(
        (figures["judged"], figures["agreement"], figures["kappa"]), abs=1e-4
    )
    for systems, wanted in (
        (cli("rank", run, "--json").json["systems"], figures["strengths"]),
        (result["runs"][0]["strengths"], expected["pandalm"]["people's strengths"]),
    ):
        assert {one["name"]: one["strength"] for one in systems} == pytest.approx(wanted, abs=2e-4)


@pytest.mark.parametrize("judge", ["chatgpt", "gpt-4"])
def test_llmbar_gives_its_published_figures(cli, data, expected, judge):
    run, figures = data / "llmbar" / f"{judge}.jsonl", expected["llmbar"][judge]
    habits = cli("show", run, "--json").json["preference"]
    [found] = cli("audit", run, "--labels", data / "llmbar/human.csv", "--json").json["judges"].values()
    assert (habits["consistent"], habits["first"], found["agreement"]) == pytest.approx(
        (figures["consistent"], figures["first"], figures["agreement"])
    )


def test_a_ranking_that_the_labels_reverse_is_a_finding():
    rows = contest({"x": 0, "y": 1, "z": 2}, 60, 0)
    agreeing = [row["winner"] for row in rows]
    opposite = [{"a": "b", "b": "a"}[winner] for winner in agreeing]
    for truths, is_raised in ((agreeing, False), (opposite, True)):
        assert any(finding.code == "people-disagree" for finding in audited(rows, truths).findings) == is_raised
