"""Zipfian whitening (Yokoi et al. 2024): whiten with each word weighted by its frequency."""

from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.stages import MainMap
from hsr_cli.options import FitOptions


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    moments = evidence.weighted_moments()
    whitening = AffineMap.dense(moments.rescaling(moments.spectrum[0] ** -0.5), moments.mean)
    return FittedMethod(evidence.dims, [MainMap(whitening)])
