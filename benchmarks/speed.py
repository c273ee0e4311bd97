"""How fast the commands are, as ratios to `import pandas` or to other code, and how much memory they take.

    python -m benchmarks.speed [DATA] [--against COMMIT_OR_FOLDER] [--parts start large huge] [--rounds N]

Each time is the median of whole commands, which take turns so that a busy machine slows them alike. Needs Linux.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.published import LOCOMO, print_table, published

HERE = Path(__file__).resolve().parents[1]
JUDGES = [sys.executable, "-m", "judges_app"]
IMPORT_PANDAS = [sys.executable, "-c", "import pandas"]
REFERENCE = "longmemeval/reference.json"
PARTS = ("start", "large", "huge")
SIZE = 15_000
SYSTEMS = 10
LABELS = 300


class Cost(NamedTuple):
    seconds: float
    processor: float
    megabytes: float


def measure(command, tree, folder):
    """The cost of a command with the code in `tree`, and with an empty store."""
    shutil.rmtree(folder / ".judges", ignore_errors=True)
    (folder / "sheet.xlsx").unlink(missing_ok=True)
    environment = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONDONTWRITEBYTECODE", "JUDGES_DB")
    }
    environment.setdefault("PYTHONPYCACHEPREFIX", str(folder / "bytecode"))
    environment["PYTHONPATH"] = os.pathsep.join([str(tree), str(tree / "app")])
    start, ended, together = time.monotonic(), threading.Event(), [0.0]
    process = subprocess.Popen(list(map(str, command)), cwd=folder, env=environment, stdout=subprocess.DEVNULL)

    def watch():
        while not ended.wait(0.5):
            together.append(with_children(process.pid))

    threading.Thread(target=watch).start()
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    if status:
        sys.exit(f"Failed: {command}")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, max(usage.ru_maxrss / 1024, *together))


def with_children(pid):
    """The megabytes of a process and its forks, with shared pages counted once; 0 while it has none."""
    with suppress(OSError, IndexError):
        if children := Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            reports = [Path(f"/proc/{one}/smaps_rollup").read_text() for one in (pid, *children)]
            return sum(int(report.partition("Pss:")[2].split()[0]) for report in reports) / 1024
    return 0.0


def race(contenders, folder, rounds):
    turns = [[measure(command, tree, folder) for command, tree in contenders] for _ in range(rounds)]
    return [Cost(*map(median, zip(*own, strict=True))) for own in zip(*turns, strict=True)]


def grown(run, size, path, system=0):
    """A run of this size from a real one. No two copies or systems share an answer, so no cache can serve one."""
    with path.open("w") as stream:
        for number in range(size):
            copy, index = divmod(number, len(run.items))
            item = run.items[index]
            row = {"id": number, "category": item.category, "group": f"{copy}-{item.group}"}
            row |= {"question": f"{item.question} (set {copy})", "reference": item.references[0] + " " * (copy % 100)}
            row |= {"answer": f"Set {copy}{chr(97 + system)}. {item.text}", "score": item.score(run.primary)}
            stream.write(json.dumps(row) + "\n")
    return path


def systems(runs, size, folder):
    """LoCoMo's runs in turn, so six with short answers and four with long ones."""
    return [grown(runs[n % len(runs)], size, folder / f"{size}-{n}.jsonl", n) for n in range(SYSTEMS)]


def labelled(run, path):
    """Labels on a random sample, which overrule a tenth of the verdicts."""
    chance = random.Random(1)
    rows = chance.sample([json.loads(line) for line in run.read_text().splitlines()], LABELS)
    lines = [f"{row['id']},rater,{(row['score'] > 0.5) != (chance.random() < 0.1)}" for row in rows]
    path.write_text("\n".join(["id,rater,label", *lines]))
    return path


def with_histories(reference, path):
    """The reference with a gigabyte of chat, shaped as LongMemEval's own files are."""
    sessions = [[{"role": "user", "content": "a chat about nothing " * 50}] * 10] * 200
    with path.open("w") as stream:
        for number, question in enumerate(json.loads(reference.read_text())):
            stream.write(("," if number else "[") + json.dumps(question | {"haystack_sessions": sessions}))
        stream.write("]")
    return path


