"""The ignore rules in force in one folder."""

import hashlib
import os
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

from hutch_ls.model.entries import child_of
from hutch_ls.model.errors import HutchError
from hutch_ls.settings import decode_text, read_text_file
from hutch_ls.spelling import folded, has_other_spelling
from hutch_ls.worktree.git import config, gitfiles
from hutch_ls.worktree.listing import RULE_FILES
from hutch_ls.worktree.patterns import Patterns, parse_patterns

VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj", ".bzr"})
BUILT_IN_FOLDERS = frozenset(
    {"node_modules", "__pycache__", ".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)

_Sources = tuple[tuple[int, str, bool], ...]
"""Where in a path the file's folder ends, its text, and whether case is ignored; strongest first."""


class Verdict(Enum):
    VISIBLE = "visible"
    IGNORED = "captured only if pinned"
    BUILT_IN = "as ignored, and never reported"
    FORBIDDEN = "never captured"


def is_version_control(path: str) -> bool:
    # Some file systems ignore case, and Windows trailing dots and spaces too.
    return any(name.lower().rstrip(". ") in VERSION_CONTROL for name in path.split("/"))


@dataclass
class Rules:
    include: str
    git: _Sources = ()
    hutch: _Sources = ()
    ignores_case: bool = False
    instead: Mapping[str, str] = field(default_factory=dict)
    """Texts that stand in for those of some ignore files."""

    @staticmethod
    def above(include: tuple[str, ...]) -> "Rules":
        """The rules outside the root; `entering` the root gives its own."""
        return Rules("\n".join(include))

    def entering(self, absolute: str, folder: str, names: Container[str] = RULE_FILES) -> "Rules":
        """The rules inside a child folder. `names` is its listing, where that saves looking."""
        start = len(folder) + 1 if folder else 0
        git, hutch, ignores_case = self.git, self.hutch, self.ignores_case
        repository = gitfiles.repository_at(absolute) if ".git" in names else None
        files: list[str] = []
        if repository or not folder:
            # As in git, a nested repository does not inherit the rules around it.
            git = ()
            files, ignores_case = config.exclusion(absolute, repository)
        if ".gitignore" in names and not os.path.islink(file := os.path.join(absolute, ".gitignore")):
            files.append(file)
        for text in filter(None, map(self._git_text, files)):
            git = ((start, text, ignores_case), *git)
        if ".hutchignore" in names and (text := self._hutch_text(os.path.join(absolute, ".hutchignore"))):
            # Whatever git thinks, no other spelling of a secret's name may get it stored.
            folds = ignores_case or has_other_spelling(os.path.join(absolute, ".hutchignore"))
            hutch = ((start, folded(text) if folds else text, folds), *hutch)
        if git is self.git and hutch is self.hutch and ignores_case == self.ignores_case:
            return self
        return replace(self, git=git, hutch=hutch, ignores_case=ignores_case)

    def verdict(self, path: str, name: str, is_folder: bool) -> Verdict:
        if name in VERSION_CONTROL:
            return Verdict.FORBIDDEN
        hutch, git, include = self._parsed
        for start, patterns in hutch:
            names = (folded(path[start:]), folded(name)) if patterns.ignores_case else (path[start:], name)
            if (ignored := patterns.verdict(*names, is_folder)) is not None:
                return Verdict.FORBIDDEN if ignored else Verdict.VISIBLE
        if is_folder and name in BUILT_IN_FOLDERS:
            return Verdict.BUILT_IN
        for start, patterns in git:
            if (ignored := patterns.verdict(path[start:], name, is_folder)) is not None:
                return Verdict.IGNORED if ignored and not include.covers(path, is_folder) else Verdict.VISIBLE
        return Verdict.VISIBLE

    def first_ignored(self, root: str, path: str, is_folder: bool) -> str | None:
        """From the rules above the root: the outermost of a path and its folders that is not visible."""
        return self.first_verdict(root, path, is_folder)[0]

    def first_verdict(self, root: str, path: str, is_folder: bool) -> tuple[str | None, Verdict]:
        rules, at = self, ""
        with suppress(HutchError):  # A bad .hutchignore is for a capture to refuse, where that is recorded.
            for name in path.split("/") if path else ():
                rules, at = rules.entering(os.path.join(root, at), at), child_of(at, name)
                if (verdict := rules.verdict(at, name, is_folder or at != path)) is not Verdict.VISIBLE:
                    return at, verdict
        return None, Verdict.VISIBLE

    def _git_text(self, file: str) -> str:
        return self.instead[file] if file in self.instead else gitfiles.read_text(file)

    def _hutch_text(self, file: str) -> str:
        """It guards secrets, so nothing is captured while it cannot be understood."""
        if file in self.instead:
            with suppress(UnicodeError):
                return decode_text(os.fsencode(self.instead[file]))
            return ""
        if not (os.path.isfile(file) or (os.path.islink(file) and not os.path.exists(file))):
            return ""
        text = read_text_file(file, "bad-settings")
        if "\0" in text:
            message = (
                f"{file} is not UTF-8 text: it holds zero bytes, as UTF-16 without a byte order mark does."
            )
            raise HutchError("bad-settings", message, "Save it as UTF-8.")
        return text.replace("\ufeff", "")  # Files that were joined have one in the middle.

    @cached_property
    def fingerprint(self) -> bytes:
        return hashlib.sha256(ascii((self.include, self.git, self.hutch)).encode()).digest()

    @cached_property
    def _parsed(self) -> tuple[list[tuple[int, Patterns]], list[tuple[int, Patterns]], Patterns]:
        hutch, git = (
            [(start, parse_patterns(text, folds)) for start, text, folds in side]
            for side in (self.hutch, self.git)
        )
        return hutch, git, parse_patterns(self.include)


def rule_files_in(absolute: str) -> list[str]:
    """Most folders have none, and this is the cheapest way to find that out."""
    return [name for name in RULE_FILES if os.access(f"{absolute}/{name}", os.F_OK)]


def is_apart(absolute: str, names: Container[str]) -> bool:
    """Whether a folder is a virtual environment or a linked worktree, neither of which is walked."""
    if "pyvenv.cfg" in names and os.path.isfile(os.path.join(absolute, "pyvenv.cfg")):
        return True
    return ".git" in names and gitfiles.is_linked_worktree(absolute)
