"""A judge on two runs: whether it favours one, and whether people see the gap the other way."""

import random

import numpy as np
import pytest

from adjudication import Labels, audit, compare, draw, draw_pairs
from adjudication.auditing.evidence import Evidence, audited_judges
from adjudication.auditing.favour import favours
from adjudication.sampling import pairs_of, populations
from adjudication.sampling.basis import Sampling
from judges import save_run
from judges.runs import Item, JudgeRecord, Run, Verdict
from tests.support.labels import flat_rows, invented_run, labelled, truths

FROZEN = JudgeRecord(name="j@1", hash="abc")


def system(name, right, fooled, *, size=300, padding=0, judge=FROZEN, seed=0):
    """`fooled` is the judge's chance of passing a wrong answer, or a function of its category and its padding."""
    chance, items = random.Random(f"{name}{seed}"), []
    for n in range(size):
        truth, category = chance.random() < right, "abc"[n % 3]
        extra = chance.choice(padding) if isinstance(padding, list) else padding
        passed = truth or chance.random() < (fooled(category, extra) if callable(fooled) else fooled)
        items.append(
            Item(
                id=f"q{n}",
                category=category,
                question=f"What lay in chest {n}?",
                references=["copper"],
                answer=f"{name} says {'copper' if truth and n % 2 else 'metal'}{' indeed' * extra}",
                tags={"truth": int(truth)},
                verdicts=[Verdict(judge=judge.name, score=float(passed))],
            )
        )
    return Run(name=name, items=items, judges={judge.name: judge}, primary=judge.name)


def all_labels(*runs):
    return Labels(label for run in runs for label in labelled(run))


def favours_of(runs, labels, seed=1):
    found = populations(runs)
    return list(favours(Evidence(found, labels, Sampling(seed=seed)), audited_judges(found)))


def messages(result):
    return {finding.code: finding.message for finding in result.findings}


def test_gives_each_runs_figures_and_leads_with_peoples_dissent(cli, write, workspace):
    a, b = system("a", 0.5, 0.6, padding=40), system("b", 0.68, 0)
    for run in (a, b):
        write(f"{run.name}.jsonl", [{"id": i.id, "run": run.name, "label": i.tags["truth"]} for i in run.items])
        (workspace / "runs").mkdir(exist_ok=True)
        save_run(run, workspace / "runs" / f"{run.name}.json")
        cli("labels", "import", f"{run.name}.jsonl", "--run", f"runs/{run.name}.json", "--rater", "ann")
    result = cli("audit", "runs/a.json", "runs/b.json", "--json").json
    systems, leniency = result["judges"]["j@1"]["systems"], np.mean([i.score("j@1") - i.tags["truth"] for i in a.items])
    assert (systems["a"]["leniency"], systems["b"]["leniency"]) == pytest.approx((leniency, 0))
    assert [finding["code"] for finding in result["findings"]] == ["unfit-judge", "people-disagree", "favours-system"]
    shown = cli("audit", "runs/a.json", "runs/b.json").text
    assert shown.startswith("j@1 cannot be trusted") and "People disagree with j@1: they put b above a." in shown
    assert "j@1 favours a" in shown and "goes with answer length" in shown
    compared = cli("compare", "runs/a.json", "runs/b.json", "--fail-on", "people-disagree")
    assert compared.status == 1 and compared.text.startswith("People disagree with the judge: they put B above A.")
    assert "Cause: the system" not in compared.text and "no sign of a lenient judge" not in compared.text


def test_gaps_of_opposite_signs_that_are_both_noise_raise_nothing():
    a, b = system("a", 0.6, 0.1, seed=2), system("b", 0.6, 0.1, seed=2)
    for item in [item for item in b.items if item.tags["truth"]][: max(0, gain(a, b) - 1)]:
        item.tags["truth"] = 0
    for item in [item for item in b.items if not item.tags["truth"]][: max(0, 1 - gain(a, b))]:
        item.tags["truth"] = 1
    for first, second in zip(a.items, b.items, strict=True):
        second.verdicts = first.verdicts
    next(item for item in b.items if item.score("j@1")).verdicts = [Verdict(judge="j@1", score=0)]
    result = compare(a, b, all_labels(a, b))
    assert result.gap < 0 < result.corrected.value
    assert "people-disagree" not in messages(result)


def gain(a, b):
    return sum(second.tags["truth"] - first.tags["truth"] for first, second in zip(a.items, b.items, strict=True))


def test_names_what_the_favour_goes_with_only_where_the_data_shows_it():
    def only(a, b):
        (found,) = favours_of([b, a], all_labels(a, b))
        assert (found.favoured, found.beyond_noise) == ("a", True)
        return found.words is not None, list(found.categories)

    def by_length(_, extra):
        return 0.8 * (extra > 0)

    mixed = [0, 0, 40]
    assert only(system("a", 0.5, 0.5, padding=mixed), system("b", 0.5, 0, padding=mixed)) == (False, [])
    assert only(system("a", 0.5, lambda name, _: 0.9 * (name == "c")), system("b", 0.5, 0)) == (False, ["c"])
    assert only(system("a", 0.5, by_length, padding=[0, 40, 40, 40]), system("b", 0.5, by_length, padding=mixed))[0]


