"""HSR with ridge regression: the paper's Algorithm 1."""

from hsr_cli.methods.evidence import Evidence
from hsr_cli.methods.regression import ridge_residual, two_steps
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import FitOptions


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    return two_steps(
        lambda predictors, _, alpha: ridge_residual(predictors, alpha), evidence, options
    )
