"""The patterns of one ignore file, matched as git matches them."""

import re
from functools import lru_cache
from typing import NamedTuple

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\r\n",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_TOKEN = re.compile(r"\\.|\*+|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]])*+\]|.", re.DOTALL)
_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_NEVER = "(?!)"


class _Pattern(NamedTuple):
    regex: str
    ignores: bool
    folders_only: bool
    anchored: bool


class Patterns:
    def __init__(self, text: str) -> None:
        self._patterns: list[_Pattern] = []
        names, suffixes, other_names, paths = set(), [], [_NEVER], [_NEVER]
        for line in text.removeprefix("\ufeff").split("\n"):
            line = line.removesuffix("\r")
            bare = line.rstrip(" ")
            escapes_space = bare != line and (len(bare) - len(bare.rstrip("\\"))) % 2
            glob = bare + " " if escapes_space else bare
            if not glob or glob.startswith("#"):
                continue
            ignores, folders_only = not glob.startswith("!"), glob.endswith("/")
            glob = glob.removeprefix("!").removesuffix("/")
            pattern = _Pattern(_translate(glob.removeprefix("/")), ignores, folders_only, "/" in glob)
            self._patterns.insert(0, pattern)
            if pattern.anchored:
                paths.append(pattern.regex)
            elif re.search(r"[*?\[\\]", glob.removeprefix("*")):
                other_names.append(pattern.regex)
            elif glob.startswith("*"):
                suffixes.append(glob[1:])
            else:
                names.add(glob)
        self._names, self._suffixes = names, tuple(suffixes)
        self._any_name = re.compile("|".join(other_names), re.DOTALL).fullmatch
        self._any_path = re.compile("|".join(paths), re.DOTALL).fullmatch
        self._compiled: dict[str, re.Pattern[str]] = {}

    def verdict(self, path: str, name: str, is_folder: bool) -> bool | None:
        """Whether the last pattern to match this very path ignores it; None if none matches."""
        # Most paths match nothing, and this finds that out in one pass.
        if (
            name in self._names
            or name.endswith(self._suffixes)
            or self._any_name(name)
            or self._any_path(path)
        ):
            for regex, ignores, folders_only, anchored in self._patterns:
                if regex not in self._compiled:
                    self._compiled[regex] = re.compile(regex, re.DOTALL)
                if (is_folder or not folders_only) and self._compiled[regex].fullmatch(
                    path if anchored else name
                ):
                    return ignores
        return None

    def covers(self, path: str) -> bool:
        """Whether the patterns match a file, or a folder that it lies in."""
        names = path.split("/")
        return any(
            self.verdict("/".join(names[:depth]), name, depth < len(names))
            for depth, name in enumerate(names, 1)
        )


@lru_cache(maxsize=1024)
def parse_patterns(text: str) -> Patterns:
    return Patterns(text)


def _translate(glob: str) -> str:
    # Atomic groups keep a pattern with many stars from taking exponential time.
    stretches: list[list[str]] = [[]]
    segments = glob.split("/")
    for index, segment in enumerate(segments):
        is_last = index == len(segments) - 1
        if len(segment) < 2 or segment.strip("*"):
            stretches[-1].append(_translate_name(segment) + ("" if is_last else "/"))
        else:
            stretches.append(["[^/]+"] if is_last else [])
    return _join_with_gaps(["".join(stretch) for stretch in stretches], "(?:[^/]+/)*")


def _translate_name(glob: str) -> str:
    stretches = [""]
    for token in _TOKEN.findall(glob):
        if token.startswith("*"):
            stretches.append("")
        elif token in ("[", "\\"):
            return _NEVER
        else:
            stretches[-1] += (
                "[^/]" if token == "?" else _class(token) if token[0] == "[" else re.escape(token[-1])
            )
    return _join_with_gaps(stretches, "[^/]*")


def _join_with_gaps(stretches: list[str], gap: str) -> str:
    if len(stretches) == 1:
        return stretches[0]
    return stretches[0] + "".join(f"(?>{gap}?{middle})" for middle in stretches[1:-1]) + gap + stretches[-1]


def _class(token: str) -> str:
    negated = token[1] in "!^"
    members = ""
    for name, first, last in _MEMBER.findall(token[1 + negated : -1]):
        if name and name not in _CLASSES:
            return _NEVER
        members += (
            _CLASSES[name] if name else re.escape(first) + (f"-{re.escape(last)}" if last > first else "")
        )
    return f"(?!/)[{'^' * negated}{members}]"
