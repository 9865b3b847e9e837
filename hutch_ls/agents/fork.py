"""Bring an agent's conversation to where a restore has put its files. The original is never changed."""

import os
import shlex
import subprocess
import sys
from importlib import import_module

from hutch_ls.agents import TITLES
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Caution, Cut, Restored
from hutch_ls.present.cautions import caution
from hutch_ls.present.titles import resume_label
from hutch_ls.text.printable import printable
from hutch_ls.workspace import Workspace

_RESUME_OPTION = {"codex": "resume", "gemini": "--resume", "opencode": "--session"}
_BY_HAND = {
    "claude": 'run /rewind, pick {prompt} and choose "Restore conversation"',
    "cursor": "edit and resend {prompt} without reverting files (in its CLI, /rewind to it)",
    "copilot": "edit and resend {prompt} (in its CLI, /rewind to it), leaving the files as they are",
    "qwen": 'run /rewind, pick {prompt} and choose "Restore conversation only"',
    "pi": "run /fork and pick {prompt}",
}


def resume(workspace: Workspace, restored: Restored) -> None:
    """Fill in `restored.resume`, or warn how to cut the conversation by hand. Never raises."""
    cut = restored.cut
    # Only hooks give an anchor: any other caller holds its own conversation.
    if restored.outcome != "applied" or cut is None or cut.agent not in TITLES or not cut.anchor:
        return
    try:
        if cut.agent in _BY_HAND:
            restored.warn(_directions(workspace, cut, cut.agent))
            return
        restored.resume, is_new = _fork(workspace, cut, cut.agent)
        restored.resume_label = resume_label(is_new=is_new)
    except Exception as error:  # The files are restored, and that result must reach the person.
        reason = printable(str(error) or type(error).__name__)[:300].rstrip(".")
        restored.warn(caution("fork-failed", agent=TITLES[cut.agent], reason=reason))
        return
    if cut.agent == "codex" and cut.anchor.get("queued") and not cut.at_end:
        restored.warn(caution("fork-before-queued", agent=TITLES[cut.agent], turn=cut.turn))
    elif cut.action is not None and cut.action > 1:
        restored.warn(
            caution("fork-between-turns", agent=TITLES[cut.agent], turn=cut.turn, action=cut.action)
        )


def _fork(workspace: Workspace, cut: Cut, agent: str) -> tuple[str, bool]:
    """The command, and whether nothing is left of the conversation, so that it starts a new one."""
    folder = cut.anchor["folder"] if os.path.isdir(cut.anchor["folder"]) else str(workspace.root)
    session = import_module(f"hutch_ls.agents.forks.{agent}").fork(cut, folder)
    words = [agent]
    if session is not None:
        if not session.isprintable() or session.startswith("-"):
            raise HutchError("fork-failed", "its session id is not one that a command can take")
        words += [_RESUME_OPTION[agent], session]
        if session != cut.session:
            workspace.continue_session(session, cut.session)
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    if os.path.samefile(folder, workspace.root):
        return join(words), session is None
    return f"{join(['cd', folder])} && {join(words)}", session is None


def _directions(workspace: Workspace, cut: Cut, agent: str) -> Caution:
    title = TITLES[agent]
    turns = workspace.list(all=True, session=cut.session).turns
    text = printable(cut.prompt[:100]) + ("…" if len(cut.prompt) > 100 else "")
    prompt = f'the prompt "{text}"'
    alike = [turn.turn for turn in turns if turn.prompt[:100] == cut.prompt[:100]]
    if len(alike) > 1 and cut.turn in alike:
        prompt += f" (number {alike.index(cut.turn) + 1} of the {len(alike)} that read so)"
    if cut.at_end:
        return caution("cannot-fork", agent=title, prompt=prompt)
    steps = _BY_HAND[agent].format(prompt=prompt)
    return caution("rewind-by-hand", agent=title, steps=steps)
