"""HSR with ridge regression: the paper's Algorithm 1."""

from hsr_cli.methods.evidence import Evidence
from hsr_cli.methods.regression import ridge_residual, two_steps
from hsr_cli.options import FitOptions
from hsr_cli.transform import Transform


def fit(evidence: Evidence, options: FitOptions) -> Transform:
    return two_steps(
        lambda predictors, _, alpha: ridge_residual(predictors, alpha), evidence, options
    )
