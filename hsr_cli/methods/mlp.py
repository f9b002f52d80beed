"""HSR with a multilayer perceptron: the paper's appendix, in a form that streams.

The paper's network has an output for every word. This one is trained on the frequent words only.
Its hidden layer then stays fixed, and any word's output weights have a closed form.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from hsr_cli.errors import FitError
from hsr_cli.methods.evidence import Evidence
from hsr_cli.methods.regression import ridge_weights, two_steps
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import FitOptions
from hsr_cli.rows.types import Doubles

_HIDDEN_UNITS = 100
# Whole batches and longer steps score as well as scikit-learn's defaults, in under half the time.
_STEP, _EPOCHS = 0.003, 100
_SEED = 0


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    return two_steps(_residual, evidence, options)


def _residual(predictors: Doubles, targets: Doubles, alpha: float) -> AffineMap:
    """The samples are the coordinates, and the features are the predictor words."""
    network = MLPRegressor(
        hidden_layer_sizes=(_HIDDEN_UNITS,),
        alpha=alpha,
        batch_size=predictors.shape[1],
        learning_rate_init=_STEP,
        max_iter=_EPOCHS,
        random_state=_SEED,
    )
    wanted = targets.T if len(targets) > 1 else targets[0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # It is meant to stop early.
        try:
            network.fit(predictors.T.astype(np.float32), wanted.astype(np.float32))
        except ValueError as error:  # Its weights have overflowed.
            raise FitError("--method hsr-mlp has no solution for these vectors.") from error
    hidden = np.maximum(predictors.T @ network.coefs_[0] + network.intercepts_[0], 0)
    hidden -= hidden.mean(axis=0)
    # The intercept removes the mean of a row's coordinates.
    ones = np.ones((1, len(hidden)))
    return AffineMap.removing(
        np.hstack([hidden, ones.T]), np.vstack([ridge_weights(hidden.T, alpha), ones / ones.size])
    )
