"""The `semantic` judge: `offline`, and an entailment model for what words do not decide.

Only answering its requests loads a model. Its hash covers the version of its rules: a change to what it reads or how it
decides must come as a new version beside this one.
"""

from judges.semantic.judge import Semantic, versions

__all__ = ["Semantic", "versions"]
