"""What `offline@2` and `verbatim@2` decide otherwise than their first versions, and the near misses."""

import json

import pytest

import judges
from adjudication.sampling.drawing import _chances
from judges.frozen import find_judge
from judges.offline import probability, yardstick
from judges.runs import Item

PUMP = "Which part moves the water? (A) valve (B) tank (C) filter (D) pump"
MOVE = "Where did she move?"
REVENUE = "What was the revenue, in millions of dollars?"

# A question, its reference, answers that must pass, and answers that must fail.
CASES = [
    (
        "What is 9 minus 2?",
        "7",
        ["It is 7.", "9 - 2 = 7", "9-2=7", "The answer - 7", "It is 14/2.", "+7", "Answer:\n- 7", "7.0", "\\boxed{7}"],
        [
            *("The answer is -7.", "It is −7.", "You get **-7**", "It is negative seven.", "The result is minus 7."),
            *("x = - 7", "It is 7/9.", "It is 9 / 7", "109/7", "\\frac{7}{2}", "√7", "7^2", "It is 7½", "7 1/2"),
        ],
    ),
    ("What is 14 minus 7?", "seven", ["14 minus 7 is 7."], ["It is -7."]),
    ("What is 2 minus 9?", "-7", ["It is -7.", "It is minus seven.", "negative 7", "It is −7"], ["It is 7.", "-17"]),
    (
        "How cold was it?",
        "It was -7 degrees",
        ["-7 degrees", "It fell to -7°."],
        ["7 degrees", "It fell to 7 degrees."],
    ),
    ("What is the total?", "1577", ["It is 1,577."], ["It is -1577."]),
    ("What is the balance?", "$40", ["It is $40.", "Balance - $40"], ["It is -$40.", "It is $-40.", "-\\$40"]),
    ("What is the balance?", "-$40", ["The balance is -$40.", "It is -40 dollars."], ["The balance is $40."]),
    ("How did sales change?", "a drop of 7%", ["They changed by -7%, a drop."], []),
    ("What is the delay?", "7 days", ["5-7 days", "5 -7 days", "5–7 days", "On 3/7 I said 7 days."], []),
    ("Which flight was it?", "370", ["MH-370"], []),
    (
        "What is the value?",
        "2.25",
        ["9/4", "It is 2 1/4.", "2¼", "$\\frac{9}{4}$", "two and a quarter"],
        ["4/9", "-9/4"],
    ),
    ("What is the value?", "4", ["It is 4.", "8/2", "2^2"], ["It is 9/4", "4/9", "four fifths", "It is 3 4/5."]),
    ("What is the value?", "2", ["\\boxed{2}"], ["\\boxed{\\frac{1}{2}}", "\\dfrac12", "2\\sqrt{3}", "two thirds"]),
    ("What is the value?", "1/3", ["0.33", "0.3333", "2/6", "one third", "\\frac{1}{3}"], ["3", "3/1", "0.3", "1/30"]),
    ("What is the value?", "\\frac{3}{4}", ["3/4", "0.75", "75%", "three quarters"], ["\\frac{4}{3}", "-\\frac{3}{4}"]),
    ("What share voted?", "25%", ["1/4", "0.25", "A quarter of them."], ["1/25", "0.25%"]),
    ("How long was it?", "30 minutes", ["1/2 hour"], ["1/4 hour"]),
    ("What rating did I give?", "4", ["You gave it 4/5."], ["You gave it 3/4."]),
    ("How did I do?", "8 out of 10", ["8/10"], ["7/10"]),
    ("What was my blood pressure?", "120/80", ["It was 120/80.", "120 over 80"], ["130/80"]),
    ("When did she move?", "2019", ["On 9/4/2019.", "In the 2019/20 season.", "3/2019", "2019-04-09", "mid-2019"], []),
    ("When did she move?", "4 September 2019", ["9/4/2019", "2019-09-04"], ["9/5/2019"]),
    (
        REVENUE,
        "$1,577 million",
        ["1577", "It was $1,577.", "$1.577 billion", "$1,577M"],
        ["1578", "1577 billion", "-1577"],
    ),
    (REVENUE, "$1577.00", ["$1,577 million", "About $1.577 billion.", "1577"], ["$1,577 billion", "1.577"]),
    ("What was the revenue (in USD billions)?", "$2,500 million", ["2.5"], ["2500"]),
    ("What was the revenue?", "$1,577 million", ["$1.577 billion"], ["1577"]),
    ("How many hours did it take?", "90 minutes", ["1.5"], ["2"]),
    (
        PUMP,
        "C",
        [
            *("C", "(C)", "Having ruled out D, I pick C.", "A and B are wrong, so C.", "Not D. The answer is C."),
            *(
                "I pick C, and D is wrong.",
                "C. D only stores it.",
                "I can't rule out C, so I pick C.",
                "I choose C over D.",
            ),
            *(
                "I ruled out C at first, but the answer is C.",
                "I pick the filter.",
                "C is correct; A, B and D are not.",
            ),
        ],
        [
            *("Having ruled out C, I pick D.", "C is wrong.", "We can eliminate A, B and C.", "I choose D over C."),
            *("C is tempting, but I'll go with D.", "Option C can be ruled out.", "C isn't right. D is.", "A, B, C, D"),
            *("The answer is C or D.", "D is correct, since C only cleans.", "D. Option C only cleans it."),
            *("I first thought C, but it is D.", "Excluding C, I would say D.", "C? No. D."),
            *("After eliminating (c), that leaves (d).", "I considered C. My choice is the pump."),
        ],
    ),
    (PUMP, "A", ["A is correct.", "Having ruled out C, I pick A."], ["A pump moves water, so I pick D.", "Not A."]),
    (
        PUMP,
        "filter",
        ["The filter.", "I pick C."],
        ["Having ruled out the filter, I pick the pump.", "filter? I pick D"],
    ),
    ("Which is wrong? (A) 2 > 1 (B) 1 > 2", "B", ["B is wrong.", "B is incorrect, A is correct."], []),
    ("Who wrote it?", "C. S. Lewis", ["The answer is C. S. Lewis."], []),
    (
        MOVE,
        "Lisbon",
        [
            *(
                "Having ruled out Porto, I pick Lisbon.",
                "Porto is wrong; it is Lisbon.",
            ),
            *("I ruled out Porto, so Lisbon.", "After ruling out Porto, Lisbon is the answer.", "Maybe Lisbon."),
            *(
                "Alfama, Lisbon, Portugal",
                "Lisbon, Portugal, Europe.",
                "Perhaps Lisbon, Portugal.",
                "Lisbon, her home.",
            ),
            *("She considered Paris, Lisbon, Madrid and Rome, and moved to Lisbon.", "Lisbon, with Ana, Rui and Tom."),
            *("She moved to Lisbon. Maybe for work, maybe for love.", "Paris, Rome, Oslo? No. She moved to Lisbon."),
            *("She moved to Lisbon. There is nothing about when she moved.",),
            "There is nothing about where she moved. But her new address suggests Lisbon. That is all I found.",
            "I could not find it at first. Then I read on. She moved to Lisbon in May.",
            "You mentioned that she moved to Lisbon. I am unable to give the street. Please ask her.",
        ],
        [
            *("Having ruled out Lisbon, I pick Porto.", "Lisbon is wrong.", "Lisbon can be ruled out. It is Porto."),
            *("Lisbon is tempting, but I'll go with Porto.", "Paris, Lisbon, Madrid, Rome, Berlin, Oslo."),
            *("Lisbon, Paris, Madrid", "- Paris\n- Lisbon\n- Madrid", "1. Paris\n2. Lisbon\n3. Madrid\n4. Rome"),
            *(
                "Paris / Lisbon / Madrid",
                "Paris; Lisbon; Oslo",
                "Paris? Lisbon? Madrid?",
                "Paris. Lisbon. Madrid. Rome.",
            ),
            *("Maybe Paris. Maybe Lisbon. Maybe Madrid.", "It could be Paris. It might also be Lisbon."),
            *(
                "Here are my guesses: Paris, Lisbon, Madrid. Let me know!",
                "Paris, Lisbon, Madrid, Rome, Berlin and Oslo",
            ),
            *(
                "Possibly Paris, possibly Lisbon.",
                "paris, lisbon, madrid, rome",
                "She moved to Paris, Lisbon, Rome, Oslo.",
            ),
            "You mentioned a holiday in Lisbon. Sadly, I cannot determine where she moved. Could you tell me more?",
            "I don't know where she moved. Your notes only mention a conference in Lisbon. Sorry about that.",
            "Lisbon came up once, as a holiday. But I don't have enough information to answer. Please tell me more.",
            "Lisbon appears in your notes. I'm afraid I don't have that information. Try asking her.",
            "I searched. She likes Lisbon's trams. The conversations do not say where she moved. Anything else?",
        ],
    ),
    ("Where are hops grown?", "Idaho", ["In many states, including Oregon, Idaho, Maine, Ohio, Utah and more."], []),
    ("Which cities did she visit?", "Lisbon", ["Paris, Lisbon, Madrid, Rome."], []),
    ("Which city was ruled out?", "Lisbon", ["They ruled out Lisbon."], []),
    ("Who won?", "Ana Silva", ["Ana Silva, Lisbon, 1999"], ["Ana Costa, Ana Silva, Rui Reis, Tom Fry"]),
    ("In what year did she move?", "2019", ["On May 4, 2019, a Saturday."], ["2017, 2018, 2019, 2020", "2018? 2019?"]),
    ("How many cats has she?", "3", ["3: Tom, Rex, Bo."], ["1, 2, 3, 4, 5", "Maybe 2. Maybe 3. Maybe 4."]),
    ("What colour is the door?", "red", ["A deep, warm, glossy red."], ["Blue, red, green, yellow, black."]),
    ("Which herbs do I grow?", "basil, sage and dill", ["Dill, sage, basil, mint, thyme."], []),
]


