"""Long-memory probes: how far each fact got, and what lost it."""

from judges.probes.ladder import RUNGS, Funnel, Ladder, climb, guard_holds, has_probes
from judges.probes.probe import NO_DECISIONS, Decisions, PeopleVerdict, Probe, Rung, Target

__all__ = [
    "NO_DECISIONS",
    "RUNGS",
    "Decisions",
    "Funnel",
    "Ladder",
    "PeopleVerdict",
    "Probe",
    "Rung",
    "Target",
    "climb",
    "guard_holds",
    "has_probes",
]
