"""The command lines that agents run. Each succeeds in silence if the program is gone.

A line that works must stay the same in every release: Codex silently stops running a hook that has changed.
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig

from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.programs import find_program

PROGRAM = "hutch-hook"
_CALL = re.compile(
    r"try \{ & '(?P<powershell>(?:[^']|'')+)' (?P<its_agent>\w+) "
    r"|(?:\[ [^;]+; )?(?P<word>(?:'[^']*'|\"[^\"\\]*\"|[^\s'\"\\])+) (?P<agent>\w+) "
)
# PowerShell also takes typographic quotes for quotes.
_NEEDS_QUOTES = re.compile(r'(?P<single>[$`"\\“”„]+)|[^\w/:.$`"\\“”„-]+')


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
    return f"{shlex.quote(program)} {agent} 2>/dev/null || true"


def guarded_posix_line(program: str, agent: str) -> str:
    """Cursor runs Claude Code's hooks, and there an empty answer may deny a tool. Status 1 does not."""
    return f'[ -z "$CURSOR_VERSION" ] || exit 1; {posix_line(program, agent)}'


def powershell_line(program: str, agent: str) -> str:
    quoted = program.replace("'", "''")
    return f"try {{ & '{quoted}' {agent} 2>$null }} catch {{}}; exit 0"


def portable_line(program: str, agent: str) -> str:
    return _for_every_shell(program, agent, "exit 0", "2>/dev/null || true")


def guarded_portable_line(program: str, agent: str) -> str:
    posix = "2>/dev/null; test -z $CURSOR_VERSION || exit 1; true"
    return _for_every_shell(program, agent, "exit [int][bool]$env:CURSOR_VERSION", posix)


def here_document_line(program: str, agent: str) -> str:
    """Cursor's CLI appends the payload as a here-document, which only a line's last command gets.

    So in sh the first call is skipped, for want of an input file, and the program is called again.
    """
    escaped = re.sub(r"[^\w/:.-]", r"\\\g<0>", program.replace(os.sep, "/"))
    posix = f"2>/dev/null <''; trap 'exit 0' EXIT; {escaped} {agent} 2>/dev/null"
    return _for_every_shell(program, agent, "exit 0", posix)


def program_in(line: object) -> str | None:
    """The program that a line of Hutch's runs. None for any other line, even one that calls Hutch."""
    if not isinstance(line, str) or not (call := _CALL.match(line)):
        return None
    program = shlex.split(call["word"])[0] if call["word"] else call["powershell"].replace("''", "'")
    forms = (posix_line, guarded_posix_line, powershell_line)
    portable_forms = (portable_line, guarded_portable_line, here_document_line)
    is_ours = line in (form(program, call["agent"] or call["its_agent"]) for form in forms + portable_forms)
    return program if is_ours and re.search(rf"(?i)(^|[/\\]){PROGRAM}(\.exe)?$", program) else None


def _for_every_shell(program: str, agent: str, powershell: str, posix: str) -> str:
    r"""One line for sh, PowerShell and cmd. Each runs the program, and takes the others' code for text.

    Only sh reads `\"` as a plain character, so what it has inside double quotes the others have outside,
    and the reverse. Only cmd does not know single quotes. The program ignores its further arguments.
    It comes first because Cursor puts a pipe before the line, and PowerShell's `trap` acts from anywhere.
    """
    word = _NEEDS_QUOTES.sub(_quoted, program.replace(os.sep, "/"))
    windows = f"{powershell}; trap {{continue}}; ' 2>nul & exit 0 '"
    return f'{word} {agent} \\""; {windows}; " {posix} \\"'


def _quoted(characters: re.Match[str]) -> str:
    """Never the whole path: PowerShell would print a line that begins with a quote, and run nothing."""
    return f"'{characters[0]}'" if characters["single"] else f'"{characters[0]}"'
