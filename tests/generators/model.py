"""What history means, with no diff, store or scan.

A file is None or a tuple of cells, and a cell is a few lines that occur nowhere else. So merging is
comparing cells, a hunk is a cell, and a line's author is whoever was at work when it first appeared.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

WHOLE_FILE = -1
KEPT_OF_FINISHED = 5


@dataclass(eq=False)
class Action:
    number: int
    paths: list[str]
    open: bool = True


@dataclass(eq=False)
class Turn:
    number: int
    session: str
    talks: bool
    reports_actions: bool
    open: bool = True
    actions: list[Action] = field(default_factory=list)


@dataclass(eq=False)
class Change:
    path: str
    before: tuple | None
    after: tuple | None
    claims: set[tuple[Turn, int]]
    """Each turn that could have made it, with the action or else the number of actions begun, negated."""
    vouched: set[Turn] = field(default_factory=set)
    """The turns whose agents were heard from afterwards."""

    def __post_init__(self):
        self.writers = self.turns

    @property
    def cells(self):
        if self.before is None or self.after is None:
            return {WHOLE_FILE}
        return {at for at, cell in enumerate(self.before) if cell != self.after[at]}

    def only(self, cells):
        """The file, had just these cells been changed."""
        if WHOLE_FILE in self.cells:
            return self.after if cells else self.before
        return tuple(self.after[at] if at in cells else cell for at, cell in enumerate(self.before))

    @property
    def turns(self):
        return {turn for turn, _ in self.claims}


class Piece(NamedTuple):
    change: Change
    cell: int


class Talk(NamedTuple):
    turn: Turn
    from_action: int = 0


class Checkpoint(NamedTuple):
    files: dict
    undone: frozenset
    changes: int
    last_turn: int
    session: str | None


@dataclass(eq=False)
class Restore:
    session: str | None
    changes: list[Change]
    flips: dict[Piece | Talk, bool]


class Options(NamedTuple):
    scope: str = "both"
    paths: tuple = ()
    on_conflict: str = "abort"
    uncertain: str | None = None

    def covers(self, path):
        return self.scope != "conversation" and (not self.paths or path in self.paths)

    def cuts(self, turn):
        return not self.paths and self.scope != ("code" if turn.talks else "conversation")


@dataclass
class Plan:
    options: Options
    files: dict = field(default_factory=dict)
    flips: dict[Piece | Talk, bool] = field(default_factory=dict)
    conflicts: set[str] = field(default_factory=set)
    left_out: set[str] = field(default_factory=set)
    blocked: bool = False

    def leave_out(self, path):
        self.conflicts.add(path)
        self.left_out.add(path)
        self.blocked |= self.options.on_conflict != "skip"


class Model:
    def __init__(self, files):
        self.files = dict(files)
        self.turns = {}
        self.restores = {}
        self.checkpoints = {}
        self.redo_stack = []
        self.writers = {cell: set() for file in files.values() for cell in file}
        self.max_turns = 0
        # Whether a restore that concerns only pruned turns, and writes nothing, gets a number is left open.
        self.records_moot_restores = False
        self.last_turn = 0
        self._last_restore = 0
        self._seen = dict(files)
        self._changes = []
        self._undone = set()
        self._ended_sessions = set()

    # Events

    def begin_turn(self, session, talks, reports_actions):
        self.look()
        self._leave(self.open_turns(session))
        self._ended_sessions.discard(session)
        self._clear_redo(session, None)
        self.mark(str(self.last_turn + 1), session)
        self.last_turn += 1
        self.turns[self.last_turn] = Turn(self.last_turn, session, talks, reports_actions)
        self.keep_to_count()
        return self.last_turn

    def end_turn(self, turn):
        self._hear_from(turn)
        for action in turn.actions:
            action.open = False
        self._close([turn])

    def begin_action(self, turn, paths, watched):
        self._hear_from(turn, paths, watched)
        turn.actions.append(action := Action(len(turn.actions) + 1, paths))
        self.mark(f"{turn.number}.{action.number}", turn.session)
        return action.number

    def end_action(self, turn, action, watched):
        self._hear_from(turn, action.paths, watched)
        action.open = False

    def end_session(self, session):
        if turns := self.unfinished(session):
            self.look()
            self._close(turns)
        if session not in self._ended_sessions:
            self._clear_redo(session)
        self._ended_sessions.add(session)

    def look(self, only=()):
        for path in only or self.files:
            if (now := self.files[path]) != self._seen[path]:
                self._changes.append(change := Change(path, self._seen[path], now, self._claims(path)))
                self._seen[path] = now
                for cell in now or ():
                    if cell not in self.writers:
                        self.writers[cell] = change.writers

    def mark(self, name, session=None):
        undone = frozenset(self._undone)
        self.checkpoints[name] = Checkpoint(
            dict(self._seen), undone, len(self._changes), self.last_turn, session
        )

    def _claims(self, path):
        named, anywhere = set(), set()
        for turn in self.open_turns():
            actions = [action for action in turn.actions if action.open]
            named |= {(turn, action.number) for action in actions if path in action.paths}
            shells = {(turn, action.number) for action in actions if not action.paths}
            anywhere |= shells if shells or turn.reports_actions else {(turn, -len(turn.actions))}
        for turn, action in self._outliving():
            if path in action.paths or not action.paths:
                anywhere.add((turn, action.number))
        return named or anywhere

    def _outliving(self):
        """The actions that were open when their session's next prompt came."""
        closed = [turn for turn in self.turns.values() if not turn.open]
        return [(turn, action) for turn in closed for action in turn.actions if action.open]

    def _hear_from(self, turn, named=(), watched=True):
        self.look(named if turn.reports_actions and not watched else ())
        for change in self.changes_of(turn):
            change.vouched.add(turn)

    def _close(self, turns):
        for turn in turns:
            given_up = [(turn, action) for action in turn.actions if action.open]
            given_up += [each for each in self._outliving() if turn.open and each[0].session == turn.session]
            for each in sorted(given_up, key=lambda each: (each[0].number, each[1].number)):
                self._give_up(*each)
            self._leave([turn] if turn.open else [])

    def _give_up(self, turn, action):
        action.open = False
        for change in self.changes_of(turn):
            if turn not in change.vouched and any(other.session == turn.session for other in change.vouched):
                change.claims.discard((turn, action.number))
                change.writers &= change.turns

    def _leave(self, turns):
        for turn in turns:
            turn.open = False
            self.mark(f"{turn.number}.end", turn.session)

    def _clear_redo(self, *sessions):
        self.redo_stack = [restore for restore in self.redo_stack if restore.session not in sessions]

    # Questions

    def open_turns(self, session=None):
        return [turn for turn in self.turns.values() if turn.open and session in (None, turn.session)]

    def unfinished(self, session=None):
        turns = [turn for turn in self.turns.values() if session in (None, turn.session)]
        return [turn for turn in turns if turn.open or any(action.open for action in turn.actions)]

    def changes_of(self, turn):
        return [change for change in self._changes if turn in change.turns]

    def standing(self, change):
        return {cell for cell in change.cells if Piece(change, cell) not in self._undone}

    def is_active(self, turn):
        changes = self.changes_of(turn)
        talks = (turn.talks or not changes) and Talk(turn) not in self._undone
        return turn.open or talks or any(map(self.standing, changes))

    def hunks(self, turn, path):
        """The cells of a closed turn's one, certain change to a file that was there throughout."""
        changes = [change for change in self.changes_of(turn) if change.path == path]
        if turn.open or len(changes) != 1 or not changes[0].turns == changes[0].vouched == {turn}:
            return []
        return sorted(changes[0].cells - {WHOLE_FILE})

    def turn_to_undo(self, session, options):
        self.look()
        for turn in reversed(self.turns.values()):
            paths = {change.path for change in self.changes_of(turn) if self.standing(change)}
            if turn.session == session and paths.intersection(options.paths or self.files):
                return turn
        return None

    # Restores. Each returns its outcome and the paths in conflict.

    def rewind(self, first, action, options):
        self.look()
        self._close([t for t in self.unfinished(first.session) if t.open or t.number >= first.number])
        later = [t for t in self.turns.values() if t.session == first.session and t.number >= first.number]
        turns = [turn for turn in later if self.is_active(turn)]
        plan = Plan(options)
        plan.flips = {
            Talk(turn, action if turn is first else 0): True for turn in turns if options.cuts(turn)
        }
        self._plan_claims(plan, lambda turn, by: turn in turns and (turn is not first or abs(by) >= action))
        return self._apply(plan, first.session)

    def revert(self, target, action, options, cells=None):
        self.look()
        self._close([target])
        plan = Plan(options)
        self._plan_claims(plan, lambda turn, by: turn is target and action in (0, by), cells)
        return self._apply(plan, target.session)

    def reverse(self, restore, options, *, is_redo):
        self.look()
        plan = Plan(options)
        for change in restore.changes:
            if options.covers(change.path) and self.standing(change):
                self._plan_path(plan, [change])
        # What has been brought back already is not brought back twice.
        spent = restore.changes and not any(map(self.standing, restore.changes))
        flips = {} if spent and restore not in self.redo_stack else restore.flips
        done = {change.path for change in restore.changes if not self.standing(change)} | plan.left_out
        for item, undone in flips.items():
            if self._is_in_scope(item, options) and (isinstance(item, Talk) or item.change.path not in done):
                plan.flips[item] = not undone
        result = self._apply(plan, restore.session, redoable=not is_redo)
        flipped = all((item in self._undone) != undone for item, undone in restore.flips.items())
        whole = result[0] == "nothing" and options[:2] == Options()[:2] and not plan.left_out
        reversed_ = result[0] == "applied" and flipped and not any(map(self.standing, restore.changes))
        if restore in self.redo_stack and (whole or reversed_):
            self.redo_stack.remove(restore)
        return result

    def restore(self, name, options):
        then = self.checkpoints[name]
        self.look()
        self._close([] if options.paths else self.unfinished())
        undone = set(then.undone)
        undone |= {Piece(c, cell) for c in self._changes[then.changes :] if c.claims for cell in c.cells}
        undone |= {Talk(turn) for turn in self.turns.values() if turn.number > then.last_turn}
        number, _, action = name.partition(".")
        if action.isdecimal():
            undone.add(Talk(self.turns[int(number)], int(action)))
        plan = Plan(options, {path: file for path, file in then.files.items() if options.covers(path)})
        plan.flips = {
            item: item in undone for item in undone ^ self._undone if self._is_in_scope(item, options)
        }
        return self._apply(plan, then.session)

    def _is_in_scope(self, item, options):
        return options.cuts(item.turn) if isinstance(item, Talk) else options.covers(item.change.path)

    def _plan_claims(self, plan, is_chosen, cells=None):
        for path in filter(plan.options.covers, self.files):
            changes = [
                change
                for change in self._changes
                if change.path == path
                and self._due(change, cells)
                and any(is_chosen(*claim) for claim in change.claims)
            ]
            uncertain = [
                change
                for change in changes
                if not all(is_chosen(turn, by) and turn in change.vouched for turn, by in change.claims)
            ]
            if self._take_back(uncertain, path, cells)[1] != self.files[path]:
                if plan.options.uncertain is None:
                    plan.leave_out(path)
                    continue
                if plan.options.uncertain == "keep":
                    changes = [change for change in changes if change not in uncertain]
            if changes:
                self._plan_path(plan, changes, cells)

    def _plan_path(self, plan, changes, cells=None):
        path = changes[0].path
        gentle, forced = self._take_back(changes, path, cells)
        if gentle != forced:
            plan.conflicts.add(path)
            if plan.options.on_conflict != "overwrite":
                plan.leave_out(path)
                return
        plan.files[path] = forced
        plan.flips |= {Piece(change, cell): True for change in changes for cell in self._due(change, cells)}

    def _due(self, change, cells):
        return self.standing(change) & (cells or change.cells)

    def _take_back(self, changes, path, cells):
        """The file without the changes: leaving alone what has changed since, and overwriting that."""
        steps = []
        for change in changes:
            standing = self.standing(change)
            before, after = change.only(standing - self._due(change, cells)), change.only(standing)
            steps.append((steps.pop()[0] if steps and steps[-1][1] == before else before, after))
        gentle = forced = self.files[path]
        for before, after in reversed(steps):
            if before != after and None in (before, after, gentle):
                gentle = before if gentle == after else gentle
            elif before != after:
                gentle = tuple(
                    old if now == new else now for old, new, now in zip(before, after, gentle, strict=True)
                )
            if before != after and None in (before, after, forced):
                forced = before
            elif before != after:
                forced = tuple(
                    now if old == new else old for old, new, now in zip(before, after, forced, strict=True)
                )
        return gentle, forced

    def _apply(self, plan, session, redoable=True):
        if plan.blocked:
            return "conflict", plan.conflicts
        changes = [
            Change(p, self.files[p], new, set()) for p, new in plan.files.items() if new != self.files[p]
        ]
        flips = {item: undone for item, undone in plan.flips.items() if (item in self._undone) != undone}
        moot = not any(map(self._is_remembered, flips))
        if not changes and moot and not (self.records_moot_restores and len(self.turns) < self.last_turn):
            return "nothing", plan.conflicts
        self._last_restore += 1
        name = f"r{self._last_restore}"
        self.mark(name, session)
        self.restores[name] = Restore(session, changes, flips)
        self.redo_stack += [self.restores[name]] * redoable
        self._undone ^= flips.keys()
        self._changes += changes
        self.files |= plan.files
        self._seen |= plan.files
        return "applied", plan.conflicts

    def _is_remembered(self, item):
        if isinstance(item, Talk):
            return item.turn.number in self.turns
        owners = [restore for restore in self.restores.values() if item.change in restore.changes]
        return bool(owners) or any(turn.number in self.turns for turn in item.change.turns)

    # Retention

    def keep_to_count(self):
        pinned = set(self.open_turns())
        for restore in self.redo_stack:
            for item in restore.flips if restore.session not in self._ended_sessions else ():
                pinned |= {item.turn} if isinstance(item, Talk) else item.change.turns
        for session in {turn.session for turn in self.turns.values()}:
            turns = [turn for turn in self.turns.values() if turn.session == session]
            ended = session in self._ended_sessions
            pinned.update(turns[-KEPT_OF_FINISHED:] if ended else filter(self.is_active, turns))
        excess = max(0, len(self.turns) - self.max_turns) if self.max_turns else 0
        self._forget([turn for turn in self.turns.values() if turn not in pinned][:excess])

    def squeeze(self):
        """As a size budget that is met only when all that may go has gone."""
        self._forget(
            [turn for turn in self.turns.values() if not turn.open and turn.number != self.last_turn]
        )

    def expire(self):
        """As an age limit that everything is past."""
        self._forget([turn for turn in self.turns.values() if not turn.open])
        for name in self.restores:
            del self.checkpoints[name]
        self.restores, self.redo_stack = {}, []

    def _forget(self, turns):
        for turn in turns:
            del self.turns[turn.number]
            for name in [name for name in self.checkpoints if name.partition(".")[0] == str(turn.number)]:
                del self.checkpoints[name]
