"""Measurements on made-up projects: long histories, many edits, large diffs and huge files."""

import os
import random
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tools import Server, disk_usage, require, timed

from hutch_ls.text.merge import merge
from hutch_ls.text.words import hunks_between
from hutch_ls.worktree.root import find_root


@contextmanager
def _project(scratch: Path, name: str, files: dict[str, bytes]) -> Iterator[Server]:
    root = scratch / name / "project"
    root.mkdir(parents=True)
    require(find_root(str(root)) == str(root), f"{root} lies inside another workspace")
    for path, data in files.items():
        (root / path).write_bytes(data)
    with closing(Server(root, scratch / name / "state")) as server:
        yield server


def _turn(server: Server, path: str, data: bytes) -> float:
    server.begin([])
    (server.root / path).write_bytes(data)
    return timed(server.checkpoint)


def growth_from_edits(scratch: Path, source: bytes) -> int:
    """Bytes that 1,000 one-line edits to a 1 MB source file add to the store."""
    lines, rng = source[: 10**6].splitlines(keepends=True), random.Random(0)
    with _project(scratch, "edits", {"big.c": b"".join(lines)}) as server:
        server.lsp.execute("hutch.init")
        before = disk_usage(server.state / "hutch/stores")
        for number in range(1000):
            lines[rng.randrange(len(lines))] = b"\tint edit_%d = %d;\n" % (number, rng.getrandbits(30))
            _turn(server, "big.c", b"".join(lines))
        server.check({"big.c": b"".join(lines)})
        return disk_usage(server.state / "hutch/stores") - before


def large_diff(scratch: Path, source: bytes) -> dict[str, list[float]]:
    """12,000 lines, of which 30% are changed."""
    old, rng = source.splitlines(keepends=True)[:12_000], random.Random(0)
    changed = set(rng.sample(range(1, len(old)), len(old) * 3 // 10))
    new = [b"changed %d " % at + line if at in changed else line for at, line in enumerate(old)]
    before, after = b"".join(old), b"".join(new)
    (scratch / "old").write_bytes(before)
    (scratch / "new").write_bytes(after)
    require(merge(after, b"mine\n" + after, before) == (b"mine\n" + before,) * 2, "the merge")
    command = ["git", "diff", "--no-index", "old", "new"]
    work = {
        "git": lambda: subprocess.run(command, cwd=scratch, stdout=subprocess.DEVNULL),
        "diff": lambda: hunks_between(before, after),
        "merge": lambda: merge(after, b"mine\n" + after, before),
    }
    rounds = [{name: timed(step) for name, step in work.items()} for _ in range(15)]
    return {name: [times[name] for times in rounds] for name in work}


def long_history(scratch: Path) -> dict[str, float]:
    """What each operation costs with 1,000 turns, over what it costs with 100."""
    lines = [b"line %d\n" % number for number in range(2000)]
    with _project(scratch, "100", {}) as short, _project(scratch, "1000", {}) as long:
        for server, turns in ((short, 100), (long, 1000)):
            for number in range(turns):
                _turn(server, "f", b"".join([b"turn %d\n" % n for n in range(number + 1)] + lines[number:]))
            server.open("f")
        work = {
            "list": lambda server: timed(lambda: server.hutch("list")),
            "lens request": lambda server: timed(lambda: server.lenses("f")),
            "one-turn rewind": lambda server: (timed(server.rewind), server.lsp.execute("hutch.redo"))[0],
        }
        ratios = {}
        for name, step in work.items():
            few, many = zip(*((step(short), step(long)) for _ in range(15)), strict=True)
            ratios[name] = statistics.median(many) / statistics.median(few)
        return ratios


def huge_files(scratch: Path) -> tuple[int, float]:
    """The memory that a 100 MiB file adds to the server, and the seconds for a 5 MB line's diff and lens."""
    line = random.Random(0).randbytes(2_500_000).hex(" ", 8).encode()[:5_000_000]
    with _project(scratch, "huge", {"line": b""}) as server:
        _turn(server, "line", b"x")
        before = server.peak_memory()
        data = os.urandom(100 << 20)
        _turn(server, "huge", data)
        _turn(server, "huge", data[::-1])
        server.rewind()
        require((server.root / "huge").read_bytes() == data, "a huge file's rewind")
        memory = server.peak_memory() - before
        _turn(server, "line", line)
        _turn(server, "line", line[::-1])
        server.open("line")
        return memory, timed(lambda: (server.check({"line": line[::-1]}), server.lenses("line")))
