"""On a file system that takes several spellings for one name."""

import shutil
import subprocess

import pytest

from hutch_ls import Workspace
from tests.agents.hooks import Claude, call_here, turns
from tests.server.editor import Editor
from tests.support import paths, tree
from tests.systems import folds_case, not_on_windows

NFC, NFD = "caf\u00e9.txt", "cafe\u0301.txt"
_two_forms = not_on_windows("Windows tells Unicode forms apart")
SPELLINGS = [
    ("Readme.md", "readme.md"),
    ("Docs/Über.md", "docs/über.MD"),
    pytest.param(NFD, NFC, marks=_two_forms, id="NFC for NFD"),
    pytest.param(NFC, NFD, marks=_two_forms, id="NFD for NFC"),
]


@pytest.fixture(autouse=True)
def _folding(root):
    if not folds_case(root):
        pytest.skip("this file system tells case apart; .ci/macos and .ci/windows run this")


def respell(file, name):
    """In two steps, since Wine takes a rename that changes only case for no change."""
    file.rename(file.with_name("between")).rename(file.with_name(name))


def act(project, named, work):
    """A turn of one call, which names its paths at both ends."""
    hutch = project.hutch
    hutch.begin_turn("s", reports_actions=True)
    hutch.begin_action("s", tool="edit", paths=named)
    work() if callable(work) else project.write(work)
    assert hutch.end_action("s", paths=named).action == 1
    files = hutch.show(hutch.end_turn("s").turn).files
    assert not any(file.uncertain for file in files)
    return sorted(paths(files))


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(("listed", "named"), SPELLINGS)
def test_no_spelling_gets_a_secret_stored(project, hutch, listed, named, exists):
    project.write({".hutchignore": listed} | ({listed: "old secret"} if exists else {}))
    assert act(project, [named], {named: "new secret"}) == []
    assert hutch.grep("secret").matches == []
    assert hutch.diff(1).files == []


def test_no_spelling_gets_a_secret_folder_stored(project, hutch):
    project.write({".hutchignore": "/keys/", "keys/a": "1"})
    assert act(project, ["Keys/b"], {"Keys/b": "secret"}) == []


@pytest.mark.parametrize(("listed", "named"), SPELLINGS)
def test_an_edit_by_another_spelling_is_undone(project, hutch, listed, named):
    project.write({listed: "old"})
    assert act(project, [named], {named: "new"}) == [listed]
    assert hutch.log(named).path == listed
    assert (hutch.undo(paths=[named]).outcome, project.files()) == ("applied", {listed: "old"})


@pytest.mark.parametrize(("listed", "named"), SPELLINGS)
def test_a_deletion_by_another_spelling_is_undone(project, hutch, listed, named):
    project.write({listed: "old"})
    assert act(project, [named], {named: None}) == [listed]
    assert (hutch.undo().outcome, project.files()) == ("applied", {listed: "old"})


@pytest.mark.parametrize("made", ["src/n.py", "SRC/N.py"])
def test_a_new_file_in_a_folder_of_another_spelling_goes(project, hutch, made):
    project.write({"Src/old.py": "1"})
    assert act(project, ["src/n.py"], {made: "2"}) == ["Src/" + made[4:]]
    assert (hutch.undo().outcome, project.files()) == ("applied", {"Src/old.py": "1"})


@pytest.mark.parametrize("names", ["both", "old", "new", "none"])
@pytest.mark.parametrize(("old", "new"), [("a.txt", "A.txt"), ("src", "Src")])
def test_a_change_of_case_is_undone_and_redone(project, hutch, root, old, new, names):
    project.write({"a.txt": "text", "src/b.txt": "more"})
    before = tree(root)
    named = {"both": [old, new], "old": [old], "new": [new], "none": []}[names]
    assert act(project, named, lambda: respell(root / old, new))
    after = tree(root)
    assert new in after
    assert (hutch.undo().skipped, tree(root)) == ([], before)
    assert (hutch.redo().skipped, tree(root)) == ([], after)


def test_my_change_of_case_stays(project, hutch, root):
    project.write({"a.txt": "1\n2\n3\n"})
    project.turn({"a.txt": "1\n2\n3\n4\n"})
    respell(root / "a.txt", "A.txt")
    assert (hutch.undo().outcome, project.files()) == ("applied", {"A.txt": "1\n2\n3\n"})


def test_my_file_in_the_place_of_a_deleted_one_stays_and_is_named(project, hutch):
    project.write({"a.txt": "old"})
    project.turn({"a.txt": None})
    project.write({"A.txt": "mine"})
    [left] = hutch.undo().skipped
    assert (left.path, "A.txt" in left.reason, project.files()) == ("a.txt", True, {"A.txt": "mine"})


def test_an_ignored_file_that_was_named_is_followed_once(project, hutch, root):
    project.write({".gitignore": "*.log", "a.log": "1"})
    act(project, ["A.log"], {"a.log": "2"})
    act(project, [], lambda: respell(root / "a.log", "A.log"))
    hutch.rewind(1)
    assert project.files() == {".gitignore": "*.log", "a.log": "1"}


def test_the_root_has_one_history_by_any_spelling(project, root):
    project.write({"Sub/f": "old"})
    project.turn({"Sub/f": "new"})
    other = root.parent.with_name(root.parent.name.upper()) / "PROJECT"
    with Workspace(other / "sub") as again:
        assert (str(again.root), len(again.list().turns)) == (str(root), 1)
        assert again.log(str(other / "SUB" / "F")).path == "Sub/f"
    subprocess.run([shutil.which("hutch"), "undo", "--yes"], cwd=other, check=True, capture_output=True)
    assert project.files() == {"Sub/f": "old"}


def test_a_hook_may_spell_the_folder_and_the_file_otherwise(project, root):
    project.write({"Readme.md": "old"})
    claude = Claude(root.with_name("PROJECT"))
    tool = {"tool_name": "Write", "tool_input": {"file_path": str(root / "README.md")}, "tool_use_id": "1"}
    call_here("claude", claude.payload("UserPromptSubmit", prompt="Edit"))
    call_here("claude", claude.payload("PreToolUse", **tool))
    project.write({"README.md": "new"})
    call_here("claude", claude.payload("PostToolUse", **tool))
    call_here("claude", claude.payload("Stop"))
    assert turns(root) == [("Edit", "done", "Write", "Readme.md")]


def test_an_editor_may_spell_a_buffer_otherwise(project, root, env):
    project.write({"Readme.md": "1\n2\n3\n"})
    project.turn({"Readme.md": "agent\n2\n3\n"})
    editor, file = Editor(env).initialize(plugin=False), root.with_name("PROJECT") / "README.md"
    try:
        editor.change_folders(added=[file.parent])
        editor.open(file)
        editor.type(file, "agent\n2\nmine\n")
        assert editor.command("undo", confirm=False)["outcome"] == "applied"
        assert (editor.text(file), project.files()) == ("1\n2\nmine\n", {"Readme.md": "1\n2\n3\n"})
    finally:
        editor.quit()
