"""The package's functions, as programs call them: each takes a path or a frame in the place of a run or of labels."""

from adjudication import auditing, comparing, files, sampling, scoring, stored
from adjudication.arguments import (
    takes_file_and_runs,
    takes_labelled_run,
    takes_labelled_runs,
    takes_labels_by_id,
    takes_two_labelled_runs,
)
from judges.reading.arguments import takes_run, takes_runs, takes_two_runs

audit = takes_labelled_runs(auditing.audit)
compare = takes_two_labelled_runs(comparing.compare)
corrected_gap = takes_two_labelled_runs(sampling.corrected_gap)
decisions_on = takes_labelled_run(comparing.decisions_on)
people_score = takes_labelled_run(scoring.people_score)
draw = takes_run(sampling.draw)
draw_pairs = takes_two_runs(sampling.draw_pairs)
estimate = takes_labels_by_id(sampling.estimate)
read_labels = takes_file_and_runs(files.read_labels)
stored_samples = takes_runs(stored.stored_samples)

for _function in (
    *(audit, compare, corrected_gap, decisions_on, people_score),
    *(draw, draw_pairs, estimate, read_labels, stored_samples),
):
    _function.__module__ = __name__  # Where pickle looks for it, as a pool of processes must.
