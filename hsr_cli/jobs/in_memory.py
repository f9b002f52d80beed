"""`fit`, `apply` and `denoise` on arrays and gensim's objects."""

from typing import Any

import numpy as np

from hsr_cli.formats.arrays import ArrayWriter
from hsr_cli.formats.conversion import Conversion
from hsr_cli.jobs.check import Checker
from hsr_cli.methods import choose_method
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.added_words import placeholders
from hsr_cli.pipeline.collectors.fingerprints import guards_of
from hsr_cli.pipeline.fit import fit_method
from hsr_cli.pipeline.plan import plan_method
from hsr_cli.pipeline.reader import Reader, naming
from hsr_cli.pipeline.survey import JobNeeds, run_survey
from hsr_cli.rows.keys import key_text
from hsr_cli.rows.types import Vectors


def fit_in_memory(
    reader: Reader, method: str | None, options: FitOptions, *, is_returned: bool
) -> FittedMethod:
    """Either the model `is_returned`, or the rows are written. A named method is not checked."""
    name, is_default = choose_method(method, options)
    with naming(reader.source.name):
        plan = plan_method(reader, name, options)
        checker = Checker(reader, plan, is_wanted=is_default)
        job_needs = JobNeeds(checker.wanted, is_saved=is_returned, is_written=not is_returned)
        evidence, survey = run_survey(reader, plan, job_needs)
        model = fit_method(evidence, name)
        checker.judge(survey.table, model, "float32", may_refuse=True)
    return model


def apply_in_memory(reader: Reader, model: FittedMethod, *, any_embedding: bool) -> Vectors:
    writer = ArrayWriter(Conversion(reader.source, model), reader.rows or 0)
    guards = [] if any_embedding else guards_of(model, reader.source)
    if reader.rows:
        reader.skim("applying", [*guards, writer])
    return writer.values


def denoise_object(reader: Reader, original: Any, method: str | None, options: FitOptions) -> Any:
    """`reader` is of gensim's `original`. The result is a new object of its class.

    Only plain `KeyedVectors` can take the words of a corpus.
    """
    from hsr_cli.formats.gensim.objects import ObjectWriter, emptied_copy, plain_keyed_vectors

    model = fit_in_memory(reader, method, options, is_returned=False)
    if words := model.fitted_words:
        keys = [*(reader.source.key_objects or []), *map(key_text, words.added)]
        values = apply_in_memory(reader, model, any_embedding=True)
        return plain_keyed_vectors(keys, np.vstack([values, added_rows(model)]))
    result = emptied_copy(original)
    conversion = Conversion(reader.source, model)
    writer = ObjectWriter(conversion, reader.each_part, result, is_for_saving=False)
    writer.finish(reader.skim("applying", [writer]))
    return result


def added_rows(model: FittedMethod) -> Vectors:
    words = model.fitted_words.added if model.fitted_words else []
    return model.apply_in_parts(placeholders(words, model.dims))
