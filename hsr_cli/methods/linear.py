"""A method as one linear map, for rows that belong to no one word, such as subwords."""

import numpy as np

from hsr_cli.model.transform import Linear, Transform
from hsr_cli.rows.block import Block, Doubles, Keys, Vectors
from hsr_cli.rows.geometry import as_float32, row_lengths

_RIDGE = 1e-9


def nearest_linear(transform: Transform, sample: Vectors) -> Linear:
    """Exact for content words, unless the method sets lengths. `sample` is of unseen words."""
    main, identity = transform.main, np.eye(transform.dims)
    matrix: Doubles = main.matrix.astype(np.float64)
    if main.right is not None:
        matrix = identity - matrix @ main.right
    offset: Doubles | None = None if main.shift is None else -main.shift @ matrix
    sample = sample[sample.any(axis=1)]
    if transform.length_rule and offset is not None and len(sample):
        matrix, offset = _for_any_length(transform, sample, matrix, offset)
    if transform.projection is not None:
        matrix = matrix @ transform.projection
        offset = None if offset is None else offset @ transform.projection
    exceptions = None if transform.length_rule else transform.exceptions
    return Linear(as_float32(matrix), None if offset is None else as_float32(offset), exceptions)


def _for_any_length(
    transform: Transform, sample: Vectors, matrix: Doubles, offset: Doubles
) -> tuple[Doubles, Doubles]:
    """The map is meant for unit rows, so a row x needs |x| times the offset.

    Least squares finds |x| as a linear function of x, and one factor makes the lengths alike.
    """
    lengths = row_lengths(sample)
    usual = np.median(lengths)
    terms = np.column_stack([sample, np.full(len(sample), usual)]) / lengths[:, None]
    # An error turns a row the more, the shorter its exact result is.
    sizes = np.linalg.norm(terms[:, :-1] @ matrix + offset, axis=1)
    weighted = terms.T / (sizes**2 + np.median(sizes) ** 2 / 4 + 1e-30)
    gram = weighted @ terms
    weights = np.linalg.solve(
        gram + _RIDGE * np.trace(gram) * np.eye(len(gram)), weighted.sum(axis=1)
    )
    matrix, offset = matrix + np.outer(weights[:-1], offset), weights[-1] * usual * offset
    wanted = row_lengths(transform.denoise(Block(Keys.of([b"\0"] * len(sample)), sample)).values)
    found = np.linalg.norm(sample @ matrix + offset, axis=1)
    factor = np.median(wanted) / (np.median(found) or 1)
    return factor * matrix, factor * offset
