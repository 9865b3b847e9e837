"""Reads git's configuration without running git."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hutch_ls.worktree.git.gitfiles import Repository, read_text
from hutch_ls.worktree.patterns import glob_matches

_MAX_DEPTH = 10  # As in git.
_MAX_INCLUDES = 200  # Files that include each other must not take for ever.
_ITEM = re.compile(
    r"""\[(?P<section>[\w.-]+)(?:[ \t]+"(?P<subsection>(?:\\.|[^"\\\n])*+)")?\]
    | (?P<key>[A-Za-z][\w-]*+)[ \t]*+(?:=(?P<value>(?:\\[\s\S]|"(?:\\[\s\S]|[^"\\\n])*+"|[^"\\\n#;])*+))?
    | \S.*""",
    re.VERBOSE,
)
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b", "\n": ""}

_Setting = tuple[str, str]


class Exclusion(NamedTuple):
    files: list[str]
    """The ignore files that apply besides `.gitignore`, weakest first."""
    ignores_case: bool


def exclusion(folder: str, repository: Repository | None) -> Exclusion:
    """For a top-level folder, by this process's environment."""
    settings = dict(_Reader(folder, repository).settings())
    named = settings.get("core.excludesfile", os.path.join(_shared_folder(), "ignore"))
    files = [os.path.join(folder, _expand(named))] if named else []
    if repository:
        files.append(os.path.join(repository.common_folder, "info", "exclude"))
    return Exclusion(files, _is_true(settings.get("core.ignorecase", "")))


def own_settings(repository: Repository) -> dict[str, str]:
    """Those that describe the repository itself, which git reads from this one file."""
    return dict(_parse(read_text(os.path.join(repository.common_folder, "config"))))


class _Reader:
    def __init__(self, folder: str, repository: Repository | None, *, finds_remotes: bool = False) -> None:
        self._folder = folder
        self._repository = repository
        self._finds_remotes = finds_remotes
        self._remotes: list[str] | None = None
        self._includes = 0

    def settings(self) -> Iterator[_Setting]:
        """Weakest first."""
        for name in self._files():
            file = os.path.join(self._folder, name)
            yield from self._with_includes(_parse(read_text(file)), file, 0)
        yield from self._with_includes(tuple(_from_environment()), os.path.join(self._folder, ""), 0)

    def _files(self) -> Iterator[str]:
        if not _is_true(os.environ.get("GIT_CONFIG_NOSYSTEM", "")):
            yield os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")
        if "GIT_CONFIG_GLOBAL" in os.environ:
            yield os.environ["GIT_CONFIG_GLOBAL"]
        else:
            yield from (os.path.join(_shared_folder(), "config"), _expand("~/.gitconfig"))
        if self._repository:
            yield os.path.join(self._repository.common_folder, "config")
            if _is_true(own_settings(self._repository).get("extensions.worktreeconfig", "")):
                yield os.path.join(self._repository.git_folder, "config.worktree")

    def _with_includes(self, settings: tuple[_Setting, ...], file: str, depth: int) -> Iterator[_Setting]:
        for name, value in settings:
            yield name, value
            conditional = re.fullmatch(r"includeif\.(.*)\.path", name)
            applies = name == "include.path" or (conditional and self._holds(conditional[1], file))
            if applies and depth < _MAX_DEPTH and self._includes < _MAX_INCLUDES:
                self._includes += 1
                included = os.path.join(os.path.dirname(file), _expand(value))
                yield from self._with_includes(_parse(read_text(included)), included, depth + 1)

    def _holds(self, condition: str, file: str) -> bool:
        kind, _, glob = condition.partition(":")
        if kind == "hasconfig" and glob.startswith("remote.*.url:"):
            return any(glob_matches(glob.partition(":")[2], url) for url in self._remote_urls())
        if self._repository is None:
            return False
        below = "**" if glob.endswith("/") else ""
        git_folder = self._repository.git_folder
        if kind == "onbranch":
            head = read_text(os.path.join(git_folder, "HEAD")).strip()
            branch = head.removeprefix("ref: refs/heads/")
            return branch != head and glob_matches(glob + below, branch)
        if kind not in ("gitdir", "gitdir/i") or "\0" in glob + git_folder:
            return False
        if glob.startswith("./"):
            glob = _literally(os.path.dirname(os.path.realpath(file))) + glob[1:]
        elif glob.startswith("~"):
            home, slash, rest = glob.partition("/")
            glob = _literally(os.path.realpath(_expand(home))) + slash + rest
        elif not os.path.isabs(glob):
            glob = f"**/{glob}"
        return any(
            glob_matches(glob + below, form(git_folder).replace(os.sep, "/"), ignores_case=kind == "gitdir/i")
            for form in (os.path.realpath, os.path.abspath)
        )

    def _remote_urls(self) -> list[str]:
        if self._remotes is None:
            reader = _Reader(self._folder, self._repository, finds_remotes=True)
            found = () if self._finds_remotes else reader.settings()
            self._remotes = [value for name, value in found if re.fullmatch(r"remote\..*\.url", name)]
        return self._remotes


@lru_cache(maxsize=64)
def _parse(text: str) -> tuple[_Setting, ...]:
    """Names are as `git config --list` gives them."""
    settings = []
    section = ""
    for item in _ITEM.finditer(text.removeprefix("\ufeff").replace("\r\n", "\n")):
        if item["section"]:
            section = item["section"].lower()
            if item["subsection"] is not None:
                section += "." + re.sub(r"\\(.)", r"\1", item["subsection"])
        elif item["key"]:
            value = "true" if item["value"] is None else _unquote(item["value"].strip(" \t"))
            settings.append((f"{section}.{item['key'].lower()}", value))
    return tuple(settings)


def _unquote(value: str) -> str:
    return re.sub(r'(?s)\\(.)|"', lambda found: _ESCAPES.get(found[1], found[1] or ""), value)


def _from_environment() -> Iterator[_Setting]:
    count = os.environ.get("GIT_CONFIG_COUNT", "")
    for number in range(min(int(count), len(os.environ)) if count.isdecimal() else 0):
        names = os.environ.get(f"GIT_CONFIG_KEY_{number}", "").split(".")
        names[0], names[-1] = names[0].lower(), names[-1].lower()
        yield ".".join(names), os.environ.get(f"GIT_CONFIG_VALUE_{number}", "")


def _shared_folder() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or _expand("~/.config"), "git")


def _expand(path: str) -> str:
    return os.path.expanduser(path.partition("\0")[0])


def _literally(folder: str) -> str:
    return re.sub(r"[*?[\\]", r"\\\g<0>", folder.replace(os.sep, "/").rstrip("/"))


def _is_true(value: str) -> bool:
    return value.lower() in ("true", "yes", "on") or bool(re.fullmatch(r"[-+]?0*[1-9]\d*", value))
