import os
import subprocess
import sys

from tests.reliability.rig.subject import CHECKOUT


def test_a_really_full_file_system(base, long, counts):
    namespace = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    script = [sys.executable, "-m", "tests.reliability.rig.full_disk", base, "1" if long else "9"]
    done = subprocess.run([*namespace, *script], cwd=CHECKOUT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    counts["refusals on a really full file system"] += int(done.stdout)
