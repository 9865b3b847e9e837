"""The merge's laws through a real workspace, and patches through git."""

import errno
import subprocess
from contextlib import suppress

from hypothesis import assume, example, given
from hypothesis import strategies as st

from hutch_ls import Workspace
from hutch_ls.text.patch import git_patch
from tests.generators.budget import examples, scratch_root
from tests.generators.texts import Form, Line, forms, stories, story_of
from tests.generators.trees import Tree, operations
from tests.support import tree, write

NAMES = ["a", "b", '-é "x"\n\udcff y']
PUT = ("put", NAMES[2] + "/b", b"c\n")
pieces = st.sampled_from(
    [b"a\n", b"b\n", b"c\r\n", b"\n", b"-- a", b"\xff\xfe", b"\0", b"\\ x\n", b"d\n" * 8]
)
contents = st.lists(pieces, max_size=6).map(b"".join)
work = st.lists(operations(NAMES, contents), min_size=1, max_size=5)
rules = st.tuples(
    st.just("put"),
    st.sampled_from([".gitignore", "a/.gitignore", ".hutchignore"]),
    st.sampled_from([b"", b"b", b"a/"]),
)
work_on_rules = st.builds(lambda rule, rest: [*rule, *rest], st.lists(rules, max_size=1), work)
policies = st.sampled_from(["abort", "skip", "markers", "overwrite"])


def take_turn(workspace, operations):
    with workspace.turn():
        Tree(workspace.root).apply(operations)


@examples(25)
@example([("put", "d/a", b"a\n")], [[("put", "a", b""), ("move", 0, "a")], [("put", "d", b"")]], 1)
@example([PUT], [[PUT, ("move", 6, "a/b/a"), ("swap", 8, 10)]] * 2 + [[PUT]], 1)
@given(work, st.lists(work, min_size=1, max_size=3), st.integers(1, 3))
def test_with_no_other_edits_every_rewind_and_redo_is_exact(start, turns, stride):
    with scratch_root() as root, Workspace(root) as workspace:
        Tree(root).apply(start)
        trees = [tree(root)]
        for turn in turns:
            take_turn(workspace, turn)
            trees.append(tree(root))
        passed = []
        for number in range(len(turns), 0, -stride):
            passed.append(tree(root))
            result = workspace.rewind(number)
            assert (result.outcome, result.conflicts, result.skipped) == ("applied", [], [])
            assert tree(root) == trees[number - 1]
        for expected in reversed(passed):
            assert workspace.redo().outcome == "applied"
            assert tree(root) == expected


@examples(25)
@given(work, work, work, policies)
def test_rewind_then_redo_is_the_identity_whatever_the_person_did(start, turn, by_hand, policy):
    with scratch_root() as root, Workspace(root) as workspace:
        Tree(root).apply(start)
        take_turn(workspace, turn)
        Tree(root).apply(by_hand)
        present = tree(root)
        if workspace.rewind(1, on_conflict=policy).outcome == "applied":
            assert workspace.redo().outcome == "applied"
        assert tree(root) == present


@examples(15)
@given(work_on_rules, work_on_rules, work_on_rules, policies)
def test_as_ignore_rules_come_and_go_redo_brings_back_or_names_every_path(start, turn, by_hand, policy):
    with scratch_root() as root, Workspace(root) as workspace:
        Tree(root).apply(start)
        take_turn(workspace, turn)
        Tree(root).apply(by_hand)
        present = tree(root)
        workspace.rewind(1, on_conflict=policy)
        left_out = workspace.redo(on_conflict="skip").skipped
        lost = {path for path, _ in present.items() - tree(root).items()}
        assert lost <= {skipped.path for skipped in left_out}


@examples(15)
@given(work, work, work)
def test_an_exact_restore_is_exact_whoever_changed_what(start, turn, by_hand):
    with scratch_root() as root, Workspace(root) as workspace:
        Tree(root).apply(start)
        first = tree(root)
        take_turn(workspace, turn)
        Tree(root).apply(by_hand)
        present = tree(root)
        checkpoint = workspace.restore(1).checkpoint
        assert tree(root) == first
        workspace.restore(checkpoint)
        assert tree(root) == present


def rewind_story(workspace, story, form):
    file = workspace.root / "file"
    file.write_bytes(form.encode(story.before))
    with workspace.turn():
        file.write_bytes(form.encode(story.after))
    file.write_bytes(form.encode(story.present))
    return workspace.rewind(1).outcome, file.read_bytes()


@examples(20)
@given(stories(apart=True), forms)
def test_a_rewind_changes_only_the_bytes_of_the_agents_lines(story, form):
    with scratch_root() as root, Workspace(root) as workspace:
        assert rewind_story(workspace, story, form) == ("applied", form.encode(story.wanted))


