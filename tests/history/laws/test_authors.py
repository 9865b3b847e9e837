"""An agent behaves as real ones do, over a channel that loses, delays and repeats events.

Each write makes a new file, so the model knows the true author of each. Hutch may be right or uncertain,
never certainly wrong. The README's limits are left out: see `may_write`.
"""

import random
import time
from dataclasses import dataclass

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hutch_ls import Workspace
from hutch_ls.history.capture import claims
from hutch_ls.history.turns import calls, evidence
from tests.generators.budget import examples, scratch_root

PERSON = None


@dataclass
class Call:
    id: str
    turn: int
    subagent: str | None
    path: str | None
    """None for a command."""
    started: float | None = None
    """None while its dialog waits."""
    announced: bool = True
    loses_its_end: bool = False
    asked: bool = False
    was_given_up: bool = False


class Day:
    def __init__(self, root, hutch, chance):
        self.root, self.hutch, self.chance = root, hutch, chance
        self.now = time.time()
        self.authors, self.written_at = {}, {}
        self.turn, self.is_working = 0, False
        self.calls, self.delayed, self.running = [], [], {}
        self.serial = 0
        self.tells = chance.choice(["duration", "reply", "nothing"])

    def play(self, steps):
        acts = [self.prompt, self.begin, self.begin, self.answer, self.end, self.end, self.stop, self.deliver]
        acts += [
            self.person_writes,
            self.call_writes,
            self.call_writes,
            self.leave_running,
            self.task_goes_on,
        ]
        self.prompt()
        for _ in range(steps):
            self.now += self.chance.choice([3, 3, 3, 60])
            self.chance.choice(acts)()
        while self.calls or self.delayed:
            self.now += 3
            self.answer(), self.end(), self.deliver()
        self.hutch.end_session("s")

    def send(self, event, **arguments):
        for _ in range(self.chance.choice([1, 1, 1, 2])):
            getattr(self.hutch, event)("s", **arguments)

    def name(self):
        self.serial += 1
        return f"n{self.serial}"

    def write(self, author, path=None):
        path = path or self.name()
        (self.root / path).write_text(path)
        self.authors[path], self.written_at[path] = author, self.now

    def commands(self):
        return [call for call in self.calls if call.started and not call.path]

    def may_write(self, writer):
        """Nothing tells a running command's writes from the person's, a background command's, or those of a
        call with a lost event. A late end passes for a punctual one, unless the agent has stopped since.
        """
        others = [call for call in self.commands() if call is not writer]
        is_known = isinstance(writer, Call) and writer.announced and not writer.loses_its_end
        return is_known or not (others or any(not call.was_given_up for call, _ in self.delayed))

    def prompt(self):
        self.turn += 1
        self.is_working = True
        self.send("begin_turn", prompt=f"prompt {self.turn}", id=f"p{self.turn}", reports_actions=True)

    def begin(self):
        subagents = [key for key, (kind, _) in self.running.items() if kind == "subagent"]
        subagent = self.chance.choice([None, *subagents])
        if not subagent and not self.is_working:
            return
        turn = self.running[subagent][1] if subagent else self.turn
        call = Call(self.name(), turn, subagent, self.chance.choice([None, None, self.name()]))
        fault = self.chance.choice(["none"] * 6 + ["begin", "end"])
        call.announced, call.loses_its_end = fault != "begin" or bool(subagent), fault == "end"
        self.calls.append(call)
        if call.announced:
            self.send("begin_action", **self.described(call), subagent=subagent, may_be_denied=True)
        if call.announced and self.chance.random() < 0.4:
            call.asked = True
            self.send("note_permission", answer="asked", id=call.id)
        else:
            call.started = self.now

    def described(self, call):
        return {"id": call.id, "tool": "tool", "paths": [call.path] if call.path else []}

    def answer(self):
        for call in [call for call in self.calls if not call.started][:1]:
            allowed = self.chance.random() < 0.6
            if self.tells == "reply":
                self.send("note_permission", answer="granted" if allowed else "denied", id=call.id)
            call.started = self.now
            if not allowed:
                self.calls.remove(call)

    def call_writes(self):
        for call in self.chance.sample(started := [c for c in self.calls if c.started], min(1, len(started))):
            # A call whose begin was lost can only be put down to the turn in which it ends.
            if self.may_write(call) and (call.announced or call.turn == self.turn):
                self.write(call.turn, call.path)
                if not call.announced:
                    self.end(call)

    def person_writes(self):
        if self.may_write(PERSON):
            self.write(PERSON)

    def end(self, call=None):
        started = [each for each in self.calls if each.started]
        if not started:
            return
        self.calls.remove(call := call or self.chance.choice(started))
        ending = self.described(call) | {"unannounced": True}
        if self.tells == "duration":
            ending["duration_ms"] = int(1000 * (self.now - call.started))
        if call.loses_its_end:
            return
        # A duration is counted back from the end, so after a dialog it needs that to be punctual.
        if call.announced and not (call.asked and self.tells == "duration") and self.chance.random() < 0.3:
            self.delayed.append((call, ending))
        else:
            self.send("end_action", **ending)

    def deliver(self):
        if self.delayed:
            self.send("end_action", **self.delayed.pop(0)[1])

    def leave_running(self):
        if self.is_working and len(self.running) < 2:
            key, kind = self.name(), self.chance.choice(["command", "subagent"])
            self.running[key] = (kind, self.turn)
            if kind == "subagent":
                self.send("begin_task", id=key)
            else:
                self.send("begin_action", id=key, tool="tool", may_be_denied=True)
                self.send("end_action", id=key, background=True, task=key)

    def task_goes_on(self):
        for key, (kind, turn) in list(self.running.items())[:1]:
            if kind == "command" and self.chance.random() < 0.7:
                if self.may_write(key):
                    self.write(turn)
            elif not any(call.subagent == key for call in self.calls):
                del self.running[key]
                self.send("end_task", id=key)

    def stop(self):
        if self.is_working and not any(call.subagent is None for call in self.calls):
            self.is_working = False
            if self.chance.random() < 0.85:
                running = [{"id": key, "kind": kind} for key, (kind, _) in self.running.items()]
                self.send("end_turn", id=f"p{self.turn}", running=running)
                for call, _ in self.delayed:
                    call.was_given_up = call.subagent is None

    def wrongly_certain(self):
        found = {}
        for turn in self.hutch.list(all=True).turns:
            for file in turn.files:
                found[file.path] = "uncertain" if file.uncertain else turn.turn
        verdicts = {path: (author, found.get(path, PERSON)) for path, author in self.authors.items()}
        return {path: pair for path, pair in verdicts.items() if pair[1] not in (pair[0], "uncertain")}


def play(seed):
    with scratch_root() as root, pytest.MonkeyPatch.context() as patch, Workspace(root) as hutch:
        day = Day(root, hutch, random.Random(seed))
        patch.setattr(time, "time", lambda: day.now)
        patch.setattr(claims, "_changed_at", lambda root, path, since: day.written_at[path])
        day.play(60)
        hutch.save("the end")
        assert day.wrongly_certain() == {}


@examples(30)
@example(64)
@example(860)
@given(st.integers(0, 2**32))
def test_hutch_is_right_or_uncertain(seed):
    play(seed)


@pytest.mark.parametrize(
    ("module", "name", "fault"),
    [
        (evidence, "verdict", lambda *_: evidence.Verdict.ITS),
        (calls, "_unless_explained", lambda *_: lambda *_: evidence.Verdict.NOT_ITS),
    ],
)
def test_the_model_catches_a_call_that_claims_too_much_or_too_little(monkeypatch, module, name, fault):
    monkeypatch.setattr(module, name, fault)
    with pytest.raises(AssertionError):
        for seed in range(100):
            play(seed)
