"""Denoise word embeddings with Half-Sibling Regression. The API loads on first use."""

from typing import TYPE_CHECKING

from hsr_cli.errors import FitError, HsrError, InputError, ModelError, OptionError, OutputError
from hsr_cli.version import __version__ as __version__

if TYPE_CHECKING:
    from hsr_cli.api import Model, denoise, denoise_file, evaluate, fit, load
    from hsr_cli.jobs.summary import Summary

__all__ = [
    "FitError",
    "HsrError",
    "InputError",
    "Model",
    "ModelError",
    "OptionError",
    "OutputError",
    "Summary",
    "denoise",
    "denoise_file",
    "evaluate",
    "fit",
    "load",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hsr_cli import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
