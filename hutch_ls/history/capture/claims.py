"""Which open turns and actions could have written a path."""

from hutch_ls.model.entries import is_within
from hutch_ls.store.changes import Claim
from hutch_ls.store.store import Store


class Claimants:
    """Several claims on one change make it uncertain. None makes it the person's."""

    def __init__(self, store: Store) -> None:
        turns = store.turns.open()
        self.any_turn = bool(turns)
        self._buffer_editors = {turn.number for turn in turns if turn.edits_buffers}
        self._named: list[tuple[list[str], Claim]] = []
        self._anywhere: list[Claim] = []
        for turn in turns:
            actions = store.turns.open_actions(turn.number)
            self._named += [(action.paths, Claim(turn.number, action.number, True)) for action in actions]
            shells = [
                Claim(turn.number, action.number, False) for action in actions if action.writes_anywhere
            ]
            self._anywhere += shells if shells or turn.reports_actions else [Claim(turn.number, 0, False)]

    def of(self, path: str) -> list[Claim]:
        """An action that names a path also names all that is in it, and the folders that lead to it."""
        named = [
            claim
            for paths, claim in self._named
            if any(is_within(path, name) or is_within(name, path) for name in paths)
        ]
        return named or self._anywhere

    def of_buffer(self, path: str) -> list[Claim]:
        return [claim for claim in self.of(path) if claim.turn in self._buffer_editors]
