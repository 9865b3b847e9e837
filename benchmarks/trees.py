"""Checkpoints and rewinds on one tree, with the tools taking turns on the same edits."""

import random
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypeVar

from tools import (
    SCRIPTS,
    Edit,
    Hook,
    Hutch,
    Jujutsu,
    Server,
    ShadowGit,
    Tool,
    UnwatchedResident,
    Watchman,
    WatchmanHook,
    disk_usage,
    require,
    timed,
)

from hutch_ls.worktree.root import find_root

_Tool = TypeVar("_Tool", bound=Tool)
_LENS_FILE = "hutch-benchmark.txt"
_IDLE_SECONDS = 5
_MANY_FILES = 3000
# Twice, since pages that were read only once are the first to be dropped.
_WARM_CACHE = "sync; for pass in 1 2; do find . -name .jj -prune -o -type f -exec cat {} + >/dev/null; done"


@dataclass
class Figures:
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    sizes: dict[str, int] = field(default_factory=dict)
    files: int = 0
    idle_cpu: float = 0


def measure_tree(root: Path, state: Path, rounds: int) -> Figures:
    """`root` is a scratch copy."""
    figures = Figures()
    (root / _LENS_FILE).write_text("".join(f"line {number}\n" for number in range(10_000)))
    with _main_tools(figures, root, state) as (server, git, main):
        paths = _editable(git)
        with ExitStack() as stack:
            _rounds(figures, main | _other_tools(stack, figures, root, state), paths, rounds)
        _lenses(figures, server, paths)
        figures.sizes["server memory"] = server.peak_memory()
        before = server.cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        figures.idle_cpu = (server.cpu_seconds() - before) / _IDLE_SECONDS
        for _ in range(3 if len(paths) >= _MANY_FILES else 0):
            _large_undo(figures, server, git, paths[:_MANY_FILES])
    return figures


def measure_part(root: Path, state: Path, rounds: int) -> Figures:
    """Only what is compared between sizes of tree."""
    figures = Figures()
    with _main_tools(figures, root, state) as (_, git, main):
        _rounds(figures, main, _editable(git), rounds)
    return figures


@contextmanager
def _main_tools(
    figures: Figures, root: Path, state: Path
) -> Iterator[tuple[Server, ShadowGit, dict[str, Tool]]]:
    require(find_root(str(root)) == str(root), f"{root} lies inside another workspace")
    with closing(Server(root, state / "server")) as server:
        git = ShadowGit(root, state / "git", False)
        _first_snapshots(figures, server, git)
        _copy_store(state, "hook")
        shutil.copytree(state / "git", state / "fsmonitor")
        with (
            closing(Hook(root, state / "hook")) as hook,
            closing(ShadowGit(root, state / "fsmonitor", True)) as monitored,
        ):
            yield server, git, {"server": server, "git": git, "hook": hook, "git fsmonitor": monitored}


def _other_tools(stack: ExitStack, figures: Figures, root: Path, state: Path) -> dict[str, Tool]:
    def started(tool: _Tool) -> _Tool:
        return stack.enter_context(closing(tool))

    watchman = started(Watchman(root, state / "watchman"))
    jj = Jujutsu(root, state / "jj", watchman)
    jj.run("sh", "-c", _WARM_CACHE)
    figures.seconds["first jj"].append(timed(jj.checkpoint))
    figures.sizes["store jj"] = disk_usage(root / ".jj")
    for name in ("watchman hook", "fresh", "unwatched"):
        _copy_store(state, name)
    jj.run("sync")
    return {
        "watchman hook": started(WatchmanHook(root, state / "watchman hook", watchman)),
        "jj": jj,
        "fresh": Hutch(root, state / "fresh"),
        "unwatched": started(UnwatchedResident(root, state / "unwatched")),
    }


def _copy_store(state: Path, name: str) -> None:
    shutil.copytree(state / "server/hutch/stores", state / name / "hutch/stores")


def _rounds(figures: Figures, tools: dict[str, Tool], paths: list[str], rounds: int) -> None:
    for number in range(-2, rounds):  # Two to warm up.
        _round(figures if number >= 0 else Figures(), tools, random.Random(number).sample(paths, 5))


