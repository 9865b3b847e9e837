"""Two sessions and a person work in a real workspace, which must agree with the model at every step."""

from contextlib import ExitStack
from itertools import count
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from hutch_ls import HutchError, Workspace
from hutch_ls.history.versions import merging
from hutch_ls.store.upkeep import Upkeep
from hutch_ls.text.merge import Merged
from tests.generators.budget import examples, scratch_root
from tests.generators.model import Model, Options
from tests.support import write

PATHS = ["a.txt", "b.txt", "src/c.txt"]
CELLS = 3
TALKER, SILENT = "talker", "silent"
FENCE = "---- "

sessions = st.sampled_from([TALKER, SILENT])
paths = st.sampled_from([PATHS[0], *PATHS])
picks = st.integers(0, 11)
# A path, a cell, and how many lines the cell gets; None deletes the file.
edits = st.tuples(paths, st.integers(0, CELLS - 1), st.sampled_from([1, 1, 1, 1, 2, 2, 0, None]))
some_edits = st.lists(edits, max_size=3)


def restore_options(scopes=("both",), paths=((),)):
    policies, doubts = ["abort", "skip", "overwrite"], [None, "undo", "keep"]
    return st.builds(Options, *map(st.sampled_from, (scopes, paths, policies, doubts)))


options = st.one_of(
    restore_options(),
    restore_options(scopes=["both", "code", "conversation"]),
    restore_options(paths=[(), *zip(PATHS)]),
)


def text_of(file):
    """A fixed line above each cell keeps the cells' hunks apart."""
    return file and "".join(f"{FENCE}{at}\n{cell}" for at, cell in enumerate(file))


def chosen(items, pick):
    """Counting from the newest, so that small numbers make likely cases."""
    items = list(items)
    return items[-1 - pick % len(items)]


def size_in_turns(upkeep):
    """A store of size 1 holds no finished turn but the newest, so that a size budget can be met."""
    return 1 + sum(bool(finished) for *_, finished in upkeep.turn_facts()[:-1])


