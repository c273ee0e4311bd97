"""The verdict on a judge, and the figures to publish."""

import csv
import random
import re
import shlex

import numpy as np
import pytest
from scipy.stats import false_discovery_control

import judges
from adjudication import Labels, audit, draw
from adjudication.auditing.replacement import discoveries
from judges.runs import Item, JudgeRecord, Run, Verdict
from tests.support.labels import flat_rows, invented_run, labelled, truths
from tests.support.pupils import Pupil, vague_run


def judged_run(size, false_accept, false_reject, *, seed=0, right=0.6, group=None, name="run"):
    """The rates may be functions of an item's number. Nothing in an answer's words gives the truth away."""
    chance = random.Random(seed)
    items = []
    for number in range(size):
        truth = chance.random() < right
        rate = false_reject if truth else false_accept
        errs = chance.random() < (rate(number) if callable(rate) else rate)
        items.append(
            Item(
                id=f"q{number}",
                category="abc"[number % 3],
                group=group and group(number),
                question=f"Question {number}?",
                answer=f"Answer {number}.",
                tags={"truth": int(truth)},
                verdicts=[Verdict(judge="j", score=float(truth != errs))],
            )
        )
    return Run(name=name, items=items, judges={"j": JudgeRecord(name="j")}, primary="j")


def audited(run, ids=None, **options):
    return audit([run], Labels(labelled(run, ids)), **options)


def files(write, run, ids=None):
    said = [{"id": key, "rater": "ann", "label": truth} for key, truth in truths(run).items() if not ids or key in ids]
    return write("run.jsonl", flat_rows(run)).name, "--labels", write("labels.jsonl", said).name


def printed(cli, step):
    return cli(*shlex.split(step.partition(": judges ")[2]))


def test_a_coin_is_unfit_and_is_called_no_better_than_chance():
    result = audited(judged_run(200, 0.5, 0.5))
    [found] = result.fitness
    assert result.judges["j"].fit == found.fit == "unfit"
    assert "no more often than chance" in found.reason
    assert f"passes {result.judges['j'].false_accept * 100:.0f} of every 100 wrong answers" in found.reason
    assert result.findings[0].code == "unfit-judge"


def test_the_limit_decides():
    run = judged_run(1500, 0.12, 0.02)
    assert [audited(run, max_error=limit).judges["j"].fit for limit in (0.2, 0.12, 0.05)] == [
        "fit",
        "undecided",
        "unfit",
    ]


@pytest.mark.slow
def test_a_category_is_named_only_where_the_judge_is_clearly_worse():
    worse = audited(judged_run(900, lambda number: 0.5 if number % 3 == 1 else 0.05, 0.03)).fitness[0]
    assert (worse.worse.name, worse.worse.error) == ("b", "false_accept")
    assert 'clearly worse on the "b" items' in worse.reason
    named = [audited(judged_run(300, 0.2, 0.2, seed=seed), details=False).fitness[0].worse for seed in range(60)]
    assert sum(map(bool, named)) <= 5


@pytest.mark.slow
def test_as_many_more_labels_as_it_asks_for_mostly_decide():
    decided = []
    for seed in range(12):
        run = judged_run(1200, 0.06, 0.06, seed=seed)
        order = draw(run).order
        first = audited(run, set(order[:40]), details=False).fitness[0]
        if first.fit == "undecided":
            decided.append(audited(run, set(order[: 40 + first.needed]), details=False).fitness[0].fit == "fit")
    assert len(decided) > 5
    assert sum(decided) >= len(decided) / 2


def _in_few_groups(seed):
    rates = np.random.default_rng(seed).beta(1.05, 3.95, 8)  # Their mean is 0.21.
    return [judged_run(400, lambda n: rates[n % 8], 0, seed=seed, group=lambda n: f"g{n % 8}")], None


def _twice(seed):
    run = judged_run(40, 0.21, 0, seed=seed)
    frozen = run.with_verdicts(JudgeRecord(name="f", hash="f" * 64), [item.verdicts[0] for item in run.items])
    frozen = frozen.model_copy(update={"judges": {"f": frozen.judges["f"]}, "primary": "f"})
    changed = frozen.items[0].model_copy(update={"answer": "Another."})
    return [frozen, frozen.with_items([changed, *frozen.items[1:]]).model_copy(update={"name": "again"})], None


