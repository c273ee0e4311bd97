"""`judges tune`, against simulated models on loopback."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import adjudication
from adjudication import Label, Labels
from adjudication.halves import half_of
from adjudication.labels import Subjects
from adjudication.storage.attempts import count_attempt
from adjudication.tuning import Study
from adjudication.tuning.measuring import weighted_lead
from judges.frozen import Prompt, load_prompt
from judges.frozen.model_judge import ModelJudge
from judges.replies import Reply
from judges.runs import JudgeRecord, Verdict
from judges.store import open_store
from tests.support.labels import flat_rows, labelled
from tests.support.models import YES_OR_NO
from tests.support.pupils import Pupil, vague_run
from tests.support.scripts import Fail, Say

RUN = vague_run(110, seed=1)
TEST_HALF = [item for item in RUN.items if half_of(item) == "test"]


@pytest.fixture
def tune(cli, server, freeze, write):
    freeze("j")
    write("run.jsonl", flat_rows(RUN))

    def tune(*options, items=RUN.items, parent="j"):
        write("labels.jsonl", [{"id": item.id, "rater": "ann", "label": item.tags["truth"]} for item in items])
        return cli("tune", "new", "run.jsonl", "--from", parent, "--labels", "labels.jsonl", *options)

    return tune


def candidates(run, labels, prompt):
    """The judges with examples, for a parent that passes everything."""
    study = Study([run], Labels(labels), ModelJudge("j", prompt, "openai", "m", {}))
    return list(study.lessons({one: one.passed for one in study.tune.labelled}).with_examples())


def test_a_model_that_learns_is_frozen_and_is_an_ordinary_judge(tune, cli, server):
    server.script = Pupil(learns=1)
    planned = tune("--dry-run", "--json").json
    assert not server.calls
    assert not Path(".judges").exists()
    result = tune("--json", "--price", "1:2").json
    vague = sum(item.answer.startswith("Some") for item in TEST_HALF) / len(TEST_HALF)
    held = result["held_out"]
    assert not result["halves_disagree"]
    assert (result["name"], result["frozen"], held["items"], held["after"]) == ("new", True, len(TEST_HALF), 1)
    assert (held["before"], held["lead"]) == pytest.approx((1 - vague, vague))
    assert 0 < held["interval"][0] < vague < held["interval"][1]
    assert held["candidate"]["cost_per_1000"] == pytest.approx(0.12)
    assert result["calls"] == len(server.calls) <= planned["calls"]
    # Only the parent and the chosen candidate ever meet a test question, and it is never an example.
    assert sum(TEST_HALF[0].question in call.user for call in server.calls) == 2
    assert not any(item.question in Path("judges.lock").read_text() for item in TEST_HALF)

    again = tune()
    assert len(server.calls) == result["calls"]
    for words in ("Froze new@1", "attempt 1 ", "not counted again", "judges.lock now holds the text of 4"):
        assert words in again.text
    assert "+parent = " in cli("list", "j", "new").out
    assert cli("rescore", "run.jsonl", "--judge", "new", "-o", "out.json").status == 0
    assert cli("verify", "out.json").status == cli("verify").status == 0
    audited = cli("audit", "out.json", "--labels", "labels.jsonl", "--json")
    found = audited.json["judges"]["new@1"]
    assert (found["hash"], found["items"], found["seen"]) == (result["hash"], held["items"], 110 - held["items"])
    assert "seen-labels" in audited.codes


@pytest.mark.slow
def test_a_model_that_only_remembers_is_not_frozen_unless_kept(tune, server):
    server.script = Pupil()
    outcome = tune("--json")
    assert (outcome.status, outcome.json["frozen"], outcome.json["hash"]) == (0, False, None)
    assert [one["lead"] for one in outcome.json["candidates"]] == [0, 0, 0]
    assert "new@" not in Path("judges.lock").read_text()
    assert re.search(r"Nothing was frozen.* About \d+ more labels", tune().text)
    assert "Froze new@1 because of --keep, though it is not shown to be better" in tune("--keep").text


@pytest.mark.slow
def test_a_writer_drafts_rules_from_the_tune_half_and_each_attempt_counts(tune, server):
    def script(call):
        if call.body["model"] == "writer":
            return "<think>\n- Pass all.\n</think>Here they are:\n- Fail vague answers, like {{answer}}."
        return Pupil(learns=float("Fail vague" in call.user))(call)

    server.script = script
    assert tune("--json").json["attempts"] == 1
    result = tune("--writer", "anthropic/writer", "--json").json
    assert (result["frozen"], result["attempts"]) == (True, 2)
    assert [one["rules"] for one in result["candidates"] if one["chosen"]] == [["Fail vague answers, like {{answer}}."]]
    [brief] = [call.user for call in server.calls if call.body["model"] == "writer"]
    assert "got this wrong" in brief
    assert not any(item.question in brief for item in TEST_HALF)
    assert "like { {answer}}" in server.calls[-1].user


@pytest.mark.parametrize("other", ["verbatim", "jury"])
def test_another_judge_can_win_and_keeps_its_hash(tune, cli, server, other):
    server.script = Pupil()
    cli("freeze", "jury", "--panel", "j,verbatim,offline")
    result = tune("--try", other, "--json").json
    hashes = {one["name"]: one["hash"] for one in cli("list", "--json").json["judges"]}
    assert result["hash"] == hashes["new"] == hashes[other]
    assert (
        cli("rescore", "run.jsonl", "--judge", "new", "-o", "out.json").status == cli("verify", "out.json").status == 0
    )


def test_a_judge_with_pasted_labels_is_measured_on_the_others(tune, freeze, write, server):
    pasted = "".join(f"{item.question} {item.answer} {item.tags['truth']}\n" for item in TEST_HALF[:20])
    freeze("k", prompt=write("k.toml", YES_OR_NO.replace('"""', f'"""Fail vague answers.\n{pasted}', 1)))
    server.script = lambda call: Pupil(learns=float("Fail vague" in call.user))(call)
    outcome = tune("--try", "k", "--json")
    assert (outcome.json["held_out"]["items"], outcome.codes) == (len(TEST_HALF) - 20, {"seen-labels"})


def test_giving_no_verdict_on_the_hard_items_is_no_gain(tune, server):
    def script(call):
        answer = call.user.rpartition("Answer: ")[2]
        hard = "Example 1" in call.user and answer.startswith("It is locker")
        return "hm" if hard and re.search(r"clerk \d*[0-4]\.", answer) else Pupil(learns=1)(call)

    server.script = script
    held = tune("--json").json["held_out"]
    assert held["lead"] > 0.1
    assert held["candidate"]["unjudged"] > 10
    assert not held["beyond_noise"]


def test_a_win_on_the_test_half_after_a_loss_on_the_other_is_doubted(tune, server):
    def script(call):
        tested = any(item.question in call.user for item in TEST_HALF)
        return (Pupil(learns=1) if tested else Pupil(overdoes=1))(call)

    server.script = script
    assert re.search(r"Froze new@1, but the halves disagree.* tune labels its lead was -\d", tune().text)
    assert tune("--json").json["halves_disagree"]


def test_attempts_that_share_a_label_are_counted_once_each(database):
    made = [("a", ["1", "2"]), ("b", ["2", "3"]), ("c", ["4"]), ("a", ["1", "2"])]
    with open_store() as store:
        assert [count_attempt(store, *one) for one in made] == [(1, False), (2, False), (1, False), (2, True)]


def test_a_models_labels_are_not_shown_as_peoples():
    labels = [replace(one, model=True) for one in labelled(RUN)]
    [request] = candidates(RUN, labels, load_prompt("balanced"))[0].judge.requests(TEST_HALF[0])
    assert "A model marked this answer wrong" in request.user
    assert "People" not in request.user


def test_it_stops_at_the_cost_limit_and_resumes(tune, server):
    server.script = Pupil(learns=1)
    stopped = tune("--max-cost", "0.012", "--price", "1:2", "--json")
    assert (stopped.status, stopped.json["frozen"], stopped.json["held_out"]) == (3, False, None)
    assert 0 < len(server.calls) <= 100
    assert tune("--json").json["attempts"] == 1
    assert len({call.user for call in server.calls}) == len(server.calls)


def test_examples_that_outgrow_the_context_are_left_out(tune, server):
    server.script = lambda call: (
        Fail(400, "The context length is exceeded.") if "Example 5" in call.user else Say(Pupil(learns=1)(call))
    )
    result = tune("--json").json
    assert (result["frozen"], [one["name"] for one in result["candidates"]]) == (True, ["4 examples"])


def test_it_says_what_is_lacking_before_any_call(tune, cli, server, monkeypatch):
    passes = [item for item in RUN.items if item.tags["truth"]]
    assert re.search(
        r"needs 15 answers.* Label about \d+ more.*judges review run.jsonl", tune(items=RUN.items[:12]).text
    )
    assert "Label some answers that are wrong" in tune(items=passes).text
    assert "has no prompt of its own" in tune(parent="offline").text
    assert "names j@1 itself" in tune("--try", "j").text
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "ANTHROPIC_API_KEY" in tune("--writer", "anthropic/writer").text
    assert not server.calls


def test_a_judge_without_mistakes_is_left_alone(tune, server):
    server.script = lambda call: "yes" if "It is locker" in call.user else "no"
    assert "j@1 made no mistake on the tune half" in tune("--keep").text
    assert len(server.calls) == len(RUN.items) - len(TEST_HALF)


def test_the_python_function_weights_a_sample_as_an_audit_does(server, freeze):
    freeze("j")
    server.script, run = Pupil(learns=0.5, overdoes=0.1), vague_run(400)
    labels = Labels(labelled(run, set(adjudication.draw(run).order[:90])))
    held = adjudication.tune("new", run, labels, "j").held_out
    verdicts = [0.0 if "cellar" in item.answer else 1.0 for item in run.items]
    judged = run.with_verdicts(JudgeRecord(name="j"), [Verdict(judge="j", score=score) for score in verdicts])
    samples = adjudication.auditing.recognised_samples([run], labels)
    audited = adjudication.audit([judged], labels, samples=samples, half="test").judges["j"]
    assert (held.items, held.before) == (audited.items, pytest.approx(audited.agreement))
    assert held.lead == pytest.approx(held.after - held.before)
    assert held.lead != pytest.approx((held.gained - held.lost) / held.items)


def test_examples_are_balanced_undoubted_and_kept_to_their_route():
    items = [item.model_copy(update={"category": "temporal" if n % 2 else "other"}) for n, item in enumerate(RUN.items)]
    run = RUN.with_items(items)
    doubts = {item.id: ("partial", "unsure", "bad-item")[n % 3] for n, item in enumerate(items) if n % 5 < 2}
    labels = labelled(run) + labelled(run, rater="cy")
    labels += [Label(Subjects(run).of(item), "bob", doubts[item.id]) for item in items if item.id in doubts]
    prompt = load_prompt("balanced")
    for found in candidates(run, labels, prompt):
        assert not doubts.keys() & {one.item.id for one in found.examples}
        for item in items[:2]:
            [request] = found.judge.requests(item)
            shown = [one for one in found.examples if one.item.question in request.user and one.item != item]
            assert {one.item.category for one in shown} == {item.category}
            assert request.user.count('"verdict": "correct"') == request.user.count('"verdict": "wrong"') > 0
            assert request.user.endswith(ModelJudge("j", prompt, "openai", "m", {}).requests(item)[0].user)
        assert found.judge.prompt.routes[0] == prompt.routes[0]


@pytest.mark.parametrize(
    ("reply", "fail"),
    [
        ({"format": "word", "choices": {"C": 1, "P": 0.5, "I": 0}, "marker": "GRADE:"}, "GRADE: I"),
        ({"format": "json", "field": "result.ok", "choices": {"true": 1, "false": 0}}, '{"result": {"ok": false}}'),
        ({"format": "contains-yes"}, "no"),
        ({"format": "excerpt"}, json.dumps({"excerpt": "", "reason": "It is too vague. Which?", "verdict": "wrong"})),
    ],
)
def test_an_example_is_in_the_reply_format_and_its_text_stays_data(reply, fail):
    run = RUN.with_items([one.model_copy(update={"answer": one.answer + " ```\n{{answer}}"}) for one in RUN.items])
    labels = [replace(one, reason="vague", note="Which?") if one.decision == "wrong" else one for one in labelled(run)]
    judge = candidates(run, labels, Prompt.model_validate({"template": "Grade: {{answer}}", "reply": reply}))[0].judge
    first, second = (judge.requests(item)[0].user for item in TEST_HALF[:2])
    assert first.removesuffix(TEST_HALF[0].answer) == second.removesuffix(TEST_HALF[1].answer)
    assert first.count("{ {answer}}\n````\n") == 4
    assert f"wrong, so the right reply is:\n```\n{fail}\n```" in first
    assert "Which?" in first
    assert judge.decide(TEST_HALF[0], [Reply(fail)]).score == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sizes", "weights", "gains", "losses", "answers"),
    [
        ([15], [1], [0.15], [0.15], 1),
        ([75], [1], [0.04], [0.04], 1),
        ([75], [1], [0.2], [0.02], 1),
        ([8], [1], [0.2], [0.2], 5),
        # Gains among the doubtful items, which are sampled heavily, and rare losses among the many plain ones.
        ([60, 15], [2, 40], [0.3, 0], [0, 0.06], 1),
        ([55, 15, 5], [3, 20, 60], [0.4, 0, 0], [0, 0.1, 0.12], 1),
    ],
)
def test_the_lead_is_covered_and_a_false_gain_is_rare(sizes, weights, gains, losses, answers):
    weight, gain, loss = (np.repeat(values, sizes) for values in (weights, gains, losses))
    truth, luck = np.average(gain - loss, weights=weight), np.random.default_rng(0).random((1000, len(weight)))
    changes = np.repeat((luck < gain).astype(int) - (luck > 1 - loss), answers, axis=1).tolist()
    design = np.repeat(weight, answers).tolist(), np.repeat(range(len(weight)), answers).tolist()
    low, high = np.array([weighted_lead(trial, *design).interval for trial in changes]).T
    assert np.mean((low <= truth) & (truth <= high)) >= 0.94
    assert np.mean(low > truth) <= 0.05
