"""`compare` as a job: score every method, and write the winner if asked to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.evaluation.evaluator import Comparison, Evaluator
from hsr_cli.evaluation.results import ORIGINAL
from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.files import Job
from hsr_cli.jobs.summary import Summary
from hsr_cli.methods import check_options
from hsr_cli.model import file as model_file
from hsr_cli.model.transform import Affine, Transform
from hsr_cli.options import EXACT_DIGITS, FitOptions, WriteOptions
from hsr_cli.pipeline.delivery import Delivery


@dataclass(frozen=True)
class Contest:
    job: Job  # Its output may be empty.
    methods: Sequence[str]
    sizes: Sequence[int]
    options: FitOptions
    write: WriteOptions
    model: str | None = None
    report: str | None = None

    def run(
        self, evaluator: Evaluator, command_of: Callable[[Comparison], str | None]
    ) -> tuple[Comparison, Summary | None]:
        """`command_of` gives the command that the report advises."""
        job, first_rows, summary = self.job, 0, None
        # --language also picks the tasks.
        check_options(
            self.methods, replace(self.options, language=None, dims=max(self.sizes, default=None))
        )
        inputs = [job.input, *evaluator.choice.files(), *self.options.files(), *self.write.files()]
        with Outputs(inputs) as outputs:
            delivery = Delivery(outputs, job.input, job.output, self.write) if job.output else None
            model, page = (
                outputs.file(path) if path else None for path in (self.model, self.report)
            )
            if page:
                from hsr_cli.evaluation.report import page as report

                first_rows = report.FIRST_ROWS
            with job.reading(outputs) as reader:
                source = reader.source
                if delivery:
                    delivery.check(source)
                found = evaluator.compare_methods(
                    reader,
                    self.methods,
                    self.options,
                    self.sizes,
                    first_rows=first_rows,
                    will_reread=bool(delivery),
                    is_saved=bool(model),
                )
                winner = found.chosen()
                if self.sizes and not winner and (delivery or model):
                    reasons = " ".join(dict.fromkeys(found.ruled_out.values()))
                    raise FitError(f"{source.name}: no method can give --dims. {reasons}")
                if delivery:
                    delivered = delivery.write(
                        reader, winner, digits=None if winner else EXACT_DIGITS
                    )
                    summary = job.summary(source, delivered, winner, found.warnings)
            if model:
                model.write(model_file.encode(winner or _unchanging(source.shape.dims)))
            if page:
                page.write(report.render(found, command_of(found)))
        return found, summary


def _unchanging(dims: int) -> Transform:
    """So that a script can apply the saved model whichever column wins."""
    return Transform(Affine.removing(np.zeros((dims, 1)), np.zeros((1, dims))), method=ORIGINAL)
