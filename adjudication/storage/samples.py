"""A sample is stored when it is first drawn, and never changes."""

from datetime import UTC, datetime

from sqlmodel import col, select

from adjudication.labels.first_keys import PREFIX
from adjudication.sampling import Population, Sample, Stratum
from judges.store.database import Store, insert_new
from judges.store.tables.labels import StoredSample

_FIRST_KEYS = select(StoredSample.key).where(col(StoredSample.key).startswith(PREFIX)).limit(1)


def stored_sample(store: Store, population: Population) -> Sample | None:
    with store.reading() as session:
        whole = population.whole
        has_first_keys = session.exec(_FIRST_KEYS).first() is not None
        if has_first_keys and (row := session.get(StoredSample, whole.first_key)):
            return population.adopt(whole.from_first_key(_sample(row)))
        row = session.get(StoredSample, whole.sample_key)
    return None if row is None else population.adopt(_sample(row))


def keep_sample(store: Store, population: Population, seed: int) -> Sample:
    """The stored sample, drawn now if there is none. Of two processes that draw at once, the first one's is kept."""
    if known := stored_sample(store, population):
        return known
    key, sample = population.whole.sample_key, population.whole.draw(seed)
    design = {
        "strata": [{"name": stratum.name, "ids": stratum.ids} for stratum in sample.strata],
        "turns": sample.turns,
        "identical": sample.identical,
    }
    row = {"key": key, "method": sample.method, "seed": str(seed), "drawn_at": datetime.now(UTC)}
    with store.writing() as session:
        insert_new(session, StoredSample, [{**row, "design": design}])
        return population.adopt(_sample(session.get_one(StoredSample, key)))


def _sample(row: StoredSample) -> Sample:
    strata = [Stratum(**stratum) for stratum in row.design["strata"]]
    return Sample(strata, row.design["turns"], int(row.seed), row.method, row.design["identical"])
