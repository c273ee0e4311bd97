"""How often corrected scores' intervals cover the truth, and what a label in queue order is worth.

Every item of these runs has a known verdict. Each trial reveals only a sample's labels.
"""

import time
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from ppi_py import ppi_mean_ci

import adjudication
from adjudication import Label, Labels
from adjudication.auditing import JudgeAudit
from adjudication.labels import Subjects
from benchmarks.published import LOCOMO, RETRIEVAL, data_folder, print_table, published
from judges.frozen import judge_offline
from judges.frozen.verbatim import versions as verbatim_versions
from judges.offline import probability
from judges.reading import load_run
from judges.runs import Item, Run
from judges.runs.pairing import pair_items
from judges.stats import wilson

SIZES = (40, 150, 400)
METHODS = ("random", "PPI++, judge", "PPI++, offline", "queue")

Known = tuple[Run, dict[str, float]]


def under_verbatim(recorded: Run, items: list[Item]) -> Known:
    """The items with lexical match as their only judge, and their recorded verdicts as the truth."""
    truth = {item.id: score for item in items if (score := item.score(recorded.primary)) is not None}
    bare = [item.model_copy(update={"verdicts": [], "category": None}) for item in items if item.id in truth]
    return judge_offline(Run(items=bare), verbatim_versions()[0]), truth


def evouna(data: Path) -> Iterator[Known]:
    """Each system is a run."""
    for name in ("nq", "tq"):
        whole = load_run(data / "evouna" / f"{name}.jsonl")
        for system in sorted({item.category for item in whole.items}):
            yield under_verbatim(whole, [item for item in whole.items if item.category == system])


def diver(data: Path) -> Known:
    """Long answers, labelled by people. The sampler was not tuned on them."""
    whole = load_run(data / "diver" / "answers.jsonl")
    return under_verbatim(whole, whole.items)


def memory_benchmarks(data: Path) -> Iterator[Known]:
    """No person labelled these, so their recorded judge stands in. The sampler was not tuned on them."""
    for name in (*LOCOMO, *RETRIEVAL):
        run = published(data, name)
        yield under_verbatim(run, run.items)


def nq301(data: Path) -> Iterator[Known]:
    for name in ("gpt-4", "davinci", "bem"):
        run = load_run(data / "nq301" / f"{name}.jsonl")
        verdicts = adjudication.read_labels(data / "nq301" / "human.csv", [run]).labels.verdicts(run)
        yield run, {item_id: verdict.score for (item_id, _), verdict in verdicts.items()}


def trials(run: Run, truth: dict[str, float], seeds: int) -> Iterator[tuple[int, str, bool, float]]:
    """The size, the method, whether its interval held the truth, and the interval's width."""
    people = np.array([truth[item.id] for item in run.items])
    judge = np.array([item.score(run.primary) or 0.0 for item in run.items])
    offline = np.array([0.5 if (chance := probability(item, version=1)) is None else chance for item in run.items])
    for seed in range(seeds):
        sample, shuffled = adjudication.draw(run, seed), np.random.default_rng(seed).permutation(len(people))
        for size in (size for size in SIZES if size < len(people)):
            chosen, rest = shuffled[:size], shuffled[size:]
            found = [
                wilson(people[chosen].mean(), size),
                *(ppi_mean_ci(people[chosen], own[chosen], own[rest], alpha=0.05) for own in (judge, offline)),
                adjudication.estimate(sample, {key: truth[key] for key in sample.order[:size]}).interval,
            ]
            for method, interval in zip(METHODS, found, strict=True):
                low, high = np.ravel(interval)
                yield size, method, low - 1e-12 <= people.mean() <= high + 1e-12, high - low


