"""Axes that files record: their scores, their directions and the gate."""

import pytest

import judges
from tests.support.runs import graded, passing

ONE_TO_FOUR = "[axes.tone]\nscale = [1, 4]\n"


def ragas(**metrics):
    size = len(next(iter(metrics.values())))
    return [
        {"user_input": f"Where is parcel {n}?", "response": f"At depot {n}.", "retrieved_contexts": ["A log."]}
        | {name: own[n] for name, own in metrics.items()}
        for n in range(size)
    ]


@pytest.fixture
def noise(write):
    """Ragas's noise sensitivity, where lower is better: 10% and 60%."""
    name = "noise_sensitivity(mode=relevant)"
    files = (write(f"{run}.jsonl", ragas(**{name: passing(bad, 40)})) for run, bad in (("quiet", 4), ("noisy", 24)))
    return name, *files


def test_a_fall_on_one_axis_is_a_regression_whatever_the_others_gain(cli, cases):
    before, after = cases / "axes" / "before.jsonl", cases / "axes" / "after.jsonl"
    outcome = cli("compare", before, after, "--json", "--fail-on", "regression")
    policy = outcome.json["scorecard"]["policy"]
    assert (outcome.status, policy["a"], policy["b"]) == (1, 0.8, 0.6)
    assert cli("compare", before, after, "--axis", "faithful", "--fail-on", "regression").status == 0
    assert "--axis policy" in cli("compare", before, after).text


def test_under_an_axis_the_keys_are_those_of_the_main_score(cli, cases):
    before, after = cases / "axes" / "before.jsonl", cases / "axes" / "after.jsonl"
    assert cli("show", before, "--axis", "policy", "--json").json["score"] == 0.8
    assert cli("compare", before, after, "--axis", "policy", "--json").json["gap"] == pytest.approx(-0.2)
    assert judges.show(judges.load_run(before, axis="polite")).score == 0.9
    whole = cli("show", before, "--json").json
    assert (whole["score"], [row["score"] for row in whole["scorecard"].values()]) == (None, [0.75, 0.9, 0.8])


def test_an_unknown_axis_lists_those_that_there_are(cli, cases):
    outcome = cli("show", cases / "axes" / "before.jsonl", "--axis", "tone")
    assert outcome.status == 2 and "faithful, polite and policy" in outcome.text


@pytest.mark.parametrize("choice", [None, "--axis", "--judge"])
def test_where_lower_is_better_the_gate_closes_on_a_rise(cli, noise, choice):
    name, quiet, noisy = noise
    options = [*((choice, name) if choice else ()), "--fail-on", "regression"]
    assert cli("compare", quiet, noisy, *options).status == 1
    assert cli("compare", noisy, quiet, *options).status == 0


def test_where_lower_is_better_figures_stay_as_recorded_and_ranks_turn(cli, noise, workspace):
    name, quiet, noisy = noise
    shown = cli("show", quiet, "--axis", name, "--json").json
    assert shown["score"] == pytest.approx(0.1) and shown["interval"][0] < 0.1 < shown["interval"][1] < 0.3
    compared = cli("compare", quiet, noisy, "--axis", name, "--json").json
    assert (compared["gap"], compared["gained"], compared["lost"]) == (pytest.approx(0.5), 0, 20)
    ranked = cli("rank", noisy, quiet, "--axis", name, "--json").json["systems"]
    assert [(one["name"], round(one["score"], 6)) for one in ranked] == [("quiet", 0.1), ("noisy", 0.6)]
    cli("export", quiet, "--axis", name, "-o", "flat.jsonl")
    assert cli("show", workspace / "flat.jsonl", "--axis", name, "--json").json["score"] == pytest.approx(0.1)


def test_with_no_direction_nothing_is_worse_and_the_gate_asks(cli, write):
    a, b = (write(f"{run}.jsonl", graded(toxicity=passing(bad, 40))) for run, bad in (("a", 4), ("b", 24)))
    outcome = cli("compare", a, b, "--json")
    assert outcome.json["scorecard"]["toxicity"]["gap"] == pytest.approx(0.5) and "regression" not in outcome.codes
    gated = cli("compare", a, b, "--fail-on", "regression")
    assert gated.status == 2 and "[axes.toxicity]" in gated.text
    write("judges.toml", '[axes.toxicity]\nbetter = "lower"\n')
    assert cli("compare", a, b, "--fail-on", "regression").status == 1


