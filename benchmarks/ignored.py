"""What guarding ignored data costs, beside another installation of Hutch if one is given.

    python benchmarks/ignored.py /usr/src/linux-source-6.1 --against /path/to/other/venv/bin/python

The tree must be a scratch copy: 30,000 object files and a node_modules are added to it, and stay.
"""

import argparse
import json
import os
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from hutch_ls import Workspace

OBJECT_FILES = 30_000
ROUNDS = 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--against", help="the Python of the installation to compare with")
    parser.add_argument("--serve", choices=["scanning", "watching"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.tree, options.serve == "watching")
        return
    pythons = {"this": sys.executable} | ({"other": options.against} if options.against else {})
    with tempfile.TemporaryDirectory(prefix="hutch-ignored-") as folder:
        scratch = Path(folder).resolve()
        os.environ.clear()
        os.environ.update(HOME=folder, HUTCH_HOME=str(scratch / "hutch"), LANG="C.UTF-8", PATH=os.defpath)
        for mode in ("delete", "wal"):
            growth = database_growth(scratch, mode)
            print(f"One changed row of a 50 MB database ({mode}): {growth:,} bytes stored")
        add_build_output(options.tree)
        for mode in ("scanning", "watching"):
            compare(options.tree.resolve(), scratch, pythons, mode)


def database_growth(scratch: Path, mode: str) -> int:
    """The rows are random, so that compression cannot help."""
    (root := scratch / mode).mkdir()
    (root / ".gitignore").write_text("dev.db*\n")

    def run(script: str) -> None:
        with closing(sqlite3.connect(root / "dev.db")) as database:
            database.executescript(script)

    def stored() -> int:
        with Workspace(root) as workspace:
            return workspace.status(scan=False).store_bytes

    run(
        f"PRAGMA journal_mode = {mode}; CREATE TABLE t (x); WITH n(i) AS (SELECT 1 UNION ALL"
        " SELECT i + 1 FROM n WHERE i < 50000) INSERT INTO t SELECT randomblob(1000) FROM n"
    )
    with Workspace(root) as workspace:
        workspace.init()
    before = stored()
    with Workspace(root) as workspace:
        with workspace.turn("edit", session="s"):
            run("UPDATE t SET x = randomblob(1000) WHERE rowid = 25000")
        if [file.path for file in workspace.show(1).data or []] != ["dev.db"]:
            sys.exit("The change to the database was not recorded.")
    return stored() - before


def add_build_output(tree: Path) -> None:
    rules = tree / ".gitignore"
    # Debian's copy of Linux ignores everything at the top.
    lines = [line for line in rules.read_text().splitlines() if line != "/*"] if rules.exists() else []
    rules.write_text("\n".join([*lines, "*.o", "node_modules/", ""]))
    for source in sorted(tree.rglob("*.c"))[:OBJECT_FILES]:
        source.with_suffix(".o").write_bytes(b"object")
    for number in range(10_000):
        (package := tree / "node_modules" / f"package-{number // 10}").mkdir(parents=True, exist_ok=True)
        (package / f"{number}.js").write_text("1")


def compare(tree: Path, scratch: Path, pythons: dict[str, str], mode: str) -> None:
    """The installations take turns at recording the same five edits."""
    sources = sorted(tree.rglob("*.c"))
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(
                subprocess.Popen(
                    [python, "-P", Path(__file__).resolve(), tree, "--serve", mode],
                    env=os.environ | {"HUTCH_HOME": str(scratch / name)},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for name, python in pythons.items()
        }

        def ask(event: str) -> dict[str, list[float]]:
            answers = {}
            for name, server in servers.items():
                print(event, file=server.stdin, flush=True)
                answers[name] = json.loads(server.stdout.readline() if server.stdout else "")
            return answers

        rounds = []
        for number in range(ROUNDS + 2):
            ask("begin")
            for source in sources[number :: len(sources) // 5][:5]:
                source.write_bytes(source.read_bytes() + b"/* edited */\n")
            rounds.append(ask("end"))
            if any(files != 5 for _, _, files in rounds[-1].values()):
                sys.exit(f"A checkpoint missed an edit: {rounds[-1]}")
            servers = dict(reversed(servers.items()))
    for name in pythons:
        elapsed, processor, _ = zip(*(answers[name] for answers in rounds[2:]), strict=True)
        print(
            f"Warm checkpoint, {mode}, {name}: median {statistics.median(elapsed) * 1000:.1f} ms,"
            f" least {min(elapsed) * 1000:.1f} ms, median CPU {statistics.median(processor) * 1000:.1f} ms"
        )


def serve(tree: Path, watch: bool) -> None:
    def processor() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with Workspace(tree, watch=watch) as workspace:
        for line in sys.stdin:
            began, used = time.perf_counter(), processor()
            recorded = workspace.begin_turn("s") if line == "begin\n" else workspace.end_turn("s")
            costs = [time.perf_counter() - began, processor() - used]
            print(json.dumps([*costs, len(workspace.show(recorded.turn or 0).files)]), flush=True)


if __name__ == "__main__":
    main()
