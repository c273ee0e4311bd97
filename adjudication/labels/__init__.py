"""Labels, what they are about, and the verdict that they add up to."""

from adjudication.labels.collection import Labels, PlacedLabels
from adjudication.labels.consensus import Consensus
from adjudication.labels.disputes import Dispute, DisputeState, find_disputes
from adjudication.labels.excerpts import needs_excerpt, propose_excerpt
from adjudication.labels.label import DECISIONS, PREFERENCES, REASONS, SCORES, Decision, Label, Reason, rater_name
from adjudication.labels.subject import TARGETS, Subject, Subjects, Target, sides_of, target_text

__all__ = [
    "DECISIONS",
    "PREFERENCES",
    "REASONS",
    "SCORES",
    "TARGETS",
    "Consensus",
    "Decision",
    "Dispute",
    "DisputeState",
    "Label",
    "Labels",
    "PlacedLabels",
    "Reason",
    "Subject",
    "Subjects",
    "Target",
    "find_disputes",
    "needs_excerpt",
    "propose_excerpt",
    "rater_name",
    "sides_of",
    "target_text",
]
