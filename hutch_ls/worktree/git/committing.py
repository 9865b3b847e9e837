"""The one place where git is asked to write. It is the person's git, with their hooks and signing."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.git.queries import Blob
from hutch_ls.worktree.programs import find_program

NO_BLOB = Blob(0, "")
_UNDER_WAY = {
    "MERGE_HEAD": "A merge",
    "CHERRY_PICK_HEAD": "A cherry-pick",
    "REVERT_HEAD": "A revert",
    "index.lock": "Another git command",
}


class Made(NamedTuple):
    commit: str
    output: str


class Git:
    """Its paths are from the top of the repository, which may lie above the workspace's root."""

    def __init__(self, root: str) -> None:
        self._program, self.top = find_program("git"), root
        where = self._try("rev-parse", "--show-toplevel", "--show-prefix", "--absolute-git-dir")
        if where.returncode:
            message = f"Git cannot commit in {root}: {_words(where)}"
            raise HutchError("no-repository", message, "`git init` makes a repository.")
        self.top, self.prefix, self._folder = os.fsdecode(where.stdout).split("\n")[:3]
        self.head = self._head()
        self.trusts_modes = self._try("config", "--bool", "core.fileMode").stdout.strip() != b"false"

    def require_calm(self) -> None:
        for name, what in _UNDER_WAY.items():
            if os.path.exists(file := os.path.join(self._folder, name)):
                message = f"{what} is under way, as {file} shows."
                raise HutchError("git-busy", message, "Finish or abort it first.")
        if self._run("ls-files", "--unmerged"):
            raise HutchError("git-busy", "Git has unmerged files.", "`git status` lists them.")

    def files_at(self, commit: str) -> dict[str, Blob]:
        rows = _rows(self._run("ls-tree", "-r", "-z", commit)) if commit else []
        return {path: Blob(int(mode, 8), id) for (mode, _, id), path in rows}

    def staged(self) -> dict[str, Blob]:
        return {path: Blob(int(mode, 8), id) for (mode, id, _), path in _rows(self._run("ls-files", "-sz"))}

    def ignored(self, paths: Iterable[str]) -> set[str]:
        listed = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
        output = self._try("check-ignore", "-z", "--stdin", stdin=listed).stdout
        return {os.fsdecode(name).removeprefix("./") for name in output.split(b"\0")}

    def read(self, blob: Blob) -> bytes:
        return self._run("cat-file", "blob", blob.id)

    def checked_out(self, blob: Blob, path: str) -> bytes:
        """With the line ends and filters that apply on disk."""
        return self._run("cat-file", "--filters", f"--path={path}", blob.id)

    def store(self, data: bytes, path: str | None = None) -> str:
        """With `path`, the bytes are as on disk there, and git converts them as `git add` would."""
        how = "--no-filters" if path is None else f"--path={path}"
        return self._run("hash-object", "-w", "--stdin", how, stdin=data).decode().strip()

    def commit(self, files: Mapping[str, Blob], message: str) -> Made:
        """HEAD with these files. The index that git and its hooks see is a copy."""
        with tempfile.TemporaryDirectory(prefix="hutch-commit-") as scratch:
            index, text = os.path.join(scratch, "index"), os.path.join(scratch, "message")
            if os.path.exists(real := os.path.join(self._folder, "index")):
                shutil.copy2(real, index)  # Or git would read every file again.
            self._run("read-tree", *(("--reset", self.head) if self.head else ("--empty",)), index=index)
            self.stage(files, index)
            with open(text, "w", encoding="utf-8", errors="replace", newline="") as stream:
                stream.write(message)
            if self._head() != self.head:
                raise HutchError("git-busy", "HEAD has just moved, so nothing was committed.", "Try again.")
            done = self._try("commit", "--quiet", "--file", text, index=index, stdin=None)
        if done.returncode:
            hint = "Your files and what is staged are as git and its hooks left them."
            raise HutchError("git-failed", f"Git did not commit: {_words(done)}", hint)
        return Made(self._head(), _words(done))

    def stage(self, files: Mapping[str, Blob], index: str | None = None) -> None:
        none = "0" * len(self.head)
        rows = sorted((blob.mode, blob.id or none, path) for path, blob in files.items())
        listed = os.fsencode("".join(f"{mode:o} {id}\t{path}\0" for mode, id, path in rows))
        self._run("update-index", "-z", "--index-info", stdin=listed, index=index)

    def refresh(self) -> None:
        self._try("update-index", "-q", "--refresh")

    def _head(self) -> str:
        return self._try("rev-parse", "-q", "--verify", "HEAD").stdout.decode().strip()

    def _run(self, *arguments: str, stdin: bytes = b"", index: str | None = None) -> bytes:
        done = self._try(*arguments, stdin=stdin, index=index)
        if done.returncode:
            raise HutchError("git-failed", f"`git {arguments[0]}` failed: {_words(done)}", "Mend that first.")
        return done.stdout

    def _try(
        self, *arguments: str, stdin: bytes | None = b"", index: str | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        if self._program is None:
            raise HutchError("no-git", "Committing needs git, which was not found.", "Put it on PATH.")
        environment = {**os.environ, "GIT_INDEX_FILE": index} if index else None
        command = [self._program, *arguments]
        return subprocess.run(command, cwd=self.top, env=environment, input=stdin, capture_output=True)


def _rows(output: bytes) -> list[tuple[list[str], str]]:
    rows = (row.partition("\t") for row in os.fsdecode(output).split("\0") if row)
    return [(facts.split(" "), path) for facts, _, path in rows]


def _words(done: subprocess.CompletedProcess[bytes]) -> str:
    return (done.stdout + done.stderr).decode(errors="replace").strip() or (
        f"it ended with status {done.returncode}." if done.returncode else ""
    )
