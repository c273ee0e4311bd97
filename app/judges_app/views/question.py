"""A file's columns, and the commands that would settle how it is read."""

from collections.abc import Sequence

from judges.advice import Choice, ColumnSummary, Command, Question, Step
from judges_app.views.page import Block, Grid, Notes, Steps


def question_blocks(question: Question, given: Command) -> list[Block]:
    """`given` is the command that met the question."""
    steps = [Step.run(choice.outcome, _command(choice, question, given)) for choice in question.choices]
    title = "Run the one that you mean" if len(steps) > 1 else "If this is what you mean"
    notes: list[str] = [question.otherwise] if question.otherwise else []
    if any(choice.saving for choice in question.choices):
        notes.append("Options that do not suit the other files are saved with judges map. Then run your command again.")
    elif question.ranking and steps and question.choices[0].options and given.name != "map":
        notes.append("judges map, with the same options, remembers them for every file of this shape.")
    return [columns_table(question.columns), Steps(title, steps), Notes(notes)]


def columns_table(columns: Sequence[ColumnSummary]) -> Grid:
    rows = [[column.path, column.read_as or "", column.holds] for column in columns]
    return Grid(["column", "read as", "holds"], rows, text_columns=3)


def _command(choice: Choice, question: Question, given: Command) -> Command:
    if choice.saving:
        return choice.saving
    needs_ranking = len(choice.scores) > 1 and given.name not in ("rank", "map")
    return (question.ranking if needs_ranking and question.ranking else given).plus(*choice.options)