def judged(judge, question, reference, answer):
    return find_judge(judge).decide(Item(id="q", question=question, references=[reference], answer=answer), [])


@pytest.mark.parametrize(("question", "reference", "right", "wrong"), CASES, ids=[case[1] for case in CASES])
def test_the_offline_judge(question, reference, right, wrong):
    verdicts = {answer: judged("offline", question, reference, answer) for answer in (*right, *wrong)}
    assert {answer: one.reason for answer, one in verdicts.items() if one.score != (answer in right)} == {}
    assert all(answer[slice(*verdicts[answer].excerpt)].strip() for answer in right)


@pytest.mark.parametrize(
    ("name", "digits"),
    [
        ("verbatim@1", "4d3a18508a33ad41"),
        ("verbatim@2", "43cd1a0ac5657a54"),
        ("offline@2", "d6812b65d00be3d7"),
        ("semantic@2", "8924e2a08bc8b43f"),
    ],
)
def test_the_hashes_are_pinned(name, digits):
    assert find_judge(name).record.hash.startswith(digits)


def test_the_yardstick_and_the_strata_keep_to_the_first_version():
    item = Item(id="q", question="What is 9 minus 2?", references=["7"], answer="The answer is -7.")
    assert probability(item) < 0.5 < yardstick(item)
    assert _chances([item]) == [find_judge("offline@1").decide(item, []).probability]


