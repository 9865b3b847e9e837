"""The names of points in history: `7`, `7.2`, `7.end`, `r12`, `v40` (one file's version) and saved names.

`2..8` is a range of turns, and a session goes by its id or the start of it.
"""

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from hutch_ls.history.limits import check_name
from hutch_ls.model.entries import Change, Entry
from hutch_ls.model.errors import HutchError
from hutch_ls.present.words import some
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import NamedRow, RestoreRow
from hutch_ls.store.tables.turns import ActionRow, TurnRow

NOW = "now"
_TURN = re.compile(r"([0-9]{1,15})(?:\.([0-9]{1,9}|end))?")
_RESTORE = re.compile(r"r([0-9]{1,15})")
_VERSION = re.compile(r"v([0-9]{1,15})\.(old|new)")
_RANGE = re.compile(r"([0-9]{1,15})?\.\.([0-9]{1,15})?")
_SHORTEST_PREFIX = 4
_GENERATED_ID = 20
_LIST_HINT = "`hutch list --all` shows what there is."


class Part(NamedTuple):
    """A turn, or one of its actions."""

    turn: TurnRow
    action: ActionRow | None = None

    @property
    def label(self) -> str:
        return f"{self.turn.number}.{self.action.number}" if self.action else str(self.turn.number)


class Point(NamedTuple):
    snapshot: int
    part: Part | None = None
    at_end: bool = False
    restore: RestoreRow | None = None


def is_restore(ref: int | str) -> bool:
    return bool(_RESTORE.fullmatch(str(ref)))


def is_range(ref: int | str) -> bool:
    return ref != ".." and bool(_RANGE.fullmatch(str(ref)))


def is_numbered(ref: str) -> bool:
    """Whether it has the form of a turn, an action, a range or a restore."""
    return is_range(ref) or is_restore(ref) or bool(_TURN.fullmatch(ref))


def check_checkpoint_name(name: str) -> None:
    check_name("checkpoint name", name)
    if name == NOW or not name.strip() or any(form.fullmatch(name) for form in (_TURN, _RESTORE, _VERSION)):
        hint = "Choose one that does not look like 7, 7.2, 7.end, r12, v40.new or now."
        raise HutchError("usage", f"{name!r} cannot be a checkpoint's name.", hint)


def find_part(store: Store, ref: int | str) -> Part:
    match = _TURN.fullmatch(str(ref))
    if not match and any(named.name == ref for named in store.restores.named()):
        name = shlex.quote(str(ref))
        hint = f"`hutch restore {name}` goes back to it, and `hutch diff {name} --to now` compares."
        raise HutchError("usage", f"{str(ref)[:60]!r} is a saved checkpoint, not a turn.", hint)
    if not match or match[2] == "end":
        raise HutchError(
            "usage", f"{str(ref)[:60]!r} is not a turn.", "Give a turn such as 7, or an action such as 7.2."
        )
    turn = store.turns.get(int(match[1]))
    if turn is None:
        raise _missing("turn", f"Turn {match[1]}", 0 < int(match[1]) <= store.turns.last_number())
    if match[2] is None:
        return Part(turn)
    for action in store.turns.actions(turn.number):
        if action.number == int(match[2]):
            return Part(turn, action)
    message = f"Turn {turn.number} has no action {match[2]}."
    raise HutchError("no-such-action", message, f"`hutch show {turn.number}` lists its actions.")


def newest_turn(store: Store) -> int:
    """The newest active one, if any is."""
    for turn in store.turns.newest(1, active_only=True) or store.turns.newest(1):
        return turn.number
    raise HutchError("no-such-turn", "There are no turns yet.", "`hutch run -- CMD` records one.")


def find_range(store: Store, ref: int | str) -> list[TurnRow]:
    """Both ends count, and either may be left open. Turns that were taken back count only if the last was."""
    first, _, last = str(ref).partition("..")
    end = find_part(store, last or max(newest_turn(store), int(first))).turn
    start = find_part(store, first).turn.number if first else 1
    if start > end.number:
        raise HutchError("usage", f"The range {ref} runs backwards.", f"Write {last}..{first}.")
    turns = store.turns.by_numbers(range(start, end.number + 1))
    return [turn for turn in turns if turn.active or not end.active]


def whole_id(start: str, ids: Iterable[str]) -> str:
    """The session's id that begins so; else `start`. `agent-1` is another session than `agent-10`."""
    longer = [id for id in ids if id.startswith(start) and not id[len(start) :].isdecimal()]
    if start in longer or len(start) < _SHORTEST_PREFIX or not longer:
        return start
    if longer[1:]:
        message = f"Several sessions begin with {start}: {some(longer)}."
        raise HutchError("ambiguous-session", message, "Give more of the id.", tuple(longer))
    return longer[0]


def whole_generated_id(start: str, ids: Iterable[str]) -> str:
    """For where a new name is no error: there, `work` must not come to mean `work-two`."""
    return whole_id(start, (id for id in ids if id == start or len(id) >= _GENERATED_ID))


def find_restore(store: Store, ref: int | str) -> RestoreRow:
    if not is_restore(ref):
        raise HutchError("usage", f"{str(ref)[:60]!r} is not a restore.", "Give one such as r3.")
    number = int(str(ref)[1:])
    restore = store.restores.get(number)
    if restore is None:
        raise _missing("checkpoint", f"Restore r{number}", 0 < number <= store.restores.last_number())
    return restore


def find_named(store: Store, name: str) -> NamedRow:
    """Names are saved without the spaces around them, though older ones may have some."""
    by_name = {named.name: named for named in store.restores.named()}
    if named := by_name.get(name) or by_name.get(name.strip()):
        return named
    raise _missing("checkpoint", f"The checkpoint {name[:80]!r}", expired=False)


def find_point(store: Store, ref: int | str) -> Point:
    if is_restore(ref):
        restore = find_restore(store, ref)
        return Point(restore.pre, restore=restore)
    match = _TURN.fullmatch(str(ref))
    if not match:
        return Point(find_named(store, str(ref)).snapshot)
    if match[2] != "end":
        part = find_part(store, ref)
        return Point((part.action or part.turn).pre, part)
    part = find_part(store, match[1])
    if part.turn.post is None:
        raise HutchError(
            "turn-open", f"Turn {match[1]} has not ended.", "Wait for it, or end it with `hutch turn end`."
        )
    return Point(part.turn.post, part, at_end=True)


def version_id(change: Change, *, old: bool) -> str:
    return f"v{change.id}.{'old' if old else 'new'}"


def find_version(store: Store, ref: int | str) -> tuple[Change, Entry] | None:
    """None if `ref` has another form."""
    match = _VERSION.fullmatch(str(ref))
    if not match:
        return None
    for change in store.changes.by_ids([int(match[1])]):
        return change, change.before if match[2] == "old" else change.after
    raise HutchError(
        "no-such-checkpoint", f"There is no version {ref}.", "`hutch log FILE` lists a file's versions."
    )


def _missing(what: str, subject: str, expired: bool) -> HutchError:
    if expired:
        hint = "Raise max_turns, max_age_days or max_store_size to keep more, or use `hutch save`."
        return HutchError("expired", f"{subject} has expired and was pruned.", hint)
    return HutchError(f"no-such-{what}", f"{subject} does not exist.", _LIST_HINT)
