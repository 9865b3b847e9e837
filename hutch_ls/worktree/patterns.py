"""The patterns of one ignore file, matched as git matches them."""

import re
import string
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
_MEMBER = r"(?s:\[:([^\]]{0,32}):\]|(\\.|[^\\])(?:-(\\.|[^\]\\]))?)"
_TOKEN = rf"(?s)\\.|\*+|\[[!^]?+(?>{_MEMBER})(?:(?!\]){_MEMBER})*+\]|."
_NEVER = "(?!)"
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)  # Git folds no other letters.


class _Pattern(NamedTuple):
    glob: str
    clue: str
    """Text that every match holds."""
    ignores: bool
    folders_only: bool
    anchored: bool


class Patterns:
    """Most paths hold no pattern's clue, and most patterns are never compiled."""

    def __init__(self, text: str, ignores_case: bool = False) -> None:
        self.ignores_case = ignores_case
        self._patterns: list[_Pattern] = []
        wholes, starts, ends, middles = (set[str]() for _ in range(4))
        for line in _bytewise(text.removeprefix("\ufeff")).split("\n"):
            line = line.removesuffix("\r").partition("\0")[0]
            bare = line.rstrip(" ")
            escapes_space = bare != line and (len(bare) - len(bare.rstrip("\\"))) % 2
            glob = bare + " " if escapes_space else bare
            if not glob or glob.startswith("#"):
                continue
            ignores, folders_only = not glob.startswith("!"), glob.endswith("/")
            glob = glob.removeprefix("!").removesuffix("/")
            glob, anchored = glob.removeprefix("/"), "/" in glob
            literals = _literals(glob.translate(_LOWER) if ignores_case else glob)
            clue = max(literals, key=len)
            self._patterns.append(_Pattern(glob, clue, ignores, folders_only, anchored))
            if len(literals) == 1:
                wholes.add(clue)
            else:
                (starts if clue == literals[0] else ends if clue == literals[-1] else middles).add(clue)
        self._wholes, self._starts, self._ends, self._middles = wholes, tuple(starts), tuple(ends), middles
        self._compiled: dict[str, re.Pattern[str]] = {}

    def verdict(self, path: str, name: str, is_folder: bool) -> bool | None:
        """Whether the last pattern to match this very path ignores it; None if none matches."""
        if not path.isascii():
            path, name = _bytewise(path), _bytewise(name)
        if self.ignores_case:
            path, name = path.translate(_LOWER), name.translate(_LOWER)
        if not (
            name in self._wholes
            or path in self._wholes
            or path.endswith(self._ends)
            or name.startswith(self._starts)
            or path.startswith(self._starts)
            or any(map(path.__contains__, self._middles))
        ):
            return None
        for glob, clue, ignores, folders_only, anchored in reversed(self._patterns):
            subject = path if anchored else name
            if clue in subject and (is_folder or not folders_only):
                if glob not in self._compiled:
                    self._compiled[glob] = re.compile(_translate(glob, self.ignores_case), re.DOTALL)
                if self._compiled[glob].fullmatch(subject):
                    return ignores
        return None

    def covers(self, path: str, is_folder: bool = False) -> bool:
        """Whether the patterns match a path, or a folder that it lies in."""
        names = path.split("/")
        return any(
            self.verdict("/".join(names[:depth]), name, is_folder or depth < len(names))
            for depth, name in enumerate(names, 1)
        )


@lru_cache(maxsize=1024)
def parse_patterns(text: str, ignores_case: bool = False) -> Patterns:
    return Patterns(text, ignores_case)


def glob_matches(glob: str, text: str, *, ignores_case: bool = False) -> bool:
    """Whether one glob matches the whole of a text, which may have empty names, as `/a` and `a://b` have."""
    expression = _translate(_bytewise(glob), ignores_case, name="[^/]*")
    text = _bytewise(text)
    return bool(re.fullmatch(expression, text.translate(_LOWER) if ignores_case else text, re.DOTALL))


def is_well_formed(glob: str) -> bool:
    return _NEVER not in _translate(_bytewise(glob), False)


def _bytewise(text: str) -> str:
    """A character for each byte, since to git `?` and `[...]` match one byte."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("latin-1")
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogatepass").decode("latin-1")


def _literals(glob: str) -> list[str]:
    """The plain stretches around its wildcards. All from the first `[` to the last `]` counts as one."""
    head, bracket, rest = glob.partition("[")
    outline = f"{head}**{rest.rpartition(']')[2]}" if bracket else glob
    # A `**` can swallow the slash beside it.
    return [literal.strip("/") for literal in re.split(r"(?s)[*?\[]|\\.?", outline)]


def _translate(glob: str, ignores_case: bool, name: str = "[^/]+") -> str:
    segments: list[list[str]] = [[]]
    for token in (match[0] for match in re.finditer(_TOKEN, glob)):
        if token in ("[", "\\"):
            return _NEVER
        if token == "\\/" and _spans_folders(segments[-1]):
            segments.append(["*"])  # Before an escaped slash, `**` stands for at least one folder.
        if token in ("/", "\\/"):
            segments.append([])
        else:
            segments[-1].append(token)
    stretches: list[list[str]] = [[]]
    for index, segment in enumerate(segments):
        is_last = index == len(segments) - 1
        if _spans_folders(segment):
            stretches.append([name] if is_last else [])
        else:
            stretches[-1].append(_translate_name(segment, ignores_case) + ("" if is_last else "/"))
    return _join_with_gaps(["".join(stretch) for stretch in stretches], f"(?:{name}/)*")


def _spans_folders(tokens: list[str]) -> bool:
    return len(tokens) == 1 and tokens[0].startswith("**")


def _translate_name(tokens: list[str], ignores_case: bool) -> str:
    stretches: list[list[str]] = [[]]
    for token in tokens:
        if token.startswith("*"):
            stretches.append([])
        elif token[0] == "[":
            stretches[-1].append(_class(token, ignores_case))
        else:
            # Git does not fold an escaped letter, nor one that stands alone in a class.
            letter = token.translate(_LOWER) if ignores_case and len(token) == 1 else token[-1]
            stretches[-1].append("[^/]" if token == "?" else re.escape(letter))
    return _join_with_gaps(["".join(stretch) for stretch in stretches], "[^/]*")


def _join_with_gaps(stretches: list[str], gap: str) -> str:
    if len(stretches) == 1:
        return stretches[0]
    # Atomic groups keep a pattern with many stars from taking exponential time.
    return stretches[0] + "".join(f"(?>{gap}?{middle})" for middle in stretches[1:-1]) + gap + stretches[-1]


def _class(token: str, ignores_case: bool) -> str:
    negated = token[1] in "!^"
    members = []
    for name, first, last in re.findall(_MEMBER, token[1 + negated : -1]):
        if first:
            first, last = first[-1], last[-1:]
            members.append(re.escape(first) + (f"-{re.escape(last)}" if last > first else ""))
            if ignores_case:
                members += [letter.lower() for letter in string.ascii_uppercase if first <= letter <= last]
        elif name in _CLASSES:
            members.append(_CLASSES["alpha" if ignores_case and name == "upper" else name])
        else:
            return _NEVER
    return f"(?!/)[{'^' * negated}{''.join(members)}]"
