"""The agent and the person rename, copy, move and edit at random. Every line that either writes is unique."""

import random
from itertools import count

import pytest

from tests.support import tree

NAMES = [f"{folder}{name}.txt" for folder in ("", "d/", "e/") for name in "abc"]


class Hands:
    def __init__(self, project, seed):
        self.project, self.chance, self.fresh = project, random.Random(seed), count()
        self.copied = set()

    def lines(self, word, number):
        return [f"{word}_{next(self.fresh)}_written_here\n" for _ in range(number)]

    def act(self, word):
        chance, root = self.chance, self.project.root
        files = {path: text.splitlines(keepends=True) for path, text in sorted(self.project.files().items())}
        path, other = chance.choice([*files]), chance.choice([*files])
        free = chance.choice([name for name in NAMES if name not in files] or [None])
        kind = chance.choice(["edit", "edit", "rename", "rename", "folder", "move", "new", "delete", "copy"])
        lines, at = files[path], chance.randint(0, len(files[path]))
        changed = {path: lines}
        if kind == "folder" and (root / "d").exists() != (root / "e").exists():
            old, new = ("d", "e") if (root / "d").exists() else ("e", "d")
            (root / old).rename(root / new)
            return
        if kind == "move":
            block, lines[at : at + 4] = lines[at : at + 4], []
            to = chance.randint(0, len(files[other]))
            files[other][to:to] = block
            changed[other] = files[other]
        elif kind == "delete" and len(files) > 1:
            changed = {path: None}
        elif free and kind in ("rename", "new", "copy"):
            text = self.lines(word, 8) if kind == "new" else lines + self.lines(word, chance.randint(0, 1))
            # The agent's copy goes with its turn, even once the person has deleted the original.
            self.copied.update(map(str.strip, lines) if kind == "copy" and word != "mine" else ())
            changed = {free: text, path: None if kind == "rename" else lines}
        else:
            lines[at : at + chance.randint(0, 1)] = self.lines(word, chance.randint(0, 2))
        self.project.write(
            {
                name: (text and "".join(text)) or (None if text is None else "")
                for name, text in changed.items()
            }
        )


def words(project, start):
    return {word for text in project.files().values() for word in text.split() if word.startswith(start)}


@pytest.mark.parametrize("seed", range(15))
def test_no_line_of_the_persons_is_lost_and_every_redo_is_exact(project, hutch, seed):
    hands = Hands(project, seed)
    project.write({name: "".join(hands.lines("mine", 12)) for name in ("a.txt", "d/b.txt", "d/c.txt")})
    for turn in range(1, 4):
        hutch.begin_turn("s", reports_actions=True)
        for _ in range(hands.chance.randint(1, 3)):
            hutch.begin_action("s", tool="sh")
            hands.act(f"agent{turn}")
            hutch.end_action("s")
        hutch.end_turn("s")
        for step in range(hands.chance.randint(0, 2)):
            hands.act("mine")
            hutch.save(f"after {turn}, step {step}")
    before, mine, active = tree(project.root), words(project, "mine") - hands.copied, project.active()
    for restore, turn in ((hutch.rewind, 1), (hutch.rewind, 2), (hutch.revert, 1), (hutch.revert, 2)):
        result = restore(turn, on_conflict=hands.chance.choice(["abort", "skip"]))
        assert mine <= words(project, "mine")
        if result.outcome == "applied":
            assert hutch.redo().skipped == []
        assert (tree(project.root), project.active()) == (before, active)
    for path in project.files():
        assert all(line.turn in (None, *active) for line in hutch.blame(path).lines)
        hutch.annotate(path, project.read(path))
        assert hutch.log(path).versions
