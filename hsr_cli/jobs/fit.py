"""`fit`: fit a method to a file, check it, and save the model."""

import time

from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.check import Checker
from hsr_cli.jobs.summary import Summary, summarise
from hsr_cli.methods import CORPUS_METHOD, choose_method
from hsr_cli.model.file import encode_model
from hsr_cli.options import FitOptions, ReadOptions
from hsr_cli.pipeline.added_words import AddedWords
from hsr_cli.pipeline.fit import fit_method
from hsr_cli.pipeline.plan import plan_method
from hsr_cli.pipeline.reader import Progress, reading
from hsr_cli.pipeline.survey import JobNeeds, run_survey
from hsr_cli.pipeline.write import Written


def fit_file(
    input: str,
    output: str,
    method: str | None,
    options: FitOptions,
    read: ReadOptions,
    progress: Progress | None,
) -> Summary:
    """It refuses what `denoise` would, so that `apply` cannot write that either."""
    started = time.perf_counter()
    name, is_default = choose_method(method, options)
    with Outputs([input, *options.files()]) as outputs:
        model_file = outputs.file(output)
        with reading(input, read, progress, as_words=name == CORPUS_METHOD) as reader:
            outputs.protect(reader.source.side_files)
            plan = plan_method(reader, name, options)
            checker = Checker(reader, plan)
            evidence, survey = run_survey(reader, plan, JobNeeds(checker.wanted, is_saved=True))
            model = fit_method(evidence, name)
            check = checker.judge(survey.table, model, "float32", may_refuse=is_default)
        model_file.write(encode_model(model))
    written = Written("model", model.output_dims, added_words=len(AddedWords(model).words))
    return summarise(reader, outputs, written, model, started, survey.warnings, check)
