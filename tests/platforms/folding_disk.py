"""A stand-in for the file system of macOS: `python folding_disk.py FOLDER MOUNT_POINT`.

It shows the folder through FUSE. Names keep their spelling, and are found in any case and Unicode form.
"""

import os
import sys
from unicodedata import normalize

import mfusepy

_FIELDS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size")


def _key(name):
    return normalize("NFD", normalize("NFD", name).casefold())


class FoldingDisk(mfusepy.Operations):
    use_ns = True

    def __init__(self, folder):
        self._folder = folder

    def _find(self, path):
        found = self._folder
        for name in filter(None, path.split("/")):
            if not os.path.lexists(f"{found}/{name}"):
                name = next((each for each in os.listdir(found) if _key(each) == _key(name)), name)
            found = f"{found}/{name}"
        return found

    def getattr(self, path, fh=None):
        status = os.fstat(fh) if fh else os.lstat(self._find(path))
        times = {f"st_{kind}time": getattr(status, f"st_{kind}time_ns") for kind in "amc"}
        return {field: getattr(status, field) for field in _FIELDS} | times

    def readdir(self, path, fh):
        return [(entry.name, {"st_ino": entry.inode()}, 0) for entry in os.scandir(self._find(path))]

    def rename(self, old, new):
        source, target = self._find(old), self._find(new)
        if source == target:
            target = os.path.join(os.path.dirname(target), os.path.basename(new))
        os.rename(source, target)

    def open(self, path, flags):
        return os.open(self._find(path), flags)

    def create(self, path, mode, flags):
        return os.open(self._find(path), flags, mode)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        os.close(fh)

    def truncate(self, path, length, fh=None):
        os.truncate(fh or self._find(path), length)

    def unlink(self, path):
        os.unlink(self._find(path))

    def mkdir(self, path, mode):
        os.mkdir(self._find(path), mode)

    def rmdir(self, path):
        os.rmdir(self._find(path))

    def mknod(self, path, mode, dev):
        os.mknod(self._find(path), mode, dev)

    def symlink(self, target, source):
        os.symlink(source, self._find(target))

    def readlink(self, path):
        return os.readlink(self._find(path))

    def link(self, target, source):
        os.link(self._find(source), self._find(target), follow_symlinks=False)

    def chmod(self, path, mode):
        os.chmod(self._find(path), mode)

    def chown(self, path, uid, gid):
        os.lchown(self._find(path), uid, gid)

    def utimens(self, path, times=None):
        os.utime(self._find(path), **{"ns": times} if times else {}, follow_symlinks=False)


if __name__ == "__main__":
    os.umask(0)
    # The kernel takes two spellings for two files, so it must remember nothing about either.
    uncached = dict.fromkeys(("entry_timeout", "attr_timeout", "negative_timeout"), 0)
    folder, mount_point = sys.argv[1:]
    options = {"foreground": True, "nothreads": True, "use_ino": True, "hard_remove": True, **uncached}
    mfusepy.FUSE(FoldingDisk(folder), mount_point, **options)
