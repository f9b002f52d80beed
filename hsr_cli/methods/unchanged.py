"""No denoising, so that --dims can shrink a table that is clean already."""

from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import FitOptions


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    return FittedMethod(evidence.dims, [])
