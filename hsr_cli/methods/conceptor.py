"""Conceptor negation (Liu, Ungar and Sedoc 2019): damp each direction by its variance."""

import numpy as np

from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.stages import MainMap
from hsr_cli.options import FitOptions

_APERTURE = 2  # the paper's


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    second = evidence.moments().second
    matrix = np.linalg.inv(np.eye(len(second)) + _APERTURE**2 * second)
    return FittedMethod(evidence.dims, [MainMap(AffineMap.dense(matrix))], {"aperture": _APERTURE})
