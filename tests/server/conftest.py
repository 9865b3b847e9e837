"""A server takes a second to start, so most tests borrow one and give it their folder."""

import pytest

from hutch_ls.worktree.root import find_root
from tests.server.editor import Editor
from tests.support import write


@pytest.fixture
def root(root):
    assert find_root(str(root)) == str(root), "a repository above the temporary folder would be restored"
    return root


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    """The shared servers' home, and their editors by whether they have a plugin."""
    editors = {}
    yield tmp_path_factory.mktemp("shared"), editors
    for editor in editors.values():
        editor.quit()


@pytest.fixture
def borrow(running, env, root, monkeypatch):
    home, editors = running
    env |= {"HOME": str(home), "HUTCH_HOME": str(home / "hutch")}
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    borrowed = []

    def borrow(plugin):
        if plugin not in editors or editors[plugin].process.poll() is not None:
            editors[plugin] = Editor(env).initialize(plugin=plugin)
        editor = editors[plugin]
        editor.change_folders(added=[root])
        editor.sync()
        editor.heard.clear()
        borrowed.append(editor)
        return editor

    yield borrow
    for editor in borrowed:
        for file in list(editor.buffers):
            editor.close(file)
        editor.configure()
        editor.change_folders(removed=[root])
        editor.before.clear()
        editor.choices.clear()
        editor.lacks.clear()
        editor.skips_stale_edits_silently = editor.ignores_versions = False


@pytest.fixture
def plain(borrow):
    return borrow(plugin=False)


@pytest.fixture
def plugin(borrow):
    return borrow(plugin=True)


@pytest.fixture(params=["plain", "plugin"])
def editor(request, borrow):
    return borrow(plugin=request.param == "plugin")


@pytest.fixture
def launch(env):
    """Starts a server that is the test's own."""
    editors = []

    def launch(**options):
        editors.append(Editor(env, **options))
        return editors[-1]

    yield launch
    for editor in editors:
        editor.quit()


@pytest.fixture
def turn(root):
    """One turn that writes files, reported through an editor's server."""

    def turn(editor, files, session="s", **params):
        number = editor.request("hutch/turnBegin", {"session": session, **params})["turn"]
        write(root, files)
        editor.request("hutch/turnEnd", {"session": session})
        return number

    return turn
