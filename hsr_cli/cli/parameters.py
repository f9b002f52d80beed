"""The options that several commands share."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

import click

from hsr_cli.evaluation.suites import (
    DEFAULT_SUITES,
    OFFLINE_SUITES,
    PAPER_SUITES,
    SUITE_DETAILS,
    SUITE_NAMES,
    SUITES,
)
from hsr_cli.formats import WRITABLE
from hsr_cli.methods import DEFAULT_METHOD, METHODS
from hsr_cli.options import DTYPES, EXACT_DIGITS, READERS, Alpha

Command = TypeVar("Command", bound=Callable[..., Any])
Options = TypeVar("Options")
Decorator = Callable[[Command], Command]

# The work reports a missing or unreadable file, since that is bad data and not bad usage.
PATH = click.Path(allow_dash=True, readable=False)
METHOD = click.Choice(list(METHODS), case_sensitive=False)
COUNT = click.IntRange(min=1)


def pick(kind: type[Options], given: Mapping[str, Any]) -> Options:
    """Fill one of the option classes from a command's parameters."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: given[name] for name in names if name in given})


def _together(*options: Decorator[Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _alpha(value: str) -> Alpha:
    try:
        return "auto" if value.lower() == "auto" else float(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is neither auto nor a number.") from None


source = click.argument("source", metavar="IN", type=PATH)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON on standard output.")


def output(metavar: str, help: str, *, required: bool = True) -> Callable[[Command], Command]:
    return click.option("-o", "--output", required=required, type=PATH, metavar=metavar, help=help)


def writing(digits: int, *, is_optional: bool = False) -> Callable[[Command], Command]:
    what = "Write the winner here" if is_optional else "The file to write, or - for standard output"
    return _together(
        output("OUT", f"{what}. .gz, .bz2, .xz and .zst compress.", required=not is_optional),
        click.option(
            "--to",
            type=click.Choice(WRITABLE, case_sensitive=False),
            help="The output's format.  [default: the input's, unless OUT's suffix names another]",
        ),
        click.option(
            "--digits",
            type=click.IntRange(1, EXACT_DIGITS),
            default=digits,
            show_default=True,
            metavar="N",
            help="Significant digits of each row's largest value. 9 keeps every float32 exact.",
        ),
        click.option(
            "--dtype",
            type=click.Choice(DTYPES, case_sensitive=False),
            help="How to store values. float16 halves the size; int8 (static models) quarters it.",
        ),
        click.option(
            "--vocab",
            type=PATH,
            metavar="FILE",
            help="Write only these words, in this order: one a line, or JSON.",
        ),
    )


reading = _together(
    click.option("--limit", type=COUNT, metavar="ROWS", help="Take the first rows only."),
    click.option("--member", metavar="NAME", help="The file to read in a zip archive."),
    click.option(
        "--keys", type=PATH, metavar="FILE", help="A .npy's words.  [default: NAME.keys.txt]"
    ),
    click.option(
        "--reader",
        type=click.Choice(READERS, case_sensitive=False),
        default="stream",
        help="gensim loads the whole input through KeyedVectors.  [default: stream]",
    ),
    click.option(
        "--threads",
        type=COUNT,
        metavar="N",
        help="How many threads work at once.  [default: one for each core]",
    ),
    click.option("-q", "--quiet", is_flag=True, help="No progress bar and no summary."),
)

language = click.option(
    "--language",
    metavar="NAME",
    help="The file's language, such as german or de.  [default: found from the keys]",
)
save_model = click.option(
    "--save-model", type=PATH, metavar="MODEL.npz", help="Also save the fit for hsr apply."
)

key_spelling = _together(
    click.option("--key-prefix", metavar="TEXT", help="What keys start with, such as /c/en/."),
    click.option("--key-tags", metavar="TAGS", help="What keys end in, such as NOUN,VERB,DET."),
)
stop_words = _together(
    language,
    click.option("--stopwords", type=PATH, metavar="FILE", help="Your own stop words."),
    key_spelling,
)

tuning = _together(
    click.option(
        "--alpha",
        type=_alpha,
        metavar="A",
        help="How gently to denoise: a larger number changes the vectors less.  [default: auto]",
    ),
    click.option(
        "--alpha-stop",
        type=_alpha,
        metavar="A",
        help="The same, for the stop words' own rows.  [default: as --alpha]",
    ),
    click.option("--one-step", is_flag=True, help="Treat the stop words' rows like all others."),
    click.option(
        "--components",
        type=COUNT,
        metavar="D",
        help="Directions that abtt removes.  [default: dimensions / 100]",
    ),
    stop_words,
    click.option(
        "--frequencies",
        type=PATH,
        metavar="FILE",
        help="Words with their counts, or words alone with the most frequent first.",
    ),
    click.option(
        "--keep", type=PATH, metavar="FILE", help="Keys whose rows stay as they are, one a line."
    ),
)


def _only_one(_context: object, _option: object, paths: tuple[str, ...]) -> str | None:
    """Click would keep the last, and drop the others without a word."""
    if len(paths) > 1:
        raise click.BadParameter("give it once, with all the documents in one file or folder.")
    return paths[0] if paths else None


def documents(help: str) -> Decorator[Any]:
    return click.option(
        "--corpus", type=PATH, multiple=True, callback=_only_one, metavar="FILE", help=help
    )


corpus = documents(
    "Your documents, to fit the table for searching them: lines, CSV, JSON Lines or a folder."
)

fitting = _together(
    corpus,
    click.option(
        "--columns",
        type=lambda name: [name.strip()],
        metavar="TEXT",
        help="The column of --corpus that has the documents, by name or by number from 1.",
    ),
    click.option(
        "--method",
        type=METHOD,
        metavar="NAME",
        help="One of the methods below.  "
        f"[default: {DEFAULT_METHOD}, unless it makes the file worse]",
    ),
    click.option(
        "--dims", type=COUNT, metavar="N", help="Keep only N dimensions, for a smaller file."
    ),
    tuning,
)


def _own_file(flag: str, name: str, help: str) -> Decorator[Any]:
    return click.option(flag, name, type=PATH, multiple=True, metavar="FILE", help=help)


METHODS_HELP = "\b\nMethods:\n" + "\n".join(
    f"  {name:<12}{each.purpose}" for name, each in METHODS.items()
)
SUITES_HELP = "\n".join(
    [
        "\b\nSuites, in English unless they say otherwise (* downloads its data on first use):",
        *(
            f"  {name + '*' * (name not in OFFLINE_SUITES):<17}{work}{SUITE_DETAILS.get(name, '')}"
            for name, work in SUITES.items()
        ),
        f"  {'paper*':<17}short for {', '.join(PAPER_SUITES)}",
    ]
)

scoring = _together(
    click.option(
        "--suite",
        "suites",
        type=click.Choice(SUITE_NAMES, case_sensitive=False),
        multiple=True,
        metavar="NAME",
        help=f"One of the suites below; repeatable.  [default: "
        f"{' and '.join(DEFAULT_SUITES)}, unless you give data of your own]",
    ),
    _own_file(
        "--search",
        "search_files",
        "Your own queries and their documents: CSV, JSON Lines or a BEIR folder.",
    ),
    _own_file(
        "--labels", "label_files", "Your own labelled texts: CSV, JSON Lines or fastText's lines."
    ),
    _own_file(
        "--texts",
        "text_files",
        "Your own documents, with no labels: one a line, CSV, JSON Lines or a folder.",
    ),
    _own_file(
        "--task", "task_files", "Your own scored pairs of words or sentences: CSV or JSON Lines."
    ),
    click.option(
        "--columns",
        type=lambda names: [name.strip() for name in names.split(",")],
        metavar="A,B[,SCORE]",
        help="The columns of your own files, by name or by number from 1.",
    ),
    click.option(
        "--cased",
        is_flag=True,
        help="Keep case and punctuation in --task, sts, sts-later and sentiment.",
    ),
    click.option(
        "--data-dir",
        type=PATH,
        metavar="DIR",
        help="Read the tasks from this folder and download nothing.",
    ),
    as_json,
)
