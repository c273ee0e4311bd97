"""Small invented runs."""


def rows(scores, **more):
    """Flat items with these scores. A passed one says its reference, and `more` may hold functions of the index."""
    return [
        {
            "id": f"q{n}",
            "question": f"Which locker belongs to guest {n}?",
            "reference": f"locker {n + 500}",
            "answer": f"It is locker {n + 500}." if score else "The one by the door.",
            "score": score,
        }
        | {name: value(n) if callable(value) else value for name, value in more.items()}
        for n, score in enumerate(scores)
    ]


def passing(passed, size):
    return [1] * passed + [0] * (size - passed)


def graded(ids=0, **grades):
    """Rows with a list of grades for each axis. `ids` is the number of the first."""
    size = len(next(iter(grades.values())))
    return [
        {"id": f"t{ids + n}", "question": f"Where is parcel {ids + n}?", "answer": f"At depot {n}."}
        | {"axes": {axis: own[n] for axis, own in grades.items()}}
        for n in range(size)
    ]
