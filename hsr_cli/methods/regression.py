"""The two steps of Half-Sibling Regression (Yang and Liu 2020), for any kind of regression."""

from collections.abc import Callable

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.methods import CONTENT_WORDS
from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.transform import Affine, Settings, Transform
from hsr_cli.options import FitOptions
from hsr_cli.rows.block import Doubles

PAPER_ALPHA = 50.0

# (predictors, targets, alpha) to the map from a row to its residual
Step = Callable[[Doubles, Doubles, float], Affine]


def two_steps(step: Step, evidence: Evidence, options: FitOptions) -> Transform:
    predictors = evidence.predictors()
    stop, content = predictors.stop, predictors.content
    if not stop.any():
        raise FitError("the stop words' vectors are all zero.")
    if not len(content):
        raise FitError("every key is a stop word, and HSR needs content words too.")
    # The paper's 50 suits GloVe's lengths, and hardly touches shorter vectors.
    auto = min(PAPER_ALPHA, 2 * float(np.square(stop).sum(axis=1).mean()))
    alpha = auto if options.alpha in (None, "auto") else float(options.alpha)
    settings: Settings = {"alpha": alpha, "one_step": options.one_step}
    main = step(stop, content, alpha)
    if options.one_step:
        return Transform(main, settings=settings)
    content = content[:CONTENT_WORDS]
    alpha_stop = auto if options.alpha_stop == "auto" else float(options.alpha_stop or alpha)
    settings |= {"alpha_stop": alpha_stop, "content_words": len(content)}
    return Transform(main, step(content, stop, alpha_stop), evidence.stop_rows(), settings=settings)


def ridge_weights(rows: Doubles, alpha: float) -> Doubles:
    """(AAᵀ + αI)⁻¹A, so that x · Aᵀ · this is what the rows A predict of x."""
    return np.linalg.solve(rows @ rows.T + alpha * np.eye(len(rows)), rows)


def ridge_residual(rows: Doubles, alpha: float) -> Affine:
    """x ↦ x · α(AᵀA + αI)⁻¹, solved through the smaller of A's two Gram matrices."""
    count, dims = rows.shape
    if count < dims:
        return Affine.removing(rows.T, ridge_weights(rows, alpha))
    return Affine.dense(alpha * np.linalg.inv(rows.T @ rows + alpha * np.eye(dims)))
