"""Conceptor negation (Liu, Ungar and Sedoc 2019): damp each direction by its variance."""

import numpy as np

from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.transform import Affine, Transform
from hsr_cli.options import FitOptions

_APERTURE = 2


def fit(evidence: Evidence, options: FitOptions) -> Transform:
    second = evidence.moments().second
    matrix = np.linalg.inv(np.eye(len(second)) + _APERTURE**2 * second)
    return Transform(Affine.dense(matrix), settings={"aperture": _APERTURE})
