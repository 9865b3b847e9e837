"""The command line that agents run.

It must stay the same in every release: Codex silently stops running a hook whose definition changed.
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig

from hutch_ls.agents.programs import find_program
from hutch_ls.model.errors import HutchError

PROGRAM = "hutch-hook"
# Cursor runs Claude Code's hooks, and there an empty answer before a tool may deny it. Status 1 does not.
NOT_UNDER_CURSOR = '[ -z "$CURSOR_VERSION" ] || exit 1; '
_OURS = re.compile(
    rf"(?:{re.escape(NOT_UNDER_CURSOR)})?(?P<posix>(?:'[^']*'|\"'\"|[^\s';|&])+) \w+ 2>/dev/null \|\| true"
    r"|try \{ & '(?P<powershell>(?:[^']|'')+)' \w+ 2>\$null \} catch \{\}; exit 0"
)


def own_program() -> str:
    """This installation's, by the name on the PATH if it has one there, since that outlasts upgrades."""
    folders = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    on_path = find_program(PROGRAM)
    found = next(filter(None, [*(shutil.which(PROGRAM, path=folder) for folder in folders), on_path]), None)
    if found is None:
        raise HutchError("no-hook", f"Cannot find the program `{PROGRAM}`.", "Install Hutch again.")
    return on_path if on_path and os.path.samefile(on_path, found) else found


def shared_program() -> str:
    """For a project's settings, which other people's machines read too."""
    return PROGRAM if find_program(PROGRAM) else own_program()


def posix_line(program: str, agent: str) -> str:
    """Succeeds in silence if the program is gone."""
    return f"{shlex.quote(program)} {agent} 2>/dev/null || true"


def powershell_line(program: str, agent: str) -> str:
    quoted = program.replace("'", "''")
    return f"try {{ & '{quoted}' {agent} 2>$null }} catch {{}}; exit 0"


def program_in(line: object) -> str | None:
    """The program that a line of Hutch's runs. None for any other line, even one that calls Hutch."""
    match = _OURS.fullmatch(line) if isinstance(line, str) else None
    if match is None:
        return None
    try:
        program = shlex.split(match["posix"])[0] if match["posix"] else match["powershell"].replace("''", "'")
    except ValueError:
        return None
    return program if re.search(rf"(?i)(^|[/\\]){PROGRAM}(\.exe)?$", program) else None
