"""`completion`. Importing this module teaches click to list descriptions in bash too."""

import os
import shlex

import click
from click import shell_completion

from hutch_ls.cli.render.output import json_option, report

_BASH = """\
%(complete_func)s() {
    local IFS=$'\\n' line
    COMPREPLY=()
    while read -r line; do
        [[ $line ]] && COMPREPLY+=("$line")
    done < <(env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" COMP_TYPE="$COMP_TYPE" \\
        %(complete_var)s=bash_complete %(prog_name)s 2>/dev/null)
    [[ $COMPREPLY ]] && compopt -o nosort 2>/dev/null
    return 0
}
complete -o default -F %(complete_func)s %(prog_name)s"""
_LISTING = {str(ord(kind)) for kind in "?!@"}
"""bash's COMP_TYPE when it lists the candidates, and inserts at most what they all begin with."""


@shell_completion.add_completion_class
class _Bash(shell_completion.BashComplete):
    """bash has no place for a description, so it becomes part of a candidate that is only listed."""

    source_template = _BASH

    def source(self) -> str:
        return self.source_template % self.source_vars()

    def complete(self) -> str:
        # With no candidates, bash completes file names.
        items = [item for item in self.get_completions(*self.get_completion_args()) if item.type == "plain"]
        if len(items) < 2 or os.environ.get("COMP_TYPE") not in _LISTING:
            return "\n".join(shlex.quote(item.value) for item in items)
        width = max(len(item.value) for item in items)
        # Wider than half a screen, so that each gets a line.
        return "\n".join(f"{item.value:{width}}  {item.help or ''}".ljust(60) for item in items)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@json_option
def completion(shell: str) -> None:
    """Print the script that makes Tab complete commands and turns.

    \b
    In ~/.bashrc:     eval "$(hutch completion bash)"
    In ~/.zshrc:      eval "$(hutch completion zsh)"
    In config.fish:   hutch completion fish | source
    """
    kind = shell_completion.get_completion_class(shell)
    assert kind
    script = kind(click.get_current_context().find_root().command, {}, "hutch", "_HUTCH_COMPLETE").source()
    report({"script": script}, [script])


COMMANDS = [completion]
SECTION = "Set up and keep up"
