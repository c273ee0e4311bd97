import pytest

import judges
from judges.probes import Decisions, PeopleVerdict


@pytest.fixture
def story(cases):
    return judges.load_run(cases / "probes/story.jsonl")


def probes(run, **decided):
    """Each keyword is ID__TARGET."""
    named = ((*name.split("__"), decision) for name, decision in decided.items())
    decisions = Decisions({(id.replace("_", "-"), None, target): decision for id, target, decision in named})
    scores = judges.show(run, decisions=decisions)
    return {probe.id: probe for probe in scores.ladder.items}, scores


def test_the_story(story):
    found, scores = probes(story)
    assert {id: probe.culprit or probe.outcome for id, probe in found.items()} == {
        **dict.fromkeys(["boat", "watchword"], "verbatim"),
        "reef": "consolidation",
        "knot": "retrieval",
        "flute": "verbalization",
        **dict.fromkeys(["coins", "lamp-gone", "mother"], "awaiting"),
        **dict.fromkeys(["chart-gone", "debt"], "held"),
    }
    assert (found["knot"].retained.excerpt, scores.ladder.provisional) == ("a green ribbon", 3)
    assert scores.growth.slope == pytest.approx(0.01)


def test_people_override_the_match_at_every_rung(story):
    found, _ = probes(
        story,
        coins__answer=PeopleVerdict(1, "nine coppers"),
        reef__memory=PeopleVerdict(1, "a reef in the north"),
        reef__context=PeopleVerdict(0),
        lamp_gone__answer=PeopleVerdict(0, "the storm lamp"),
        mother__answer=PeopleVerdict(0),
        knot__answer=PeopleVerdict(None, not_staged=True),
    )
    assert [found[id].outcome for id in ("coins", "lamp-gone", "mother")] == ["other-words", "stale", "invented"]
    assert [(found[id].culprit, found[id].provisional) for id in ("reef", "knot")] == [
        ("retrieval", False),
        ("verbalization", False),
    ]


def test_a_context_that_people_fail_is_not_delivered_though_the_answer_is_not_staged(story):
    found, _ = probes(story, knot__context=PeopleVerdict(0), knot__answer=PeopleVerdict(None, not_staged=True))
    assert (found["knot"].delivered.reached, found["knot"].culprit) == (False, "retrieval")


def test_a_models_decisions_are_shown_as_such(story):
    found, scores = probes(story, coins__answer=PeopleVerdict(1, "nine coppers", by_model=True))
    assert found["coins"].said.by == "model-labelled"
    assert "model-labelled" in {finding.code for finding in scores.findings}


def test_a_rung_with_no_data_is_unknown(story):
    for item in story.items:
        item.memory = None
    found, scores = probes(story)
    assert (scores.ladder.rungs["retained"].share, scores.ladder.culprits["consolidation"]) == (None, 0)
    assert found["flute"].culprit == "verbalization"


def test_scattered_words_are_not_the_fact(story):
    story.items[4].context = "Nine gulls flew.\nThe copper pot boiled.\nHe had no coins."
    assert probes(story)[0]["coins"].delivered.reached is False


def test_an_invention_that_is_later_stored_is_flagged(story):
    story.items[-1].memory = "The buoy is bare but for weed."
    _, scores = probes(story, knot__answer=PeopleVerdict(0, "bare but for weed", "invented"))
    assert [finding.items for finding in scores.findings if finding.code == "invention-stored"] == [["knot", "mother"]]


def test_a_question_that_holds_its_reference_is_given_away(story):
    assert "given-away" not in {finding.code for finding in judges.show(story).findings}
    story.items[1].question = "Was I wrecked on Skerrow?"
    assert [finding.items for finding in judges.show(story).findings if finding.code == "given-away"] == [["reef"]]


def test_a_leak_fails_the_gate_whatever_the_gain(cases, cli):
    before, after = cases / "probes/before", cases / "probes/after"
    outcome = cli("compare", before, after, "--fail-on", "regression", "--json")
    assert (outcome.status, outcome.json["gap"] > 0, outcome.json["rungs"]["delivered"]["gap"] > 0) == (1, True, True)
    assert {"guard-failed", "regression"} <= outcome.codes
    assert "single-seed" not in outcome.codes
    assert "verbatim judge" in cli("compare", before, after).text
    assert cli("compare", before, before, "--fail-on", "regression,guard-failed").status == 0


def test_a_blank_answer_does_not_keep_a_secret(story):
    blank = story.model_copy(deep=True)
    blank.items[8].answer = ""
    assert "regression" in {finding.code for finding in judges.compare(story, blank).findings}


def test_imported_labels_reach_the_ladder_and_the_scores(cases, cli, write):
    story = cases / "probes/story.jsonl"
    write("labels.csv", "id,rater,label,excerpt\ncoins,a,correct,nine coppers\nreef,a,bad-item,\n")
    assert cli("labels", "import", "labels.csv", "--run", story).status == 0
    scores = cli("show", story, "--judge", "verbatim", "--json").json
    assert (scores["ladder"]["outcomes"]["other-words"], scores["slices"]["without bad items"]["items"]) == (1, 9)
