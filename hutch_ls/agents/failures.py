"""A hook that fails says nothing to the agent, so it tells the log and the workspace."""

import os
import time
from contextlib import suppress

from hutch_ls import places
from hutch_ls.agents.routing import Calls
from hutch_ls.link.connect import open_workspace
from hutch_ls.model.errors import HutchError
from hutch_ls.text.printable import printable

_MAX_LOG_BYTES = 1 << 20
_TAKE_NO_CHECKPOINT = ("take_notices", "note_reply", "begin_task", "end_task")


def report_failure(agent: str, error: Exception, undelivered: Calls) -> None:
    message = printable(_describe(error))[:1000]
    if not undelivered:
        _log(f"{agent}: {message}")
    for folder, calls in undelivered.items():
        method, arguments = next((call for call in calls if call[0] not in _TAKE_NO_CHECKPOINT), calls[0])
        _log(f"{agent}: {method} in {printable(folder)}: {message}")
        if method in _TAKE_NO_CHECKPOINT:
            continue
        # The folder may be one that can have no workspace; then the log must do.
        with suppress(Exception), open_workspace(folder) as workspace:
            session, prompt = str(arguments["session"]), str(arguments.get("prompt", ""))
            workspace.record_failure(session, method, message, prompt=prompt, agent=agent)


def log_file() -> str:
    return os.path.join(places.data_folder(), "logs", "hook.log")


def _describe(error: Exception) -> str:
    if isinstance(error, HutchError):
        return f"{error.message} {error.hint}".strip()
    if isinstance(error, OSError):
        return str(error)
    # Only where it happened: the error's own text might quote the payload.
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    where = f" in {frame.tb_frame.f_globals.get('__name__')}, line {frame.tb_lineno}" if frame else ""
    return f"Unexpected {type(error).__name__}{where}. This is a fault in Hutch."


def _log(line: str) -> None:
    file = log_file()
    with suppress(OSError):
        places.make_private_folder(os.path.dirname(file))
        if os.path.exists(file) and os.path.getsize(file) > _MAX_LOG_BYTES:
            os.replace(file, file + ".old")
        with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as stream:
            stream.write(f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {line}\n".encode())