def _sampled(seed):
    run = judged_run(500, 0.21, 0.01, seed=seed, right=0.8)
    return [run], set(draw(run, 1).order[:90])


@pytest.mark.slow
@pytest.mark.parametrize(
    "design",
    [lambda seed: ([judged_run(33, 0.21, 0, seed=seed)], None), _in_few_groups, _twice, _sampled],
    ids=["a dozen wrong answers", "errors in few groups", "the same answers in two runs", "a sample"],
)
def test_a_judge_just_past_the_limit_is_seldom_called_fit(design):
    fits = 0
    for seed in range(100):
        runs, ids = design(seed)
        labels = Labels(label for run in runs for label in labelled(run, ids))
        fits += audit(runs, labels, details=False).fitness[0].fit == "fit"
    assert fits <= 5


def test_labels_picked_by_hand_give_no_verdict_but_say_how_many_more_are_needed(cli, write):
    run = invented_run(300)
    mistakes = [item.id for item in run.items if item.score("lenient") != item.tags["truth"]][:6]
    arguments = files(write, run, set(mistakes))
    result = cli("audit", *arguments, "--json").json
    assert result["judges"]["lenient"]["fit"] == "undecided"
    text, wanted = cli("audit", *arguments).text, result["runs"][0]["wanted"]
    assert text.startswith("lenient cannot be checked yet")
    assert f"Label about {wanted} more" in text
    assert not re.search("too strict|too lenient|leniency|judges tune", text)
    waiting = [item_id for item_id in draw(run).order if item_id not in mistakes]
    assert audited(run, {*mistakes, *waiting[:wanted]}).runs[0].estimate
    assert not audited(run, {*mistakes, *waiting[: wanted - 1]}).runs[0].estimate
    assert cli("audit", *arguments, "--fail-on", "unproven-judge").status == 1
    assert "cannot be checked" in cli("audit", *arguments, "--fail-on", "unfit-judge").text


def test_labels_that_one_run_only_borrows_do_not_enter_the_verdict():
    first = judged_run(300, 0.02, 0.02)
    first = first.with_verdicts(JudgeRecord(name="f", hash="f" * 64), [item.verdicts[0] for item in first.items])
    kept = [item.tags["truth"] != item.score("j") for item in first.items]
    items = [
        one if same else one.model_copy(update={"answer": "New."}) for one, same in zip(first.items, kept, strict=True)
    ]
    second = first.with_items(items).model_copy(update={"name": "second"})
    found = next(one for one in audit([first, second], Labels(labelled(first))).fitness if one.judge == "f")
    assert (found.fit, found.runs) == ("fit", ["run"])


@pytest.mark.parametrize(("rates", "statuses"), [((0.02, 0.02), (0, 0)), ((0.5, 0), (1, 0)), ((0.2, 0), (0, 1))])
def test_the_gate_follows_the_verdict(cli, write, rates, statuses):
    arguments = files(write, judged_run(300, *rates))
    found = tuple(cli("audit", *arguments, "--fail-on", code).status for code in ("unfit-judge", "unproven-judge"))
    assert found == statuses


def test_the_step_for_an_unfit_judge_works_as_printed(cli, write, server, freeze):
    arguments = files(write, invented_run(400))
    [found] = cli("audit", *arguments, "--max-error", "5", "--json").json["fitness"]
    assert found["fit"] == "unfit"
    assert "offline cannot be trusted" in printed(cli, found["next_step"]).text

    freeze("j")
    run = vague_run(150)
    server.script = Pupil()
    judges.save_run(judges.rescore(run, "j").run, "my run.json")
    write("my labels.jsonl", [{"id": item.id, "label": item.tags["truth"]} for item in run.items])
    result = cli("audit", "my run.json", "--labels", "my labels.jsonl", "--rater", "Ann Lee", "--json").json
    [step] = (one["next_step"] for one in result["fitness"] if one["fit"] == "unfit")
    assert "calls would be made" in printed(cli, step).text


def test_labels_from_a_file_are_stored_before_more_are_given(cli, write):
    run = invented_run(300)
    arguments = files(write, run, set(draw(run).order[:30]))
    [found] = cli("audit", *arguments, "--json").json["fitness"]
    assert printed(cli, found["next_step"]).status == 0
    assert cli("audit", "run.jsonl", "--json").json["fitness"][0]["labels"] == 30


