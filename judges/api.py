"""The package's functions of runs, as programs call them: each takes a path or a frame in a run's place."""

from pathlib import Path

from judges import comparing, exporting, frozen, ranking, rescoring, scoring
from judges.formats import native
from judges.reading.arguments import RunsLike, as_runs, takes_run, takes_runs, takes_systems, takes_two_runs
from judges.runs import matchups

show = takes_run(scoring.show)
compare = takes_two_runs(comparing.compare)
rank = takes_systems(ranking.rank)
pair = takes_systems(matchups.pair)
rescore = takes_runs(rescoring.rescore)
export = takes_run(exporting.export)
save_run = takes_run(native.save_run)

for _function in (show, compare, rank, pair, rescore, export, save_run):
    _function.__module__ = __name__  # Where pickle looks for it, as a pool of processes must.


def find_judge(name: str, runs: RunsLike = (), *, lock: str | Path = frozen.LOCK) -> frozen.Judge:
    """A built-in judge, one in the lock, or one that a run carries.

    The name is `name@version`, a bare name for the newest version, or eight or more digits of a hash.
    """
    return frozen.find_judge(name, as_runs(runs), lock=lock)
