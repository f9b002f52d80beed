"""`denoise`: fit a method to a file, check it, and write the result."""

import time

from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.check import Checker
from hsr_cli.jobs.summary import Summary, summarise
from hsr_cli.methods import CORPUS_METHOD, choose_method
from hsr_cli.model.file import encode_model
from hsr_cli.options import FitOptions, ReadOptions, WriteOptions
from hsr_cli.pipeline.destination import OpenedOutput
from hsr_cli.pipeline.fit import fit_method
from hsr_cli.pipeline.plan import plan_method
from hsr_cli.pipeline.reader import Progress, reading
from hsr_cli.pipeline.survey import JobNeeds, run_survey
from hsr_cli.pipeline.write import write_table


def denoise_file(
    input: str,
    output: str,
    method: str | None,
    options: FitOptions,
    read: ReadOptions,
    write: WriteOptions,
    model_path: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """With no method named, a result that is worse than the input is refused."""
    started = time.perf_counter()
    name, is_default = choose_method(method, options)
    with Outputs([input, *options.files(), *write.files()]) as outputs:
        opened = OpenedOutput(outputs, input, output, write)
        model_file = outputs.file(model_path) if model_path else None
        with reading(input, read, progress, as_words=name == CORPUS_METHOD) as reader:
            destination = opened.destination(reader)

            plan = plan_method(reader, name, options)
            checker = Checker(reader, plan)

            job_needs = JobNeeds(
                checker.wanted, destination.vocab, is_saved=bool(model_file), is_written=True
            )
            evidence, survey = run_survey(reader, plan, job_needs)

            model = fit_method(evidence, name)
            del evidence  # Its rows can take more memory than all the rest.

            check = checker.judge(survey.table, model, destination.dtype, may_refuse=is_default)

            if model_file:
                model_file.write(encode_model(model))
            written = write_table(reader, destination, model, survey.selection)
    return summarise(reader, outputs, written, model, started, survey.warnings, check)
