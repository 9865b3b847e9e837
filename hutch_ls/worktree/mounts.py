"""What kind of file system holds a folder."""

import os
import re
import subprocess
import sys
from contextlib import suppress

_NETWORK = re.compile(
    r"(fuse\.)?(nfs\d?|cifs|smb\w*|afs|afpfs|9p|ceph(-fuse)?|glusterfs|lustre|gpfs|beegfs|ocfs2|gfs2"
    r"|sshfs|rclone|s3fs|gcsfuse|juicefs|davfs|webdav|vboxsf|vmhgfs-fuse|prl_fs|virtiofs)"
)
_LOCAL = re.compile(r"ext[234]|xfs|btrfs|f2fs|zfs|bcachefs|tmpfs|ramfs|overlay|apfs|hfs")


def network_kind(folder: str) -> str | None:
    """Such as `nfs4`, if another machine serves the folder, which need not exist yet."""
    real = os.path.join(os.path.realpath(folder), "")
    if sys.platform == "win32":
        return "smb" if real.startswith("\\\\") else None  # A mapped drive resolves to its share.
    kinds = mounted()
    holder = max((place for place in kinds if real.startswith(os.path.join(place, ""))), key=len, default="")
    return kinds[holder] if _NETWORK.fullmatch(kinds.get(holder, "")) else None


def is_local(root: str) -> bool:
    """Whether every write under a folder passes through this kernel, in what is mounted inside it too."""
    if sys.platform == "win32":
        return not network_kind(root)
    inside = os.path.join(root, "")
    kinds = {os.path.join(place, ""): kind for place, kind in mounted().items()}
    holder = max(filter(inside.startswith, kinds), key=len, default=None)
    return holder is not None and all(
        _LOCAL.fullmatch(kind) for place, kind in kinds.items() if place == holder or place.startswith(inside)
    )


def mounted() -> dict[str, str]:
    """The kind of file system at each mount point."""
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform != "linux":
            listed = subprocess.run(["/sbin/mount"], capture_output=True, timeout=5).stdout
            return dict(re.findall(r"(?m) on (/.*) \((\w+)[^(]*$", os.fsdecode(listed)))
        with open("/proc/self/mounts", errors="surrogateescape") as mounts:
            rows = [line.split(" ")[1:3] for line in mounts]
        return {re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), at): kind for at, kind in rows}
    return {}
