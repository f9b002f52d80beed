"""Zipfian whitening (Yokoi et al. 2024): whiten with each word weighted by its frequency."""

from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.transform import Affine, Transform
from hsr_cli.options import FitOptions


def fit(evidence: Evidence, options: FitOptions) -> Transform:
    moments = evidence.weighted_moments()
    return Transform(Affine.dense(moments.rescaling(moments.spectrum[0] ** -0.5), moments.mean))
