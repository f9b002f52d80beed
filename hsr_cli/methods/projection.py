"""--dims: keep the directions in which the frequent words' denoised vectors are longest."""

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.methods.evidence import Evidence
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.stages import Projection
from hsr_cli.rows.geometry import as_float32, first_non_finite_row
from hsr_cli.rows.types import Doubles

PROJECTION_WORDS = 20_000  # They make up nearly all of running text.
MAX_PROJECTED_DIMS = 4096  # for a decomposition of the whole second moment

# Both exponents were chosen on the tasks that docs/methods.md names. Evening out the kept
# directions a little gains about a point of search and half a point of STS.
_TEMPERING = 0.25
_EVENING = 0.25
_LEAST_SHARE = 1e-4  # of the mean energy. It keeps an unused direction from being blown up.


def fit_projection(model: FittedMethod, evidence: Evidence, dims: int) -> Projection:
    moment = np.zeros((model.output_dims,) * 2)
    for block, frequencies in evidence.frequent_rows():
        values = model.apply(block)
        if first_non_finite_row(values) is not None:
            raise FitError("the vectors are too long for --dims.")
        rows = values * np.sqrt(frequencies**_TEMPERING)[:, None]
        moment += rows.T @ rows
    energies, directions = strongest_directions(moment)
    shares = np.maximum(energies[:dims] / (energies.mean() or 1), _LEAST_SHARE)
    return Projection(as_float32(directions[:, :dims] * shares**-_EVENING))


def strongest_directions(moment: Doubles) -> tuple[Doubles, Doubles]:
    """The eigenvalues, largest first, and the eigenvectors as columns."""
    energies, directions = np.linalg.eigh(moment.astype(np.float64))
    # The solver's choice of sign may differ between machines.
    signs = np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(len(energies))])
    return energies[::-1], (directions * signs)[:, ::-1]
