"""Measurements on made-up projects: long histories, many edits, large diffs and huge files."""

import os
import random
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from tools import SCRIPTS, Server, disk_usage, require, timed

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


def _lock_files(size: int, count: int) -> Iterator[bytes]:
    """Each has 24 KiB of entries more than the last."""
    rng = random.Random(0)

    def entry() -> bytes:
        name, digest = rng.getrandbits(40), rng.randbytes(48).hex().encode()
        return b'"pkg-%x": {\n  "version": "1.%d",\n  "integrity": "%s"\n},\n' % (name, name % 99, digest)

    entries = [entry() for _ in range(size // len(entry()))]
    for _ in range(count):
        yield b"".join(entries)
        for _ in range((24 << 10) // len(entries[0])):
            entries.insert(rng.randrange(len(entries)), entry())


def growth_from_entries(scratch: Path) -> float:
    first, *later = _lock_files(10**6, 33)
    with _project(scratch, "entries", {"lock.json": first}) as server:
        server.lsp.execute("hutch.init")
        server.lsp.execute("hutch.prune")  # This empties the database's log.
        before = disk_usage(server.state / "hutch/stores")
        for data in later:
            _turn(server, "lock.json", data)
        server.check({"lock.json": later[-1]})
        server.lsp.execute("hutch.prune")
        return (disk_usage(server.state / "hutch/stores") - before) / len(later)


def large_lock_file(scratch: Path) -> dict[str, tuple[float, float]]:
    """The seconds for each request, and for its repeat."""
    old, new = _lock_files(10**7, 2)
    with _project(scratch, "lock", {"lock.json": old}) as server:
        _turn(server, "lock.json", b"{\n" + new)
        server.open("lock.json")
        work = {
            "lens request": partial(server.lenses, "lock.json"),
            "hover": partial(server.hover, "lock.json", 0),
        }
        return {name: (timed(step), timed(step)) for name, step in work.items()}


def after_a_huge_turn(scratch: Path) -> dict[str, float]:
    """What a command costs when the turn before the last wrote many files, over when it wrote few."""
    with _project(scratch, "few", {}) as few, _project(scratch, "many", {}) as many:
        for server, count in ((few, 20), (many, 20_000)):
            server.begin([])
            for number in range(count):
                (folder := server.root / str(number // 200)).mkdir(exist_ok=True)
                (folder / str(number)).write_text(f"{number}\n")
            server.checkpoint()
            _turn(server, "f", b"one\n")
        ratios = {}
        for command in ("list", "undo --dry-run"):
            steps = [partial(server.run, SCRIPTS / "hutch", *command.split()) for server in (few, many)]
            short, long = zip(*(map(timed, steps) for _ in range(5)), strict=True)
            ratios[command] = statistics.median(long) / statistics.median(short)
        return ratios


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
            "hover": lambda server: timed(lambda: server.hover("f", 0)),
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
