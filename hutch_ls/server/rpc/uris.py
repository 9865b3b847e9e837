"""Between URIs and paths, and how names that are not UTF-8 travel."""

import os
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from pygls.uris import to_fs_path

from hutch_ls.model.errors import HutchError
from hutch_ls.spelling import real_path

_TO_WIRE = dict.fromkeys(range(55296, 57344), 65533) | {0xDC00 + b: 0xEF00 + b for b in range(128, 256)}
_FROM_WIRE = {0xEF00 + byte: 0xDC00 + byte for byte in range(128, 256)}
_VERBATIM_KEYS = ("conversation", "expected", "text", "newText")
_MAX_PATH = 32_768


def path_of(uri: str) -> str | None:
    """None unless it is a local file's URI."""
    found = re.fullmatch(r"file:(?://([^/]*))?(/.*)", uri, re.IGNORECASE | re.DOTALL)
    try:
        if found is None:
            return None
        if sys.platform == "win32":
            path = to_fs_path(uri) or ""
            # pygls lowers the drive's letter, but answers must spell it as the client does.
            if path[1:2] == ":" and found[2][1:2].lower() == path[0]:
                path = found[2][1] + path[1:]
        else:
            path = "" if found[1] not in (None, "", "localhost") else os.fsdecode(unquote_to_bytes(found[2]))
    except ValueError:
        return None
    return path if _is_path(path) else None


def uri_of(path: str) -> str:
    return Path(path).as_uri()


def given_path(given: str, root: str = "") -> str:
    """A parameter that is a path, relative or absolute, or a URI."""
    path = path_of(given) if re.match("file:/|[a-z][a-z0-9+.-]+://", given, re.IGNORECASE) else given
    if path is None or not _is_path(path):
        raise HutchError("usage", f"{given!r:.200} is not a path.", "Give a path or a `file:` URI.")
    raw = path.translate(_FROM_WIRE)
    return path if raw == path or os.path.lexists(os.path.join(root, path)) else raw


def without_lone_surrogates(value: Any) -> Any:
    if isinstance(value, str):
        return value.translate(_TO_WIRE)
    if isinstance(value, list):
        return [without_lone_surrogates(item) for item in value]
    if isinstance(value, dict):
        return {k: v if k in _VERBATIM_KEYS else without_lone_surrogates(v) for k, v in value.items()}
    return value


def _is_path(path: str) -> bool:
    try:
        return 0 < len(path) <= _MAX_PATH and b"\0" not in os.fsencode(path)
    except UnicodeError:
        return False


def dirty_texts(buffers: object) -> dict[str, str] | None:
    """A plugin's list of buffers by real path; None if it is malformed."""
    if not isinstance(buffers, list):
        return {} if buffers == {} else None
    texts = {}
    for buffer in buffers:
        match buffer:
            case {"uri": str(uri), "text": str(text)}:
                if path := path_of(uri):
                    texts[real_path(path)] = text
            case _:
                return None
    return texts
