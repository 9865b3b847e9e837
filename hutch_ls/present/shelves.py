"""Why a change is not in the files, and the command that brings it there."""

import shlex

from hutch_ls.present.paths import as_argument


def where_it_is(repository: str, name: str, is_stash: bool, is_detached: bool) -> str:
    git = f"git -C {as_argument(repository)}" if repository else "git"
    if is_stash:
        return f"the change is in a stash; run `{git} stash pop {shlex.quote(name)}` first"
    if is_detached:
        return f"the change is in commit {name[:12]}; run `{git} switch --detach {name[:12]}` first"
    return f"the change is on the branch {name}; run `{git} switch {shlex.quote(name)}` first"
