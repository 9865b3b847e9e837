"""Rewind takes back the agent's work and only that."""

import os
import shutil
import sys

import pytest

from hutch_ls import HutchError, Workspace
from tests.support import tree

# Before the turn, after it, after the person's edit, and after the rewind.
MERGES = {
    "top and bottom": ("a\nb\nc\n", "A\nb\nc\n", "A\nb\nmine\n", "a\nb\nmine\n"),
    "adjacent lines": ("a\nb\n", "A\nb\n", "A\nmine\n", "a\nmine\n"),
    "typed just below": ("a\n", "a\nnew\n", "a\nnew\nmine\n", "a\nmine\n"),
    "already taken back": ("a\nb\nc\n", "A\nb\nc\n", "a\nb\nmine\n", "a\nb\nmine\n"),
    "taken back, next line edited": ("a\nb\n", "A\nb\n", "a\nmine\n", "a\nmine\n"),
    "partly deleted": ("a\nz\n", "a\n1\n2\nz\n", "a\n1\nz\n", "a\nz\n"),
    "no final newline": ("a\nb", "a\nB", "a\nB\nmine", "a\nb\nmine"),
    "mixed line ends": ("a\r\nb\nc\r\n", "A\r\nb\nc\r\n", "A\r\nb\nmine\r\n", "a\r\nb\nmine\r\n"),
    "function added above the agent's": ("a\n", "a\n\ng\n", "a\n\nmine\n\ng\n", "a\n\nmine\n"),
}
CONFLICTS = {
    "same line": ("x = 10\n", "x = 20\n", "x = 25\n", [(1, 1)]),
    "agent's new line edited": ("a\nz\n", "a\nnew\nz\n", "a\nnew!\nz\n", [(2, 2)]),
    "binary": ("\0a\nb\n", "\0A\nb\n", "\0A\nmine\n", []),
    "new file edited": (None, "new\n", "new\nmine\n", []),
    "deleted since": ("a\n", "A\n", None, []),
    "made again": ("a\n", None, "mine\n", [(1, 1)]),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("case", MERGES)
def test_the_persons_edit_stays(root, case, encoding):
    before, agent, person, expected = (text.encode(encoding) for text in MERGES[case])
    file = root / "f"
    file.write_bytes(before)
    with Workspace(root) as hutch:
        with hutch.turn():
            file.write_bytes(agent)
        file.write_bytes(person)
        assert hutch.rewind(1).outcome == "applied"
        assert file.read_bytes() == expected
        hutch.redo()
        assert file.read_bytes() == person


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_conflict_writes_nothing_and_force_can_be_redone(project, hutch, case):
    before, agent, person, lines = CONFLICTS[case]
    project.write({"other": "1\n"} | ({"f": before} if before else {}))
    start = project.files()
    project.turn({"f": agent, "other": "2\n"})
    project.write({"f": person})
    edited = tree(project.root)

    result = hutch.rewind(1)
    assert (result.outcome, [(c.path, c.lines) for c in result.conflicts]) == ("conflict", [("f", lines)])
    assert (tree(project.root), project.active()) == (edited, [1])

    hutch.rewind(1, on_conflict="overwrite")
    assert project.files() == start
    hutch.redo()
    assert tree(project.root) == edited


@pytest.fixture
def clash(project):
    project.write({"f": "a\nb\nc\nd\ne\n", "g": "1\n"})
    project.turn({"f": "A\nb\nC\nd\ne\n", "g": "2\n"})
    project.write({"f": "top\nA\nb\nmine\nd\nalso mine\n"})


def test_overwrite_takes_only_the_conflicting_hunks(project, hutch, clash):
    result = hutch.rewind(1, resolutions={"f": "overwrite"})
    assert project.files() == {"f": "top\na\nb\nc\nd\nalso mine\n", "g": "1\n"}
    assert (result.kept, result.conflicts[0].lines) == (["f"], [(4, 4)])


def test_markers(project, hutch, clash):
    hutch.rewind(1, on_conflict="markers")
    assert project.read("f") == "top\na\nb\n<<<<<<< now\nmine\n=======\nc\n>>>>>>> restored\nd\nalso mine\n"


def test_what_skip_left_can_follow_later(project, hutch, clash):
    result = hutch.rewind(1, on_conflict="skip")
    assert ([s.path for s in result.skipped], project.read("g"), project.active()) == (["f"], "1\n", [1])
    project.write({"g": "2\n"})
    hutch.rewind(1, on_conflict="overwrite")
    assert (project.read("g"), project.active()) == ("2\n", [])


def test_overwritten_lines_can_be_had_after_a_new_turn(project, hutch, clash):
    edited = project.read("f")
    checkpoint = hutch.rewind(1, on_conflict="overwrite").checkpoint
    project.turn({"h": "new\n"})
    assert hutch.redo().outcome == "nothing"
    hutch.revert(checkpoint)
    assert project.files() == {"f": edited, "g": "2\n", "h": "new\n"}
    assert project.active() == [1, 2]


def test_white_space_conflicts_are_labelled_and_generated_files_have_none(project, hutch):
    project.write({"f": "x=1\n", "a.lock": "1\n", ".hutch.toml": 'generated = ["*.lock"]'})
    project.turn({"f": "x=2\n", "a.lock": "2\n"})
    project.write({"f": "x = 2\n", "a.lock": "3\n"})
    assert [(c.path, c.whitespace_only) for c in hutch.rewind(1).conflicts] == [("f", True)]
    hutch.rewind(1, on_conflict="skip")
    assert project.read("a.lock") == "1\n"


def test_edits_between_turns_and_new_files_stay(project, hutch):
    project.write({"f": "a\nb\nc\n"})
    project.turn({"f": "A\nb\nc\n", "new/agent": "1"})
    project.write({"f": "A\nmine\nc\n", "new/mine": "2"})
    project.turn({"f": "A\nmine\nC\n"})
    result = hutch.rewind(1)
    assert project.files() == {"f": "a\nmine\nc\n", "new/mine": "2"}
    assert (result.turns, result.skipped, project.active()) == ([1, 2], [], [])


def test_a_change_or_a_path_that_is_not_there_gets_a_warning(project, hutch):
    project.turn({"f": "1"})
    assert hutch.rewind(1, paths=["typo"]).warnings == ["There is nothing to do at typo."]
    project.write({"f": None})
    assert hutch.rewind(1).warnings == ["The change is not there now, and counts as taken back: f."]


def test_a_dry_run_changes_nothing(project, hutch):
    project.write({"f": "a\n"})
    hutch.begin_turn("s")
    project.write({"f": "b\n"})
    result = hutch.rewind(1, dry_run=True, diffs=True, uncertain="undo")
    assert (result.outcome, result.checkpoint, result.diffs[0].new_text) == ("planned", None, "a\n")
    assert (project.read("f"), hutch.show(1).state) == ("b\n", "open")
    hutch.end_turn("s")
    assert [file.path for file in hutch.show(1).files] == ["f"]


def test_shell_work_is_undone_exactly(project, hutch):
    root = project.root
    project.write({"src/a": "a", "src/deep/b": "b", "swap": "file", "dir/c": "c", "key": "k", "run": "r"})
    project.write({"Case": "c", "target": "t", "frozen": "f"})
    (root / "src/empty").mkdir(0o700)
    (root / "link").symlink_to("target")
    for name, mode in {"key": 0o600, "run": 0o755, "frozen": 0o444}.items():
        (root / name).chmod(mode)
    before = tree(root)

    def wreck():
        shutil.rmtree(root / "src")
        (root / "dir").rename(root / "moved")
        project.write({"swap": None, "swap/inside": "x", "dir": "now a file", "link": "through"})
        project.write({"frozen": None, "key": None})
        (root / "run").chmod(0o644)
        (root / "Case").rename(root / "case")
        (root / "made/empty").mkdir(parents=True)

    project.turn(wreck)
    after = tree(root)
    assert hutch.rewind(1).skipped == []
    assert tree(root) == before
    hutch.redo()
    assert tree(root) == after


ODD_NAMES = ["漢字", "with space", "q'uo\"te", "new\nline", "-dash", "bad\udcff", "a%b*", "d\\e"]
if sys.platform == "win32":  # It allows few of those.
    ODD_NAMES = ["漢字", "with space", "q'uote", "a;b", "-dash", "é", "a%b", "[d]"]
elif sys.platform == "darwin":  # Its names are Unicode.
    ODD_NAMES[5] = "é"
ODD_BYTES = [
    b"a\r\nb\n",
    b"\xef\xbb\xbfx",
    "é\n".encode("utf-16"),
    b"caf\xe9",
    b"",
    bytes(range(256)),
    b"\r",
    b"x",
]


def test_odd_names_and_bytes_come_back(project, hutch):
    project.write(dict(zip(ODD_NAMES, ODD_BYTES, strict=True)))
    before = tree(project.root)
    project.turn({name: "changed" if index % 2 else None for index, name in enumerate(ODD_NAMES)})
    assert sorted(file.path for file in hutch.rewind(1).files) == sorted(ODD_NAMES)
    assert tree(project.root) == before


def test_a_file_of_several_pieces_comes_back(project, hutch):
    data = os.urandom(1 << 20) * 9
    project.write({"big": data})
    project.turn({"big": data[:-1] + b"!more"})
    hutch.rewind(1)
    assert (project.root / "big").read_bytes() == data


def test_only_what_differs_is_written(project, hutch):
    project.write({"a": "1", "b": "1", "c": "1"})
    project.turn({"a": "2", "b": "2"})
    stats = {name: (project.root / name).stat() for name in "bc"}
    hutch.rewind(1, paths=["a"])
    assert (project.files(), project.active()) == ({"a": "1", "b": "2", "c": "1"}, [1])
    assert all((project.root / name).stat().st_ctime_ns == old.st_ctime_ns for name, old in stats.items())
    assert [file.path for file in hutch.rewind(1).files] == ["b"]


def test_a_chosen_path_takes_its_new_folder_with_it_once_that_is_empty(project, hutch):
    project.turn({"d/a": "1", "d/b": "1"})
    hutch.rewind(1, paths=["d/a"])
    hutch.rewind(1, paths=["d/b"])
    assert (tree(project.root), project.active()) == ({}, [])


@pytest.mark.parametrize("by_agent", [True, False])
def test_nothing_is_written_through_a_link_to_the_outside(project, hutch, tmp_path, by_agent):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a").write_text("theirs")
    project.write({"d/a": "1", "d/b": "1"})

    def swap():
        shutil.rmtree(project.root / "d")
        (project.root / "d").symlink_to(outside)

    project.turn(swap if by_agent else {"d/a": "2", "d/b": None, "d/c": "new"})
    if not by_agent:
        swap()
        assert hutch.rewind(1).outcome == "conflict"
    hutch.rewind(1, on_conflict="overwrite")
    assert project.files() == {"d/a": "1", "d/b": "1"}
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"a": "theirs"}


