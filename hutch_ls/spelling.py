"""One spelling for each path: that of its folders' listings.

macOS and Windows open `Readme.md` when asked for `readme.md`, and macOS takes both Unicode forms of `é` for
one. So a name is put into its listed spelling where it enters, and all else compares names exactly.
Hooks import this, so it stays light.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def real_path(path: "str | os.PathLike[str]") -> str:
    """Absolute, free of links, and spelt as it is listed, as far as it exists."""
    real = os.path.realpath(path)
    return real if sys.platform == "win32" else "/" + Spellings().path("/", real[1:])


def with_listed(root: str, paths: "Iterable[str]") -> list[str]:
    """Sorted: the paths, and the spellings that they have on disk now, as after a change of case."""
    spellings = Spellings()
    return sorted({each for path in paths for each in (path, spellings.path(root, path))})


def folded(name: str) -> str:
    """Equal for the names that some file system takes for one."""
    if name.isascii():
        return name.lower()
    from unicodedata import normalize

    return normalize("NFC", normalize("NFD", name).casefold())


def has_other_spelling(file: str) -> bool:
    """Whether an existing file also answers to its name in another case or Unicode form."""
    folder, name = os.path.split(file)
    others = {os.fsdecode(os.fsencode(name).swapcase())}
    if not name.isascii():
        from unicodedata import normalize

        others |= {name.swapcase(), normalize("NFC", name), normalize("NFD", name)}
    for other in others - {name}:
        try:
            if os.path.samestat(os.lstat(os.path.join(folder, other)), os.lstat(file)):
                return True
        except OSError:
            continue
    return False


class Spellings:
    """It lists a folder at most once, so it serves for one look at the disk."""

    def __init__(self) -> None:
        self._exact: set[str] = set()
        """Folders that tell case apart."""
        self._listings: dict[str, tuple[set[str], dict[str, str]]] = {}

    def path(self, top: str, path: str) -> str:
        """For a path below `top`, with `/` between its names."""
        names = []
        for name in path.split("/"):
            names.append(self.name(top, name))
            top = os.path.join(top, names[-1])
        return "/".join(names)

    def name(self, folder: str, name: str) -> str:
        """The entry that this name opens; the name itself if it opens none."""
        # A volume of macOS that tells case apart still takes both Unicode forms for one.
        if name.isascii() and folder in self._exact:
            return name
        file = os.path.join(folder, name)
        if not os.path.lexists(file):
            return name
        if not has_other_spelling(file):
            if name.isascii() and name != name.swapcase():
                self._exact.add(folder)
            return name
        listed, by_fold = self._listing(folder)
        if name in listed:
            return name
        if sys.platform == "win32" and folded(name) not in by_fold:
            # Such as `SECRET~1.TXT`, or a name with a dot at its end.
            return by_fold.get(folded(os.path.basename(os.path.realpath(file))), name)
        return by_fold.get(folded(name), name)

    def _listing(self, folder: str) -> tuple[set[str], dict[str, str]]:
        if folder not in self._listings:
            try:
                names = os.listdir(folder)
            except OSError:
                names = []
            self._listings[folder] = set(names), {folded(name): name for name in names}
        return self._listings[folder]
