"""Every call that changes the workspace."""

import os
import stat
from collections.abc import Iterable

from hutch_ls.worktree import system
from hutch_ls.worktree.writing.attributes import copy_attributes


def create_file(file: str, pieces: Iterable[bytes], mode: int, like: os.stat_result, old: str) -> None:
    """Durable on return. It gets the owner of `like`, and the attributes of `old` if `like` is a file's."""
    with open(os.open(file, system.CREATE_FLAGS, 0o600), "wb") as stream:
        for piece in pieces:
            stream.write(piece)
        stream.flush()
        system.give_owner(file, like)
        if stat.S_ISREG(like.st_mode):
            copy_attributes(old, file)
        os.chmod(file, mode)
        system.sync_file(stream.fileno())


def rewrite_file(file: str, data: bytes, mode: int) -> None:
    """In place, and so not at one stroke. Durable on return."""
    if not os.access(file, os.W_OK):
        os.chmod(file, stat.S_IMODE(os.lstat(file).st_mode) | stat.S_IWUSR)
    with open(os.open(file, system.REWRITE_FLAGS), "wb") as stream:
        stream.write(data)
        stream.truncate()
        if stat.S_IMODE(os.fstat(stream.fileno()).st_mode) != mode:
            os.chmod(file, mode)
        system.sync_file(stream.fileno())


def create_link(file: str, target: bytes, like: os.stat_result) -> None:
    os.symlink(os.fsdecode(target), file)
    system.give_owner(file, like)


def add_name(file: str, name: str) -> None:
    os.link(file, name)


def create_folder(folder: str, mode: int) -> None:
    os.mkdir(folder, mode)
    system.give_owner(folder, os.stat(os.path.dirname(folder)))


def replace(temporary: str, file: str) -> None:
    with system.removable(file):
        os.replace(temporary, file)


def remove_file(file: str) -> None:
    with system.removable(file):
        os.unlink(file)


def remove_folder(folder: str) -> None:
    os.rmdir(folder)


def set_mode(file: str, mode: int) -> None:
    os.chmod(file, mode)


def sync_folder(folder: str) -> None:
    system.sync_folder(folder)
