"""A table that says of each run what its file does not: system, reader, variant and source."""

from collections.abc import Callable
from pathlib import Path

from judges.errors import InputError
from judges.files import Row, Table, file_hash, fold, read_table
from judges.files.cells import as_name
from judges.formats.records.names import OF_AN_ITEM, is_named
from judges.formats.records.stated import summarise
from judges.formats.records.verdicts import RECORDED
from judges.runs import JudgeRecord, Run

_SMALL = 1 << 18
_NOT_SETTINGS = ("path", "score", "judge")


def read_run_table(path: Path) -> Table | None:
    """The file, if it is a small table with a `path` column and no items."""
    if not path.is_file() or path.stat().st_size > _SMALL:
        return None
    try:
        table = read_table(path, ragged=True)
    except InputError:
        return None  # The reader of runs will say what is wrong with it.
    has_items = any(is_named(name, *OF_AN_ITEM) for name in table.columns)
    return table if "path" in map(fold, table.columns) and not has_items else None


def runs_of(table: Table, file: Path, load: Callable[[Path], list[Run]]) -> list[Run]:
    """Each row's runs. Paths count from the table's folder; a row with a score and no path is a bare figure."""
    return [run for row in table.rows for run in _runs(row, file, load)]


def _runs(row: Row, file: Path, load: Callable[[Path], list[Run]]) -> list[Run]:
    cells = {fold(name): value for name, cell in row.cells.items() if (value := as_name(cell))}
    if "path" in cells:
        given = Path(cells["path"].replace("\\", "/")).expanduser()
        try:
            runs = load(given if given.exists() and not (file.parent / given).exists() else file.parent / given)
        except InputError as error:
            raise InputError(f"{error}", file=file, place=row.place) from None
    else:
        run = Run(
            summary=summarise({"score": cells.get("score"), "place": row.place}, {}, None, file), primary=RECORDED
        )
        run.judges[RECORDED], run.source.path = JudgeRecord(name=RECORDED), str(file)
        if run.summary is None or run.summary.score is None or "system" not in cells:
            raise InputError("has no path, nor a system and its score.", file=file, place=row.place, fix="Fill one in.")
        runs = [run]
    for run in runs:
        if "judge" in cells and run.judge and not run.judge.hash:
            run.judge.name = run.judge.model = cells["judge"]
        run.config |= {name: value for name, value in cells.items() if name not in _NOT_SETTINGS}
        run.name = cells.get("system", run.name)
        run.source.files[str(file)] = file_hash(file)
    return runs
