"""A file's diff in the form that `git apply` takes."""

import base64
import hashlib
import os
import zlib

from hutch_ls.model.diffs import FileDiff
from hutch_ls.text.diff import Run, changed_runs, split_lines

_CONTEXT = 3
_LINK = "120000"
_LENGTH_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def git_patch(diff: FileDiff) -> bytes:
    """Empty where git would see no change, as between two modes that are both not executable.

    So is that of a renamed file's old name, since the new name's patch has the whole rename.
    """
    if diff.is_old_name:
        return b""
    old_mode, new_mode = _git_mode(diff.old_mode), _git_mode(diff.new_mode)
    old, new = diff.old_data or b"", diff.new_data or b""
    source = diff.renamed_from or diff.path
    if old_mode and new_mode and (old_mode == _LINK) != (new_mode == _LINK):
        text = _patch(source, source, old_mode, old, None, b"")
        text += _patch(diff.path, diff.path, None, b"", new_mode, new)
    else:
        text = _patch(source, diff.path, old_mode, old, new_mode, new)
    return text.encode("latin-1")


def _git_mode(mode: str | None) -> str | None:
    if mode is None:
        return None
    return _LINK if mode.startswith("12") else "100755" if int(mode, 8) & 0o100 else "100644"


def _patch(source: str, path: str, old_mode: str | None, old: bytes, new_mode: str | None, new: bytes) -> str:
    if (source, old_mode, old) == (path, new_mode, new):
        return ""
    old_name, new_name = _quote("a/" + source), _quote("b/" + path)
    text = f"diff --git {old_name} {new_name}\n"
    if old_mode is None:
        text += f"new file mode {new_mode}\n"
    elif new_mode is None:
        text += f"deleted file mode {old_mode}\n"
    elif old_mode != new_mode:
        text += f"old mode {old_mode}\nnew mode {new_mode}\n"
    if source != path:
        text += f"rename from {_quote(source)}\nrename to {_quote(path)}\n"
    if old == new:
        return text
    if b"\0" in old or b"\0" in new:
        text += f"index {_blob_id(old_mode, old)}..{_blob_id(new_mode, new)}\n"
        return text + "GIT binary patch\n" + _literal(new) + _literal(old)
    tab = "\t" if " " in source + path else ""
    text += f"--- {old_name + tab if old_mode else '/dev/null'}\n"
    text += f"+++ {new_name + tab if new_mode else '/dev/null'}\n"
    return text + _unified(split_lines(old.decode("latin-1")), split_lines(new.decode("latin-1")))


def _unified(old: list[str], new: list[str]) -> str:
    groups: list[list[Run]] = []
    for run in changed_runs(old, new):
        if not groups or run.start - groups[-1][-1].end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(run)
    lines = []
    for group in groups:
        first, last = group[0], group[-1]
        above, below = min(_CONTEXT, first.start), min(_CONTEXT, len(old) - last.end)
        old_range = _range(first.start - above, last.end + below)
        lines.append(f"@@ -{old_range} +{_range(first.new_start - above, last.new_end + below)} @@\n")
        at = first.start - above
        for run in group:
            lines += [" " + line for line in old[at : run.start]]
            lines += ["-" + line for line in old[run.start : run.end]]
            lines += ["+" + line for line in new[run.new_start : run.new_end]]
            at = run.end
        lines += [" " + line for line in old[at : at + below]]
    return "".join(
        line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines
    )


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


def _quote(name: str) -> str:
    spelled = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}"
        for byte in os.fsencode(name)
    )
    return name if spelled == name else f'"{spelled}"'


def _blob_id(mode: str | None, data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest() if mode else "0" * 40


def _literal(data: bytes) -> str:
    packed = zlib.compress(data)
    rows = (packed[at : at + 52] for at in range(0, len(packed), 52))
    lines = (_LENGTH_LETTERS[len(row) - 1] + base64.b85encode(row, pad=True).decode() + "\n" for row in rows)
    return f"literal {len(data)}\n{''.join(lines)}\n"
