import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judges.text import find_excerpt, find_verbatim, is_error_message, match, matching_words, overlap, words
from judges.text.tokens import spans


def test_verbatim_cases(cases):
    for line in (cases / "verbatim.jsonl").read_text(encoding="utf-8").strip().split("\n"):
        row = json.loads(line)
        references = row["reference"] if isinstance(row["reference"], list) else [str(row["reference"])]
        assert (match(row["answer"], references).kind == "verbatim") == row["verbatim"], row["why"]


@pytest.mark.parametrize(
    ("reference", "answer", "said"),
    [
        ("blue heron", "🎈 a **Blue** heron!", "Blue** heron"),
        ("Straße", "in der STRASSE 4", "STRASSE"),
        ("Washington DC", "It is Washington, D.C. today", "Washington, D.C."),
        ("1995", "from 1990-1995", "1995"),
        ("-5", "It fell to −5.", "−5"),
        ("Miller", "the Miller's boat", "Miller"),
        ("किताब", "यह किताब है", "किताब"),
        ("?", "just ? then", "?"),
        ("किता", "यह किताब है", None),
        ("$5", "It cost €5", None),
        ("can", "I can't", None),
        ("3", "at 3:30", None),
        ("3", "about 3,5 km", None),
        ("C", "She writes C# now", None),
        ("499", "It cost $1,499", None),
    ],
)
def test_a_verbatim_match_gives_its_place(reference, answer, said):
    span = find_verbatim(answer, reference)
    assert (span and answer[slice(*span)]) == said


def test_a_near_match_gives_the_shortest_stretch():
    answer = "Nine steps up, you count out nine coppers, as you left them."
    found = match(answer, ["nine copper coins"])
    assert (found.kind, answer[slice(*found.span)]) == ("near", "nine coppers")
    assert [answer[slice(*span)] for span in matching_words(answer, ["copper coins"])] == ["coppers"]


def test_stop_words_alone_are_no_match():
    assert match("It is in the shed.", ["in the kitchen"]).kind == "none"
    assert match("It cost $25.", ["$90"]).kind == "none"


def test_every_required_part_must_be_said():
    assert match("A sun with seven rays", [], ["sun", "seven rays"]).kind == "verbatim"
    assert match("A sun with rays", ["sun"], ["sun", "seven rays"]).kind == "near"


def test_overlap():
    assert overlap("红色自行车", ["自行车"]) == (0.75, 1.0)
    assert overlap("The red kite", ["a kite", "owl"]) == (pytest.approx(2 / 3), 1.0)
    assert overlap("A", ["A"]) == (1.0, 1.0)
    assert overlap("", ["kite"]) == (0.0, 0.0)


def test_excerpts():
    assert find_excerpt("🎈 red kite", "red") == (2, 5)
    assert find_excerpt('He said "go home".', '"go home".') == (8, 18)
    assert find_excerpt("We drove up north in mid‑March", "we drove … mid-March") == (0, 30)
    assert find_excerpt("on 14 March", "on 15 March") is None
    assert find_excerpt("room 112", "12") is None
    assert find_excerpt("anything", " ") is None


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Error: connection reset", True),
        ("[ERROR] 500", True),
        ("openai.RateLimitError: slow down", True),
        ('{"error": {"code": 429}}', True),
        ("The error was a TypeError: you fixed it on Monday.", False),
        ("Error handling was the topic.", False),
        ("404", False),
    ],
)
def test_error_messages(answer, expected):
    assert is_error_message(answer) is expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(), st.text(), st.text())
def test_offsets_slice_back_to_the_excerpt(before, excerpt, after):
    text = f"{before} {excerpt} {after}"
    assert len(spans(text)) == len(words(text))
    if span := find_verbatim(text, excerpt):
        assert words(text[slice(*span)]) == words(excerpt)
