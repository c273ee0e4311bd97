"""`judges tune` on pairs, against simulated models on loopback."""

import json
import re
from pathlib import Path

import pytest

from adjudication.halves import half_of
from adjudication.seen import Seen
from judges.frozen import find_judge
from judges.runs import Item
from judges.runs.item import Rival
from judges.runs.preferences import swapped
from tests.support.pair_judges import RIGHT, WRONG, fair, loves_length

_EXAMPLE = re.compile(
    r"Answer A:\n```\n(.*)\n```\nAnswer B:\n```\n(.*)\n```\n(?s:.*?)so the right reply is:\n```\n(.*)\n"
)
# A judge that goes by length agrees with people on the last kind alone.
KINDS = [(RIGHT, WRONG, "a"), (WRONG, RIGHT, "b"), (WRONG, "The attic, {}.", "tie"), ("No, {}.", RIGHT, "b")]
ROWS = [
    {"id": f"q{n}", "category": f"c{n % 3}", "question": f"Where is bag {n}?"}
    | {"answer_a": a.format(n), "answer_b": b.format(n), "truth": truth}
    for n, (a, b, truth) in enumerate(KINDS * 25)
]
ITEMS = [
    Item(id=row["id"], question=row["question"], answer=row["answer_b"], rival=Rival(answer=row["answer_a"]))
    for row in ROWS
]
TEST_HALF = [row for row, item in zip(ROWS, ITEMS, strict=True) if half_of(item) == "test"]


def pupil(call):
    return (fair if "Example 1" in call.user or "Prefer a locker" in call.user else loves_length)(call)


@pytest.fixture
def tune(cli, server, freeze, write):
    freeze("j", prompt="pairwise")
    write("pairs.jsonl", ROWS)
    server.script = pupil

    def tune(*options, parent="j", **label):
        write("labels.jsonl", [{"id": row["id"], "rater": "ann", "winner": row["truth"]} | label for row in ROWS])
        return cli("tune", "new", "pairs.jsonl", "--from", parent, "--labels", "labels.jsonl", *options)

    return tune


def test_a_model_that_learns_is_measured_over_a_b_and_tie(tune, server):
    planned = tune("--dry-run", "--json").json
    result = tune("--json", "--price", "1:2").json
    held, agreed = result["held_out"], sum(row["answer_a"].startswith("No") for row in TEST_HALF) / len(TEST_HALF)
    assert (result["frozen"], held["items"]) == (True, len(TEST_HALF))
    assert (held["before"], held["after"], held["lead"]) == pytest.approx((agreed, 1, 1 - agreed))
    assert held["candidate"]["cost_per_1000"] == pytest.approx(0.24)
    assert result["calls"] == len(server.calls) <= planned["calls"]
    assert not any(row["question"] in Path("judges.lock").read_text() for row in TEST_HALF)
    text = tune("--details").text
    assert "4 labelled pairs" in text
    assert "eniency" not in text


def test_a_tie_does_not_agree_with_a_preference_for_the_first_answer(tune, server):
    server.replies(json.dumps({"winner": "tie"}))
    held = tune("--json").json["held_out"]
    assert held["before"] == pytest.approx(sum(row["truth"] == "tie" for row in TEST_HALF) / len(TEST_HALF))


def test_the_examples_name_the_right_answer_and_favour_no_side(tune, server):
    tune()
    prompts = {call.user.partition("The examples end here")[0] for call in server.calls if "Example 1" in call.user}
    assert sorted(len(_EXAMPLE.findall(prompt)) for prompt in prompts) == [4, 8, 16]
    for examples in map(_EXAMPLE.findall, prompts):
        winners = [json.loads(reply)["winner"] for _, _, reply in examples]
        assert winners == ["A" if "locker" in a else "B" if "locker" in b else "tie" for a, b, _ in examples]
        assert winners.count("A") == winners.count("B") >= winners.count("tie") / 2 > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("note", "kept"),
    [
        ("Naming a locker helps", True),
        ("B rambles on", False),
        ("the left one rambles", False),
        ("a is clearer", False),
    ],
)
def test_a_note_that_names_a_side_is_left_out_since_examples_change_sides(tune, note, kept):
    assert tune("--json", note=note).json["frozen"]
    assert (note in Path("judges.lock").read_text()) == kept


@pytest.mark.slow
def test_the_tuned_judge_has_seen_a_pair_on_either_side_but_not_another_with_one_of_its_answers(tune):
    examples = next(one for one in tune("--json").json["candidates"] if one["chosen"])["examples"]
    seen, example = Seen(find_judge("new").record), next(item for item in ITEMS if item.id in examples)
    assert [item in seen for item in ITEMS] == [half_of(item) == "tune" for item in ITEMS]
    assert swapped(example) in seen
    assert seen.in_prompt(swapped(example))
    assert example.model_copy(update={"rival": Rival(answer="Ask the porter.")}) not in seen


@pytest.mark.slow
def test_a_writer_drafts_rules_from_pairs(tune, server):
    server.script = lambda call: "- Prefer a locker." if call.body["model"] == "writer" else pupil(call)
    *_, written = tune("--json", "--writer", "openai/writer").json["candidates"]
    assert (written["rules"], written["lead"] > 0) == (["Prefer a locker."], True)


def test_on_an_axis_where_lower_is_better_no_preference_is_turned(tune, write, freeze):
    write("judges.toml", '[axes.waffle]\nrubric = "It waffles."\nscale = [1, 5]\nbetter = "lower"\n')
    freeze("w", "--axis", "waffle", prompt="pairwise")
    result = tune("--json", parent="w", axis="waffle").json
    assert (result["frozen"], result["axis"], result["held_out"]["after"]) == (True, "waffle", 1)


def test_what_cannot_be_tuned_is_refused_before_any_call(tune, server, freeze):
    freeze("single")
    assert "judges one answer at a time" in tune(parent="single").text
    assert "judges one answer at a time" in tune("--try", "verbatim").text
    assert "are all ties" in tune(winner="tie").text
    assert not server.calls
