"""`apply` and `convert`: write a file again in one pass, through a saved model or none."""

import time

from hsr_cli.io.outputs import Outputs
from hsr_cli.jobs.summary import Summary, summarise
from hsr_cli.model.file import load_model
from hsr_cli.options import ReadOptions, WriteOptions
from hsr_cli.pipeline.collectors.fingerprints import guards_of
from hsr_cli.pipeline.destination import OpenedOutput
from hsr_cli.pipeline.reader import Progress, reading
from hsr_cli.pipeline.write import write_table


def apply_to_file(
    input: str,
    output: str,
    model_path: str | None,
    read: ReadOptions,
    write: WriteOptions,
    progress: Progress | None,
    *,
    any_embedding: bool = False,
) -> Summary:
    started = time.perf_counter()
    with Outputs([input, *filter(None, [model_path]), *write.files()]) as outputs:
        opened = OpenedOutput(outputs, input, output, write)
        model = None if model_path is None else load_model(model_path)
        as_words = bool(model and model.fitted_words)
        with reading(input, read, progress, as_words=as_words) as reader:
            guards = guards_of(model, reader.source) if model and not any_embedding else []
            written = write_table(reader, opened.destination(reader), model, guards=guards)
    return summarise(reader, outputs, written, model, started)
