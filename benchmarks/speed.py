"""Time Hutch beside a shadow git and jj, and print the table of docs/performance.md. Linux only.

    python benchmarks/speed.py
    python benchmarks/speed.py /usr/src/linux-source-6.1.tar.xz --all
    python benchmarks/speed.py ~/code/any-folder

The tree is copied first. With none given, it is four copies of Python's standard library.
`git` (with a built-in fsmonitor), `jj` and `watchman` must be on PATH; conda-forge has the first two.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import cases
from trees import Figures, measure_part, measure_tree

median = statistics.median
MIB = 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path, nargs="?", help="a folder, or an archive of one")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--all", action="store_true", help="also time long histories and huge files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="hutch-speed-") as folder:
        scratch = Path(folder).resolve()
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(scratch / "home"), HUTCH_HOME=str(scratch / "home"))
        root = copy_tree(options.tree, scratch / "whole")
        files = sorted(file for file in root.rglob("*") if file.is_file() and not file.is_symlink())
        source = b"".join(
            data for file in files[::7][:2000] if (data := file.read_bytes()).isascii() and b"\0" not in data
        )
        parts = {"a tenth": files[::10], "1,000 files": files[:1000]}
        trees = {
            name: measure_part(
                copy_part(root, part, scratch / name), scratch / "state" / name, options.rounds
            )
            for name, part in parts.items()
        }
        trees["whole"] = measure_tree(root, scratch / "state/whole", options.rounds)
        for name, figures in trees.items():
            print_timings(f"{name} ({figures.files:,} files)", figures.seconds)
        print("\n| measure | result |\n|---|---|")
        print_tree_rows(*trees.values())
        if options.all:
            print_other_rows(scratch, source)


def copy_tree(given: Path | None, root: Path) -> Path:
    if given is None:
        installed = shutil.ignore_patterns("*-packages", "__pycache__", "config-*", "lib-dynload")
        for copy in "abcd":
            shutil.copytree(sysconfig.get_path("stdlib"), root / copy, ignore=installed)
    elif given.is_dir():
        shutil.copytree(given, root, symlinks=True, ignore=shutil.ignore_patterns(".git", ".jj"))
    else:
        root.mkdir()
        subprocess.run(["tar", "xf", given, "-C", root, "--strip-components=1"], check=True)
    rules = root / ".gitignore"
    if rules.is_file():
        # Debian's block ignores the whole tree.
        rules.write_bytes(rules.read_bytes().partition(b"# Debian packaging")[0])
    return root


def copy_part(root: Path, files: list[Path], part: Path) -> Path:
    for file in files:
        copy = part / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    return part


def p95(times: list[float]) -> float:
    return sorted(times)[min(len(times) - 1, len(times) * 95 // 100)]


def print_timings(title: str, seconds: dict[str, list[float]]) -> None:
    print(f"\n{title:40}{'median ms':>12}{'p95 ms':>12}{'runs':>6}")
    for name, times in seconds.items():
        print(f"  {name:38}{1000 * median(times):12.1f}{1000 * p95(times):12.1f}{len(times):6}")


def row(measure: str, result: str) -> None:
    print(f"| {measure} | {result} |", flush=True)


def speed_row(measure: str, own: float, peer: float) -> None:
    ratio = f"{peer / own:.3g}× faster" if own <= peer else f"{own / peer:.2g}× the time"
    row(measure, f"{1000 * own:,.1f} ms against {1000 * peer:,.0f} ms: {ratio}")


def best_git(figures: Figures, prefix: str = "") -> float:
    return min(median(figures.seconds[prefix + name]) for name in ("git", "git fsmonitor"))


def print_tree_rows(tenth: Figures, small: Figures, whole: Figures) -> None:
    own = {name: median(times) for name, times in whole.seconds.items()}
    git, sizes = best_git(whole), whole.sizes
    speed_row("Checkpoint over LSP, 5 files changed", own["server"], git)
    speed_row("The same through `hutch-hook`, with a resident", own["hook"], git)
    speed_row("The same with the Watchman back end", own["watchman hook"], git)
    speed_row("The same by jj with Watchman", own["jj"], git)
    speed_row("Rewind of that turn over LSP", own["rewind server"], best_git(whole, "rewind "))
    speed_row("`hutch undo --yes` of it, beside a resident", own["undo"], best_git(whole, "rewind "))
    for command, name in {"status": "status", "save": "save", "run": "run -- true"}.items():
        scale = own[command] / median(tenth.seconds[command])
        speed_row(f"`hutch {name}` beside a resident ({scale:.2f}× its time on a tenth)", own[command], git)
    if "large undo git" in own:
        speed_row("Rewind of 3,000 files over LSP", own["large undo server"], own["large undo git"])
    speed_row("First snapshot", own["first server"], own["first git"])
    store, git_store = sizes["store server"] / MIB, sizes["store git"] / MIB
    row("Store after it", f"{store:.0f} MiB against {git_store:.0f} MiB: {store / git_store:.2f}×")
    speed_row("Checkpoint in a fresh process, no watcher", own["fresh"], git)
    speed_row("Action that names its paths, no watcher: hook and resident", own["unwatched"], git)
    scale = own["server"] / median(tenth.seconds["server"])
    row("Warm checkpoint, whole tree against a tenth", f"{scale:.2f}×")
    row("Peak memory of the server", f"{sizes['server memory'] / MIB:.0f} MiB")
    speed_row("Lens request on 10,000 lines, p95", p95(whole.seconds["lens"]), git)
    speed_row("The same during a snapshot", p95(whole.seconds["lens during a snapshot"]), git)
    speed_row("Warm checkpoint on 1,000 files", median(small.seconds["server"]), best_git(small))
    row("CPU of an idle server", f"{whole.idle_cpu:.1%}")
    jj = f"{own['first jj']:.0f} s; {sizes['store jj'] / MIB:.0f} MiB"
    row("jj: first snapshot; store", jj)


def print_other_rows(scratch: Path, source: bytes) -> None:
    diffs = cases.large_diff(scratch, source)
    for name in ("diff", "merge"):
        speed_row(f"A {name} of 12,000 lines, against `git diff`", median(diffs[name]), median(diffs["git"]))
    growth = cases.growth_from_edits(scratch, source) / MIB
    row("Growth from 1,000 one-line edits to 1 MB", f"{growth:.1f} MiB")
    added = cases.growth_from_entries(scratch) / 1024
    row("Growth from 24 KiB of scattered entries in a 1 MB lock file", f"{added:.0f} KiB a turn")
    for name, (first, again) in cases.large_lock_file(scratch).items():
        row(f"A {name} on a 10 MB lock file; the same again", f"{first:.1f} s; {1000 * again:.0f} ms")
    for name, ratio in cases.after_a_huge_turn(scratch).items():
        row(f"`hutch {name}` after a turn of 20,000 files, against one of 20", f"{ratio:.2f}×")
    for name, ratio in cases.long_history(scratch).items():
        row(f"A {name} with 1,000 turns, against 100", f"{ratio:.2f}×")
    memory, seconds = cases.huge_files(scratch)
    row("Memory to capture and rewind a 100 MiB file", f"{memory / MIB:.0f} MiB")
    row("Diff and lenses of one 5 MB line", f"{seconds:.1f} s")


if __name__ == "__main__":
    main()
