"""Sums of chosen rows, without the copy that indexing would make."""

import numpy as np

from hsr_cli.kernels.primitives import Array, compiled, most


@compiled
def mean_rows(values: Array, dims: int, rows: Array, ends: Array, means: Array) -> int:
    """Mean n is over rows[ends[n - 1] : ends[n]], and zero if that is empty."""
    start = 0
    for group in range(len(ends)):
        mean = means[group * dims : (group + 1) * dims]
        for column in range(dims):
            mean[column] = 0
        share = np.float32(1 / most(1, ends[group] - start))
        for place in range(start, ends[group]):
            vector = values[rows[place] * dims : (rows[place] + 1) * dims]
            for column in range(dims):
                mean[column] += share * vector[column]
        start = ends[group]
    return 0
