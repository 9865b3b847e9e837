"""Replay a repository's commits as turns, revert each alone, and compare the result with git's.

    python benchmarks/history.py ~/src/flask
    python benchmarks/history.py ~/src/flask --tip 1.1.0 --commits 250 --keep /tmp/differences

The commits are those on the first-parent line, cut into stretches. Each is reverted at the tip of its
stretch, by Hutch and by `git merge-tree`, which needs git 2.40 or later. Each revert is then redone.
The repository is only read. The exit status is 1 if a redo was not exact.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hutch_ls import Workspace

Tree = dict[str, tuple[str, str]]
"""Each file's mode and blob, as git writes them."""

OUTCOMES = ("same tree", "different tree", "only git clean", "only Hutch clean", "both conflict")
SETTINGS = {"include": ["*"], "max_turns": 0, "generated": []}
SUBMODULE, LINK, EXECUTABLE, PLAIN = "160000", "120000", "100755", "100644"


class Repository:
    """A scratch clone that borrows the objects, since `merge-tree` writes its own."""

    def __init__(self, source: str, folder: Path) -> None:
        self.folder = folder
        subprocess.run(["git", "clone", "-q", "--mirror", "--shared", source, folder], check=True)
        self.algorithm = self.git("rev-parse", "--show-object-format").decode().strip()

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", "-C", str(self.folder), *arguments]
        return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout

    def tree(self, name: str) -> Tree:
        rows = (
            row.split("\t", 1) for row in os.fsdecode(self.git("ls-tree", "-rz", name)).split("\0") if row
        )
        entries = ((path, facts.split()) for facts, path in rows)
        return {path: (mode, blob) for path, (mode, kind, blob) in entries if kind == "blob"}

    def blobs(self, names: list[str]) -> Iterator[bytes]:
        output, at = self.git("cat-file", "--batch", stdin="".join(f"{n}\n" for n in names).encode()), 0
        for name in names:
            start = output.index(b"\n", at) + 1
            if output[at:start].endswith(b"missing\n"):
                sys.exit(f"The repository lacks the object {name}. Use a full clone, or another --tip.")
            end = start + int(output[at:start].split()[2])
            yield output[start:end]
            at = end + 1

    def reverted(self, commit: str, parent: str, tip: str) -> Tree | None:
        """None on a conflict. Submodules are not replayed, so theirs do not count."""
        command = ["git", "-C", str(self.folder), "merge-tree", "--write-tree", f"--merge-base={commit}"]
        done = subprocess.run([*command, tip, parent], capture_output=True, text=True, errors="replace")
        if done.returncode > 1:
            sys.exit(f"git merge-tree failed. It needs git 2.40 or later.\n{done.stderr}")
        tree, *conflicts = done.stdout.partition("\n\n")[0].splitlines()
        is_clean = all(row.startswith(SUBMODULE) for row in conflicts) if conflicts else not done.returncode
        return self.tree(tree) if is_clean else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repo")
    parser.add_argument("--tip", default="HEAD", help="the last commit to replay")
    parser.add_argument("--commits", type=int, default=200, help="how many to replay")
    parser.add_argument("--stretch", type=int, default=50, help="how many make one history")
    parser.add_argument("--keep", type=Path, help="a folder for the patches of each revert unlike git's")
    arguments = parser.parse_args()
    if min(arguments.commits, arguments.stretch) < 1:
        parser.error("--commits and --stretch must be at least 1")
    counts = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        repository = Repository(arguments.repo, Path(scratch, "git"))
        listing = repository.git(
            "rev-list", "--first-parent", f"-n{arguments.commits + 1}", arguments.tip, "--"
        )
        commits = listing.decode().split()[::-1]
        for start in range(0, len(commits) - 1, arguments.stretch):
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                stretch = commits[start : start + arguments.stretch + 1]
                counts += run_stretch(repository, stretch, Path(folder), arguments.keep)
    print(f"\n{len(commits) - 1} commits, with {counts['renames']} renames")
    for outcome in (*OUTCOMES, "inexact redo"):
        print(f"{counts[outcome]:6}  {outcome}")
    return 1 if counts["inexact redo"] else 0