def test_the_reported_faults_are_mended(cases):
    rows = map(json.loads, (cases / "defaults" / "offline.jsonl").read_text(encoding="utf-8").splitlines())
    assert [
        row
        for row in rows
        if judged("offline", *map(row.get, ("question", "reference", "answer"))).score != row["right"]
    ] == []


@pytest.mark.parametrize(
    ("reference", "found", "not_found"),
    [
        ("7", ["5-7 days", "9 minus 7", "- 7", "7/4/2021", "Not -7 but 7"], ["-7", "-**7**", "It is minus 7", "7^2"]),
        ("4", ["9/4/2021", "2021-09-4", "A-4"], ["9/4", "9 / 4", "109/4", "4/100", "\\frac{9}{4}", "√4", "4 1/2"]),
        ("7 days", ["5-7 days", "5 – 7 days"], ["-7 days"]),
        ("$40", ["$30-$40"], ["-$40", "-\\$40"]),
        ("2019", ["2019/20", "3/2019", "2018-2019"], []),
        ("1/2", ["It is 1/2."], ["2 1/2", "-1/2"]),
        ("\\frac{1}{2}", ["$\\frac{1}{2}$"], ["-\\frac{1}{2}"]),
        ("-7", ["It is −7."], ["-7/2"]),
    ],
)
def test_the_verbatim_judge_takes_numbers_whole(reference, found, not_found):
    scores = {answer: judged("verbatim", "What?", reference, answer).score for answer in (*found, *not_found)}
    assert [answer for answer, score in scores.items() if score != (answer in found)] == []


@pytest.mark.parametrize("name", ["verbatim", "offline"])
def test_a_run_of_the_first_version_is_judged_again_and_still_verifies(name, cli, cases):
    cli("rescore", cases / "defaults" / "offline.jsonl", "--judge", f"{name}@1", "-o", "first.json")
    cli("rescore", "first.json", "--judge", name, "-o", "both.json")
    for path in ("first.json", "both.json"):
        for asked, version in ((name, 2), (f"{name}@1", 1)):
            wanted = find_judge(f"{name}@{version}").record.hash
            assert cli("show", path, "--judge", asked, "--json").json["judge"]["hash"] == wanted
            compared = cli("compare", path, "first.json", "--judge", asked, "--json").json
            assert [run["judge"]["hash"] for run in compared["runs"]] == [wanted, wanted]
    assert cli("verify", "both.json", "--json").json["problems"] == []


def test_runs_with_no_verdicts_are_compared_under_the_second_version(cases):
    run = judges.load_run(cases / "defaults" / "secret-b.jsonl")
    assert judges.compare(run, run).runs[0].judge.hash == find_judge("verbatim@2").record.hash
