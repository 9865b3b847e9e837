"""What review costs with 200 pending files, after a short history and after a long one.

    python benchmarks/review.py

Both workspaces have the same files and pending hunks. They take turns, so that load affects them alike.
"""

import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from tools import Server, require, timed

from hutch_ls import Workspace

FILES, PENDING, LINES = 1_000, 200, 200
HISTORIES = (10, 1_000)
PENDING_TURNS = 10
ROUNDS = 20

Samples = dict[str, list[tuple[float, float]]]
"""For each row, seconds by the clock and of the server's CPU."""


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="hutch-review-") as folder, ExitStack() as stack:
        scratch, path = Path(folder).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=folder, LANG="C.UTF-8", PATH=path)
        servers = {turns: stack.enter_context(closing(prepared(scratch, turns))) for turns in HISTORIES}
        samples: dict[int, Samples] = {turns: defaultdict(list) for turns in HISTORIES}
        for number in range(ROUNDS + 1):
            for turns, server in servers.items():
                one_round(server, samples[turns], number)
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores. Milliseconds.\n")
    print("| | " + " | ".join(f"{turns:,} turns: clock | CPU" for turns in HISTORIES) + " | CPU ratio |")
    for row in samples[HISTORIES[0]]:
        short, long = (summary(samples[turns][row]) for turns in HISTORIES)
        cells = " | ".join(f"{seconds * 1000:.0f}" for seconds in (*short, *long))
        print(f"| {row} | {cells} | {long[1] / short[1]:.1f} |")


def prepared(scratch: Path, turns: int) -> Server:
    """Each earlier turn edits two of the files that end up pending. All but the last ten are kept."""
    root, state = scratch / f"project-{turns}", scratch / f"home-{turns}"
    for number in range(FILES):
        (root / name_of(number)).parent.mkdir(parents=True, exist_ok=True)
        lines = (f"value_{number}_{line} = {line}\n" for line in range(LINES))
        (root / name_of(number)).write_text("".join(lines))
    (root / ".hutch.toml").write_text("max_turns = 0\n")
    os.environ["HUTCH_HOME"] = str(state / "hutch")
    with Workspace(root) as workspace:
        for turn in range(turns - PENDING_TURNS):
            edit(workspace, [2 * turn % PENDING, (2 * turn + 1) % PENDING], turn % LINES, f"old_{turn}")
        start = time.process_time()
        workspace.keep(all=True)
        spent = time.process_time() - start
        print(f"Keeping {turns - PENDING_TURNS} turns that nobody had looked at: {spent:.1f} s of CPU")
        for turn in range(PENDING_TURNS):
            edit(workspace, list(range(turn, PENDING, PENDING_TURNS)), LINES // 2, "pending")
        require(len(workspace.list().turns) == turns, "the number of turns")
    return Server(root, state)


def edit(workspace: Workspace, files: list[int], line: int, word: str) -> None:
    with workspace.turn(f"Set {word}"):
        for file in (workspace.root / name_of(number) for number in files):
            lines = file.read_text().splitlines(keepends=True)
            lines[line] = f"{word} = compute({line})\n"
            file.write_text("".join(lines))


def name_of(number: int) -> str:
    return f"package_{number % 20}/module_{number}.py"


def one_round(server: Server, samples: Samples, number: int) -> None:
    def measured(row: str, command: str, **options: object) -> Any:
        results = []
        samples[row].append(cost(server, lambda: results.append(server.lsp.execute(command, **options))))
        return results[0]

    files = measured("List all" if number else "The first listing", "hutch.review")["files"]
    require(len(files) == PENDING, "the number of pending files")
    [file] = measured("List one file", "hutch.review", paths=[files[number]["path"]])["files"]
    kept = measured("Keep a hunk", "hutch.keep", ids=[file["hunks"][0]["id"]])
    require(kept["outcome"] == "kept", "a keep")
    require(measured("Take the keep back", "hutch.keep", undo=True)["ids"] == kept["ids"], "its reversal")


def cost(server: Server, work: Callable[[], object]) -> tuple[float, float]:
    before = server.cpu_seconds()
    return timed(work), server.cpu_seconds() - before


def summary(samples: list[tuple[float, float]]) -> tuple[float, float]:
    """The clock's median, and the CPU's mean, since that is counted in ticks."""
    clock, cpu = zip(*samples, strict=True)
    return statistics.median(clock), statistics.mean(cpu)


if __name__ == "__main__":
    main()
