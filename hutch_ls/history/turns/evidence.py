"""Whether a call made a change that it claims. Pure: it weighs what the agent reported against the clock.

A call is evidence only for the time in which it really ran. That can be far less than the time from its
first event to its last, since the first comes before any permission dialog and the last can come late.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from hutch_ls.model.entries import ABSENT, Change, ancestors
from hutch_ls.store.tables.turns import ActionRow

_HOOK_SECONDS = 1.0
"""How long after a tool's end its hook may start."""
_CLOCK_TICK_SECONDS = 0.02


class Verdict(Enum):
    ITS = "the call made the change"
    UNSURE = "it may have"
    NOT_ITS = "it was not running then"


@dataclass(frozen=True)
class Ending:
    """What is known as a call ends."""

    at: float
    duration: float | None
    """How long it ran, without any dialog."""
    is_late: bool
    """The call had been given up, or is older than `silence_minutes`."""
    last_change: float | None = None
    """The time of the newest change that the call claims."""


def verdict(call: ActionRow, ending: Ending, changed_at: float | None, is_last: bool) -> Verdict:
    """`is_last` says that the call claims no later change to that path."""
    found = _by_the_clock(call, ending, changed_at, is_last)
    # A command that fails has still run, but an edit that fails has most likely written nothing.
    return Verdict.UNSURE if found is Verdict.ITS and call.failed and not call.writes_anywhere else found


def undated(changes: Sequence[Change]) -> set[int]:
    """Deletions that may be older than they seem: a new file beside them has reset their folder's time."""
    came = [change for change in changes if change.before == ABSENT]
    gone = [change for change in changes if change.after == ABSENT]
    renamed, gone_paths = {change.after.content for change in came}, {change.path for change in gone}
    grown = {change.path.rpartition("/")[0] for change in came}
    return {
        change.id
        for change in gone
        if change.before.content not in renamed
        and next((up for up in ancestors(change.path) if up not in gone_paths), "") in grown
    }


def _by_the_clock(call: ActionRow, ending: Ending, changed_at: float | None, is_last: bool) -> Verdict:
    if ending.duration is not None:
        return _by_duration(call, ending, ending.duration, changed_at)
    if ending.is_late:
        return Verdict.UNSURE
    if call.asked is None or (not call.writes_anywhere and (is_last or call.granted is None)):
        return Verdict.ITS
    if changed_at is None:
        return Verdict.UNSURE
    if call.granted is not None:
        return Verdict.ITS if changed_at >= call.granted - _CLOCK_TICK_SECONDS else Verdict.NOT_ITS
    # Whenever it was allowed, it was running in its last moment, unless there was no time for a dialog.
    was_running = changed_at >= max(ending.at - _HOOK_SECONDS, call.asked + _HOOK_SECONDS)
    return Verdict.ITS if was_running else Verdict.UNSURE


def _by_duration(call: ActionRow, ending: Ending, duration: float, changed_at: float | None) -> Verdict:
    started = ending.at - duration - _HOOK_SECONDS
    if started <= call.began:
        return Verdict.ITS
    # Time is missing: it went on a dialog before the call ran, or else its end was reported late.
    if changed_at is None or call.lapsed:
        return Verdict.UNSURE
    if changed_at >= started:
        return Verdict.ITS
    waited = call.asked is not None or (not ending.is_late and (ending.last_change or 0) >= started)
    ran_at_once = not waited and changed_at <= call.began + duration + _HOOK_SECONDS
    return Verdict.UNSURE if ran_at_once or changed_at >= started - _HOOK_SECONDS else Verdict.NOT_ITS
