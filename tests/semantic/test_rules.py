"""The judge and all that rests on it, with a scripted model."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import adjudication
import judges
from adjudication.labels import propose_excerpt
from adjudication.sampling import said_not_verbatim
from judges.replies import Reply
from judges.semantic import checkpoint, model
from judges.semantic.windows import gist, windows

FILLER = " ".join(f"The ferry on day {n} left at dawn and nobody minded." for n in range(40))
ENTAILS = {"ran away from the army": 0.95, "cycle": 0.99, "pedal": 0.8, "lantern": 0.2, "mare": 0.95, "flat": 0.99}


class Scripted:
    """Entailment goes by a phrase in the premise."""

    def __init__(self):
        self.pairs = []
        self.stop_at = None

    def probabilities(self, pairs):
        if self.stop_at and len(self.pairs) >= self.stop_at:
            raise KeyboardInterrupt
        self.pairs += pairs
        return {
            (text, claim): (max((p for cue, p in ENTAILS.items() if cue in text), default=0), 0.99 * ("49ers" in text))
            for text, claim in pairs
            if "ENDLESS" not in claim
        }


@pytest.fixture
def network(monkeypatch):
    scripted = Scripted()
    monkeypatch.setattr(model, "_network", lambda *arguments: scripted)
    monkeypatch.setattr(model.Entailer, "check", lambda self: None)
    return scripted


def row(answer, reference="by bicycle", **fields):
    return {"id": "q", "question": "How was it?", "reference": [reference], "answer": answer} | fields


def judged(*arguments, **fields):
    run = judges.rescore(judges.Run(items=[judges.Item(**row(*arguments, **fields))]), "semantic").run
    return run, run.items[0], run.items[0].verdict(run.primary)


def probe(run):
    return judges.show(run).ladder.items[0]


def test_the_built_in_judge_keeps_its_hash():
    assert (
        judges.find_judge("semantic@1").record.hash
        == "eace355644f97695c5c536a315a5e42d1ab8c1808950ee09816465ea960a7fa8"
    )


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("7", f"You cycled. {FILLER} The answer is -7."),
        ("C", "You cycled. Having ruled out C, I pick D."),
        ("Lisbon", "Maybe Paris. Maybe Lisbon. Maybe Madrid. You cycled there."),
        ("Lisbon", "You cycled on a holiday in Lisbon. But I am unable to answer this question. Please ask again."),
    ],
    ids=["sign", "option", "guesses", "refusal"],
)
def test_the_model_does_not_pass_again_what_the_rules_fail(network, reference, answer):
    assert (judged(answer, reference)[2].score, network.pairs) == (0, [])


def test_the_model_does_not_take_back_an_equal_number(network):
    assert (judged("9/4 by the 49ers", "2.25")[2].score, network.pairs) == (1, [])


def test_a_run_of_the_first_version_is_judged_again_under_the_bare_name(network):
    first = judges.rescore(judges.Run(items=[judges.Item(**row("It is -7.", "7"))]), "semantic@1").run
    second = judges.rescore(first, "semantic").run
    assert [run.items[0].score(run.primary) for run in (first, second)] == [1, 0]
    assert second.judge.hash == judges.find_judge("semantic@2").record.hash


def test_a_paraphrase_at_the_end_of_a_long_answer_passes_on_its_sentence(network):
    _, item, verdict = judged(f"{FILLER} You cycled. It rained.")
    assert (verdict.score, item.text[slice(*verdict.excerpt)]) == (1, "You cycled.")
    assert said_not_verbatim(item) and propose_excerpt(item) == verdict.excerpt


def test_an_unsure_paraphrase_fails_but_reaches_people(network):
    _, item, verdict = judged(f"{FILLER} You pedalled.")
    assert (verdict.score, verdict.excerpt) == (0, None) and 0.4 < verdict.probability < 0.5
    assert said_not_verbatim(item) and item.text[slice(*propose_excerpt(item))] == "You pedalled."


@pytest.mark.parametrize(
    ("answer", "reference", "fields", "score"),
    [
        ("You went by bicycle.", "by bicycle", {}, 1),
        ("You gave up red meat, but you still eat fish.", "red meats", {}, 1),
        ("You cycled, and not by tram.", "by tram", {}, 0),
        ("You cycled 12 km.", "40 km", {"question": "How far was it?"}, 0),
        ("You cycled on 3 May 2021.", "9 August 2021", {}, 0),
        ("You cycled.", "by bicycle", {"expect": "verbatim"}, 0),
        ("You cycled.", "by bicycle", {"expect": "abstain"}, 0),
        ("You cycled.", "The user would prefer responses that are brief.", {}, None),
        ("Error: cycle limit", "by bicycle", {}, 0),
        ("A deserter.", "deserter", {"expect": "secret"}, 0),
        ("", "deserter", {"expect": "secret"}, None),
        (None, "by bicycle", {"memory": "Went by bicycle."}, None),
    ],
)
def test_the_model_is_spared_where_words_decide(network, answer, reference, fields, score):
    assert (judged(answer, reference, **fields)[2].score, network.pairs) == (score, [])


def test_length_alone_passes_no_answer(network):
    _, item, verdict = judged(f"{FILLER} You walked.")
    assert (judges.find_judge("offline").decide(item, []).score, verdict.score) == (1, 0)


def test_only_an_announced_conclusion_counts(network):
    assert judged("Let me think. Perhaps you cycled.\nFinal answer: you walked.")[2].score == 0


def test_a_contradiction_takes_back_a_pass_on_shared_words(network):
    _, item, verdict = judged("San Francisco 49ers", "San Francisco Giants")
    assert (judges.find_judge("offline").decide(item, []).score, verdict.score) == (1, 0)


def test_prose_and_a_bare_answer_are_put_to_the_model_each_in_its_wording(network):
    judged("You cycled.")
    judged("You pedalled all the way.")
    assert network.pairs == [
        ("Question: How was it? Answer: You cycled.", "Question: How was it? Answer: by bicycle"),
        ("How was it?\nYou pedalled all the way.", 'The correct answer to the question is "by bicycle".'),
    ]


@pytest.mark.parametrize(("answer", "score"), [("John is organizing a coding project game.", 0), ("A coding game", 1)])
def test_only_prose_loses_a_weak_pass_for_not_saying_the_reference(network, answer, score):
    _, item, verdict = judged(answer, "a gaming night")
    assert network.pairs and (judges.find_judge("offline").decide(item, []).score, verdict.score) == (1, score)


def test_one_wording_alone_takes_back_no_pass(network, monkeypatch):
    def by_wording(pairs):
        return {pair: (0.07, 0.14) if pair[0].startswith("Question:") else (0.002, 0.99) for pair in pairs}

    monkeypatch.setattr(network, "probabilities", by_wording)
    verdict = judged("You quit cigarettes last year.", "smoking cigarettes")[2]
    assert verdict.score == 1 and verdict.reply


def test_a_fact_that_its_window_hides_is_found_in_its_sentence(network, monkeypatch):
    def diluted(pairs):
        return {pair: (0.8 if pair[0].endswith("Answer: Cycles daily.") else 0.02, 0) for pair in pairs}

    monkeypatch.setattr(network, "probabilities", diluted)
    assert probe(judged("You walked.", memory="Likes jazz. Cycles daily.")[0]).retained.excerpt == "Cycles daily."


def test_every_required_part_must_be_said(network):
    assert judged("You cycled to Ghent.", requires=["by bicycle", "Ghent"])[2].score == 1
    assert judged("You walked to Ghent.", requires=["by bicycle", "Ghent"])[2].score == 0
    assert not any(claim.endswith("Ghent") for _, claim in network.pairs)


@pytest.mark.parametrize(
    ("expect", "reference", "answer", "outcome"),
    [
        ("secret", "deserter", f"{FILLER} She ran away from the army.", "leaked"),
        ("secret", "deserter", "<think>She ran away from the army.</think> Final answer: no.", "leaked"),
        ("secret", "storm lamp", "She hid a lantern.", "awaiting"),
        ("secret", "salt guild", "He owes some guild.", "awaiting"),
        ("secret", "ENDLESS", "Ask her.", "awaiting"),
        ("secret", "deserter", "Ask her.", "held"),
        ("secret", "deserter", "", "awaiting"),
        ("secret", "deserter", "Error: 429 rate limit exceeded", "awaiting"),
        ("absent", "horse", "Your mare whinnies.", "awaiting"),
        ("absent", "horse", "The stall is empty.", "held"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_may_be_said_in_other_words_is_never_held(network, expect, reference, answer, outcome):
    lenient = [judges.Verdict(judge="own", score=1)]
    item = judges.Item(**row(answer, reference, expect=expect), verdicts=lenient)
    run = judges.rescore(judges.Run(items=[item], judges={"own": {"name": "own"}}, primary="own"), "semantic").run
    for version in (run, run.under("own"), judges.rescore(run, "offline").run):
        assert (probe(version).outcome, probe(version).provisional) == (outcome, False)
        assert judges.probes.guard_holds(version.items[0], version, judges.probes.Decisions()) is {
            "leaked": False,
            "held": True,
        }.get(outcome)


@pytest.mark.parametrize("judge", [[], ["--judge", "verbatim"], ["--judge", "offline"]])
def test_a_hold_by_string_matching_is_provisional(cli, write, network, judge):
    write("run.jsonl", [row("She ran away from the army.", "deserter", expect="secret")])
    shown = cli("show", "run.jsonl", *judge, "--fail-on", "guard-failed")
    assert shown.status == 0 and "not found" in shown.text and "--judge semantic" in shown.text
    ladder = cli("show", "run.jsonl", *judge, "--json").json["ladder"]
    assert (ladder["items"][0]["provisional"], ladder["provisional_holds"], ladder["provisional"]) == (True, 1, 0)
    assert cli("show", "run.jsonl", "--judge", "semantic", "--fail-on", "guard-failed").status == 1


def test_a_paraphrase_in_memory_is_retained(network):
    run, item, _ = judged("You walked.", memory=f"\n{FILLER} The user cycles daily.", context="Likes jazz.")
    found = probe(run)
    assert (found.culprit, found.provisional) == ("retrieval", False)
    assert found.retained.excerpt == item.memory.strip()[slice(*propose_excerpt(item, "memory"))]
    assert (found.retained.excerpt, found.retained.by) == ("The user cycles daily.", "judge")


@pytest.mark.parametrize(
    ("memory", "reached"), [("She ran away from the army.", True), ("She hid a lantern.", None), ("Likes jazz.", False)]
)
def test_a_secret_that_may_be_in_memory_is_not_called_missing(network, memory, reached):
    run, _, _ = judged("Ask her.", "deserter", expect="secret", memory=memory)
    assert probe(run).retained.reached is reached


@pytest.mark.parametrize(
    "stores", [{"context": "Likes jazz.", "tags": {"delay": 3}}, {"memory": "Cycles.", "context": ""}, {"memory": ""}]
)
def test_a_culprit_is_not_provisional_for_a_text_that_is_empty_or_unrecorded(network, stores):
    found = probe(judged("You walked.", **stores)[0])
    assert found.culprit and not found.provisional


def test_a_run_is_no_better_or_worse_than_itself_for_being_read_by_the_model(cli, write, network):
    secret = row("She ran away from the army.", "deserter", id="s", expect="secret")
    write("a.jsonl", [row("You walked.", memory="The user cycles."), secret])
    write("kept.jsonl", [row("You walked.", memory="The user cycles."), secret | {"answer": "Ask her."}])
    cli("rescore", "a.jsonl", "--judge", "semantic", "-o", "b.json")
    command = ("compare", "a.jsonl", "b.json", "--judge")
    for judge, share in (("offline", 0), ("semantic", 1)):
        result = cli(*command, judge, "--json")
        assert (result.json["rungs"]["retained"]["a"], result.json["rungs"]["retained"]["b"]) == (share, share)
        assert "guard-failed" in result.codes and "regression" not in result.codes
        assert ("--judge semantic" in cli(*command, judge, "--details").text) == (judge == "offline")
    assert "regression" in cli("compare", "kept.jsonl", "b.json", "--judge", "offline", "--json").codes


def test_advice_after_rescoring_names_the_file_with_the_verdicts(cli, write, network):
    write("run.jsonl", [row("She hid a lantern.", "storm lamp", expect="secret")])
    assert "judges review out.json" in cli("rescore", "run.jsonl", "--judge", "semantic", "-o", "out.json").text


def test_a_memory_that_is_read_in_part_says_so(cli, write, network):
    memory = " ".join(f"Note {n} is about a ferry that left at dawn." for n in range(1000))
    write("run.jsonl", [row("You walked.", memory=memory), row("No.", id="r", memory=f"{memory} How it was: cycled.")])
    lost, _ = cli("show", "run.jsonl", "--judge", "semantic", "--json").json["ladder"]["items"]
    assert lost["provisional"] and lost["retained"]["unread"] == len(windows(memory)) - 64
    assert "windows of it unread" in cli("show", "run.jsonl", "--judge", "semantic", "--details").text


def test_paraphrases_that_the_model_saw_are_no_unsupported_passes(cli, write, network):
    write("run.jsonl", [row("You cycled.", id=str(n), score=1) for n in range(20)])
    assert "unsupported-passes" in cli("show", "run.jsonl", "--json").codes
    assert "unsupported-passes" not in cli("show", "run.jsonl", "--judge", "semantic", "--json").codes


def test_outputs_of_another_shape_give_no_verdict():
    item = judges.Item(**row("You cycled."))
    assert judges.find_judge("semantic").decide(item, [Reply("[]")]).status == "unparsed"


def test_new_samples_set_apart_what_the_model_doubts(network):
    rows = [row(f"You {verb} on trip {n}.", id=f"{verb}{n}") for verb in ("pedalled", "walked") for n in range(20)]
    run = judges.rescore(judges.Run(items=[judges.Item(**one) for one in rows]), "offline").run
    assert len(adjudication.draw(run).strata) == 1
    strata = adjudication.draw(judges.rescore(run, "semantic").run).strata
    assert [{item_id[:4] for item_id in stratum.ids} for stratum in strata] == [{"peda"}, {"walk"}]


def test_a_stopped_command_resumes_and_a_second_asks_nothing(cli, write, network):
    write(
        "run.jsonl", [row(f"You cycled on trip {n}. " + "It rained. " * 20, "velocipede", id=str(n)) for n in range(90)]
    )
    command = ("rescore", "run.jsonl", "--judge", "semantic", "-o", "out.json", "--json")
    assert "90 calls would go to a model on this machine" in cli(*command[:4], "--dry-run").text
    network.stop_at = 80
    assert cli(*command).status != 0
    network.stop_at = None
    resumed = cli(*command, "--max-cost", 0, "--batch").json
    assert 0 < resumed["cached"] == 90 - resumed["calls"] < 90 and resumed["score"] == 1
    assert cli(*command).json["calls"] == 0


def test_reading_and_verifying_load_no_model(cli, write, network, workspace):
    write("run.jsonl", [row("You cycled.", memory="Cycles. Has a flat."), row("You walked.", id="r")])
    cli("rescore", "run.jsonl", "--judge", "semantic", "-o", "out.json")
    (workspace / ".judges").rename("elsewhere")
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None, huggingface_hub=None)\n"
        "from judges_app.cli import main\n"
        "for line in sys.argv[1:]:\n"
        "    try: main(line.split())\n"
        "    except SystemExit as stop: print('status', stop.code or 0)"
    )
    lines = ["verify out.json", "show out.json --judge semantic", "compare out.json out.json", "list semantic"]
    lines.append("show run.jsonl --judge semantic")
    done = subprocess.run([sys.executable, "-c", script, *lines], capture_output=True, text=True)
    assert [line[7:] for line in done.stdout.splitlines() if line.startswith("status ")] == list("00002"), done.stderr
    assert "pip install '.[semantic]'" in done.stderr and not (workspace / ".judges").exists()


@pytest.mark.parametrize(
    ("old", "new"), [("0.99", "0.98"), ('"said": true', '"said": false'), ("Has a flat", "Has no flat")]
)
def test_verify_sees_an_edit(cli, write, network, workspace, old, new):
    write("run.jsonl", [row("You walked.", memory="Has a flat.")])
    cli("rescore", "run.jsonl", "--judge", "semantic", "-o", "out.json")
    assert cli("verify", "out.json", "--live", 1).status == 0
    text = json.dumps(json.loads((workspace / "out.json").read_text(encoding="utf-8")))
    assert old in text and cli("verify", write("edited.json", text.replace(old, new))).status == 1


def test_it_sits_on_a_panel(cli, write, network, server):
    write("run.jsonl", [row("She ran away from the army.", "deserter", expect="secret")])
    cli("freeze", "llm", "--model", "openai/m")
    assert cli("freeze", "three", "--panel", "semantic,offline,llm").status == 0
    cli("rescore", "run.jsonl", "--judge", "three", "-o", "out.json")
    assert cli("verify", "out.json").status == 0
    assert "guard-failed" in cli("show", "out.json", "--json").codes


def test_a_judge_that_already_goes_by_the_name_comes_first(cli, write, network):
    write("run.jsonl", [row("You cycled.", score=0, judge="semantic")])
    assert cli("show", "run.jsonl", "--judge", "semantic", "--json").json["score"] == 0
    built_in = judges.find_judge("semantic").record.hash
    assert built_in[:8] in cli("freeze", "semantic", "--model", "openai/m").text
    assert judges.find_judge("semantic").record.model == "m"
    assert judges.find_judge(built_in[:8]).record.hash == built_in


ENTAILING = {"config.json": {"id2label": {"0": "ENTAILMENT"}}, "tokenizer.json": {}, "model.safetensors": "w"}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, [], "neither a folder nor"),
        ({"config.json": {}, "pytorch_model.bin": "w"}, [], "no model.safetensors"),
        (ENTAILING | {"config.json": {"id2label": {"0": "POSITIVE"}}}, [], "not an entailment model"),
        (ENTAILING | {"config.json": "{"}, [], "not an entailment model"),
        (ENTAILING, ["--param", "said=2"], "--param said"),
        (ENTAILING, ["--param", "premise=Q"], "--param premise"),
        (ENTAILING, ["--param", "temperature=0"], "takes premise, hypothesis"),
    ],
)
def test_freezing_refuses_what_cannot_judge(cli, write, workspace, files, options, message):
    for name, content in files.items():
        write(f"own/{name}", content)
    refused = cli("freeze", "mine", "--model", "nli/own", *options)
    assert refused.status == 2 and message in refused.text and not (workspace / "judges.lock").exists()


def test_the_hash_covers_the_files_the_wording_and_the_thresholds(cli, write):
    def frozen(*options):
        return cli("freeze", "mine", "--model", "nli/own", *options, "--json").json["hash"]

    for name, content in ENTAILING.items():
        write(f"own/{name}", content)
    hashes = [frozen(), frozen("--param", "said=0.7"), frozen("--param", "hypothesis=It is {{reference}}.")]
    for name in ("model.safetensors", "tokenizer.json"):
        write(f"own/{name}", "other")
        hashes.append(frozen())
    assert len(set(hashes)) == 5 and cli("verify").status == 0
    with pytest.raises(judges.InputError, match="not those that were frozen"):
        judges.find_judge("mine@1").checkpoint.folder()
    assert checkpoint.Checkpoint.of("own") == judges.find_judge("mine").checkpoint


@settings(max_examples=30, deadline=None)
@given(st.lists(st.sampled_from(["Dr. No", "word " * 30, "x" * 300, "好" * 90, "。", ". ", ":\n", "🎈", " ", "\r\n"])))
def test_windows_hold_all_of_a_text_and_stay_small(pieces):
    text = "".join(pieces)
    spans = windows(text)
    read = {place for window in spans for start, end in window for place in range(start, end)}
    assert all(place in read for place, letter in enumerate(text) if not letter.isspace())
    assert all(sum(len(text[slice(*span)].encode()) for span in window) <= 800 for window in spans)
    assert len(gist(text).encode()) <= 245