def unpacked(other, folder):
    if Path(other).is_dir():
        return Path(other).resolve()
    archive = subprocess.run(["git", "archive", other], cwd=HERE, stdout=subprocess.PIPE, check=True).stdout
    (folder / "other.tar").write_bytes(archive)
    shutil.unpack_archive(folder / "other.tar", folder / "other", filter="data")
    return folder / "other"


def start(data, folder, trees, rounds):
    answers = [data / f"longmemeval/{name}.jsonl.eval-results-gpt-4o-mini" for name in ("rag", "oracle")]
    audited = data / "nq301/gpt-4.jsonl", "--labels", data / "nq301/human.csv"
    commands = {
        "`judges --help`": [*JUDGES, "--help"],
        "`compare`, 500 long answers": [*JUDGES, "compare", *answers, "--reference", data / REFERENCE],
        "`audit`, 1,489 answers and 3,194 labels": [*JUDGES, "audit", *audited],
    }
    contenders = [(IMPORT_PANDAS, HERE), *((command, tree) for command in commands.values() for tree in trees)]
    race(contenders, folder, 1)  # Compiles the bytecode.
    pandas, *costs = race(contenders, folder, 2 * rounds + 1)
    imports = iter(f"{cost.seconds / pandas.seconds:.2f} imports" for cost in costs)
    print(f"`import pandas` took {pandas.seconds:.2f} s.\n")
    rows = [[name, *(next(imports) for _ in trees)] for name in commands]
    print_table(["Work", "This code", "The other"][: len(trees) + 1], rows)


def commands_on(paths, folder):
    short, long = paths[0], paths[2]
    labels = labelled(long, folder / "labels.csv")
    return {
        "`show`": [*JUDGES, "show", long],
        "`compare`": [*JUDGES, "compare", short, long],
        f"`rank`, {SYSTEMS} systems": [*JUDGES, "rank", *paths],
        "`audit --random-sample`": [*JUDGES, "audit", long, "--labels", labels, "--random-sample"],
        "First `labels sheet`": [*JUDGES, "labels", "sheet", long, "--rater", "rater", "-o", "sheet.xlsx"],
    }


def large_runs(data, folder, trees, rounds):
    runs = [published(data, name) for name in LOCOMO]
    for command in commands_on(systems(runs, LABELS + 1, folder), folder).values():
        race([(command, tree) for tree in trees], folder, 1)  # Compiles the bytecode.
    rows = []
    for name, command in commands_on(systems(runs, SIZE, folder), folder).items():
        costs = race([(command, tree) for tree in trees], folder, rounds)
        ratios = [f"{costs[0].seconds / other.seconds:.2f}" for other in costs[1:]]
        rows.append([name, *map(described, costs), *ratios])
    raced = ["The other", "Share of its time"] if len(trees) > 1 else []
    print_table([f"{SIZE:,} items", "This code", *raced], rows)


def huge_runs(data, folder):
    """Once each, and with this code alone."""
    runs = [published(data, name) for name in LOCOMO]
    answers = data / "longmemeval/rag.jsonl.eval-results-gpt-4o-mini"
    histories = with_histories(data / REFERENCE, folder / "reference.json")
    commands = {
        f"`show` with a {histories.stat().st_size / 1e9:.1f} GB reference": ["show", answers, "--reference", histories],
        f"`rank`, {SYSTEMS} × {SIZE:,}": ["rank", *systems(runs, SIZE, folder)],
        f"`rank`, {SYSTEMS} × {10 * SIZE:,}": ["rank", *systems(runs, 10 * SIZE, folder)],
        "`show`, 1,000,000 short items": ["show", grown(runs[0], 1_000_000, folder / "million.jsonl")],
    }
    rows = ([name, described(measure([*JUDGES, *words], HERE, folder))] for name, words in commands.items())
    print_table(["Work", "This code"], list(rows))


def described(cost):
    return f"{cost.seconds:.1f} s ({cost.processor:.1f} CPU), {cost.megabytes:,.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--against", metavar="COMMIT_OR_FOLDER", help="Other code to race")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        data, folder = options.data.resolve(), Path(name)
        trees = [HERE, *([unpacked(options.against, folder)] if options.against else [])]
        if "start" in options.parts:
            start(data, folder, trees, options.rounds)
        if "large" in options.parts:
            large_runs(data, folder, trees, options.rounds)
        if "huge" in options.parts:
            huge_runs(data, folder)


if __name__ == "__main__":
    main()
