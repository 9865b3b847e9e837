"""The mishaps that the system's own watcher is put through. It cannot hear what `meanwhile` does."""

from pathlib import Path

from tests.systems import WINDOWS, WINE

if WINDOWS:
    import _winapi

    from hutch_ls.worktree.watch import windows


def own_backend(monkeypatch):
    return Windows(monkeypatch) if WINDOWS else Inotify()


class Backend:
    def restart(self, pair, meanwhile):
        pair.watching.close()
        meanwhile()
        pair.reopen()

    def has_just_lost_track(self):
        return False

    def after(self, pair, operations):
        pass


class Inotify(Backend):
    def overflow(self, root, meanwhile):
        # The kernel folds repeats of one event, so two files take turns.
        files = [root / "flood 1", root / "flood 2"]
        for file in files:
            file.touch()
        for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
            files[number % 2].chmod(0o644)
        for file in files:
            file.unlink()
        meanwhile()


class Windows(Backend):
    """Wine has two faults that Windows has not, and this makes up for them."""

    def __init__(self, monkeypatch):
        monkeypatch.setenv("HUTCH_WATCHER", "windows")
        monkeypatch.setattr(windows, "BUFFER_BYTES", 1 << 16)
        watch = windows.DirectoryChanges.watch

        def open_and_watch(changes, folder):
            """Wine hears nothing from a folder that was there before, until something opens it."""
            path = str(Path(changes._sieve._root, folder))
            _winapi.CloseHandle(_winapi.CreateFile(path, 1, 7, 0, _winapi.OPEN_EXISTING, 0x42000000, 0))
            watch(changes, folder)

        if WINE:
            monkeypatch.setattr(windows.DirectoryChanges, "watch", open_and_watch)

    def overflow(self, root, meanwhile):
        for number in range(windows.BUFFER_BYTES // 400):
            (file := root / f"{number:0120}").touch()
            file.unlink()
        meanwhile()

    def after(self, pair, operations):
        """Wine goes on reporting a folder that was moved under its old name."""
        if WINE and any(name in ("move", "swap") for name, *_ in operations):
            pair.reopen()
            pair.checkpoint()
