"""Write options.md from the commands themselves: python docs/make_options.py"""

from pathlib import Path

import click

from hsr_cli.cli import hsr

PAGE = Path(__file__).with_name("options.md")


def reference():
    """One table, since most options belong to several commands."""
    users = {}
    for name, command in hsr.commands.items():
        context = click.Context(command)
        for option in command.params:
            if isinstance(option, click.Option):
                users.setdefault(option.get_help_record(context), []).append(name)
    lines = [
        "# Options",
        "",
        "`make docs` writes this page from the commands' own help.",
        "",
        "| Option | Commands | Meaning |",
        "|---|---|---|",
    ]
    for (flags, meaning), names in sorted(
        users.items(), key=lambda item: item[0][0].split("--")[1]
    ):
        commands = "all" if len(names) == len(hsr.commands) else ", ".join(names)
        cells = f"`{flags}`", commands, " ".join(meaning.split())
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
