"""Fit a method to a survey's evidence, and add the stages that the options ask for."""

import importlib
from dataclasses import replace

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.methods import METHODS, Method
from hsr_cli.methods.projection import fit_projection
from hsr_cli.model.fitted import FittedMethod, Settings
from hsr_cli.model.stage import Stage
from hsr_cli.model.stages import KeptRows
from hsr_cli.pipeline.evidence import SurveyEvidence


def fit_method(evidence: SurveyEvidence, name: str) -> FittedMethod:
    options, kept_keys = evidence.plan.options, evidence.plan.words.kept_keys
    module = importlib.import_module(f"hsr_cli.methods.{METHODS[name].module}")
    try:
        model: FittedMethod = module.fit(evidence, options)
    except np.linalg.LinAlgError as error:
        raise FitError(f"--method {name} has no solution for these vectors.") from error
    if not all(map(_is_finite, model.stages)):
        raise FitError(f"the vectors are too short or too long for --method {name}.")

    if options.dims and not model.is_projected:
        model = model.with_stage(fit_projection(model, evidence, options.dims))
    if kept_keys:
        added = set(model.fitted_words.added if model.fitted_words else [])  # have no row to keep
        model = model.with_stage(KeptRows([key for key in kept_keys if key not in added]))
    settings = _settings(evidence, METHODS[name]) | model.settings
    return replace(model, method=name, settings=settings, fingerprint=evidence.fingerprint())


def _is_finite(stage: Stage) -> bool:
    return all(np.isfinite(array).all() for array in stage.arrays().values())


def _settings(evidence: SurveyEvidence, method: Method) -> Settings:
    words = evidence.plan.words
    settings = evidence.stop_settings() if "stop_words" in method.needs else {}
    if method.takes("frequencies"):
        settings["own_frequencies"] = words.order.is_own
    if words.kept_keys:
        settings["kept"] = len(evidence.kept_found)
    return settings
