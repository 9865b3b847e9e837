"""Finds the dependency folders through which a command in a scratch copy can reach the real files.

Old tests then run on today's code, and the turn that added a test is blamed for a later one's fault.
"""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

_SITES = ("lib/python*/site-packages", "Lib/site-packages")


def leading_back(root: str, folders: Collection[str]) -> list[str]:
    def is_source(target: Path) -> bool:
        return target.is_relative_to(root) and not any(target.is_relative_to(Path(root, f)) for f in folders)

    return sorted(folder for folder in folders if any(map(is_source, _targets(Path(root, folder)))))


def _targets(folder: Path) -> Iterator[Path]:
    """Of a workspace's packages in `node_modules`, and of editable installs in a Python environment."""
    from urllib.request import url2pathname  # noqa: PLC0415 (it would add a tenth to every command's start)

    yield from (Path(os.path.realpath(each)) for name in ("*", "@*/*") for each in folder.glob(name))
    for file in (file for site in _SITES for file in folder.glob(f"{site}/*.dist-info/direct_url.json")):
        with suppress(OSError, ValueError):
            match json.loads(file.read_bytes()):
                case {"url": str(url), "dir_info": {"editable": True}}:
                    yield Path(url2pathname(urlsplit(url).path)).resolve()