def test_in_every_row_leniency_is_the_judge_less_people(cli, write, workspace):
    run = invented_run(400)
    for item in run.items[::9]:
        item.expect = "abstain"
    for item in run.items[::50]:
        item.verdicts = []
    judges.save_run(run, "run.json")
    ids = set(draw(run).order[:200])
    labels = write("labels.jsonl", [{"id": key, "rater": "ann", "label": truths(run)[key]} for key in ids])
    result = cli("audit", "run.json", "--labels", labels, "--json", "--csv", "tables.csv").json
    people, scores, judge = (
        result["runs"][0]["estimate"],
        result["runs"][0]["scores"]["lenient"],
        result["judges"]["lenient"],
    )
    assert judge["leniency"] == pytest.approx(scores["score"] - people["score"])
    for name, part in people["categories"].items():
        assert judge["categories"][name]["leniency"] == pytest.approx(
            scores["categories"][name]["score"] - part["score"]
        )
    with (workspace / "tables.csv").open(encoding="utf-8-sig") as file:
        table = [row for row in csv.DictReader(file) if row["table"] == "Scores"]
    assert [row["category"] for row in table] == ["a", "b", "overall", "abstention", "macro average"]
    for row in (row for row in table if row["leniency"]):
        assert float(row["leniency"]) == pytest.approx(float(row["lenient (%)"]) - float(row["people (%)"]), abs=0.11)


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "least"), [(0, 93), (32, 92), (8, 85)])
def test_the_published_intervals_cover_the_truth_for_new_questions(groups, least):
    """Groups differ in how hard they are, and in how lenient the judge is. Eight may all miss its worst side."""
    held = {"people": 0, "leniency": 0, "category": 0}
    for seed in range(100):
        generator = np.random.default_rng(seed)
        hard, lenient = (generator.beta(2, 2, groups), generator.beta(1, 4, groups)) if groups else ([0.5], [0.2])
        run = judged_run(320, 0, 0, group=(lambda n: f"g{n % groups}") if groups else None)
        for number, item in enumerate(run.items):
            item.tags["truth"] = int(generator.random() < hard[number % len(hard)])
            item.verdicts[0].score = float(item.tags["truth"] or generator.random() < lenient[number % len(hard)])
        found = audited(run, set(draw(run).order[:80]), details=False).runs[0]
        score = found.scores["j"]
        for name, (low, high), truth in (
            ("people", found.estimate.full_interval, 0.5),
            ("leniency", score.leniency.interval, 0.1),
            ("category", score.categories["a"].leniency.interval if score.categories["a"].leniency else (-1, 1), 0.1),
        ):
            held[name] += low <= truth <= high
    assert min(held.values()) >= least, held


def test_with_every_item_labelled_peoples_interval_is_that_of_any_score():
    run = judged_run(200, 0, 0, group=lambda number: f"g{number % 7}")
    assert audited(run).runs[0].estimate.full_interval == pytest.approx(judges.show(run).group_interval)


def test_with_three_judges_the_short_report_leaves_leniency_to_the_details(cli, data):
    files = [data / "nq301" / f"{name}.jsonl" for name in ("gpt-4", "bem", "davinci")]
    arguments = "audit", *files, "--labels", data / "nq301" / "human.csv"
    short = cli(*arguments).text
    assert "45.0%" in short and "-9.7" not in short and "eniency" not in short
    assert "-9.7" in cli(*arguments, "--details").text


def test_the_sentence_to_paste_and_the_one_table_use_the_group_interval(cli, data):
    arguments = "audit", data / "nq301" / "gpt-4.jsonl", "--labels", data / "nq301" / "human.csv"
    run = cli(*arguments, "--json").json["runs"][0]
    low, high = run["estimate"]["full_interval"]
    assert run["publish"]["sentence"] == (
        f"gpt-4 scores 54.7% (95% interval by group {low * 100:.1f}–{high:.1%}) on 1,489 items, all labelled by 3 "
        "people. The judge gpt-4 (unfrozen) gives 51.6% on the 1,487 that it judged and agrees with the labels on "
        "84.8% (kappa 0.70)."
    )
    latex, score = cli(*arguments, "--latex").out, run["scores"]["gpt-4"]
    assert latex.count(r"\begin{table}") == 1
    plain, by_group = (rf"{score[key][0] * 100:.1f}\textendash{{}}" for key in ("interval", "group_interval"))
    assert by_group in latex
    assert plain not in latex


