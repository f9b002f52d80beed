"""--dims: keep the directions in which the frequent words' denoised vectors are longest."""

from collections.abc import Iterable

import numpy as np

from hsr_cli.rows.block import Doubles, Vectors
from hsr_cli.rows.geometry import as_float32

PROJECTION_WORDS = 20_000
MAX_DIMS = 4096

# Evening out the kept directions a little gains about a point of search and half a point of STS.
_EVENING = 0.25


def weight_of_frequency(frequencies: Doubles) -> Doubles:
    return frequencies**0.25


def fit(parts: Iterable[tuple[Vectors, Doubles]], dims: int) -> Vectors:
    """`parts` are rows and their weights. A narrower projection is the first columns of a wider."""
    weighted = (rows * np.sqrt(weights)[:, None] for rows, weights in parts)
    energies, directions = np.linalg.eigh(sum(rows.T @ rows for rows in weighted))
    shares = np.maximum(energies[::-1] / (energies.mean() or 1), 1e-4)
    directions = directions[:, ::-1][:, :dims]
    # The solver's choice of sign may differ between machines.
    signs = np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(dims)])
    return as_float32(directions * signs * shares[:dims] ** -_EVENING)
