"""The files that an edit tool names. No paths means that it may write anywhere, which is always safe."""

import os

from hutch_ls.agents.payload import Payload, items, text

MAX_PATHS = 1000
MAX_PATH_LENGTH = 4096
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def named_paths(arguments: Payload, folder: str) -> list[str]:
    """Absolute. If any one is unusable, none is given: a partial list would hide a change."""
    edits = [arguments, *(edit for edit in items(arguments, "replacements") if isinstance(edit, dict))]
    names = [name for edit in edits if (name := text(edit, *_PATH_KEYS))]
    names = list(dict.fromkeys(names or patch_paths(text(arguments, *_PATCH_KEYS))))
    if len(names) > MAX_PATHS or not all(map(is_path, [folder, *names])):
        return []
    return [os.path.join(folder, name) for name in names]


def patch_paths(patch: str) -> list[str]:
    """Of a patch in the format of Codex's `apply_patch`; both names of a moved file."""
    headers = (line for line in patch.split("\n") if line.lstrip(" \t").startswith(_PATCH_HEADERS))
    return [header.partition(":")[2].strip() for header in headers]


def is_path(name: str) -> bool:
    try:
        return 0 < len(name) <= MAX_PATH_LENGTH and b"\0" not in os.fsencode(name)
    except UnicodeError:
        return False