def test_an_edit_through_a_link_restores_the_target(project, hutch):
    project.write({"real/target": "1"})
    (project.root / "link").symlink_to("real/target")
    hutch.begin_turn("s", reports_actions=True)
    project.action({"link": "2"})
    hutch.end_turn("s")
    hutch.rewind(1)
    assert (project.read("real/target"), (project.root / "link").is_symlink()) == ("1", True)


def test_redo_is_a_stack_that_survives_restarts_and_keeps_edits(project, hutch):
    project.write({"f": "a\nb\nc\n"})
    project.turn({"f": "A\nb\nc\n"})
    project.turn({"f": "A\nB\nc\n"})
    assert [hutch.undo().target, hutch.undo().target, hutch.undo().outcome] == ["2", "1", "nothing"]
    project.write({"f": "a\nb\nmine\n"})
    with Workspace(project.root) as restarted:
        restarted.redo()
        assert (project.read("f"), project.active()) == ("A\nb\nmine\n", [1])
        restarted.redo()
        assert (project.read("f"), project.active()) == ("A\nB\nmine\n", [1, 2])
        assert restarted.redo().outcome == "nothing"


def test_ending_a_session_clears_its_redo(project, hutch):
    project.turn({"f": "1"})
    hutch.undo()
    hutch.end_session("s")
    assert hutch.redo().outcome == "nothing"


