"""Every call that changes the workspace."""

import os
from collections.abc import Iterable

from hutch_ls.worktree import system


def create_file(file: str, pieces: Iterable[bytes], mode: int, like: os.stat_result) -> None:
    """A new file, durable on return, with the owner of `like`."""
    with open(os.open(file, system.CREATE_FLAGS, 0o600), "wb") as stream:
        for piece in pieces:
            stream.write(piece)
        stream.flush()
        system.give_owner(file, like)
        os.chmod(file, mode)
        os.fsync(stream.fileno())


def create_link(file: str, target: bytes, like: os.stat_result) -> None:
    os.symlink(os.fsdecode(target), file)
    system.give_owner(file, like)


def create_folder(folder: str, mode: int) -> None:
    os.mkdir(folder, mode)
    system.give_owner(folder, os.stat(os.path.dirname(folder)))


def replace(temporary: str, file: str) -> None:
    system.allow_removal(file)
    os.replace(temporary, file)


def remove_file(file: str) -> None:
    system.allow_removal(file)
    os.unlink(file)


def remove_folder(folder: str) -> None:
    os.rmdir(folder)


def set_mode(file: str, mode: int) -> None:
    os.chmod(file, mode)


def sync_folder(folder: str) -> None:
    system.sync_folder(folder)
