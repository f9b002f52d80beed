"""Search-Beta (Tang, Mousavi and de Sa 2019): raise the covariance's eigenvalues to a power β."""

import numpy as np

from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.stages import MainMap
from hsr_cli.options import FitOptions
from hsr_cli.rows.types import Doubles

_BETAS = np.linspace(0.5, 1, 501)


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    moments = evidence.moments()
    variances = moments.spectrum[0]
    beta = _best_beta(np.log(variances / variances[0]))
    matrix = moments.rescaling(variances ** ((beta - 1) / 2))
    return FittedMethod(
        evidence.dims, [MainMap(AffineMap.dense(matrix, moments.mean))], {"beta": beta}
    )


def _best_beta(logs: Doubles) -> float:
    """Minimise L″, where L = log Σw^(1+β) − ½ log Σw^(2β) + a constant."""
    curvature = _variance(logs, 1 + _BETAS) - 2 * _variance(logs, 2 * _BETAS)
    return round(float(_BETAS[curvature.argmin()]), 3)


def _variance(logs: Doubles, powers: Doubles) -> Doubles:
    """The second derivative of log Σw^p, which is the variance of log w under weights w^p."""
    weights = np.exp(np.outer(powers, logs))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights @ logs**2 - (weights @ logs) ** 2