def test_undo_passes_over_turns_that_changed_nothing(project, hutch):
    project.turn({"f": "1"})
    project.turn({})
    assert (hutch.undo().turns, project.active()) == ([1, 2], [])


def test_the_two_halves_can_be_rewound_apart(project, hutch):
    project.turn({"f": "1"}, conversation=[], after=["q1", "a1"])
    project.turn({"f": "2"}, conversation=["q1", "a1"], after=["q1", "a1", "q2", "a2"])
    result = hutch.rewind(2, scope="FILES")
    assert (result.conversation, project.read("f"), project.active()) == (None, "1", [1, 2])
    result = hutch.rewind(2, scope="Chat")
    assert (result.conversation, result.files, project.active()) == (["q1", "a1"], [], [1])
    assert hutch.redo().conversation == ["q1", "a1", "q2", "a2"]
    assert (hutch.redo().conversation, project.read("f")) == (None, "2")


def test_redo_returns_the_conversation_that_the_restore_was_given(project, hutch):
    project.turn({"f": "1"}, conversation=[])
    assert hutch.rewind(1, conversation=[{"text": "\ud800"}]).conversation == []
    assert hutch.redo().conversation == [{"text": "\ud800"}]


@pytest.mark.parametrize(
    ("ref", "options", "kind"),
    [
        (9, {}, "no-such-turn"),
        ("1.4", {}, "no-such-action"),
        ("one", {}, "usage"),
        (1, {"scope": "all"}, "usage"),
        (1, {"paths": ["../x"]}, "outside-root"),
        (1, {"session": "nobody"}, "no-such-session"),
    ],
)
def test_bad_requests_are_refused(project, hutch, ref, options, kind):
    project.turn({"f": "1"})
    with pytest.raises(HutchError) as caught:
        hutch.rewind(ref, **options)
    assert (caught.value.kind, project.files()) == (kind, {"f": "1"})


@pytest.mark.parametrize("also", ["", "too\n"])
def test_a_line_too_short_to_follow_that_the_person_moved_is_said_to_stay(project, hutch, also):
    rest = "".join(f"{number}\n" for number in range(9))
    project.write({"f": f"a\nb\n{rest}"})
    project.turn({"f": "a\nagent\nb\n" + rest.replace("4\n", f"4\n{also}")})
    project.write({"f": "a\nb\n" + rest.replace("4\n", f"4\n{also}") + "agent\n"})
    assert hutch.undo().warnings == [
        "Some of the lines to take back have been moved or copied since, and stay: f."
    ]
    assert project.read("f") == f"a\nb\n{rest}agent\n"


def test_a_restore_counts_as_interrupted_only_once_it_has_stopped(project, hutch):
    seen = []

    def look_and_stop(label, done, total):
        if label == "Restore":
            seen.append(hutch.status(scan=False).pending_restore)
            raise KeyboardInterrupt

    project.turn({"f": "1"})
    with Workspace(project.root, progress=look_and_stop) as other, pytest.raises(KeyboardInterrupt):
        other.undo()
    assert (seen, hutch.status(scan=False).pending_restore, hutch.status().pending_restore) == (
        [None],
        "r1",
        "r1",
    )