@examples(20)
@given(stories(repeats=True), forms)
def test_a_rewind_keeps_the_persons_lines_or_writes_nothing(story, form):
    with scratch_root() as root, Workspace(root) as workspace:
        outcome, data = rewind_story(workspace, story, form)
        assert story.persons_lines <= set(form.lines(data))
        if outcome == "conflict":
            assert data == form.encode(story.present)


@examples(20)
@given(stories(), st.integers(0, 9), st.integers(0, 9))
@example(story_of("a - z", "A - Z", "person - Z"), 3, 0)
@example(story_of("a - z", "A - Z", "person1 person2 - Z"), 1, 1)
def test_reverting_by_hunks_keeps_what_the_person_wrote_between_two_actions(story, line, pick):
    form = Form(b"", "utf-8", ("\n",), final_newline=True)
    last = [*story.present[:line], Line("agent, later", 0), *story.present[line:]]
    with scratch_root() as root, Workspace(root) as workspace:
        workspace.begin_turn(reports_actions=True)
        for by_hand, by_tool in ((story.before, story.after), (story.present, last)):
            (root / "file").write_bytes(form.encode(by_hand))
            workspace.begin_action(tool="shell")
            (root / "file").write_bytes(form.encode(by_tool))
            workspace.end_action()
        workspace.end_turn()
        hunks = workspace.diff(1).files[0].hunks
        workspace.revert(1, paths=["file"], hunks=[1 + pick % len(hunks)])
        workspace.rewind(1)
        assert story.persons_lines <= set(form.lines((root / "file").read_bytes()))


def is_loop(path):
    try:
        path.stat()
    except OSError as error:
        return error.errno == errno.ELOOP
    return False


def as_git_sees(root):
    """No folders, and of a mode only the type and whether the owner may run it."""
    files = {path: (int(mode, 8) & 0o170100, data) for path, (mode, data) in tree(root).items()}
    return {path: file for path, file in files.items() if file[1] is not False}


@examples(25)
@given(work, work)
def test_git_applies_the_patch_of_a_turn(start, turn):
    with scratch_root() as root, Workspace(root) as workspace:
        Tree(root).apply(start)
        # Git cannot apply a patch that goes through a loop of links.
        assume(not any(map(is_loop, root.rglob("*"))))
        take_turn(workspace, turn)
        wanted = as_git_sees(root)
        patch = b"".join(map(git_patch, workspace.diff(1).files))
        workspace.rewind(1)
        for path in sorted(root.rglob("*"), reverse=True):
            with suppress(OSError):
                path.rmdir()  # A patch says nothing of empty folders, which may be in its way.
        if patch:
            applied = subprocess.run(["git", "apply", "-"], input=patch, cwd=root, capture_output=True)
            assert applied.returncode == 0, applied.stderr
        assert as_git_sees(root) == wanted


@examples(20)
@given(stories(repeats=True), forms)
def test_git_applies_the_patch_of_edits_within_a_file(story, form):
    with scratch_root() as root, Workspace(root) as workspace:
        old, new = (form.encode([*lines, *story.before, *lines]) for lines in (story.after, story.present))
        (root / "file").write_bytes(old)
        take_turn(workspace, [("put", "file", new)])
        (root / "file").write_bytes(old)
        for diff in workspace.diff(1).files:
            subprocess.run(["git", "apply", "-"], input=git_patch(diff), cwd=root, check=True)
        assert (root / "file").read_bytes() == new


named_paths = st.sampled_from(["f", "x.log", "a/f", "a/x.log", "a/b/f", "a/b/c/f", "node_modules/m/f"])
ignoring = st.tuples(st.just(".gitignore"), st.sampled_from(["", "a/", "a/b/", "*.log", "a/*"]))
named_edits = st.lists(ignoring | st.tuples(named_paths, st.sampled_from(["1", "2", None])), max_size=5)


@examples(40)
@given(st.sets(named_paths, max_size=3), ignoring, named_edits, st.booleans())
def test_named_edits_rewind_and_redo_whatever_is_ignored(start, rule, edits, watch):
    def files():
        return {path: data for path, (_, data) in tree(root).items() if data is not False}

    with scratch_root() as root, Workspace(root, watch=watch) as workspace:
        write(root, dict.fromkeys(start, "0") | dict([rule]))
        before = files()
        workspace.begin_turn(reports_actions=True)
        for path, text in edits:
            if text is not None or (root / path).exists():
                workspace.begin_action(tool="edit", paths=[path])
                write(root, {path: text})
                workspace.end_action()
        workspace.end_turn()
        after = files()
        for restore, expected in ((lambda: workspace.rewind(1), before), (workspace.redo, after)):
            skipped = restore().skipped
            assert files() == expected
            # A folder that has come to be ignored may hold anything, so it stays.
            assert all((root / each.path).is_dir() for each in skipped)
