import shlex

import numpy as np
import pytest

from judges.ranking.trend import paired_slope
from judges.wording import points_range
from tests.support.runs import passing, rows

DOSES = {0: 18, 0.5: 12, 2: 10, 10: 4}


def at(dose, passed, **more):
    return rows(passing(passed, 20), dose=dose, **more)


def scores(ranking):
    return [(system["name"], round(system["score"], 3)) for system in ranking["systems"]]


def test_doses_come_in_order_with_their_trend(cli, cases):
    found = cli("rank", cases / "traps/dose.jsonl", "--across", "dose", "--json").json
    assert scores(found) == [("0", 0.9), ("25", 0.567), ("50", 0.533), ("75", 0.483), ("100", 0.317)]
    trend = found["trend"]
    assert trend["slope"] == pytest.approx(-0.005)
    assert trend["interval"][0] < -0.005 < trend["interval"][1] < 0
    assert trend["p"] < 0.001
    assert trend["step"]["gap"] == pytest.approx(-1 / 3)
    assert trend["after"]["slope"] == pytest.approx(-0.0032)
    assert {gap["baseline"] for gap in found["baselines"]} == {"0"}


@pytest.mark.parametrize(
    "options",
    [
        ["--across", "mitigation", "--baseline", "off", "--within", "system"],
        ["--across", "mitigation", "--baseline", "OFF"],
    ],
)
def test_each_system_is_set_against_its_own_baseline(cli, cases, options):
    found = cli("rank", cases / "traps/mitigation.jsonl", *options, "--json").json
    gaps = {gap["within"]: (gap["paired"], round(gap["gap"], 3)) for gap in found["baselines"]}
    assert gaps == {"full-text": (60, 0.267), "summaries": (60, 0.067)}
    assert found["trend"] is None


def test_systems_are_ranked_within_a_tag(cli, cases):
    options = "--within", "mitigation", "--baseline", "summaries", "--json"
    found = cli("rank", cases / "traps/mitigation.jsonl", *options).json
    assert {gap["within"]: round(gap["gap"], 3) for gap in found["baselines"]} == {"on": 0.1, "off": -0.1}


def test_within_repeats(cli, write):
    passed = {("a", "r1"): 12, ("a", "r2"): 14, ("b", "r1"): 16, ("b", "r2"): 8}
    items = [
        row
        for (system, reader), treated in passed.items()
        for trap, number in ((False, 10), (True, treated))
        for row in rows(passing(number, 20), system=system, reader=reader, trap=trap)
    ]
    options = "--across", "trap", "--baseline", "false", "--within", "system", "--within", "reader", "--json"
    found = cli("rank", write("run.jsonl", items), *options)
    gaps = {gap["within"]: round(gap["gap"], 2) for gap in found.json["baselines"]}
    assert gaps == {"a, r1": 0.1, "a, r2": 0.2, "b, r1": 0.3, "b, r2": -0.1}
    assert "config-mismatch" not in found.codes


def one_file(write):
    return [write("run.jsonl", [row for dose, passed in DOSES.items() for row in at(dose, passed)])]


def without_ids(write):
    return [write("run.jsonl", [row | {"id": None} for dose, passed in DOSES.items() for row in at(dose, passed)])]


def nested(write):
    items = [row for dose, passed in DOSES.items() for row in rows(passing(passed, 20), setup={"dose": dose})]
    return [write("run.json", {"accuracy": 0.55, "results": items})]


def a_file_each(write):
    return [write(f"d{passed}.jsonl", at(dose, passed)) for dose, passed in DOSES.items()]


def a_folder_with_seeds(write):
    files = [write(f"all/d{p}-{s}.jsonl", at(dose, p, seed=s)) for dose, p in DOSES.items() for s in (1, 2)]
    return [files[0].parent]


def a_table(write):
    lines = [f"{write(f'd{p}.jsonl', rows(passing(p, 20))).name},mine,{dose}" for dose, p in DOSES.items()]
    return [write("runs.csv", "\n".join(["path,system,dose", *lines]))]


@pytest.mark.parametrize("layout", [one_file, without_ids, nested, a_file_each, a_folder_with_seeds, a_table])
def test_conditions_are_found_however_they_are_kept(cli, write, layout):
    paths = layout(write)
    found = cli("rank", *paths, "--across", "dose", "--json")
    assert scores(found.json) == [("0", 0.9), ("0.5", 0.6), ("2", 0.5), ("10", 0.2)]
    assert found.json["trend"]["slope"] == pytest.approx(np.polyfit(list(DOSES), list(DOSES.values()), 1)[0] / 20)
    assert found.json["trend"]["items"] == 20
    assert "headline-mismatch" not in found.codes
    sliced = cli("rank", *paths, "--across", "dose", "--where", "dose>0.1", "--json")
    assert scores(sliced.json) == scores(found.json)[1:]


