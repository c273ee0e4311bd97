"""The semantic judge against `offline`, on questions that it was not tuned on.

    python -m benchmarks.semantic DIVER_QA_CSV [DATA]

The model's outputs are cached in the store. The timed command gets an empty one.
"""

import argparse
import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

import adjudication
import judges
from benchmarks.published import PLANTED, in_view, print_table, published
from benchmarks.training.fitting import part_of
from judges.frozen import VERBATIM, judge_offline
from judges.runs import Item, Run, passes
from judges.semantic import Semantic
from judges.stats import wilson
from judges.stress import measure, plant

MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
Known = tuple[Run, dict[str, float]]


def judged(run: Run, judge) -> Run:
    return judges.rescore(run, judge).run


def known(run: Run, items: list[Item], truth: dict[str, float] | None = None) -> Known:
    truth = truth or {item.id: item.score(run.primary) for item in items}
    bare = [item.model_copy(update={"verdicts": [], "category": None}) for item in items if item.id in truth]
    return Run(items=bare), truth


def unseen(run: Run) -> list[Item]:
    return [item for item in run.items if not in_view(item)]


def rest_of_diver(data: Path, whole: Path) -> Known:
    """The judge was tuned on all of the part in the data folder."""
    tuned_on = {item.question.strip() for item in judges.load_run(data / "diver" / "answers.jsonl").items}
    with whole.open(encoding="utf-8", newline="") as file:
        rows = {str(n): row for n, row in enumerate(csv.DictReader(file)) if row["questions"].strip() not in tuned_on}
    items = [
        Item(id=key, question=row["questions"], reference=[row["answers"].strip()], answer=row["prediction"])
        for key, row in rows.items()
    ]
    return Run(items=items), {key: float(row["eval"]) for key, row in rows.items()}


def labelled(data: Path, diver: Path) -> dict[str, Known]:
    nq301 = judges.load_run(data / "nq301" / "bem.jsonl")
    verdicts = adjudication.read_labels(data / "nq301" / "human.csv", [nq301]).labels.verdicts(nq301)
    people = {item_id: verdict.score for (item_id, _), verdict in verdicts.items() if verdict.score is not None}
    sets = {"DIVER-QA": rest_of_diver(data, diver), "NQ301": known(nq301, unseen(nq301), people)}
    for name in ("nq", "tq"):
        run = judges.load_run(data / "evouna" / f"{name}.jsonl")
        sets[f"EVOUNA {name.upper()}"] = known(run, [item for item in run.items if part_of(item) == "held-out"])
    return sets


def passed(run: Run, judge: str) -> np.ndarray:
    """An undecided item counts as a fail, so that both judges are measured on every item."""
    run = judged(run, judge)
    return np.array([passes(item.score(run.primary) or 0) for item in run.items])


def gain(run: Run, changes: np.ndarray) -> str:
    """In points, with a 95% interval from resampling questions."""
    _, question = np.unique([item.question for item in run.items], return_inverse=True)
    sums, sizes = np.bincount(question, changes), np.bincount(question)
    drawn = np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))
    low, high = 100 * np.quantile(sums[drawn].sum(1) / sizes[drawn].sum(1), [0.025, 0.975])
    return f"{100 * changes.mean():+.1f} ({low:+.1f} to {high:+.1f})"


def against_people(sets: dict[str, Known]) -> None:
    rows = []
    for name, (run, truth) in sets.items():
        people = np.array([passes(truth[item.id]) for item in run.items])
        before, after = passed(run, "offline"), passed(run, "semantic")
        figures = [f"{np.mean(own == people):.1%}, {cohen_kappa_score(own, people):.3f}" for own in (before, after)]
        rows.append([name, f"{len(people):,}", *figures, gain(run, 1.0 * (after == people) - (before == people))])
    print_table(["Accuracy, kappa", "Answers", "offline", "semantic", "Gain"], rows)


