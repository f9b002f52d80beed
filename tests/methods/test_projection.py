from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, binary, hsr, hsr_json, load, save, worst_error

import hsr_cli
from hsr_cli.methods import DENOISING_METHODS


def projection(denoised, dims):
    """As docs/methods.md gives it, up to each column's sign."""
    weights = (np.arange(1, len(denoised) + 1) + 2.7) ** -0.25
    _, singular, right = np.linalg.svd(np.sqrt(weights)[:, None] * denoised, full_matrices=False)
    return (right.T * (singular**2 / np.mean(singular**2)) ** -0.25)[:, :dims]


@pytest.mark.parametrize("method", DENOISING_METHODS)
def test_dims_projects_after_any_method(sample, tmp_path, method):
    keys, values = [*sample[0], b"<pad>"], np.vstack([sample[1][:, :40], np.zeros(40)])
    source, kept = save(tmp_path / "in", binary(keys, values)), keys.index(b"good")
    hsr("denoise", source, "-o", "whole", "--method", method)
    options = "--method", method, "--dims", 6, "--keep", save(tmp_path / "keep", "good")
    hsr("denoise", source, "-o", "out", *options, "--save-model", "model")
    whole, found = load("whole", "binary")[1].astype(np.float64), load("out", "binary")[1]
    matrix = projection(whole, 6)
    whole[kept] = values[kept]
    assert np.allclose(np.abs(found), np.abs(whole @ matrix), atol=2e-3)
    assert not found[-1].any()
    assert hsr("apply", "model", source, "-o", "-").stdout == Path("out").read_bytes()


def test_dims_in_the_api_and_without_any_order(sample):
    keys, values = [b"%d" % n for n in range(2237)], sample[1]
    first = hsr_cli.fit(keys, values, "abtt", dims=20)
    assert (first.dimensions, first.output_dimensions) == (300, 20)
    second = hsr_cli.fit(keys[::-1], values[::-1], "abtt", dims=5)
    assert worst_error(first.apply(keys, values)[:, :5], second.apply(keys, values)) < 1e-3


def test_more_dims_than_there_are(small_file):
    assert (
        "more than the 16" in hsr("denoise", small_file, "-o", "out", "--dims", 17, status=2).stderr
    )


@pytest.mark.parametrize("command", ["denoise", "fit", "compare"])
def test_no_denoising_needs_dims(small_file, command):
    message = hsr(command, small_file, "-o", "out", "--method", "none", status=2).stderr
    assert "--dims" in message and "hsr convert" in message


def test_no_denoising_is_compared_only_at_a_size():
    for sizes, is_listed in ([], False), (["--dims", 8], True):
        scores = hsr_json("compare", SAMPLE, "--suite", "quick", *sizes)["scores"]
        assert ("none" in {score["method"] for score in scores}) == is_listed