def has_turns(machine):
    return machine.model.turns


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.root = self.cleanup.enter_context(scratch_root())
        self.serials = count()
        self.model = Model({path: self.new_file() for path in PATHS})
        write(self.root, {path: text_of(file) for path, file in self.model.files.items()})

    def teardown(self):
        self.cleanup.close()

    def new_cell(self, lines):
        return "".join(f"line {next(self.serials)}\n" for _ in range(lines))

    def new_file(self):
        return tuple(self.new_cell(1) for _ in range(CELLS))

    def edit(self, edits):
        for path, at, lines in edits:
            old = self.model.files[path]
            new = self.new_file() if old is None else None
            if old and lines is not None:
                new = (*old[:at], self.new_cell(lines), *old[at + 1 :])
            self.model.files[path] = new
            write(self.root, {path: text_of(new)})

    def open(self, watch):
        self.watched = watch
        self.budgets = {"max_turns": self.model.max_turns}
        self.workspace = self.cleanup.enter_context(Workspace(self.root, watch=watch, settings=self.budgets))
        self.workspace.init()
        self.workspace.status()

    @initialize(watch=st.booleans(), max_turns=st.sampled_from([0, 3]))
    def start(self, watch, max_turns):
        self.model.max_turns = max_turns
        self.open(watch)

    @rule(watch=st.booleans())
    def restart(self, watch):
        self.workspace.close()
        self.open(watch)

    # Work

    @rule(edits=st.lists(edits, min_size=1, max_size=2))
    def someone_edits(self, edits):
        self.edit(edits)

    @rule(session=sessions, reports_actions=st.booleans(), edits=some_edits)
    def begin_turn(self, session, reports_actions, edits):
        number = self.model.begin_turn(session, session == TALKER, reports_actions)
        said = [f"before {number}"] if session == TALKER else None
        recorded = self.workspace.begin_turn(
            session, prompt=f"prompt {number}", conversation=said, reports_actions=reports_actions
        )
        assert recorded.turn == number
        self.edit(edits)

    @precondition(lambda self: self.model.open_turns())
    @rule(pick=picks)
    def end_turn(self, pick):
        turn = chosen(self.model.open_turns(), pick)
        self.model.end_turn(turn)
        assert self.workspace.end_turn(turn.session).turn == turn.number

    @precondition(lambda self: self.model.open_turns())
    @rule(pick=picks, named=st.booleans(), edits=some_edits)
    def begin_action(self, pick, named, edits):
        turn = chosen(self.model.open_turns(), pick)
        paths = sorted({path for path, *_ in edits}) if named else []
        number = self.model.begin_action(turn, paths, self.watched)
        recorded = self.workspace.begin_action(turn.session, tool="tool", id=str(number), paths=paths)
        assert (recorded.turn, recorded.action) == (turn.number, number)
        self.edit(edits)

    def open_actions(self):
        return [(turn, action) for turn in self.model.open_turns() for action in turn.actions if action.open]

    @precondition(open_actions)
    @rule(pick=picks)
    def end_action(self, pick):
        turn, action = chosen(self.open_actions(), pick)
        self.model.end_action(turn, action, self.watched)
        assert self.workspace.end_action(turn.session, id=str(action.number)).action == action.number

    @rule(session=sessions, edits=some_edits, afterwards=some_edits)
    def whole_turn(self, session, edits, afterwards):
        self.begin_turn(session, False, edits)
        self.end_turn(0)
        self.edit(afterwards)

    @rule(session=sessions, actions=st.lists(st.tuples(st.booleans(), some_edits, some_edits), max_size=3))
    def whole_turn_of_actions(self, session, actions):
        self.begin_turn(session, True, [])
        for named, edits, afterwards in actions:
            self.begin_action(0, named, edits)
            self.end_action(0)
            self.edit(afterwards[:1])
        self.end_turn(0)

    @precondition(has_turns)
    @rule(pick=picks)
    def end_session(self, pick):
        session = chosen(self.model.turns.values(), pick).session
        self.model.end_session(session)
        self.workspace.end_session(session)

    @rule()
    def save(self):
        name = f"saved {next(self.serials)}"
        self.model.look()
        self.model.mark(name)
        self.workspace.save(name)

    # Restores

    def agree(self, predict, operation, options, *target, **more):
        """The dry run, the restore itself and the model all tell one story."""
        run = getattr(self.workspace, operation)
        before = self.on_disk()
        preview = run(*target, **options._asdict(), **more, dry_run=True)
        assert self.on_disk() == before, "a dry run wrote files"
        self.model.records_moot_restores = preview.outcome == "planned"
        expected = predict()
        result = run(*target, **options._asdict(), **more)
        self.files_agree()
        assert (result.outcome, {conflict.path for conflict in result.conflicts}) == expected
        assert preview.outcome.replace("planned", "applied") == result.outcome
        assert preview.files == result.files
        if result.outcome == "applied":
            assert result.checkpoint == chosen(self.model.restores, 0)
            written = {path for path, text in self.on_disk().items() if text != before[path]}
            assert {file.path for file in result.files} == written
        return result

    def part(self, pick, action):
        turn = chosen(self.model.turns.values(), pick)
        action %= len(turn.actions) + 1
        return turn, action, f"{turn.number}.{action}" if action else turn.number

    @precondition(has_turns)
    @rule(pick=picks, action=picks, options=options)
    def rewind(self, pick, action, options):
        turn, action, name = self.part(pick, action)
        cuts = turn.talks and options.cuts(turn) and self.model.is_active(turn)
        result = self.agree(lambda: self.model.rewind(turn, action, options), "rewind", options, name)
        if result.outcome == "applied":
            assert result.conversation == [f"before {turn.number}"] or not cuts
            assert result.conversation is None or options.scope != "code"

    @precondition(has_turns)
    @rule(pick=picks, options=options.filter(lambda options: options.uncertain != "keep"))
    def undo(self, pick, options):
        session = chosen(self.model.turns.values(), pick).session
        turn = self.model.turn_to_undo(session, options)
        self.agree(
            lambda: self.model.rewind(turn, 0, options) if turn else ("nothing", set()),
            "undo",
            options,
            session=session,
        )

    @precondition(has_turns)
    @rule(pick=picks, action=picks, options=options)
    def revert(self, pick, action, options):
        turn, action, name = self.part(pick, action)
        self.agree(lambda: self.model.revert(turn, action, options), "revert", options, name)

    def hunks(self):
        return [
            (turn, path, number, cell)
            for turn in self.model.turns.values()
            for path in PATHS
            for number, cell in enumerate(self.model.hunks(turn, path), 1)
        ]

    @precondition(hunks)
    @rule(pick=picks, options=restore_options())
    def revert_hunk(self, pick, options):
        turn, path, number, cell = chosen(self.hunks(), pick)
        options = options._replace(paths=(path,))
        self.agree(
            lambda: self.model.revert(turn, 0, options, {cell}),
            "revert",
            options,
            turn.number,
            hunks=[number],
        )

    @precondition(lambda self: self.model.restores)
    @rule(pick=picks, options=options)
    def revert_restore(self, pick, options):
        name, restore = chosen(self.model.restores.items(), pick)
        self.agree(lambda: self.model.reverse(restore, options, is_redo=False), "revert", options, name)

    @precondition(lambda self: self.model.redo_stack)
    @rule(pick=picks, options=options)
    def redo(self, pick, options):
        session = chosen(self.model.redo_stack, pick).session
        restore = chosen((entry for entry in self.model.redo_stack if entry.session in (session, None)), 0)
        if session or restore is self.model.redo_stack[-1]:
            self.agree(
                lambda: self.model.reverse(restore, options, is_redo=True), "redo", options, session=session
            )

    @precondition(lambda self: self.model.checkpoints)
    @rule(pick=picks, options=options)
    def restore(self, pick, options):
        name = chosen(self.model.checkpoints, pick)
        self.agree(lambda: self.model.restore(name, options), "restore", options, name)

    # Retention

    @precondition(has_turns)
    @rule(budget=st.sampled_from(["count", "count", "size", "age"]))
    def prune(self, budget):
        before = set(self.model.turns)
        self.model.keep_to_count()
        if budget == "size":
            self.model.squeeze()
            self.workspace.configure(self.budgets | {"max_store_size": 1})
        elif budget == "age":
            self.model.expire()
            self.workspace.configure(self.budgets | {"max_age_days": 1e-12})
        gone = sorted(before - set(self.model.turns))
        with patch.object(Upkeep, "used_bytes", size_in_turns):
            assert self.workspace.prune(dry_run=True).turns == self.workspace.prune().turns == gone
        self.workspace.configure(self.budgets)
        for number in gone[:1]:
            with pytest.raises(HutchError, match="expired"):
                self.workspace.rewind(number)
        self.checkpoints_survive()
        assert self.workspace.check(full=True).problems == []

    def checkpoints_survive(self):
        for name, then in self.model.checkpoints.items():
            diffs = self.workspace.restore(name, dry_run=True, diffs=True).diffs
            restored = self.on_disk() | {diff.path: diff.new_text for diff in diffs}
            assert restored == {path: text_of(then.files[path]) for path in PATHS}, f"{name} has changed"

    # What must always hold

    def on_disk(self):
        return {path: file.read_text() if (file := self.root / path).exists() else None for path in PATHS}

    @invariant()
    def files_agree(self):
        assert self.on_disk() == {path: text_of(file) for path, file in self.model.files.items()}

    @invariant()
    def history_agrees(self):
        history, model = self.workspace.list(all=True), self.model
        expected = {turn.number: (turn.open, model.is_active(turn)) for turn in model.turns.values()}
        assert {turn.turn: (turn.state == "open", turn.active) for turn in history.turns} == expected
        redoable = {name: restore in model.redo_stack for name, restore in model.restores.items()}
        assert {restore.checkpoint: restore.redoable for restore in history.restores} == redoable

    @invariant()
    def blame_agrees(self):
        for path, file in self.model.files.items():
            if file is None:
                continue
            blamed = {line.text: line for line in self.workspace.blame(path, text=text_of(file)).lines}
            for cell in file:
                turns = self.model.writers.get(cell, ())
                expected = {turn.number for turn in turns} & set(self.model.turns) or {None}
                for text in cell.splitlines():
                    assert blamed[text].turn in expected, f"{text} of {path}"
                    assert blamed[text].uncertain or len(turns) < 2 or expected == {None}


