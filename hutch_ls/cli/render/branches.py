"""The drawing beside `list --all`: each session's turns as a tree, abandoned branches off to the side.

●    1
├─○  2     rewound, and
│ ○  3
│ ↶  r1    by this restore
●    4
"""

from collections import defaultdict
from collections.abc import Iterator

from hutch_ls.model.turns import History, PastRestore, Turn


def draw(history: History) -> Iterator[tuple[str, Turn | PastRestore]]:
    """Every turn and restore once, each with its piece of the drawing."""
    turns = {turn.turn: turn for turn in history.turns}
    # A session's first turns hang from its name.
    children: dict[int | str, list[Turn]] = defaultdict(list)
    for turn in history.turns:
        children[turn.parent if turn.parent and turn.parent in turns else turn.session].append(turn)
    leads_to_active = {turn.turn for turn in history.turns if turn.active}
    for turn in reversed(history.turns):
        if turn.turn in leads_to_active and turn.parent:
            leads_to_active.add(turn.parent)
    restores = _restores_by_turn(history)

    def below(node: int | str, lanes: str) -> list[tuple[str, str, Turn]]:
        """What to draw next, last first: the line that goes on, then the branches that leave it."""
        ordered = sorted(
            children[node], key=lambda turn: (turn.turn in leads_to_active, turn.turn), reverse=True
        )
        return [(lanes, lanes, turn) for turn in ordered[:1]] + [
            (lanes + "├─", lanes + "│ ", turn) for turn in ordered[1:]
        ]

    yield from (("↶", restore) for restore in restores[None])
    for session in [node for node in children if isinstance(node, str)]:
        stack = below(session, "")
        while stack:
            lead, lanes, turn = stack.pop()
            yield lead + ("●" if turn.active else "○"), turn
            yield from ((lanes + "↶", restore) for restore in restores[turn.turn])
            stack += below(turn.turn, lanes)


def _restores_by_turn(history: History) -> dict[int | None, list[PastRestore]]:
    """Each restore follows its session's newest turn at the time, or failing that anyone's."""
    found: dict[int | None, list[PastRestore]] = defaultdict(list)
    newest: dict[str | None, int] = {}
    waiting = history.turns[::-1]
    for restore in sorted(history.restores, key=lambda restore: restore.created_at):
        while waiting and waiting[-1].started_at <= restore.created_at:
            turn = waiting.pop()
            newest[turn.session] = newest[None] = turn.turn
        found[newest.get(restore.session) or newest.get(None)].append(restore)
    return found
