"""Lay a package's releases over one another as turns, then rewind to each and redo to the end.

After every restore, each path's type, mode, bytes and link target must be what they were.
It is done through the command line and through the language server, with the Hutch beside this Python.

    python benchmarks/releases.py
    python benchmarks/releases.py --package click 8.1.0 8.1.3 8.1.7 8.1.8 8.2.0

pip fetches the source archives, and in doing so runs their build scripts: name only packages that you trust.
"""

import argparse
import hashlib
import json
import os
import shutil
import stat
import statistics
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hutch_ls
from hutch_ls.cli.commands.upkeep.demo import make_own_workspace
from hutch_ls.cli.rpc import language_server

# Its archives hold executable files and symbolic links, which few do.
PACKAGE = "ansible-core"
VERSIONS = ["2.12.0", "2.13.0", "2.14.0", "2.15.0", "2.16.0", "2.17.0"]

Tree = dict[str, tuple[int, str]]
Hutch = Callable[..., Any]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("versions", nargs="*", default=VERSIONS, help="oldest first")
    parser.add_argument("--package", default=PACKAGE)
    parser.add_argument("--downloads", type=Path, help="a folder that keeps the archives between runs")
    options = parser.parse_args()
    print(f"Hutch {hutch_ls.__version__} from {Path(hutch_ls.__file__).parent}")
    with tempfile.TemporaryDirectory(prefix="hutch-releases-") as folder:
        scratch = Path(folder).resolve()
        downloads = (options.downloads or scratch / "downloads").resolve()
        archives = [fetch(options.package, version, downloads) for version in options.versions]
        os.environ.clear()
        os.environ.update(
            HOME=str(scratch), HUTCH_HOME=str(scratch / "hutch"), LANG="C.UTF-8", PATH=os.defpath
        )
        # A release may ship files that its own .gitignore names. By default those are left out, and listed.
        (scratch / "hutch").mkdir()
        (scratch / "hutch" / "config.toml").write_text('include = ["*"]')
        faults = 0
        for name, connect in (("command line", through_cli), ("language server", through_lsp)):
            print(f"\nThrough the {name}")
            root = scratch / connect.__name__
            make_own_workspace(root)
            with connect(root) as hutch:
                faults += Trial(root, hutch).play(archives)
    return 1 if faults else 0


def fetch(package: str, version: str, downloads: Path) -> Path:
    folder = downloads / f"{package}-{version}"
    if not any(folder.glob("*.tar.gz")):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", package]
        subprocess.run([*pip, "--dest", folder, f"{package}=={version}"], check=True)
    return next(folder.glob("*.tar.gz"))


@contextmanager
def through_cli(root: Path) -> Iterator[Hutch]:
    program = Path(sysconfig.get_path("scripts"), "hutch")

    def hutch(operation: str, turn: int | None = None) -> Any:
        words = [*operation.split(), *([str(turn)] if turn else []), "--json"]
        done = subprocess.run([program, *words], cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        if done.returncode in (1, 2):
            sys.exit(f"hutch {operation} failed: {done.stdout.decode()}")
        return json.loads(done.stdout)

    yield hutch


@contextmanager
def through_lsp(root: Path) -> Iterator[Hutch]:
    events = {"turn begin": "hutch/turnBegin", "turn end": "hutch/turnEnd"}
    with language_server(root) as server:

        def hutch(operation: str, turn: int | None = None) -> Any:
            if operation in events:
                return server.request(events[operation], {"session": "releases"})
            return server.execute(f"hutch.{operation}", **({"turn": turn} if turn else {}))

        yield hutch


class Trial:
    def __init__(self, root: Path, hutch: Hutch) -> None:
        self.root = root
        self.hutch = hutch
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.restores = self.written = self.faults = 0

    def play(self, archives: list[Path]) -> int:
        """Returns how many restores went wrong."""
        after = [read_tree(self.root)]
        for archive in archives:
            self.timed("turn begin")
            lay_over(self.root, archive)
            self.timed("turn end")
            after.append(read_tree(self.root))
            print(f"  turn {len(after) - 1}: {archive.name}: {describe(after[-1], after[-2])}")
        turns = range(1, len(after))
        for turn in reversed(turns):
            self.expect(after[turn - 1], "rewind", turn)
        for turn in turns:
            self.expect(after[turn], "redo")
        # Then each in one leap, across all the turns between.
        for turn in turns:
            self.expect(after[turn - 1], "rewind", turn)
            self.expect(after[-1], "redo")
        identical = self.restores - self.faults
        print(f"  {identical} of {self.restores} restores identical; {self.written:,} paths written")
        for operation, times in self.seconds.items():
            print(f"  {operation:10}  median {statistics.median(times):5.2f} s  longest {max(times):5.2f} s")
        return self.faults

    def timed(self, operation: str, turn: int | None = None) -> Any:
        began = time.perf_counter()
        result = self.hutch(operation, turn)
        self.seconds[operation].append(time.perf_counter() - began)
        return result

    def expect(self, wanted: Tree, operation: str, turn: int | None = None) -> None:
        result = self.timed(operation, turn)
        found = read_tree(self.root)
        wrong = sorted(path for path in wanted.keys() | found.keys() if wanted.get(path) != found.get(path))
        self.restores += 1
        self.written += len(result["files"])
        if wrong or result["outcome"] != "applied" or result["skipped"]:
            self.faults += 1
            print(f"  WRONG after {operation} {turn or ''}: {result['outcome']}, {len(wrong)} paths differ")
            for detail in (*wrong[:5], *result["conflicts"][:5], *result["skipped"][:5]):
                print(f"    {detail}")


def lay_over(root: Path, archive: Path) -> None:
    """Make the folder hold this release and nothing of the last."""
    with tempfile.TemporaryDirectory(dir=root.parent) as folder, tarfile.open(archive) as tar:
        tar.extractall(folder, filter="tar")
        (release,) = Path(folder).iterdir()
        for entry in root.iterdir():
            if entry.name != ".git":
                shutil.move(entry, folder)
        for entry in release.iterdir():
            shutil.move(entry, root)


def read_tree(root: Path) -> Tree:
    tree = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = Path(folder, name)
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else ""
            if stat.S_ISREG(mode):
                content = hashlib.sha256(path.read_bytes()).hexdigest()
            tree[path.relative_to(root).as_posix()] = (mode, content)
    return tree


def describe(tree: Tree, before: Tree) -> str:
    files = [mode for mode, _ in tree.values() if stat.S_ISREG(mode)]
    executable = sum(bool(mode & stat.S_IXUSR) for mode in files)
    links = sum(stat.S_ISLNK(mode) for mode, _ in tree.values())
    changed = sum(tree.get(path) != before.get(path) for path in tree.keys() | before.keys())
    return f"{len(files):,} files, {executable} executable, {links} links; {changed:,} paths changed"


if __name__ == "__main__":
    sys.exit(main())