@pytest.mark.hypothesis
def test_history_agrees_with_the_model():
    run_state_machine_as_test(History, settings=examples(25, stateful_step_count=30))


def test_a_change_stays_uncertain_once_the_other_turn_that_may_have_made_it_is_pruned():
    history = History()
    with history.cleanup:
        history.start(watch=False, max_turns=0)
        history.begin_turn(TALKER, False, [])
        history.begin_turn(SILENT, False, [(PATHS[0], 0, 1)])
        history.end_turn(0)
        history.end_turn(0)
        history.prune("size")
        history.blame_agrees()
        history.rewind(0, 0, Options())
        assert not history.model.restores


def test_an_action_that_outlives_its_turn_agrees_with_the_model():
    history = History()
    with history.cleanup:
        history.start(watch=False, max_turns=0)
        history.begin_turn(TALKER, True, [])
        history.begin_action(0, False, [])
        history.begin_turn(TALKER, True, [(PATHS[0], 0, 1)])
        history.begin_action(0, False, [(PATHS[1], 0, 1)])
        history.end_turn(0)
        history.blame_agrees()
        for pick in (0, 1):
            history.rewind(pick, 0, Options())
            history.history_agrees()
        assert len(history.model.restores) == 1


def find_a_failure():
    search = settings(examples(1), max_examples=500, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(History, settings=search)


@pytest.mark.hypothesis
def test_the_model_catches_a_merge_that_drops_other_edits(monkeypatch):
    monkeypatch.setattr(merging, "merge", lambda base, ours, theirs, *_, **__: Merged(theirs, theirs))
    with pytest.raises(AssertionError) as failure:
        find_a_failure()
    assert "agree" in [frame.name for frame in failure.traceback]


@pytest.mark.hypothesis
def test_the_model_catches_pruning_that_drops_what_a_checkpoint_needs(monkeypatch):
    unclaimed = "DELETE FROM changes WHERE id NOT IN (SELECT change FROM claims)"
    monkeypatch.setattr(Upkeep, "sweep_changes", lambda upkeep: upkeep._database.run(unclaimed))
    with pytest.raises(AssertionError, match="has changed"):
        find_a_failure()
