"""Changes to other programs' files: planned as values, then written whole or not at all."""

import os
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hutch_ls.model.errors import HutchError

_MAX_BYTES = 4 << 20


@dataclass(frozen=True)
class Edit:
    """None where the file is absent."""

    file: Path
    old: str | None
    new: str | None


def read(file: Path) -> str | None:
    """Line ends and a BOM are kept."""
    if not file.exists():
        return None
    if not file.is_file() or file.stat().st_size > _MAX_BYTES:
        raise HutchError("bad-config", f"{file} is not a file of at most 4 MiB.", "Move it out of the way.")
    try:
        return file.read_bytes().decode()
    except UnicodeError:
        raise HutchError("bad-config", f"{file} is not UTF-8 text.", "Save it as UTF-8.") from None


def apply(edit: Edit) -> None:
    if read(edit.file) != edit.old:
        raise HutchError("busy", f"{edit.file} changed just now.", "Run the command again.")
    if edit.new is None:
        edit.file.unlink(missing_ok=True)
        return
    # People keep their settings in a repository of their own, and link to them.
    file = edit.file.resolve()
    if edit.old is not None and not os.access(file, os.W_OK):
        raise HutchError(
            "read-only", f"{file} is read-only.", "`--dry-run` shows the change to make by hand."
        )
    file.parent.mkdir(parents=True, exist_ok=True)
    scratch = file.with_name(f".{file.name}.{uuid.uuid4().hex[:8]}")
    try:
        with scratch.open("xb") as stream:
            if edit.old is not None:
                shutil.copymode(file, scratch)
            stream.write(edit.new.encode())
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(file)
    except OSError as error:
        raise HutchError("io", f"Cannot write {file}: {error.strerror}.", "It is as it was.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()
