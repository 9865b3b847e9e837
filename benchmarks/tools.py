"""The tools that are timed: Hutch through each of its doors, a shadow git, and jj."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hutch_ls.cli.rpc import Connection

SCRIPTS = Path(sysconfig.get_path("scripts"))
Edit = dict[str, bytes]


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def disk_usage(folder: Path) -> int:
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


def require(fact: bool, what: str) -> None:
    if not fact:
        sys.exit(f"Wrong result: {what}")


class Tool:
    """Runs in an environment of its own, with `state` for a home."""

    def __init__(self, root: Path, state: Path, **variables: str) -> None:
        state.mkdir(parents=True, exist_ok=True)
        self.root, self.state = root, state
        self.env = {"HOME": str(state), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **variables}

    def run(self, *command: str | Path, given: bytes = b"") -> bytes:
        done = subprocess.run(command, cwd=self.root, env=self.env, input=given, capture_output=True)
        require(done.returncode == 0, f"{command}: {done.stderr.decode(errors='replace')}")
        return done.stdout

    def begin(self, paths: list[str]) -> None:
        """Untimed, before an edit of these paths."""

    def checkpoint(self) -> None:
        raise NotImplementedError

    def check(self, edit: Edit) -> None:
        """That the last checkpoint recorded this edit and no other."""
        raise NotImplementedError

    def close(self) -> None:
        pass


class ShadowGit(Tool):
    """What most agents do, configured as well as git allows."""

    def __init__(self, root: Path, state: Path, fsmonitor: bool) -> None:
        super().__init__(
            root, state, GIT_DIR=str(state / "git"), GIT_WORK_TREE=str(root), GIT_CONFIG_NOSYSTEM="1"
        )
        self.fsmonitor = fsmonitor
        self.trees = ["", ""]
        self.run("git", "init", "--quiet")
        settings = {
            "core.untrackedCache": "true",
            "index.version": "4",
            "index.skipHash": "true",
            "gc.auto": "0",
        }
        for name, value in (settings | {"core.fsmonitor": str(fsmonitor).lower()}).items():
            self.run("git", "config", name, value)
        (state / "git" / "info" / "exclude").write_text(".jj\n")

    def begin(self, paths: list[str]) -> None:
        self.checkpoint()

    def checkpoint(self) -> None:
        self.run("git", "add", "-A")
        self.trees = [self.trees[1], self.run("git", "write-tree").decode().strip()]

    def rewind(self, tree: str) -> None:
        self.checkpoint()
        self.run("git", "read-tree", "--reset", "-u", tree)

    def check(self, edit: Edit) -> None:
        changed = os.fsdecode(self.run("git", "diff-tree", "-r", "-z", "--name-only", *self.trees)).split(
            "\0"
        )[:-1]
        require({path: self.run("git", "show", f"{self.trees[1]}:{path}") for path in changed} == edit, "git")

    def close(self) -> None:
        if self.fsmonitor:
            subprocess.run(
                ["git", "fsmonitor--daemon", "stop"], cwd=self.root, env=self.env, capture_output=True
            )


class Watchman(Tool):
    """A server of the benchmark's own, which has crawled the tree."""

    def __init__(self, root: Path, state: Path) -> None:
        super().__init__(
            root, state, USER="hutch", TMPDIR=str(state), WATCHMAN_CONFIG_FILE=str(state / "none")
        )
        self.socket = str(state / "sock")
        command = ["watchman", f"--sockname={self.socket}", "--no-save-state"]
        files = [f"--{kind}file={state / kind}" for kind in ("log", "pid", "state")]
        self.process = subprocess.Popen([*command, *files, "--foreground"], env=self.env, cwd=state)
        ask = [*command, *files, "--no-spawn", "--no-local", "watch", str(root)]
        while subprocess.run(ask, env=self.env, capture_output=True).returncode:
            require(self.process.poll() is None, "Watchman stopped")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


class Jujutsu(Tool):
    def __init__(self, root: Path, state: Path, watchman: Watchman) -> None:
        super().__init__(root, state, JJ_CONFIG=str(state / "config.toml"), WATCHMAN_SOCK=watchman.socket)
        settings = 'snapshot.max-new-file-size = "100MiB"\nfsmonitor.backend = "watchman"\n'
        (state / "config.toml").write_text(settings)

    def checkpoint(self) -> None:
        if not (self.root / ".jj").exists():
            self.run("jj", "git", "init", "--no-colocate")
        self.run("jj", "util", "snapshot")

    def begin(self, paths: list[str]) -> None:
        self.checkpoint()

    def check(self, edit: Edit) -> None:
        for path, data in edit.items():
            shown = self.run("jj", "file", "show", "--ignore-working-copy", f"root-file:{json.dumps(path)}")
            require(shown == data, "jj")


class Hutch(Tool):
    """The command line, in a fresh process each time."""

    def __init__(self, root: Path, state: Path, resident: str = "0") -> None:
        super().__init__(root, state, HUTCH_HOME=str(state / "hutch"), HUTCH_RESIDENT=resident)

    def hutch(self, *arguments: str) -> Any:
        return json.loads(self.run(SCRIPTS / "hutch", *arguments, "--json"))

    def begin(self, paths: list[str]) -> None:
        self.hutch("turn", "begin")

    def checkpoint(self) -> None:
        self.hutch("turn", "end")

    def check(self, edit: Edit) -> None:
        turn = self.hutch("list")["turns"][-1]
        require(turn["state"] == "done", "a turn did not end")
        self.check_diff(self.hutch("diff", str(turn["turn"])), edit)

    def check_diff(self, diff: Any, edit: Edit) -> None:
        require(
            {file["path"]: file["newText"].encode() for file in diff["files"]} == edit, type(self).__name__
        )