def run_stretch(repository: Repository, commits: list[str], folder: Path, keep: Path | None) -> Counter[str]:
    """The first commit is where it starts from."""
    os.environ["HUTCH_HOME"] = str(folder / "home")
    root, counts = folder / "work", Counter[str]()
    root.mkdir()
    tip = check_out(repository, root, {}, commits[0])
    with Workspace(root, settings=SETTINGS) as hutch:
        for commit in commits[1:]:
            hutch.begin_turn(prompt=commit)
            tip = check_out(repository, root, tip, commit)
            hutch.end_turn()
        counts["renames"] = sum(bool(file.renamed_from) for turn in hutch.list().turns for file in turn.files)
        for turn, commit in enumerate(commits[1:], 1):
            expected = repository.reverted(commit, commits[turn - 1], commits[-1])
            result = hutch.revert(turn, scope="code")
            found = None if result.outcome == "conflict" or result.skipped else read_tree(repository, root)
            outcome = compare(expected, found)
            counts[outcome] += 1
            if outcome not in ("same tree", "both conflict"):
                print(f"{commit[:10]} at {commits[-1][:10]}: {outcome}", flush=True)
                if keep:
                    notes = [*(f"{each.path}: {each.reason}" for each in result.conflicts), *result.warnings]
                    report = keep / f"{outcome.replace(' ', '-')}-{commit[:10]}.txt"
                    write_report(repository, root, report, notes, commits[turn - 1], commit, expected or tip)
            if result.outcome == "applied":
                hutch.redo()
            if read_tree(repository, root) != tip:
                print(f"{commit[:10]} at {commits[-1][:10]}: inexact redo", flush=True)
                counts["inexact redo"] += 1
                check_out(repository, root, read_tree(repository, root), commits[-1])
    return counts


def compare(expected: Tree | None, found: Tree | None) -> str:
    if expected is None:
        return "both conflict" if found is None else "only Hutch clean"
    return "only git clean" if found is None else "same tree" if found == expected else "different tree"


def check_out(repository: Repository, root: Path, old: Tree, commit: str) -> Tree:
    new = repository.tree(commit)
    for path in (path for path in old if old[path] != new.get(path)):
        (root / path).unlink()
    written = [path for path in new if old.get(path) != new[path]]
    for folder in sorted(
        {each for path in old.keys() - new for each in Path(path).parents[:-1]}, reverse=True
    ):
        if not any((root / folder).iterdir()) and not any(path.startswith(f"{folder}/") for path in written):
            (root / folder).rmdir()
    for path, data in zip(written, repository.blobs([new[path][1] for path in written]), strict=True):
        file = root / path
        if file.is_dir():
            shutil.rmtree(file)
        file.parent.mkdir(parents=True, exist_ok=True)
        if new[path][0] == LINK:
            file.symlink_to(os.fsdecode(data))
        else:
            file.write_bytes(data)
            file.chmod(0o755 if new[path][0] == EXECUTABLE else 0o644)
    return new


def read_tree(repository: Repository, root: Path) -> Tree:
    tree = {}
    for folder, folders, files in os.walk(root):
        for file in (Path(folder, name) for name in folders + files):
            if file.is_symlink() or file.is_file():
                data = read(file)
                mode = LINK if file.is_symlink() else EXECUTABLE if file.stat().st_mode & 0o100 else PLAIN
                blob = hashlib.new(repository.algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()
                tree[file.relative_to(root).as_posix()] = (mode, blob)
    return tree


def read(file: Path) -> bytes:
    return os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()


def write_report(
    repository: Repository, root: Path, report: Path, notes: list[str], parent: str, commit: str, base: Tree
) -> None:
    """The commit, and then the patch from git's result (or the tip, if git had none) to Hutch's."""
    found, trees = read_tree(repository, root), []
    for path in (path for path in found if found[path] != base.get(path)):
        repository.git("hash-object", "-w", "--stdin", stdin=read(root / path))
    for tree in (base, found):
        rows = "".join(f"{mode} {blob}\t{path}\0" for path, (mode, blob) in tree.items())
        repository.git("read-tree", "--empty")
        repository.git("update-index", "-z", "--index-info", stdin=os.fsencode(rows))
        trees.append(repository.git("write-tree").decode().strip())
    parts = [
        os.fsencode("\n".join(notes)),
        repository.git("diff", parent, commit),
        repository.git("diff", *trees),
    ]
    report.parent.mkdir(parents=True, exist_ok=True)
    report.write_bytes(b"\n==========\n".join(parts))


if __name__ == "__main__":
    sys.exit(main())
