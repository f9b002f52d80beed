"""Help that lists a command's options in groups, with those that most people need first."""

import click

_OTHERS = "Other options"
_GROUPS = {
    "Most people need only these": "--output --method --corpus --dims --to",
    "The output": "--dtype --vocab --keep --digits --save-model",
    "The input": "--limit --member --keys --columns --reader",
    "Its words, if they are not found by themselves": (
        "--language --stopwords --frequencies --key-prefix --key-tags"
    ),
    "Tuning a method": "--alpha --alpha-stop --one-step --components",
}


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {
            parameter.opts[-1]: record
            for parameter in self.get_params(ctx)
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx))
        }
        groups = {
            title: [records.pop(flag) for flag in flags.split() if flag in records]
            for title, flags in _GROUPS.items()
        }
        for title, group in (groups | {_OTHERS: list(records.values())}).items():
            if group:
                with formatter.section(title):
                    formatter.write_dl(group)
