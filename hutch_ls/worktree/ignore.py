"""The ignore rules in force in one folder."""

import hashlib
import os
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

from hutch_ls.model.entries import child_of
from hutch_ls.worktree.git import config, gitfiles
from hutch_ls.worktree.listing import RULE_FILES
from hutch_ls.worktree.patterns import Patterns, parse_patterns

VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj", ".bzr"})
BUILT_IN_FOLDERS = frozenset(
    {"node_modules", "__pycache__", ".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)

_Sources = tuple[
    tuple[int, str], ...
]  # Where in a path the file's folder ends, and its text; strongest first.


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
    instead: Mapping[str, str] = field(default_factory=dict)
    """Texts that stand in for those of some ignore files."""

    @staticmethod
    def above(include: tuple[str, ...]) -> "Rules":
        """The rules outside the root; `entering` the root gives its own."""
        return Rules("\n".join(include))

    def entering(self, absolute: str, folder: str, names: Container[str] = RULE_FILES) -> "Rules":
        """The rules inside a child folder. `names` is its listing, where that saves looking."""
        start = len(folder) + 1 if folder else 0
        git, hutch = self.git, self.hutch
        repository = gitfiles.repository_at(absolute) if ".git" in names else None
        if repository or not folder:
            # As in git, a nested repository does not inherit the rules around it.
            git = ()
            for file in config.exclude_files(repository):
                git = self._with_file(git, start, file)
        if ".gitignore" in names and not os.path.islink(file := os.path.join(absolute, ".gitignore")):
            git = self._with_file(git, start, file)
        if ".hutchignore" in names:
            hutch = self._with_file(hutch, start, os.path.join(absolute, ".hutchignore"))
        return self if git is self.git and hutch is self.hutch else replace(self, git=git, hutch=hutch)

    def verdict(self, path: str, name: str, is_folder: bool) -> Verdict:
        if name in VERSION_CONTROL:
            return Verdict.FORBIDDEN
        hutch, git, include = self._parsed
        for start, patterns in hutch:
            if (ignored := patterns.verdict(path[start:], name, is_folder)) is not None:
                return Verdict.FORBIDDEN if ignored else Verdict.VISIBLE
        if is_folder and name in BUILT_IN_FOLDERS:
            return Verdict.BUILT_IN
        for start, patterns in git:
            if (ignored := patterns.verdict(path[start:], name, is_folder)) is not None:
                return Verdict.IGNORED if ignored and not include.covers(path) else Verdict.VISIBLE
        return Verdict.VISIBLE

    def first_ignored(self, root: str, path: str, is_folder: bool) -> str | None:
        """From the rules above the root: the outermost of a path and its folders that is not visible."""
        rules, at = self, ""
        for name in path.split("/") if path else ():
            rules, at = rules.entering(os.path.join(root, at), at), child_of(at, name)
            if rules.verdict(at, name, is_folder or at != path) is not Verdict.VISIBLE:
                return at
        return None

    def _with_file(self, sources: _Sources, start: int, file: str) -> _Sources:
        text = self.instead.get(file) if file in self.instead else gitfiles.read_text(file)
        return ((start, text), *sources) if text else sources

    @cached_property
    def fingerprint(self) -> bytes:
        return hashlib.sha256(ascii((self.include, self.git, self.hutch)).encode()).digest()

    @cached_property
    def _parsed(self) -> tuple[list[tuple[int, Patterns]], list[tuple[int, Patterns]], Patterns]:
        hutch, git = (
            [(start, parse_patterns(text)) for start, text in side] for side in (self.hutch, self.git)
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
