"""The mishaps that the system's own watcher is put through. It cannot hear what `meanwhile` does."""

from pathlib import Path


class Inotify:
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

    def restart(self, pair, meanwhile):
        pair.watching.close()
        meanwhile()
        pair.reopen()

    def has_just_lost_track(self):
        return False