def test_the_chart_withholds_what_the_table_withholds(cli, write, workspace):
    run = invented_run(300)
    for item in run.items[:12]:
        item.category = "rare"
    ids = set(draw(run).order[:80])
    assert cli("audit", *files(write, run, ids), "--html", "audit.html").status == 0
    labels = re.findall(r'<div class="label">(.*?)</div>', (workspace / "audit.html").read_text())
    assert any(re.fullmatch(r"a \(\d+ labels\)", label) for label in labels)
    assert not any(label.startswith("rare") for label in labels)


def test_a_gap_that_is_not_the_difference_of_the_scores_says_why(cli, write):
    a = invented_run(300, name="a")
    b = a.with_items([*a.items[:200], *invented_run(300, seed=5).items[200:]]).model_copy(update={"name": "b"})
    for run in (a, b):
        write(f"{run.name}.jsonl", flat_rows(run))
    said = [
        {"run": run.name, "id": key, "rater": "ann", "label": truths(run)[key]}
        for run in (a, b)
        for key in random.Random(run.name).sample(sorted(truths(run)), 120)
    ]
    said = list({(row["id"] if int(row["id"][1:]) < 200 else (row["run"], row["id"])): row for row in said}.values())
    text = cli("audit", "a.jsonl", "b.jsonl", "--labels", write("labels.jsonl", said), "--random-sample").text
    assert re.search(r"a gap of [-+][\d.]+ points \(.*?\), from .*?; quote this and not the [-+][\d.]+ between", text)


def test_grades_on_two_scales_are_compared_only_by_their_order(cli, data):
    result = cli("audit", data / "mtrag" / "gpt-4o.jsonl", "--labels", data / "mtrag" / "human.csv", "--json").json
    found = result["judges"]["ragas"]["axes"]["faithfulness"]
    assert (found["alpha"], found["leniency"], found["replacement"], found["fit"]) == (None, None, None, "undecided")
    assert found["spearman"] == pytest.approx(0.635, abs=1e-3)


def test_the_correction_for_several_raters_is_scipys():
    for p_values in np.random.default_rng(0).beta(0.3, 6, (50, 6)):
        assert discoveries(list(p_values)) == sum(false_discovery_control(p_values, method="by") <= 0.05)


def test_a_judge_that_skips_the_hard_answers_is_not_fit_and_the_sentence_says_what_it_judged():
    run = judged_run(300, 0, 0)
    skipped = [item for item in run.items if not item.tags["truth"]][::2]
    for item in skipped:
        item.verdicts = [Verdict(judge="j", status="unparsed")]
    result = audited(run)
    assert result.judges["j"].fit == result.judges["j"].systems["run"].fit == "undecided"
    assert f"no verdict on {len(skipped)} labelled items" in result.fitness[0].reason
    assert f"on the {300 - len(skipped)} that it judged" in result.runs[0].publish.sentence
    for item in skipped[2:]:
        item.verdicts = [Verdict(judge="j", score=0)]
    assert audited(run).judges["j"].fit == "fit"


def test_a_step_keeps_the_options_that_decide_the_verdict(cli, write):
    options = "--max-error", "10", "--half", "test"
    [found] = cli("audit", *files(write, judged_run(300, 0.5, 0.5)), *options, "--json").json["fitness"]
    again = cli(*shlex.split(found["next_step"].partition(": judges ")[2]), "--json").json
    assert (again["half"], again["fitness"][0]["max_error"]) == ("test", 0.1)


def test_a_notebook_shows_the_verdict_and_peoples_score():
    result = audited(judged_run(200, 0.5, 0.5))
    overall = result.to_frame().iloc[0]
    assert "unfit" in repr(result)
    assert (overall["fit"], overall["people"]) == ("unfit", result.runs[0].estimate.score)


def test_the_sentence_counts_the_raters_of_its_own_run():
    old, new = judged_run(20, 0, 0, name="old"), judged_run(20, 0, 0, name="new")
    for item in new.items:
        item.answer += " Again."
    result = audit([old, new], Labels([*labelled(old), *labelled(old, rater="bo"), *labelled(new)]))
    assert [re.search(r"by \d \w+", run.publish.sentence)[0] for run in result.runs] == ["by 2 people", "by 1 person"]