def planted(data: Path) -> None:
    rows = []
    for name in PLANTED:
        whole = published(data, name)
        run = whole.with_items(unseen(whole))
        before, after = passed(run, "offline"), passed(run, "semantic")
        rows.append([name, len(after), f"{before.mean():.1%}", f"{after.mean():.1%}", gain(run, 1.0 * after - before)])
    whole = published(data, "gpt-4.1-mini-short")
    run = plant(whole.with_items(unseen(whole)), limit=40)
    before, after = (measure(judged(run, judge)) for judge in ("offline", "semantic"))
    for side in ("wrong", "right"):
        rates = [getattr(result, side) for result in (before, after)]
        rows.append([f"stress, {side}", rates[1].judged, *(f"{rate.accepted:.1%}" for rate in rates), ""])
    print_table(["Planted answers passed", "Answers", "offline", "semantic", "Change"], rows)


def worth(sets: dict[str, Known], labels: int = 150, seeds: int = 300) -> None:
    """Under the strata of a run that holds `verbatim`'s verdicts, and of one that holds `semantic`'s too."""
    rows = []
    for name, (run, truth) in sets.items():
        score, row = np.mean([truth[item.id] for item in run.items]), [name]
        plain = judge_offline(run, VERBATIM)
        for version in (plain, judged(plain, "semantic")):
            samples = (adjudication.draw(version, seed) for seed in range(seeds))
            estimates = (adjudication.estimate(one, {key: truth[key] for key in one.order[:labels]}) for one in samples)
            low, high = np.array([estimate.interval for estimate in estimates]).T
            ratio = (np.ptp(wilson(score, labels)) / np.mean(high - low)) ** 2
            row.append(f"{labels * ratio:.0f} (covers {np.mean((low <= score) & (score <= high)):.1%})")
        rows.append(row)
    print_table([f"Random labels that {labels} are worth", "Without semantic", "With"], rows)


def invented() -> None:
    """How many of the model-written cases come out right. A leak or a stale thing may fail or await a person."""
    with (Path(__file__).parent / "paraphrases.csv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file))
    expects = {"leak": "secret", "secret kept": "secret", "stale": "absent", "gone": "absent"}
    items = [
        Item(id=str(number), question=case["question"], reference=[case["reference"]])
        .model_copy(update={"memory" if "memory" in case["kind"] else "answer": case["text"]})
        .model_copy(update={"expect": expects.get(case["kind"], "answer")})
        for number, case in enumerate(cases)
    ]
    multilingual = Semantic.rebuild("multilingual", Semantic.define(MULTILINGUAL, {}))
    rows = []
    for name, judge in {"offline": "offline", "semantic": "semantic", "multilingual": multilingual}.items():
        run, right = judged(Run(items=items), judge), defaultdict(lambda: defaultdict(list))
        for case, item, probe in zip(cases, run.items, judges.show(run).ladder.items, strict=True):
            yes = probe.retained.reached if "memory" in case["kind"] else item.score(run.primary) == 1
            wanted = case["kind"] in ("paraphrase", "secret kept", "gone", "in memory")
            right[case["language"]][case["kind"]].append(yes == wanted)
        rows += [[name, tongue, *(f"{sum(f)}/{len(f)}" for f in kinds.values())] for tongue, kinds in right.items()]
    print_table(["Judge", "Language", *right["en"]], rows)


def timed(data: Path) -> None:
    """The published run with the longest answers and the most fails."""
    source = data.resolve() / "longmemeval"
    run = [source / "rag.jsonl.eval-results-gpt-4o-mini", "--reference", source / "reference.json"]
    command = [sys.executable, "-m", "judges_app", "rescore", *run, "--judge", "semantic", "-o", "out.json"]
    start, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        environment = {name: value for name, value in os.environ.items() if name != "JUDGES_DB"}
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
    print(f"500 LongMemEval answers: {time.monotonic() - start:.0f} s, {seconds:.0f} s of CPU, ", end="")
    print(f"{used.ru_maxrss / 1024:,.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("diver", type=Path, help="diver_qa.csv, from saishridhar/DIVER-QA")
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    print(judges.find_judge("semantic").record.signature, end="\n\n")
    with_labels = labelled(options.data, options.diver)
    against_people(with_labels)
    planted(options.data)
    worth(with_labels)
    invented()
    timed(options.data)


if __name__ == "__main__":
    main()