@pytest.mark.parametrize("layout", [one_file, nested])
def test_the_advice_on_repeated_ids_works(cli, write, layout):
    [path] = layout(write)
    refusal = cli("show", path)
    assert refusal.status == 2
    choice, _, command = refusal.text.partition("as in ")[2].partition(", or compare them: judges ")
    command = command.partition(" judges map")[0]
    assert cli("show", path, *shlex.split(choice), "--json").json["score"] == 0.9
    assert cli(*shlex.split(command), "--json").json["trend"]["items"] == 20
    assert "--across dose" in cli("show", path, "--where", "dose>0.1").text


def test_a_measurement_is_not_taken_for_a_condition(cli, write):
    items = [*rows([1] * 20, wait=lambda n: n), *rows([0] * 20, wait=lambda n: n + 1)]
    assert "add a seed column" in cli("show", write("run.jsonl", items)).text


def test_a_trend_keeps_to_the_items_judged_at_every_dose(cli, write):
    """The hard items have no verdict at the last dose, which would pass for a rise."""
    last = [row | {"score": row["score"] or None} for row in at(2, 10)]
    found = cli("rank", write("run.jsonl", [*at(0, 10), *at(1, 10), *last]), "--across", "dose", "--json").json
    assert (found["trend"]["slope"], found["trend"]["items"]) == (0, 10)


def test_a_baseline_that_is_no_number_stands_before_the_doses(cli, write):
    path = write("run.jsonl", [*at(8000, 10), *at("none", 20), *at(32000, 4)])
    found = cli("rank", path, "--across", "dose", "--baseline", "none", "--json").json
    assert scores(found) == [("none", 1), ("8000", 0.5), ("32000", 0.2)]
    assert found["trend"]["step"]["gap"] == -0.5
    assert "-1.25 points for each 1,000 of dose" in cli("rank", path, "--across", "dose", "--baseline", "none").text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--across", "category", "--where", "dose=0"], "use --by category"),
        (["--across", "dose", "--where", "dose=0"], "nothing to compare"),
        (["--across", "dose", "--baseline", "7"], "one of: 0, 25, 50, 75 and 100"),
        (["--across", "dose", "--within", "dose"], "both --across and --within"),
        (["--across", "dose", "--within", "mood"], 'no item has the tag "mood"'),
    ],
)
def test_what_cannot_be_compared_is_refused(cli, cases, options, words):
    outcome = cli("rank", cases / "traps/dose.jsonl", *options)
    assert outcome.status == 2
    assert words in outcome.text


def test_rank_takes_several_judges_and_gives_the_macro_average(cli, write):
    kind = {"category": lambda n: "rare" if n < 2 else "usual"}
    paths = [
        write(f"{name}.jsonl", [row | {"score": 1} for row in rows(passing(n, 10), **kind)])
        for name, n in (("a", 2), ("b", 6))
    ]
    found = cli("rank", *paths, "--judge", "verbatim", "--judge", "offline", "--json").json
    assert [(s["name"], s["macro"], s["judge"]["name"]) for s in found["systems"]] == [
        ("b", 0.75, "verbatim"),
        ("a", 0.5, "verbatim"),
    ]
    assert {name.split()[0] for name in found["by_judge"]} == {"recorded", "verbatim", "offline"}


def test_axes_on_0_to_100(cli, write):
    paths = [write(f"{n}.jsonl", rows([None] * 5, axes={"format": grade})) for n, grade in (("a", 2), ("b", 5))]
    assert "Add --scale" in cli("rank", *paths, "--percent").text
    found = cli("rank", *paths, "--percent", "--scale", "1:5", "--baseline", "a", "--json").json
    assert [system["axes"] for system in found["systems"]] == [{"format": 100}, {"format": 25}]
    assert found["baselines"][0]["axes"]["format"]["gap"] == 75
    options = "--percent", "--scale", "1:5", "--json"
    assert cli("show", paths[0], *options).json["axes"] == {"format": 25}
    assert cli("compare", *paths, *options).json["axes"]["format"]["gap"] == 75


def test_rank_counts_judged_items_and_advises_on_one_system(cli, write):
    path = write("all.jsonl", [*rows([1, 1, 1, None], system="a b"), *rows([0, 0, 0, 1], system="c")])
    assert "on 3 of 4 items" in cli("rank", path).text
    assert "4 items each (1 unjudged in all)" in cli("rank", path, "--latex").text
    [step] = [one["next_step"] for one in cli("rank", path, "--json").json["findings"] if "unjudged" in one["code"]]
    assert "all.jsonl#a b'" in step