def test_unfrozen_namesakes_are_tested_with_a_caveat_and_other_judges_are_not():
    a, b = system("a", 0.5, 0.6, judge=JudgeRecord(name="j")), system("b", 0.5, 0, judge=JudgeRecord(name="j"))
    assert "two different judges" in messages(audit([a, b], all_labels(a, b)))["favours-system"]
    b = system("b", 0.5, 0, judge=JudgeRecord(name="k"))
    assert favours_of([a, b], all_labels(a, b)) == []


def test_pairs_of_runs_are_corrected_for_their_number():
    runs = [system(name, 0.5, fooled) for name, fooled in zip("abc", (0.1, 0.1, 0.6), strict=True)]
    found = {frozenset((one.favoured, one.other)): one for one in favours_of(runs, all_labels(*runs))}
    assert {"".join(sorted(names)) for names, one in found.items() if one.beyond_noise} == {"ac", "bc"}
    assert found[frozenset("ac")].p_holm > favours_of(runs[::2], all_labels(*runs))[0].p_holm


@pytest.mark.slow
@pytest.mark.parametrize("sampled", ["runs", "pairs"])
def test_the_favours_interval_covers_from_samples(sampled):
    a, b = system("a", 0.5, 0.5, size=240), system("b", 0.6, 0.1, size=240)
    truth, covered = favours_of([a, b], all_labels(a, b))[0].difference.value, []
    for seed in range(12):
        if sampled == "runs":
            ids = [set(draw(run, seed).order[:80]) for run in (a, b)]
        else:
            pairs = pairs_of(populations([a, b]))
            ids = [set(draw_pairs(pairs.first.run, pairs.second.run, seed).order[:80])] * 2
        (found,) = favours_of([a, b], Labels([*labelled(a, ids[0]), *labelled(b, ids[1])]), seed)
        low, high = found.difference.interval
        covered.append(found.representative and found.favoured == "a" and low <= truth <= high and high - low < 0.4)
    assert np.mean(covered) >= 0.9


def test_show_gives_peoples_score_or_grades_once_there_are_labels(cli, write):
    run = invented_run(200)
    path, order = write("run.jsonl", flat_rows(run)), draw(run).order

    def shown_after(rows):
        cli("labels", "import", write("ann.jsonl", rows), "--run", path)
        return cli("show", path).text

    assert cli("show", path, "--json").json["people"] is None
    assert "on 1 of 200 items. They are not yet a sample of the run. Label about" in shown_after(
        [{"id": order[-1], "label": 1}]
    )
    assert "may not represent the run: tone 4.00" in shown_after([{"id": order[-1], "axis": "tone", "label": 4}])
    shown = shown_after([{"id": key, "label": truths(run)[key]} for key in order[:60]])
    estimate = cli("audit", path, "--json").json["runs"][0]["estimate"]
    assert f"People would give {estimate['score']:.1%} (95% interval" in shown
    assert cli("show", path, "--judge", "verbatim", "--json").json["people"]["estimate"] == estimate


def test_a_sample_is_no_surer_of_a_judge_than_all_the_labels():
    run = system("a", 0.5, 0.6)
    for item in run.items:
        item.answer = f"{item.id} is {'copper' if item.tags['truth'] else 'wood'}"
    sampled, whole = (
        audit([run], Labels(labelled(run, ids))).judges["j@1"].intervals["leniency"]
        for ids in (set(draw(run).order[:150]), set(draw(run).order))
    )
    assert np.ptp(sampled) > 0.95 * np.ptp(whole)


@pytest.mark.parametrize(("lost", "cause"), [(5, "none"), (7, "system")])
def test_no_part_of_a_gap_is_surer_than_the_flips_that_make_it(lost, cause):
    a, b = (system(name, 1, 0, size=60, judge=JudgeRecord(name="j")) for name in "ab")
    for item in (*a.items, *b.items):
        item.answer = "copper"
    for item in b.items[:lost]:
        item.answer, item.verdicts = "wood", [Verdict(judge="j", score=0)]
    result = compare(a, b, Labels([]))
    assert (result.cause, result.split.system.beyond_noise) == (cause, result.beyond_noise)


@pytest.mark.slow
def test_people_disagree_from_each_runs_own_sample():
    runs = a, b, _ = system("a", 0.45, 0.8), system("b", 0.75, 0), system("c", 0.75, 0)
    chosen = [{item.id for item in run.items[n::2]} for run, n in zip(runs, (0, 1, 1), strict=True)]
    labels = Labels(label for run, ids in zip(runs, chosen, strict=True) for label in labelled(run, ids))
    forth, back = (audit(two, labels, random=True).gap for two in ([a, b], [b, a]))
    assert forth.separate and forth.interval[0] < gain(a, b) / 300 < forth.interval[1]
    assert back.value == pytest.approx(-forth.value)
    assert [one.runs for one in audit(runs, labels, random=True).reversals] == [("a", "b"), ("a", "c")]
    samples = {one.key: one.draw(seed) for seed, one in enumerate(populations([a, b]))}
    queued = (labelled(run, set(one.order[:80])) for run, one in zip((a, b), samples.values(), strict=True))
    result = compare(a, b, Labels(label for own in queued for label in own), samples=samples)
    assert result.corrected.separate and result.findings[0].code == "people-disagree"
