"""`hutch run`: one turn around a command, which runs whatever becomes of the checkpoints."""

import os
import shlex
import shutil
from contextlib import ExitStack, suppress

import click

from hutch_ls.cli.child import Child, exit_like
from hutch_ls.cli.commands.record import agent_option, noting_failure, session_option, tidy, warn_of_skipped
from hutch_ls.cli.opening import current_workspace
from hutch_ls.cli.render.output import complain, paint, say, warn
from hutch_ls.model.errors import HutchError
from hutch_ls.present.words import count
from hutch_ls.workspace import Workspace

# The statuses that shells give.
_CANNOT_RUN = 126
_NOT_FOUND = 127


@click.command(context_settings={"allow_interspersed_args": False})
@session_option
@click.option("--prompt", help="What the agent was asked.  [default: the command line]")
@agent_option
@click.option("--quiet", "-q", is_flag=True, help="Say nothing unless a checkpoint fails.")
@click.argument("command", metavar="-- CMD...", nargs=-1, required=True, type=click.UNPROCESSED)
def run(session: str, prompt: str | None, agent: str | None, quiet: bool, command: tuple[str, ...]) -> int:
    """Record one turn around a command.

    The command gets Hutch's input, output and signals, and its exit status is Hutch's.
    """
    program = shutil.which(command[0]) or command[0]
    if not (os.path.dirname(program) and os.path.exists(program)):
        complain(f"Command not found: {command[0]}", "Nothing was run or recorded.")
        return _NOT_FOUND
    prompt = shlex.join(command) if prompt is None else prompt
    with ExitStack() as cleanup:
        workspace = None
        # With an id, this run cannot end a turn that another has since begun in the same session.
        own_id: str | None = os.urandom(8).hex()
        try:
            workspace = cleanup.enter_context(current_workspace())
            with noting_failure(workspace, session, "begin_turn", prompt, agent):
                began = workspace.begin_turn(
                    session, prompt=prompt, agent=agent, id=own_id, pid=os.getpid(), supervised=True
                )
            own_id = own_id if began.turn else None
        except Exception as error:
            own_id = None
            _shout(error, "The command runs anyway, but what it changes CANNOT BE UNDONE by Hutch.")
        # From here on signals are the command's, and cannot cut the closing checkpoint short.
        child = cleanup.enter_context(Child())
        try:
            status = child.run(program, command)
        except OSError as error:
            complain(f"Cannot run {command[0]}: {error.strerror}.")
            status = _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN
        # Also after a failed start: left open, that turn would claim the person's later edits.
        if workspace:
            # The terminal may have gone with the command; its status is still to be passed on.
            with suppress(OSError):
                _end_turn(workspace, session, own_id, interrupted=status < 0, quiet=quiet)
    return exit_like(status)


def _end_turn(workspace: Workspace, session: str, id: str | None, *, interrupted: bool, quiet: bool) -> None:
    try:
        with noting_failure(workspace, session, "end_turn"):
            recorded = workspace.end_turn(session, id=id, interrupted=interrupted)
        turn = workspace.show(recorded.turn) if recorded.turn and not quiet else None
    except Exception as error:
        _shout(error, "The end of this turn was not recorded.")
        return
    if id and not recorded.turn:
        warn(f"Another use of session {session} closed this turn early. Give each run its own --session.")
    tidy(workspace)
    if turn and not turn.failure:
        warn_of_skipped(recorded)
        was = " was interrupted and" if interrupted else ""
        done = f"hutch: turn {turn.turn}{was} changed {count(len(turn.files), 'file')}."
        next_steps = f" `hutch diff {turn.turn}` shows it; `hutch rewind {turn.turn}` takes it back."
        say(paint(done + (next_steps if turn.files else ""), "faint"), err=True)


def _shout(error: Exception, consequence: str) -> None:
    hint = error.hint if isinstance(error, HutchError) else ""
    with suppress(OSError):
        complain(f"Hutch's checkpoint failed: {error}", hint)
        say(paint(consequence, "alarm"), err=True)


COMMANDS = [run]
