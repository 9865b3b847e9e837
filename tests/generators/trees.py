"""Random file operations, on so few names that they keep running into one another."""

import os
import shutil
from contextlib import suppress

from hypothesis import strategies as st


def operations(names, contents):
    paths = st.lists(st.sampled_from(names), min_size=1, max_size=3).map("/".join)
    return st.one_of(
        st.tuples(st.just("put"), paths, contents),
        st.tuples(st.just("put"), paths, contents.map(bytes)),
        st.tuples(st.just("overwrite"), st.integers(0, 9), contents),
        st.tuples(st.just("fill"), paths, contents),
        st.tuples(st.just("folder"), paths),
        st.tuples(st.just("link"), paths, st.sampled_from([*names, "..", "nowhere"])),
        st.tuples(st.just("remove"), st.integers(0, 19)),
        st.tuples(st.just("move"), st.integers(0, 19), paths),
        st.tuples(st.just("swap"), st.integers(0, 19), st.integers(0, 19)),
        st.tuples(st.just("chmod"), st.integers(0, 19), st.sampled_from([0o700, 0o755, 0o775])),
    )


class Tree:
    """A number stands for one of the paths that exist. Nothing is done through a link."""

    def __init__(self, root):
        self.root = root

    def apply(self, operations):
        for name, *arguments in operations:
            getattr(self, name)(*arguments)

    def put(self, path, content):
        file = self.root / path
        if file.is_symlink() or not file.is_file() or file.resolve() != file:
            self._clear(path)
        file.write_bytes(content)

    def overwrite(self, pick, content):
        """In place, and with the old time put back."""
        for file in self._existing(pick, lambda path: path.is_file() and not path.is_symlink()):
            status = file.stat()
            file.write_bytes(content)
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    def fill(self, path, content):
        for inner in ("a", "b/a", "b/b/b/a"):
            self.put(f"{path}/{inner}", content)

    def folder(self, path):
        self._clear(path).mkdir()

    def link(self, path, target):
        self._clear(path).symlink_to(target)

    def pipe(self, path):
        os.mkfifo(self._clear(path))

    def remove(self, pick):
        for path in self._existing(pick):
            self._clear(path.relative_to(self.root))

    def move(self, pick, path):
        target = self.root / path
        for source in self._existing(pick):
            if not (source.is_relative_to(target) or target.is_relative_to(source)):
                source.rename(self._clear(path))

    def swap(self, pick, other_pick):
        """By way of a place outside the root."""
        for one, other in zip(self._existing(pick), self._existing(other_pick), strict=True):
            if not (one.is_relative_to(other) or other.is_relative_to(one)):
                aside = one.rename(self.root.parent / "aside")
                other.rename(one)
                aside.rename(other)

    def chmod(self, pick, mode):
        for path in self._existing(pick, lambda path: not path.is_symlink()):
            path.chmod(mode)

    def _existing(self, pick, fits=lambda path: True):
        paths = sorted(path for path in self.root.rglob("*") if ".git" not in path.parts and fits(path))
        return [paths[pick % len(paths)]] if paths else []

    def _clear(self, path):
        """Make the folders that lead to a path, and remove what is there."""
        file = self.root / path
        for folder in reversed(file.relative_to(self.root).parents):
            if (self.root / folder).is_symlink() or not (self.root / folder).is_dir():
                (self.root / folder).unlink(missing_ok=True)
                (self.root / folder).mkdir()
        if file.is_dir() and not file.is_symlink():
            shutil.rmtree(file)
        with suppress(FileNotFoundError):
            file.unlink()
        return file
