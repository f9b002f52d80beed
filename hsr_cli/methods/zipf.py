"""Zipfian whitening (Yokoi et al. 2024): whiten with each word weighted by its frequency."""

from hsr_cli.methods.evidence import Evidence
from hsr_cli.options import FitOptions
from hsr_cli.transform import Affine, Transform


def fit(evidence: Evidence, options: FitOptions) -> Transform:
    moments = evidence.weighted_moments()
    return Transform(Affine.dense(moments.rescaling(moments.spectrum[0] ** -0.5), moments.mean))
