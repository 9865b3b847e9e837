"""Bring an agent's conversation to where a restore has put its files. The original is never changed."""

import os
import shlex
import subprocess
import sys
from importlib import import_module

from hutch_ls.agents import TITLES
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Caution, Cut, Forked, ForkOffer, Restored
from hutch_ls.present.cautions import caution
from hutch_ls.present.titles import fork_question, resume_label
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
    if restored.outcome != "applied" or cut is None or not (agent := _hooked_agent(cut)):
        return
    try:
        if agent in _BY_HAND:
            restored.warn(_directions(workspace, cut, agent))
            return
        forked = _fork(workspace, cut, agent)
    except Exception as error:  # The files are restored, and that result must reach the person.
        restored.warn(caution("fork-failed", agent=TITLES[agent], reason=_reason(error)))
        return
    restored.resume, restored.resume_label = forked.resume, forked.resume_label
    for each in forked.cautions:
        restored.warn(each)


def offer(workspace: Workspace, restored: Restored) -> None:
    """As `resume`, but where that would make a fork, this fills in `restored.fork_offer`."""
    cut = restored.cut
    if restored.outcome != "applied" or cut is None or (agent := _hooked_agent(cut)) not in _RESUME_OPTION:
        resume(workspace, restored)
        return
    if not cut.at_end or _has_later_turns(workspace, cut):
        restored.fork_offer = ForkOffer(fork_question(TITLES[agent], cut), cut.checkpoint)
    elif any(session.continues == cut.session for session in workspace.sessions()):
        # Nothing is to be cut off, but the person may be in a fork.
        restored.resume = _command(workspace, cut, agent, cut.session)
        restored.resume_label = resume_label(is_new=False)


def fork(workspace: Workspace, *, checkpoint: int | str) -> Forked:
    """Copy an agent's conversation up to `7` (just before that turn's prompt) or `7.end`."""
    cut = workspace.cut_at(checkpoint)
    agent = _hooked_agent(cut)
    if agent in _BY_HAND:
        raise HutchError("fork-failed", _directions(workspace, cut, agent).text, "")
    if not agent:
        message = f"Turn {cut.turn} did not come from an agent's hooks, so Hutch has no conversation to fork."
        raise HutchError("fork-failed", message, "`hutch install` connects an agent.")
    try:
        return _fork(workspace, cut, agent)
    except Exception as error:
        message = f"Could not fork the conversation of {TITLES[agent]}: {_reason(error)}."
        hint = "You can go on in the present one: Hutch tells the agent what was taken back."
        raise HutchError("fork-failed", message, hint) from error


def _has_later_turns(workspace: Workspace, cut: Cut) -> bool:
    turns = workspace.list(all=True, session=cut.session).turns
    return any(turn.session == cut.session and turn.turn > cut.turn for turn in turns)


def _hooked_agent(cut: Cut) -> str:
    """Only hooks give an anchor: any other caller holds its own conversation."""
    return cut.agent if cut.agent and cut.agent in TITLES and cut.anchor else ""


def _fork(workspace: Workspace, cut: Cut, agent: str) -> Forked:
    session = import_module(f"hutch_ls.agents.forks.{agent}").fork(cut, _folder(workspace, cut))
    if session is not None and (not session.isprintable() or session.startswith("-")):
        raise HutchError("fork-failed", "its session id is not one that a command can take")
    if session not in (None, cut.session):
        workspace.continue_session(session, cut.session)
    forked = Forked(_command(workspace, cut, agent, session), resume_label(is_new=session is None))
    if agent == "codex" and cut.anchor.get("queued") and not cut.at_end:
        forked.cautions.append(caution("fork-before-queued", agent=TITLES[agent], turn=cut.turn))
    elif cut.action is not None and cut.action > 1:
        forked.cautions.append(
            caution("fork-between-turns", agent=TITLES[agent], turn=cut.turn, action=cut.action)
        )
    return forked


def _command(workspace: Workspace, cut: Cut, agent: str, session: str | None) -> str:
    """With no session, it starts a new conversation."""
    words = [agent] if session is None else [agent, _RESUME_OPTION[agent], session]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    folder = _folder(workspace, cut)
    if os.path.samefile(folder, workspace.root):
        return join(words)
    return f"{join(['cd', folder])} && {join(words)}"


def _folder(workspace: Workspace, cut: Cut) -> str:
    return str(cut.anchor["folder"] if os.path.isdir(cut.anchor["folder"]) else workspace.root)


def _reason(error: Exception) -> str:
    return printable(str(error) or type(error).__name__)[:300].rstrip(".")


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
