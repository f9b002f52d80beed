"""What a format's writer is given and must do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hsr_cli.errors import OutputError
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.formats.conversion import Conversion, Outgoing
from hsr_cli.io.compression import codec_of_name
from hsr_cli.io.folder import OutputFolder
from hsr_cli.io.output import Output
from hsr_cli.io.outputs import Outputs
from hsr_cli.rows.types import bytes_of

# each_part(title, array, work, add) goes over an array in parts. `work(start, part)` runs in any
# thread, and `add` takes its results in order. The title is shown with the progress.
EachPart = Callable[[str, Any, Callable[[int, Any], Any], Callable[[Any], object]], None]


@dataclass(frozen=True)
class Target:
    conversion: Conversion
    rows: int  # to be expected
    is_count_sure: bool  # and not only a header's
    place: Output | OutputFolder
    digits: int
    language: str | None  # if it is named, or a model records it
    outputs: Outputs  # for side files
    each_part: EachPart  # for other matrices than that of the words

    @property
    def name(self) -> str:
        return self.place.name

    @property
    def dims(self) -> int:
        return self.conversion.dims

    @property
    def dtype(self) -> str:
        return self.conversion.dtype

    @property
    def output(self) -> Output:
        assert isinstance(self.place, Output)
        return self.place

    @property
    def folder(self) -> OutputFolder:
        assert isinstance(self.place, OutputFolder)
        return self.place


class Writer(Collector):
    """The collector of a job's last pass. `add` gets what `prepare` made, in order."""

    def __init__(self, conversion: Conversion) -> None:
        self.conversion = conversion
        self.notes: list[str] = []  # on what the output leaves out or stores differently
        self.formula_keys = 0  # that got an apostrophe, since a spreadsheet would have run them

    def start(self) -> None:
        """Before the first rows."""

    def gather(self, chunk: Chunk) -> Any:
        return self.prepare(self.conversion.apply(chunk.block, chunk.row_numbers))

    def prepare(self, rows: Outgoing) -> Any:
        """Runs in any thread, in any order."""
        return rows

    def finish(self, rows: int) -> None:
        """After the last rows."""


class FileWriter(Writer):
    """Of a file or folder."""

    dtypes: ClassVar[tuple[str, ...]] = ("float32",)  # that --dtype may name
    # Its header has the count of rows, so an input that gives none is counted in a pass of its own.
    states_rows: ClassVar[bool] = False
    # That header has one size for any count, so a file's is overwritten in place of that pass.
    mends_cheaply: ClassVar[bool] = False
    # Readers find a row by its number, so a word of --vocab that is missing gets a row of zeros.
    is_positional: ClassVar[bool] = False
    # If not, blanks in a tokenizer's keys arrive as \x20. Other keys arrive as they are.
    holds_blanks: ClassVar[bool] = False

    def __init__(self, target: Target) -> None:
        super().__init__(target.conversion)
        self.target = target

    @classmethod
    def row_bytes(cls, sample: Outgoing, dtype: str, digits: int) -> float:
        """Of a row like these, with its key. By default, for binary values and one separator."""
        rows, dims = sample.values.shape
        return sample.keys.size() / rows + 1 + dims * np.dtype(dtype).itemsize


class StreamWriter(FileWriter):
    """For a format that is a header and then rows, packed as the output's name says."""

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._codec = codec_of_name(target.name)

    def start(self) -> None:
        self.target.output.write(self.packed(self.header(self.target.rows)))

    def header(self, rows: int) -> bytes:
        return b""

    def encode(self, rows: Outgoing) -> bytes | memoryview:
        """By default the bare values. Runs in any thread, and raises OutputError for a bad key."""
        return bytes_of(rows.values)

    def packed(self, data: bytes | memoryview) -> bytes | memoryview:
        return self._codec.pack(data) if self._codec and data else data

    def prepare(self, rows: Outgoing) -> Any:
        return self.packed(self.encode(rows))

    def add(self, gathered: Any) -> None:
        self.target.output.write(gathered)

    def finish(self, rows: int) -> None:
        output = self.target.output
        sent = self.header(self.target.rows)
        right = self.header(rows)
        if sent == right:
            return
        if output.is_stream:
            raise OutputError(
                f"{output.name}: the header count already sent is wrong: there are {rows} rows. "
                "Write to a file, or mend the input with hsr convert."
            )
        output.replace_start(len(self.packed(sent)), bytes(self.packed(right)))
