"""The page of `judges map`."""

from judges.advice import Command
from judges.reading.mapped import MappedFile
from judges.wording import count, listing, percent
from judges_app.views.page import Block, Conclusion, Notes, Page
from judges_app.views.question import columns_table, question_blocks


def mapping_page(result: MappedFile) -> Page:
    kinds = {"inferred": "by the names of its columns", "labels": "as people's labels"}
    how = kinds.get(result.format, f"by the rules of the format {result.format}")
    if result.saved and result.format == "inferred":
        how = f"by the mapping {result.saved}"
    blocks: list[Block] = [Conclusion(f"{result.file} has {count(result.rows, 'row')}, read {how}.", _details(result))]
    if result.question:
        blocks += question_blocks(result.question, Command("map").plus(result.file))
    else:
        blocks.append(columns_table(result.columns))
    listed = {column.read_as for column in result.columns}
    others = [f"{field}={path}" for field, path in result.mapping.items() if field not in listed]
    notes = [f"Also read: {', '.join(others)}."] if others else []
    return Page(f"Columns of {result.file}", [*blocks, Notes([*notes, *result.notes])])


def _details(result: MappedFile) -> list[str]:
    details = []
    scores = {name: percent(score) for name, score in result.scores.items() if score is not None}
    if result.question:
        details.append(f"It has no score yet: {result.question.cause}")
    elif len(result.scores) > 1 and scores:
        details.append(f"Its runs score: {listing([f'{name} {score}' for name, score in scores.items()], 8)}.")
    elif scores:
        details.append(f"Its score is {listing(list(scores.values()))}.")
    if result.is_new:
        details.append(f"Saved as [mappings.{result.saved}] in judges.toml, for every file with these columns.")
    if result.replaced:
        details += [f"It was: {' '.join(result.replaced)}", f"It is now: {' '.join(result.options)}"]
    return details