def test_grades_become_a_score_only_by_a_stated_scale(cli, write):
    run = write("run.jsonl", graded(tone=[1, 2, 3, 4]))
    row = cli("show", run, "--json").json["scorecard"]["tone"]
    assert (row["score"], row["mean"]) == (None, 2.5)
    assert cli("show", run, "--axis", "tone").status == 2
    write("judges.toml", ONE_TO_FOUR)
    assert cli("show", run, "--axis", "tone", "--json").json["score"] == pytest.approx(0.5)


def test_grades_that_fit_two_scales_are_asked_about(cli, write):
    write("judges.toml", "[axes.tone]\nscale = [0, 4]\n")
    run = write("run.jsonl", graded(tone=[0, 1, 1, 1]))
    outcome = cli("show", run, "--axis", "tone")
    assert outcome.status == 2 and "--scale 0:4 or --scale 0:1" in outcome.text
    scores = [cli("show", run, "--axis", "tone", "--scale", scale, "--json").json["score"] for scale in ("0:4", "0:1")]
    assert scores == [0.1875, 0.75]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("[axes.tone]\nscale = [4, 1]\n", "from low to high"),
        ('[axes.tone]\nbetter = "up"\n', "axes.tone.better"),
        ('[axes.tone]\nrubrik = "Kind."\n', "is not a key of an axis"),
        ("[axes.tone]\n[axes.Tone]\n", "two axes are called"),
        ("[axes.tone\n", "line 1"),
    ],
)
def test_a_faulty_declaration_is_named(cli, write, settings, said):
    write("judges.toml", settings)
    outcome = cli("show", write("run.jsonl", graded(tone=[1, 0])))
    assert outcome.status == 2 and "judges.toml" in outcome.text and said in outcome.text


def test_runs_that_share_no_items_get_an_unpaired_gap_and_no_cause(cli, write):
    a, b = write("a.jsonl", graded(policy=passing(56, 70))), write("b.jsonl", graded(100, policy=passing(48, 80)))
    result = cli("compare", a, b, "--json").json
    row = result["scorecard"]["policy"]
    # Newcombe (1998), table II, example (a), method 10.
    assert (row["gap"], *row["interval"]) == pytest.approx((-0.2, -0.3339, -0.0524), abs=1e-4)
    assert result["cause"] == "unknown" and 0 < result["labels_needed"] <= 80
    assert "questions differ" in cli("compare", a, b).text


@pytest.mark.parametrize("column", ["leak", "leak_score", "axes.leak"])
def test_a_recorded_fail_is_bad_also_where_lower_is_better(cli, write, column):
    axis = column.removeprefix("axes.")
    write("judges.toml", f'[axes.{axis}]\nbetter = "lower"\n')
    lines = [f"t{n},Fine.,{'fail' if n < 2 else 'pass'}" for n in range(10)]
    run = write("run.csv", "\n".join([f"id,answer,{column}", *lines]))
    assert cli("show", run, "--json").json["scorecard"][axis]["score"] == pytest.approx(0.2)


SEVERAL = (
    '[axes.leak]\nbetter = "lower"\n[axes.waffle]\nscale = [0, 3]\nbetter = "lower"\n[axes.clarity]\nscale = [1, 5]\n'
)


def test_a_scale_that_is_given_for_one_axis_leaves_the_others_alone(cli, write):
    write("judges.toml", SEVERAL)
    run = write("run.csv", "id,answer,leak,waffle,clarity\na,Hi.,1,1,3\nb,Hi.,0,0,1\n")
    card = cli("show", run, "--scale", "0:3", "--json").json["scorecard"]
    assert [row["score"] for row in card.values()] == pytest.approx([0.5, 1 / 6, 0.25])


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_an_export_keeps_every_axis_with_its_scale_and_direction(cli, write, suffix):
    settings = write("judges.toml", SEVERAL)
    run = write("run.csv", "id,answer,leak,waffle,clarity\na,Hi.,1,3,3\nb,Hi.,0,0,1\nc,Hi.,0,0,2\n")

    def card(path):
        return {
            name: (row["score"], row["better"]) for name, row in cli("show", path, "--json").json["scorecard"].items()
        }

    before = card(run)
    assert len(before) == 3 and cli("export", run, "-o", f"flat.{suffix}").status == 0
    assert card(f"flat.{suffix}") == before
    settings.unlink()
    assert card(f"flat.{suffix}") == before


def test_an_axis_that_one_run_lacks_is_not_said_to_be_within_noise(cli, write):
    a, b = write("a.jsonl", graded(kind=[1, 0], fair=[1, 0])), write("b.jsonl", graded(kind=[1, 0]))
    assert "On fair, there is no gap to test" in cli("compare", a, b).text