class Hook(Hutch):
    """`hutch-hook` with Codex's payloads, and a resident."""

    def __init__(self, root: Path, state: Path, resident: str = "1") -> None:
        super().__init__(root, state, resident)
        self.turn = 0

    def hook(self, event: str, **fields: object) -> None:
        payload = {
            "hook_event_name": event,
            "session_id": "s",
            "turn_id": str(self.turn),
            "cwd": str(self.root),
        }
        self.run(SCRIPTS / "hutch-hook", "codex", given=json.dumps(payload | fields).encode())

    def begin(self, paths: list[str]) -> None:
        self.turn += 1
        self.hook("UserPromptSubmit", prompt="edit")
        tool, command = self.tool_call(paths)
        self.call = {"tool_name": tool, "tool_use_id": "call", "tool_input": {"command": command}}
        self.hook("PreToolUse", **self.call)

    def tool_call(self, paths: list[str]) -> tuple[str, str]:
        return "Bash", "make"

    def checkpoint(self) -> None:
        self.hook("PostToolUse", **self.call)

    def check(self, edit: Edit) -> None:
        turn = self.hutch("list")["turns"][-1]["turn"]
        [action] = self.hutch("show", str(turn))["actions"]
        require(
            not action["open"] and {file["path"] for file in action["files"]} == set(edit), "a hook's action"
        )
        self.hook("Stop")
        super().check(edit)

    def close(self) -> None:
        for resident in self.hutch("status")["residents"]:
            os.kill(resident["pid"], signal.SIGTERM)


class WatchmanHook(Hook):
    def __init__(self, root: Path, state: Path, watchman: Watchman) -> None:
        super().__init__(root, state)
        self.env |= {"HUTCH_WATCHER": "watchman", "WATCHMAN_SOCK": watchman.socket}


class UnwatchedResident(Hook):
    """A tool call that names its paths, and a resident with no watcher, as on macOS or a network disk."""

    def __init__(self, root: Path, state: Path) -> None:
        super().__init__(root, state, resident="0")  # The hook must not start a resident that watches.
        self.env["HUTCH_WATCHER"] = "none"
        program = "import sys; from hutch_ls.link import resident; resident.serve(sys.argv[1])"
        self.process = subprocess.Popen([sys.executable, "-P", "-c", program, root], env=self.env)
        while not self.hutch("status")["residents"]:
            require(self.process.poll() is None, "the resident stopped")

    def tool_call(self, paths: list[str]) -> tuple[str, str]:
        updates = "".join(f"*** Update File: {path}\n" for path in paths)
        return "apply_patch", f"*** Begin Patch\n{updates}*** End Patch\n"

    def close(self) -> None:
        super().close()
        self.process.wait()


class Server(Hutch):
    """The language server, over its pipes."""

    def __init__(self, root: Path, state: Path) -> None:
        super().__init__(root, state)
        self.process = subprocess.Popen(
            [SCRIPTS / "hutch-ls"], cwd=root, env=self.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin and self.process.stdout
        self.lsp = Connection(self.process.stdin, self.process.stdout)
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.lsp.request("initialize", {"processId": None, "capabilities": {}, "workspaceFolders": folders})
        self.lsp.notify("initialized", {})
        self.turn = 0

    def begin(self, paths: list[str]) -> None:
        self.turn = self.lsp.request("hutch/turnBegin", {"session": "s"})["turn"]

    def checkpoint(self) -> None:
        self.lsp.request("hutch/turnEnd", {"session": "s"})

    def rewind(self) -> None:
        require(self.lsp.execute("hutch.rewind", turn=self.turn)["outcome"] == "applied", "a rewind")

    def check(self, edit: Edit) -> None:
        self.check_diff(self.lsp.execute("hutch.diff", turn=self.turn), edit)

    def open(self, path: str) -> None:
        document = {"uri": (self.root / path).as_uri(), "languageId": "", "version": 1}
        text = (self.root / path).read_text()
        self.lsp.notify("textDocument/didOpen", {"textDocument": document | {"text": text}})

    def type(self, path: str, version: int) -> None:
        """Unsaved text at both ends of the file, so that no lens request is like the one before."""
        text = f"{version}\n{(self.root / path).read_text()}{version}\n"
        document = {"uri": (self.root / path).as_uri(), "version": version}
        self.lsp.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
        )

    def lenses(self, path: str) -> None:
        document = {"uri": (self.root / path).as_uri()}
        require(bool(self.lsp.request("textDocument/codeLens", {"textDocument": document})), "no lenses")

    def hover(self, path: str, line: int) -> None:
        place = {
            "textDocument": {"uri": (self.root / path).as_uri()},
            "position": {"line": line, "character": 0},
        }
        require(bool(self.lsp.request("textDocument/hover", place)), "no hover")

    def peak_memory(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024

    def cpu_seconds(self) -> float:
        ticks = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def close(self) -> None:
        self.lsp.request("shutdown")
        self.lsp.notify("exit")
        self.process.communicate()
