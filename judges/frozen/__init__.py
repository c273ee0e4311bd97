"""Judges that cannot change: their prompts, their hashes and the lock."""

from judges.frozen.describing import Catalogue, catalogue
from judges.frozen.freezing import Frozen, freeze, freeze_kind, freeze_panel, upgrade
from judges.frozen.hashing import fingerprint
from judges.frozen.judge import Judge, Rule, judge_offline
from judges.frozen.lock import LOCK, Lock
from judges.frozen.lookup import UnknownJudgeError, find_judge
from judges.frozen.prompt import Prompt
from judges.frozen.prompt_files import load_prompt
from judges.frozen.verbatim import VERBATIM

__all__ = [
    "LOCK",
    "VERBATIM",
    "Catalogue",
    "Frozen",
    "Judge",
    "Lock",
    "Prompt",
    "Rule",
    "UnknownJudgeError",
    "catalogue",
    "find_judge",
    "fingerprint",
    "freeze",
    "freeze_kind",
    "freeze_panel",
    "judge_offline",
    "load_prompt",
    "upgrade",
]
