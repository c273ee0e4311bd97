"""Labels, samples and turns in the store. Importing this package loads SQLModel."""

from adjudication.storage.carrying import Carried, carry_labels
from adjudication.storage.importing import Imported, import_labels
from adjudication.storage.ledger import Ledger, Turn, TurnKind
from adjudication.storage.raters import Hold, Holds, holds, known_name, release
from adjudication.storage.samples import keep_sample, stored_sample

__all__ = [
    "Carried",
    "Hold",
    "Holds",
    "Imported",
    "Ledger",
    "Turn",
    "TurnKind",
    "carry_labels",
    "holds",
    "import_labels",
    "keep_sample",
    "known_name",
    "release",
    "stored_sample",
]
