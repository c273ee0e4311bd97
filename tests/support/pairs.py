"""Runs of pairs in which it is plain from an answer's words which system gave it."""

from adjudication import stored_labels
from adjudication.labels import Subjects
from judges.formats.native import save_run
from judges.reading import load_run

OLD, NEW = "heron", "kestrel"
"""No question or answer holds these names."""


def boat(number):
    return f"Take the boat from pier {number}. It leaves at noon, and the crossing is calm."


def train(number):
    return f"A train runs from platform {number}. It leaves at noon, though seats are scarce."


def journeys(number, *, turned=False, **fields):
    """The old system says to take the boat, and the new one the train. The new one is b, unless they are `turned`."""
    old, new = ("b", "a") if turned else ("a", "b")
    return [
        {"id": f"q{n}:{OLD}:{NEW}", "question": f"How do I get to town {n}?", "winner": "b"}
        | {f"answer_{old}": boat(n), f"system_{old}": OLD, f"answer_{new}": train(n), f"system_{new}": NEW}
        | fields
        for n in range(number)
    ]


def without_first_answers(path, *numbers):
    """The run as a native file, in which these pairs do not record their first answer."""
    run, native = load_run(path), path.with_suffix(".json")
    for number in numbers:
        run.items[number].rival.answer = None
    save_run(run, native)
    return native


def winners(path, axis=None):
    """The system that the stored labels prefer in each pair that they decide, or `tie`, by the pair's number."""
    run = load_run(path)
    labels, subjects = stored_labels().on([run]), Subjects(run)
    verdicts = {number: labels.consensus(subjects.of(item), axis) for number, item in enumerate(run.items)}
    return {
        number: {0: run.items[number].rival.system, 0.5: "tie", 1: run.items[number].system}[verdict.score]
        for number, verdict in verdicts.items()
        if verdict and verdict.score is not None
    }
