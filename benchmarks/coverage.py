"""Coverage on invented runs that are designed to break the intervals. It needs no data."""

import random
from itertools import product

import numpy as np

import adjudication
from adjudication import Label, Labels
from adjudication.auditing.agreement import agreement
from adjudication.auditing.evidence import Evidence, audited_judges
from adjudication.auditing.favour import favours
from adjudication.labels import Subjects
from adjudication.sampling import populations
from adjudication.sampling.basis import Sampling
from benchmarks.published import print_table
from judges.runs import Item, JudgeRecord, Run, Verdict

SIZES = (40, 80, 150)
JUDGE = JudgeRecord(name="j", hash="frozen")


def invented(name: str, size: int, passing: float, failing: float, other: str = "a green lantern") -> Run:
    """Three quarters of the passes are verbatim, and people fail a share of all passes, wherever they are."""
    chance, items = random.Random(f"{name} {passing} {failing}"), []
    for n in range(size):
        passed = chance.random() < passing
        said = "no idea" if not passed else "the old green lantern" if chance.random() < 0.75 else other
        items.append(
            Item(
                id=f"q{n}",
                category="abc"[n % 3],
                question=f"What lay in chest {n}?",
                references=["old green lantern"],
                answer=f"It was {said}, says {name}.",
                tags={"truth": int(chance.random() < (1 - failing if passed else 0.05))},
                verdicts=[Verdict(judge="j", score=float(passed))],
            )
        )
    return Run(name=name, items=items, judges={"j": JUDGE}, primary="j")


def holds(interval: tuple[float, float], truth: float) -> bool:
    return interval[0] - 1e-12 <= truth <= interval[1] + 1e-12


def labels_on(run: Run, ids: list[str], tied: frozenset[str] = frozenset()) -> list[Label]:
    subjects, items = Subjects(run), run.by_id()
    said = {key: "unsure" if key in tied else "correct" if items[key][0].tags["truth"] else "wrong" for key in ids}
    return [Label(subjects.of(items[key][0]), "people", decision) for key, decision in said.items()]


def report_scores(seeds: int) -> None:
    """The offline judge is confidently wrong on the failed verbatim passes, and in half the runs on the paraphrases."""
    found: dict[tuple[str, int], list[float]] = {}
    for passing, failing, other in product((0.9, 0.97), (0.03, 0.06, 0.1), ("a green lantern", "a lamp")):
        run = invented("a", 1500, passing, failing, other)
        truth = {item.id: item.tags["truth"] for item in run.items}
        means = {name: np.mean([i.tags["truth"] for i in run.items if i.category == name]) for name in "abc"}
        whole, covered = np.mean(list(truth.values())), {}
        for sample, size in product((adjudication.draw(run, seed) for seed in range(seeds)), SIZES):
            estimate = adjudication.estimate(sample, {key: truth[key] for key in sample.order[:size]})
            covered.setdefault(("Score", size), []).append(holds(estimate.interval, whole))
            parts = [holds(own.interval, means[name]) for name, own in estimate.categories.items() if own.interval]
            covered.setdefault(("Category", size), []).extend(parts)
        for key, own in covered.items():
            found.setdefault(key, []).append(np.mean(own))
    print(f"12 runs of 1,500 items, {seeds} samples of each\n")
    rows = [[*key, f"{np.mean(own):.1%}", f"{min(own):.1%}"] for key, own in found.items()]
    print_table(["Figure", "Labels", "Covers", "In the worst run"], rows)


def report_ties(seeds: int) -> None:
    """Raters tie on about a tenth of the items, and on four in ten of those where the judge erred."""
    run, chance = invented("a", 600, 0.8, 0.15), random.Random(0)
    errors = {item.id: item.score("j") - item.tags["truth"] for item in run.items}
    tied = frozenset(key for key, error in errors.items() if chance.random() < (0.4 if error else 0.055))
    found, covered = populations([run]), []
    for seed in range(seeds):
        labels = Labels(labels_on(run, adjudication.draw(run, seed).order[:150], tied))
        frame = Evidence(found, labels, Sampling(seed=seed)).frame(None)
        result = agreement(frame.assign(judge=audited_judges(found)[0].column(frame)))
        covered.append(holds(result.intervals["leniency"], np.mean(list(errors.values()))))
    print(f"With ties, leniency from 150 labels covers {np.mean(covered):.1%} of {seeds} samples.\n")


def report_favours(trials: int) -> None:
    rows = []
    for (case, failing), size in product((("None", 0.1), ("14 points", 0.275)), (100, 300)):
        raised = []
        for trial in range(trials):
            runs = [invented(f"a{trial}", 300, 0.8, 0.1), invented(f"b{trial}", 300, 0.8, failing)]
            orders = [list(run.by_id()) if size == 300 else adjudication.draw(run).order[:size] for run in runs]
            labels = Labels(label for run, ids in zip(runs, orders, strict=True) for label in labels_on(run, ids))
            found = populations(runs)
            raised.append(next(favours(Evidence(found, labels, Sampling()), audited_judges(found))).beyond_noise)
        rows.append([case, size, f"{np.mean(raised):.1%}"])
    print(f"favours-system on {trials} pairs of runs with 300 items\n")
    print_table(["True difference", "Labels a run", "Raised"], rows)


if __name__ == "__main__":
    report_scores(1000)
    report_ties(200)
    report_favours(150)
