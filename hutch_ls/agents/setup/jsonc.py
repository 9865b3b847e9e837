"""Edit JSON that may hold comments, leaving every other character where it is.

A place is a tuple of keys and indexes. `remove` takes out exactly what `append` put in.
"""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//[^\r\n]*|/\*(?:.*?\*/|.*)', re.DOTALL)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    name: str | int
    start: int
    """Of the key, in an object."""
    value: int
    end: int


def parse(text: str) -> Any:
    """Raises `ValueError`, with the line and column."""
    return json.loads(_without_comments(text))


def append(text: str, place: Place, value: object, key: str | None = None) -> str:
    """Add to the end of the array at `place`, or with a key to the object, laid out like its neighbours."""
    bare = _without_comments(text)
    container = _find(bare, place)
    members = _members(bare, container.value)
    newline = "\r\n" if "\r\n" in text else "\n"
    first_indent = re.search(r'^([ \t]+)"', bare, re.MULTILINE)
    step = first_indent[1] if first_indent else "  "
    outer = _indent_at(bare, container.value)
    is_one_line = "\n" not in text[container.value : container.end]
    indent = _indent_at(bare, members[-1].start) if members else outer + step
    entry = "" if key is None else f"{json.dumps(key)}: "
    if members and is_one_line:
        entry = " " + entry + json.dumps(value, ensure_ascii=False)
    else:
        entry = f"\n{entry}{json.dumps(value, indent=step, ensure_ascii=False)}".replace(
            "\n", newline + indent
        )
    # After any comments, so that each stays beside what it describes.
    at = len(text[: container.end - 1].rstrip())
    if members:
        return f"{text[: members[-1].end]},{text[members[-1].end : at]}{entry}{text[at:]}"
    return text[:at] + entry + (newline + outer if is_one_line else "") + text[at:]


def replace(text: str, place: Place, value: object) -> str:
    member = _find(_without_comments(text), place)
    return text[: member.value] + json.dumps(value, ensure_ascii=False) + text[member.end :]


def remove(text: str, place: Place) -> str:
    """Comments around the member stay, and so do those within it."""
    bare = _without_comments(text)
    container, member = _find(bare, place[:-1]), _find(bare, place)
    members = _members(bare, container.value)
    start = len(text[: member.start].rstrip())
    lead = text[start : member.start]
    comments = [c for c in _STRING_OR_COMMENT.findall(text, member.start, member.end) if c[0] == "/"]
    newline = "\r\n" if "\r\n" in text else "\n"
    kept = "".join(f"{newline}{_indent_at(bare, member.start)}{comment}" for comment in comments)
    # A line comment just before must not swallow what follows.
    if (kept or "\n" in lead) and not re.match(r"[ \t]*,?[ \t]*\r?\n", text[member.end :]):
        kept += newline
    before, after = text[:start] + kept, text[member.end :]
    if member != members[-1]:
        comma = bare.index(",", member.end) - member.end
        return before + after[:comma] + after[comma + 1 :]
    if len(members) > 1:
        comma = bare.index(",", members[-2].end)
        return before[:comma] + before[comma + 1 :] + after
    is_bare = start == container.value + 1 and not kept.strip() and after.lstrip()[0] in "]}"
    return text[:start] + after.lstrip() if is_bare else before + after


def _without_comments(text: str) -> str:
    """Of the same length, so that offsets hold for both."""

    def blank(match: re.Match[str]) -> str:
        is_comment = match[0].startswith("//") or (match[0].startswith("/*") and match[0][2:].endswith("*/"))
        return re.sub(r"[^\r\n]", " ", match[0]) if is_comment else match[0]

    return _STRING_OR_COMMENT.sub(blank, text)


def _find(bare: str, place: Place) -> _Member:
    start = _skip(bare, 0)
    member = _Member("", start, start, len(bare.rstrip()))
    for name in place:
        # Of two equal keys the last counts, as it does for the agent.
        member = [found for found in _members(bare, member.value) if found.name == name][-1]
    return member


def _members(bare: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    at = _skip(bare, opening + 1)
    while bare[at] not in "]}":
        name, value = len(members), at
        if bare[opening] == "{":
            name, after_key = _DECODER.raw_decode(bare, at)
            value = _skip(bare, bare.index(":", after_key) + 1)
        end = _DECODER.raw_decode(bare, value)[1]
        members.append(_Member(name, at, value, end))
        at = _skip(bare, end)
        if bare[at] == ",":
            at = _skip(bare, at + 1)
    return members


def _skip(bare: str, at: int) -> int:
    space = _SPACE.match(bare, at)
    return space.end() if space else at


def _indent_at(bare: str, at: int) -> str:
    line = bare[bare.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
