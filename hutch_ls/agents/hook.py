"""`hutch-hook AGENT`: record one hook call, whose payload is on standard input.

Agents read other exit statuses, and stray output, as a veto. So whatever happens, this exits 0 in time
and prints nothing but notes for the model. It runs twice for each tool call, so it imports little.
"""

import _thread
import os
import sys
import time

from hutch_ls import quick_json
from hutch_ls.agents import TITLES
from hutch_ls.agents.adapters import caller
from hutch_ls.agents.contact import note_contact
from hutch_ls.agents.event import TURN_BEGIN
from hutch_ls.agents.memory import is_first
from hutch_ls.agents.payload import read_payload
from hutch_ls.agents.routing import Calls, route

# A prompt may have to take the first snapshot. The agents are told to wait 30 seconds.
PROMPT_SECONDS = 25.0
OTHER_SECONDS = 10.0
HURRIED_SECONDS = 2.0
_GRACE_SECONDS = 0.5
_USAGE = f"usage: hutch-hook {{{','.join(TITLES)}}} < payload.json\nAgents run this; see `hutch install`."


def main() -> None:
    agent = sys.argv[1] if len(sys.argv) > 1 else ""
    try:
        if agent in TITLES:
            _Hook(agent).run()
        else:
            print(_USAGE, file=sys.stderr, flush=True)
    finally:
        os._exit(0)


class _Hook:
    def __init__(self, agent: str) -> None:
        self._agent = agent
        self._began = time.monotonic()
        self._seconds = OTHER_SECONDS
        self._undelivered: Calls = {}

    def run(self) -> None:
        _thread.start_new_thread(self._give_up_when_late, ())
        answer = None
        try:
            answer = self._record()
        except Exception as error:
            self._report(error, {})
        # Cursor wants JSON from every hook.
        if answer or self._agent == "cursor":
            print(quick_json.dumps(answer or {}), flush=True)

    def _record(self) -> object:
        payload = read_payload(sys.stdin.buffer)
        self._agent = caller(self._agent, payload)
        adapter = __import__(f"hutch_ls.agents.adapters.{self._agent}", fromlist=["read"])
        event = adapter.read(payload)
        if event is None:
            return None
        if event.kind == TURN_BEGIN:
            self._seconds = PROMPT_SECONDS
        elif event.hurried:
            self._seconds = HURRIED_SECONDS
        self._undelivered = route(self._agent, event)
        note_contact(f"agent-{self._agent}")
        notes = [note for folder in list(self._undelivered) for note in self._deliver(folder)]
        moment = event.turn or payload.get("timestamp") or event.at
        if event.asks and is_first(event.session, [event.asks, moment]):
            from hutch_ls.agents import chat

            return chat.answer(self._agent, event, adapter.answer)
        return adapter.answer("\n\n".join(dict.fromkeys(notes))) if notes else None

    def _deliver(self, folder: str) -> list[str]:
        calls = self._undelivered[folder]
        try:
            from hutch_ls.link.client import send

            results = send(folder, calls, timeout=max(self._seconds_left(), 0.1))
        except Exception as error:
            self._report(error, {folder: self._undelivered.pop(folder)})
            return []
        del self._undelivered[folder]
        return results[-1] if calls[-1][0] == "take_notices" else []

    def _report(self, error: Exception, undelivered: Calls) -> None:
        from hutch_ls.agents.failures import report_failure

        # An end that is cut off by the agent's haste is like one never sent: the turn is closed later.
        was_cut_off = self._seconds == HURRIED_SECONDS and self._seconds_left() <= 0
        report_failure(self._agent, error, {} if was_cut_off else undelivered)

    def _seconds_left(self) -> float:
        return self._began + self._seconds - time.monotonic()

    def _give_up_when_late(self) -> None:
        """For what no time-out covers: input that never ends, a long scan, a hung file system."""
        while self._seconds_left() > -_GRACE_SECONDS:
            time.sleep(0.1)
        try:
            late = TimeoutError(f"Gave up after {self._seconds:g} s, so as not to hold up the agent.")
            _thread.start_new_thread(self._report_and_exit, (late,))
            time.sleep(3)
        finally:
            os._exit(0)

    def _report_and_exit(self, error: Exception) -> None:
        try:
            self._report(error, dict(self._undelivered))
        finally:
            os._exit(0)
