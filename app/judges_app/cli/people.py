"""What people have said of a run: in the store, or in a label file that the options describe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import adjudication
from adjudication.files import LabelFile, read_labels
from adjudication.halves import Half
from adjudication.labels import Labels, rater_name
from adjudication.sampling import DEFAULT_SEED
from judges.errors import InputError
from judges.probes import Decisions
from judges.runs import Run
from judges.wording import listing, quoted, shell_words
from judges_app.cli.groups import options_in
from judges_app.cli.reading import Reading
from judges_app.views.page import Page

_option = options_in("Reading labels")

HalfOption = Annotated[
    Half | None, _option("--half", "Only this half of the questions: tune (training) or test (held out).", "tune|test")
]


def with_label_counts(page: Page, decisions: Sequence[Decisions]) -> Page:
    """Adds to the provenance how many of the runs' texts have been labelled."""
    decided = [decision for own in decisions for decision in own.by_text.values()]
    by_model = sum(decision.by_model for decision in decided)
    counts = f"{len(decided) - by_model:,} texts by people, {by_model:,} model-labelled"
    return replace(page, facts={"labels": counts}, has_labels=bool(decided))


@dataclass(frozen=True)
class RaterOptions:
    rater: Annotated[
        str | None, _option("--rater", "Who gave the labels that name no rater, or filled in a sheet.", "NAME")
    ] = None
    models: Annotated[list[str] | None, _option("--model", "This rater is a model; repeat for more.", "NAME")] = None

    def read(self, paths: Sequence[Path], runs: Sequence[Run], reading: Reading, *, strict: bool) -> list[LabelFile]:
        runs = [run.whole for run in runs]  # A label outside a slice is still one of the run's.
        files = [
            read_labels(
                path,
                runs,
                rater=self.rater,
                models=self.models or (),
                strict=strict,
                encoding=reading.encoding,
                mapping=reading.mapping,
                verdicts=reading.words,
            )
            for path in paths
        ]
        raters = sorted({label.rater for file in files for label in file.labels})
        # A slip in a model's name would pass its labels off as people's.
        if unknown := [quoted(name) for name in self.models or () if rater_name(name) not in raters]:
            raise InputError(
                f"there is no rater {listing(unknown)} to mark as a model.",
                fix=f"The raters are: {listing(raters, 20) or 'none'}.",
            )
        return files


@dataclass(frozen=True)
class LabelOptions(RaterOptions):
    """Which labels a judge is measured against, and how they were sampled."""

    files: Annotated[list[Path] | None, _option("--labels", "Use this file's labels, not the store's.", "FILE")] = None
    people_only: Annotated[bool, _option("--people-only", "Leave out the raters that are models.")] = False
    random: Annotated[bool, _option("--random-sample", "The labelled items were chosen at random.")] = False
    seed: Annotated[int, _option("--seed", "The seed of a sample that is not in the store.", "N")] = DEFAULT_SEED

    @property
    def options(self) -> list[str]:
        """As they are typed, for a suggested command."""
        given: list[tuple[object, ...]] = [("--labels", file) for file in self.files or ()]
        given += [("--model", name) for name in self.models or ()]
        if self.rater:
            given.append(("--rater", self.rater))
        if self.people_only:
            given.append(("--people-only",))
        if self.random:
            given.append(("--random-sample",))
        if self.seed != DEFAULT_SEED:
            given.append(("--seed", self.seed))
        return [shell_words(*option) for option in given]

    def labels(self, runs: Sequence[Run], reading: Reading) -> tuple[Labels, list[str]]:
        """With notes on how they were read."""
        if not self.files and (self.rater or self.models):
            raise InputError("--rater and --model describe a label file.", fix="Add --labels FILE, or leave them out.")
        files = self.read(self.files or (), runs, reading, strict=False)
        labels = Labels(label for file in files for label in file.labels) if files else adjudication.stored_labels()
        notes = [f"{file.path}: {note}" for file in files for note in file.notes]
        return labels.without_models() if self.people_only else labels, notes