def test_a_gap_to_the_baseline_has_one_interval_and_a_cliff_is_named(cli, write):
    doses = {0: 40, 1: 16, 99: 24}
    tags = {"group": lambda n: n // 4}
    items = [r for s in "ab" for d, right in doses.items() for r in rows(passing(right, 40), system=s, dose=d, **tags)]
    path = write("doses.jsonl", items)
    interval = cli("rank", path, "--across", "dose", "--json").json["baselines"][0]["group_interval"]
    text = cli("rank", path, "--across", "dose", "--markdown", "--details").text
    assert text.count(points_range(interval)) == 4
    assert "At the first step alone, it falls for a and b." in text


def test_the_short_report_on_conditions_has_one_table_unless_a_score_would_be_lost(cli, write):
    items = [r for s in "ab" for d in (0, 4, 8) for r in rows(passing(20 - 2 * d, 20), system=s, dose=d)]
    path = write("doses.jsonl", items)
    short, full = (cli("rank", path, "--across", "dose", *more).text for more in ([], ["--details"]))
    assert "Against dose 0" in short
    for table in ("rank range", "Scores by dose", "Trend with dose"):
        assert table in full and table not in short
    path = write("more.jsonl", [*items, *rows(passing(10, 20), system="c", dose=4)])
    assert "c (4) 20 50.0%" in cli("rank", path, "--across", "dose").text


def test_many_systems_keep_their_table_of_categories(cli, write):
    long = {"category": lambda n: "ab"[n % 2] * 30}
    path = write("all.jsonl", [row for n in range(9) for row in rows(passing(n, 10), system=f"s{n}", **long)])
    assert cli("rank", path, "--latex").text.count("caption{Scores by category") == 2


def test_published_figures_have_conditions_too(cli, write):
    table = write("paper.csv", "system,judge,prompt_kind,score\nm,j,plain,31.0\nm,j,careful,43.5\n")
    found = cli("rank", table, "--across", "prompt_kind", "--baseline", "plain", "--json")
    assert found.json["baselines"][0]["gap"] == pytest.approx(0.125)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("doses", "rates", "items", "groups"),
    [
        ([0, 25, 50, 75, 100], [0.9, 0.55, 0.5, 0.5, 0.3], 60, 0),
        ([0, 1, 2, 64], [0.97, 0.97, 0.95, 0.85], 20, 0),
        ([0, 1, 2], [0.99, 0.99, 0.96], 40, 0),
        ([0, 4, 8, 16], [0.5, 0.5, 0.5, 0.5], 12, 0),
        ([0, 4, 8, 16], [0.7, 0.6, 0.5, 0.5], 160, 8),
    ],
)
def test_the_slopes_interval_covers(doses, rates, items, groups):
    """Items keep their difficulty over the doses in half of their draws, and each group has a slope of its own."""
    chance, covered, tries = np.random.default_rng(0), 0, 600
    truth = np.polyfit(doses, rates, 1)[0]
    members = (np.arange(items) % groups).tolist() if groups else None
    for _ in range(tries):
        tilt = np.outer(chance.uniform(-0.3, 0.3, groups)[members], np.linspace(-1, 1, len(doses))) if groups else 0
        shape = items, len(doses)
        draws = np.where(chance.random(shape) < 0.5, chance.random((items, 1)), chance.random(shape))
        _, (low, high), _ = paired_slope(doses, draws < np.add(rates, tilt), members)
        covered += low <= truth <= high
    assert covered / tries >= 0.93


def test_doses_as_spreadsheets_write_them(cli, write):
    commas = write("a.jsonl", [*at("0", 20), *at("0,5", 10)])
    assert cli("rank", commas, "--across", "dose", "--json").json["trend"]["slope"] == -1
    unclear = write("b.jsonl", [*at("0", 20), *at("1,500", 10)])
    assert 'no trend, as "1,500" is not a plain number' in cli("rank", unclear, "--across", "dose").text


def test_axes_on_0_to_100_beside_passes_and_fails(cli, write):
    path = write("run.jsonl", rows([0, 1], axes={"format": 2}))
    advice = cli("show", path, "--percent").text.partition("Add ")[2].replace("LOW:HIGH", "1:5")
    found = cli("show", path, "--percent", *advice.split(), "--json").json
    assert (found["score"], found["axes"]) == (0.5, {"format": 25})
