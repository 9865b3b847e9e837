"""The agent and the person edit at random, and the person keeps, rejects and changes their mind."""

from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from tests.generators.budget import examples, scratch_root
from tests.history.conftest import Project
from tests.history.review.conftest import hunks, ids

PLACE = st.integers(0, 30)
EDITS = st.lists(st.tuples(PLACE, st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=2)
KINDS = ["agent", "agent", "agent", "me", "me", "keep", "reject", "unkeep", "unreject", "undo and redo"]
STEPS = st.lists(st.tuples(st.sampled_from(KINDS), EDITS, PLACE), min_size=4, max_size=14)


class Game:
    """`wanted` has the lines that the file must hold once all that is pending is rejected."""

    def __init__(self, root, fillers):
        self.project, self.fresh, self.fillers = Project(root, watch=False), count(), fillers
        self.hutch = self.project.hutch
        self.project.write({"f": "".join(f"{line}\n" for line in self.new("first", 8))})
        self.wanted = set(self.lines)
        self.hutch.init()

    @property
    def lines(self):
        return self.project.read("f").splitlines()

    def new(self, word, number):
        numbers = [next(self.fresh) for _ in range(number)]
        return [["", "}"][n % 2] if self.fillers and n % 5 < 2 else f"{word}_{n}" for n in numbers]

    def edited(self, word, edits):
        lines = self.lines
        for at, removed, added in edits:
            at %= len(lines) + 1
            lines[at : at + removed] = self.new(word, added)
        return {"f": "".join(f"{line}\n" for line in lines)}

    def step(self, kind, edits, pick):
        hutch, lines, before = self.hutch, self.lines, hunks(self.hutch)
        hunk = before[pick % len(before)] if before else None
        if kind == "agent":
            self.project.turn(self.edited("agent", edits))
        elif kind == "me":
            self.project.write(self.edited("mine", edits))
            hutch.save(f"mine-{next(self.fresh)}")
            gone = set(lines) - set(self.lines)
            # Where I rewrite an agent's line, what it replaced may go with it.
            free = {line for each in before if gone & set(each.new_lines) for line in each.old_lines}
            free -= {line for each in hunks(hutch) for line in each.old_lines}
            self.wanted = self.wanted - gone - free | set(self.lines) - set(lines)
        elif hunk and kind in ("keep", "unkeep"):
            hutch.keep(ids=[hunk.id])
            assert (self.lines, ids(hutch)) == (lines, [each.id for each in before if each != hunk])
            if kind == "keep":
                self.wanted = self.wanted - set(hunk.old_lines) | set(hunk.new_lines)
        elif hunk and kind in ("reject", "unreject"):
            assert hutch.reject(ids=[hunk.id]).outcome == "applied"
            top = hunk.line - 1
            assert self.lines == lines[:top] + hunk.old_lines + lines[top + len(hunk.new_lines) :]
            assert ids(hutch) == [each.id for each in before if each != hunk]
        if hunk and kind == "unkeep":
            hutch.keep(undo=True)
        elif (hunk and kind == "unreject") or (kind == "undo and redo" and hutch.undo().outcome == "applied"):
            hutch.redo()
        if kind.startswith("un"):
            assert (self.lines, hunks(hutch)) == (lines, before)


@given(STEPS)
@examples(40)
def test_the_file_ends_with_exactly_the_kept_changes_and_my_edits(steps):
    with scratch_root() as root:
        game = Game(root, fillers=False)
        for step in steps:
            game.step(*step)
            shown = hunks(game.hutch)
            assert {line for hunk in shown for line in hunk.new_lines} == set(game.lines) - game.wanted
            assert {line for hunk in shown for line in hunk.old_lines} == game.wanted - set(game.lines)
        staying = [line for line in game.lines if line in game.wanted]
        game.hutch.reject(all=True)
        assert sorted(game.lines) == sorted(game.wanted)
        assert [line for line in game.lines if line in staying] == staying
        assert hunks(game.hutch) == []
        game.hutch.close()


@given(STEPS, st.booleans())
@examples(25)
def test_a_rewind_leaves_nothing_pending_whatever_was_kept_or_rejected(steps, fillers):
    """Blank lines and braces can be lined up in several ways."""
    with scratch_root() as root:
        game = Game(root, fillers)
        first = game.lines
        for step in [("agent", [(1, 1, 2)], 0), *(step for step in steps if step[0] != "me")]:
            game.step(*step)
        assert game.hutch.rewind(1).outcome != "conflict"
        assert (game.lines, hunks(game.hutch)) == (first, [])
        game.hutch.close()