def _first_snapshots(figures: Figures, server: Server, git: ShadowGit) -> None:
    for name, work in {"server": lambda: server.begin([]), "git": git.checkpoint}.items():
        git.run("sh", "-c", _WARM_CACHE)
        figures.seconds[f"first {name}"].append(timed(work))
    server.checkpoint()
    figures.files = server.lsp.execute("hutch.status")["capturedFiles"]
    require(
        figures.files >= git.run("git", "ls-files", "-z").count(b"\0"), "Hutch captured fewer files than git"
    )
    require(server.lsp.execute("hutch.check", full=True)["ok"], "the first snapshot is damaged")
    figures.sizes |= {
        "store server": disk_usage(server.state / "hutch/stores"),
        "store git": disk_usage(git.state),
    }


def _editable(git: ShadowGit) -> list[str]:
    listed = git.run("git", "ls-files", "-z").decode(errors="replace").split("\0")[:-1]
    files = ((path, git.root / path) for path in random.Random(0).sample(listed, min(len(listed), 6000)))
    return [
        path
        for path, file in files
        if file.is_file() and not file.is_symlink() and path != _LENS_FILE and "ignore" not in path
        if (data := file.read_bytes()).isascii() and b"\0" not in data
    ]


def _round(figures: Figures, tools: dict[str, Tool], paths: list[str]) -> None:
    root = tools["server"].root
    old = _read(root, paths)
    edit = {path: data + b"/* edited */\n" for path, data in old.items()}
    for tool in tools.values():
        tool.begin(paths)
    _write(root, edit)
    for name, tool in tools.items():
        figures.seconds[name].append(timed(tool.checkpoint))
    for tool in tools.values():
        tool.check(edit)
    for name, tool in tools.items():
        if isinstance(tool, Server):
            figures.seconds[f"rewind {name}"].append(timed(tool.rewind))
        elif isinstance(tool, ShadowGit):
            tool.run("git", "add", "-A")
            figures.seconds[f"rewind {name}"].append(timed(partial(tool.rewind, tool.trees[0])))
        elif name == "hook":
            figures.seconds["undo"].append(timed(partial(tool.run, SCRIPTS / "hutch", "undo", "--yes")))
        else:
            continue
        require(_read(root, paths) == old, f"{name}'s rewind")
        _write(root, edit)
    for command in (["status"], ["save", f"saved-{time.time_ns()}"], ["run", "--", "true"]):
        figures.seconds[command[0]].append(timed(partial(tools["hook"].run, SCRIPTS / "hutch", *command)))


def _large_undo(figures: Figures, server: Server, git: ShadowGit, paths: list[str]) -> None:
    old = _read(server.root, paths)
    edit = {path: data + b"/* edited */\n" for path, data in old.items()}
    for name, tool in {"server": server, "git": git}.items():
        tool.begin(paths)
        _write(server.root, edit)
        tool.checkpoint()
        tool.run("sync")
        rewind = server.rewind if tool is server else partial(git.rewind, git.trees[0])
        figures.seconds[f"large undo {name}"].append(timed(rewind))
        require(_read(server.root, paths) == old, f"{name}'s large undo")


def _lenses(figures: Figures, server: Server, paths: list[str]) -> None:
    file = server.root / _LENS_FILE
    for turn in range(5):
        server.begin([])
        lines = file.read_text().split("\n")
        lines[turn:10_000:500] = [f"turn {turn} wrote {line}" for line in lines[turn:10_000:500]]
        file.write_text("\n".join(lines))
        server.checkpoint()
    server.open(_LENS_FILE)
    versions = count(2)

    def lens_after_typing() -> float:
        server.type(_LENS_FILE, next(versions))
        return timed(lambda: server.lenses(_LENS_FILE))

    figures.seconds["lens"] = [lens_after_typing() for _ in range(60)]
    _write(server.root, {path: data + b"\n" for path, data in _read(server.root, paths).items()})
    server.lsp.notify("hutch/turnBegin", {"session": "s"})
    while not server.lsp.request("hutch/state", {})["workspaces"][0]["openTurns"]:
        figures.seconds["lens during a snapshot"].append(lens_after_typing())
    server.checkpoint()


def _read(root: Path, paths: list[str]) -> Edit:
    return {path: (root / path).read_bytes() for path in paths}


def _write(root: Path, edit: Edit) -> None:
    for path, data in edit.items():
        (root / path).write_bytes(data)
