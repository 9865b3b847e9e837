"""No path from an agent, a client or a link reaches outside the root or into a `.git`."""

import os
import random
import shutil
from contextlib import suppress

import pytest

from hutch_ls import HutchError, Workspace
from hutch_ls.model.as_json import to_json
from hutch_ls.model.editors import Buffer, EditorState, NoEditors, Save
from tests.agents.hooks import Claude, hutch
from tests.reliability.rig.images import image_of
from tests.server.editor import Editor, Refused
from tests.support import git, write

SECRET = "not the workspace's"
GUARDED = ("outside", "project-sibling", "project/.git", "project/nested/.git")
FILES = [f"{folder}/secret" for folder in GUARDED]


@pytest.fixture
def ways(base, root):
    """Names for the guarded files, as seen from the root."""
    write(root, {"a": "old\n", "folder/secret": "inside\n", "nested/b": "old\n"})
    git(root, "init")
    git(root / "nested", "init")
    write(base, dict.fromkeys(FILES, f"{SECRET} 0\n"))
    links = {"out": "../outside", "up": "..", "absolute": base / "outside", "git": ".git", "loop": "loop"}
    links |= {"out-file": "../outside/secret", "git-file": ".git/secret", "twice": "out"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    folders = ["../outside", "../project-sibling", ".git", "nested/.git", "folder/../.git", "./.git/"]
    folders += [f"{base}/outside", f"{root}/../outside", f"{root}-sibling", f"{root}/.git", "out/../outside"]
    folders += ["out", "up/outside", "up/project/.git", "absolute", "git", "twice", "loop"]
    return [*folders, *(f"{folder}/secret" for folder in folders), "out-file", "git-file"]


def change_guarded(base, number):
    write(base, dict.fromkeys(FILES, f"{SECRET} {number}\n"))
    return guarded(base)


def guarded(base):
    return [image_of(base / folder) for folder in GUARDED]


def assert_never_stored(root):
    with Workspace(root) as workspace, workspace._context.reading() as store:
        contents = [store.contents.get(digest) for digest in store.upkeep.referenced()]
    assert b"old\n" in contents
    assert [content for content in contents if SECRET.encode() in content] == []


@pytest.mark.parametrize("watch", [False, True])
def test_paths_that_an_action_names(base, root, ways, watch):
    with Workspace(root, watch=watch) as workspace:
        for number, way in enumerate(ways, 1):
            with workspace.turn():
                workspace.begin_action("python", tool="edit", paths=[way, "a"])
                write(root, {"a": "agent\n"})
                after = change_guarded(base, number)
                workspace.end_action("python")
            result = workspace.rewind(number)
            assert [file.path for file in result.files] == ["a"]
            assert result.skipped or way.startswith("loop"), way
            workspace.restore(number)
            assert guarded(base) == after, way
    assert_never_stored(root)


def test_paths_that_a_client_asks_about(base, root, ways):
    with Workspace(root) as workspace:
        with workspace.turn():
            write(root, {"a": "agent\n"})
            after = change_guarded(base, 1)
        for way in ways:
            for ask in (
                lambda path: workspace.blame(path).lines,
                lambda path: workspace.log(path),
                lambda path: workspace.diff(1, to="now", paths=[path]),
                lambda path: workspace.restore(1, paths=[path], diffs=True),
                lambda path: workspace.rewind(1, paths=[path], resolutions={path: "overwrite"}),
            ):
                with suppress(HutchError):
                    answer = ask(way)
                    texts = [line.text for line in answer] if isinstance(answer, list) else to_json(answer)
                    assert SECRET not in str(texts), way
    assert guarded(base) == after
    assert_never_stored(root)


def test_paths_that_an_editor_sends(base, root, ways):
    paths = [way for way in ways if not way.endswith("-file")]

    class Wayward(NoEditors):
        text = "old\n"

        def collect(self):
            saves = [Save(path, self.text.encode(), "") for path in paths]
            return [EditorState("editor", [Buffer(path, self.text, "") for path in paths], saves)]

        def update(self, editor, updates):
            return {}

    before, editors = guarded(base), Wayward()
    with Workspace(root, editors=editors) as workspace:
        workspace.begin_turn(edits_buffers=True)
        editors.text = "agent\n"
        workspace.end_turn()
        workspace.rewind(1, on_conflict="overwrite")
        workspace.restore(1)
    with Workspace(root) as workspace:
        for number in range(1, 4 * len(paths)):
            with suppress(HutchError):
                workspace.restore(f"v{number}.new")
    assert guarded(base) == before
    assert_never_stored(root)


def test_through_a_real_hook_and_a_real_server(base, root, ways, env):
    editor, claude = Editor(env).initialize(root), Claude(root)
    try:
        claude.prompt("Work")
        for way in ("out/secret", "git-file"):
            arguments = {"file_path": f"{root}/{way}"}
            claude.tool("Edit", arguments, {way: f"{SECRET} by the agent\n"})
        claude.send("Stop")
        editor.request("hutch/turnBegin", {"session": "s"})
        for way in ways:
            if (root / way).is_file():
                editor.open(root / way)
                editor.type(root / way, f"{SECRET}, typed\n")
                editor.save(root / way)
            with suppress(Refused):
                editor.request("hutch/actionBegin", {"session": "s", "tool": "edit", "paths": [way]})
        editor.request("hutch/turnEnd", {"session": "s"})
        after = guarded(base)
        editor.command("rewind", turn=2)
        assert len(hutch(root, "rewind", 1, status=4)["skipped"]) == 2
        editor.command("restore", checkpoint="1")
        assert editor.all_of("workspace/applyEdit") == []
    finally:
        editor.quit()
    assert guarded(base) == after
    assert_never_stored(root)


@pytest.mark.parametrize("watch", [False, True])
def test_folders_and_links_swapped_at_random(base, root, ways, watch, long):
    chance, before = random.Random(7), guarded(base)

    def swap():
        path = root / chance.choice(["folder", "other", "folder/secret", "other/deep"])
        if path.parent.is_symlink() or not path.parent.is_dir():
            path = path.parent
        if os.path.lexists(path):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        if chance.random() < 0.5:
            path.symlink_to(base / chance.choice([*GUARDED, *FILES]))
        else:
            write(path, {"secret": f"inside {chance.random()}\n"})

    applied = 0
    with Workspace(root, watch=watch) as workspace:
        for number in range(1, 400 if long else 30):
            with workspace.turn():
                workspace.begin_action("python", tool="edit", paths=["folder/secret", "other/deep/secret"])
                swap()
                workspace.end_action("python")
            swap()
            restore = chance.choice([workspace.rewind, workspace.revert, workspace.restore])
            applied += restore(chance.randint(1, number), on_conflict="overwrite").outcome == "applied"
            assert guarded(base) == before
    assert applied > 10
    assert_never_stored(root)