def report(title: str, runs: list[Known], seeds: int) -> None:
    results: dict[tuple[int, str], list[tuple[bool, float]]] = {}
    for run, truth in runs:
        for size, method, covered, width in trials(run, truth, seeds):
            results.setdefault((size, method), []).append((covered, width))
    rows = []
    for (size, method), found in results.items():
        coverage, width = np.mean(found, axis=0)
        _, random_width = np.mean(results[size, "random"], axis=0)
        worth = (random_width / width) ** 2
        rows.append([size, method, f"{coverage:.1%}", f"{width * 50:.1f}", f"{worth:.1f}×"])
    print(f"{title}: {len(runs)} runs, {seeds} samples of each\n")
    print_table(["Labels", "Method", "Covers", "± points", "Worth"], rows)


def report_gaps(runs: list[Known], seeds: int) -> None:
    """Each system against the next on the same questions. A pair costs two labels."""
    results: dict[int, list[tuple[bool, float]]] = {size: [] for size in SIZES}
    for (a, before), (b, after) in pairwise(runs):
        pairs = pair_items(a, b).pairs
        if len(pairs) == len(a.items):
            changes = {pair.id: 0 if pair.identical else after[pair.b[0].id] - before[pair.id] for pair in pairs}
            truth = np.mean(list(changes.values()))
            for seed in range(seeds):
                sample = adjudication.draw_pairs(a, b, seed)
                for size in SIZES:
                    labels = {key: changes[key] for key in sample.order[: size // 2]}
                    low, high = adjudication.estimate(sample, labels).interval
                    results[size].append((low <= truth <= high, high - low))
    print(f"The corrected gap between EVOUNA's systems: {len(results[SIZES[0]])} samples\n")
    rows = [(size, *np.mean(found, axis=0)) for size, found in results.items()]
    print_table(
        ["Labels", "Covers", "± points"], [(n, f"{cover:.1%}", f"{width * 50:.1f}") for n, cover, width in rows]
    )


def report_audits(run: Run, truth: dict[str, float], seeds: int) -> None:
    """The audit of 150 labels in queue order against that of all."""
    run = run.with_items([item.model_copy(update={"category": None}) for item in run.items])
    subjects, items = Subjects(run), {item.id: item for item in run.items}

    def audited(ids: Iterable[str], seed: int) -> JudgeAudit:
        labels = (Label(subjects.of(items[key]), "people", "correct" if truth[key] else "wrong") for key in ids)
        return next(iter(adjudication.audit([run], Labels(labels), seed=seed).judges.values()))

    whole, parts = audited(truth, 0), [audited(adjudication.draw(run, seed).order[:150], seed) for seed in range(seeds)]
    rows = []
    for name in ("agreement", "kappa", "false_accept", "false_reject", "leniency"):
        true, limits = getattr(whole, name), [part.intervals[name] for part in parts]
        mean, covers = np.mean([getattr(part, name) for part in parts]), np.mean([a <= true <= b for a, b in limits])
        rows.append([name, f"{true:.3f}", f"{mean:.3f}", f"{covers:.1%}"])
    print(f"The audit of NQ301's {run.judge.name} from 150 labels: {seeds} samples\n")
    print_table(["Figure", "All labels", "Mean of the samples", "Covers"], rows)


def time_draws(run: Run) -> None:
    fresh, times = run.model_copy(), []
    for seed in range(21):
        start = time.perf_counter()
        order = adjudication.draw(fresh, seed).order
        times.append(1000 * (time.perf_counter() - start))
    print(f"Drawing from {len(order):,} items: {times[0]:.0f} ms at first, then {np.median(times[1:]):.1f} ms.")


if __name__ == "__main__":
    folder = data_folder(__doc__)
    systems = list(evouna(folder))
    report("EVOUNA", systems, 300)
    report("DIVER-QA", [diver(folder)], 700)
    judged = list(nq301(folder))
    report("NQ301", judged, 700)
    report("LoCoMo and LongMemEval", list(memory_benchmarks(folder)), 200)
    report_gaps(systems, 300)
    report_audits(*judged[-1], 300)
    time_draws(systems[0][0])
