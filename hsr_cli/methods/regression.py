"""The two steps of Half-Sibling Regression (Yang and Liu 2020), for any kind of regression."""

from collections.abc import Callable

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.methods import CONTENT_WORDS
from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod, Settings
from hsr_cli.model.stages import MainMap, StopWordMap
from hsr_cli.options import FitOptions
from hsr_cli.rows.types import Doubles

PAPER_ALPHA = 50.0

# (predictors, targets, alpha) to the map from a row to its residual
Regression = Callable[[Doubles, Doubles, float], AffineMap]


def two_steps(regress: Regression, evidence: Evidence, options: FitOptions) -> FittedMethod:
    stop = evidence.stop_vectors(are_needed=True)
    content = evidence.content_vectors().astype(np.float64)
    if not stop.any():
        raise FitError("the stop words' vectors are all zero.")
    if not len(content):
        raise FitError("every key is a stop word, and HSR needs content words too.")
    # The paper's 50 suits GloVe's lengths, and hardly touches shorter vectors.
    auto = min(PAPER_ALPHA, 2 * float(np.square(stop).sum(axis=1).mean()))
    alpha = auto if options.alpha in (None, "auto") else float(options.alpha)
    settings: Settings = {"alpha": alpha, "one_step": options.one_step}
    main = MainMap(regress(stop, content, alpha))
    if options.one_step:
        return FittedMethod(evidence.dims, [main], settings)
    content = content[:CONTENT_WORDS]
    alpha_stop = auto if options.alpha_stop == "auto" else float(options.alpha_stop or alpha)
    settings |= {"alpha_stop": alpha_stop, "content_words": len(content)}
    of_stop_words = StopWordMap(regress(content, stop, alpha_stop), evidence.stop_rows())
    return FittedMethod(evidence.dims, [main, of_stop_words], settings)


def ridge_weights(rows: Doubles, alpha: float) -> Doubles:
    """(AAᵀ + αI)⁻¹A, so that x · Aᵀ · this is what the rows A predict of x."""
    return np.linalg.solve(rows @ rows.T + alpha * np.eye(len(rows)), rows)


def ridge_residual(rows: Doubles, alpha: float) -> AffineMap:
    """x ↦ x · α(AᵀA + αI)⁻¹, solved through the smaller of A's two Gram matrices."""
    count, dims = rows.shape
    if count < dims:
        return AffineMap.removing(rows.T, ridge_weights(rows, alpha))
    return AffineMap.dense(alpha * np.linalg.inv(rows.T @ rows + alpha * np.eye(dims)))
