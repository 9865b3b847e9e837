"""What to tell a person who has no turns to see."""

from contextlib import suppress
from pathlib import Path

from hutch_ls.model.errors import HutchError
from hutch_ls.present.words import some
from hutch_ls.workspace import Workspace
from hutch_ls.worktree.root import is_forbidden_root


def no_turns(workspace: Workspace) -> str:
    if workspace.list(all=True, limit=0).earlier:
        return "Every turn has been taken back. `hutch list --all` shows them."
    if is_forbidden_root(str(workspace.root)):
        return "This folder is no project, so nothing is recorded here. `hutch workspaces` lists yours."
    if agents := _connected(workspace.root):
        return f"No turns yet. Your next prompt to {some(agents)} here makes one; if not, run `hutch doctor`."
    return "No turns yet. `hutch install` connects an agent, and `hutch run -- CMD` records any command."


def _connected(root: Path) -> list[str]:
    # These are slow to import, and a list that has turns does without them.
    from hutch_ls.agents import TITLES  # noqa: PLC0415
    from hutch_ls.agents.setup.install import plan_uninstall  # noqa: PLC0415
    from hutch_ls.agents.setup.targets import TARGETS  # noqa: PLC0415

    found = []
    for name in TARGETS:
        with suppress(HutchError, OSError):
            if any(plan_uninstall(name, project).changed for project in (None, root)):
                found.append(TITLES[name])
    return found
