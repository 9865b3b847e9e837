"""Made format-1.db: `python -m tests.reliability.formats.make_format_1`.

That file stands for the stores that people have. Do not make it again to get a test to pass: a change of
schema needs a new format number, a migration, and a file of its own.
"""

import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from hutch_ls import Workspace, places
from tests.reliability.rig.images import lay

STORE = Path(__file__).with_name("format-1.db")
LINES = b"".join(b"line %d\n" % number for number in range(500))
TALK = [{"role": "user", "content": "Add a header"}, {"role": "assistant", "content": "Done ✓"}]

START = {
    "a.txt": (0o100644, LINES),
    "large.bin": (0o100600, bytes(5 << 20)),
    "link": (0o120777, "a.txt"),
    "tools": (0o40750, None),
    "tools/run.sh": (0o100755, b"true\r\n"),
    "caf\udce9": (0o100644, b"caf\xe9"),
}
FIRST = START | {"a.txt": (0o100644, b"header\n" + LINES)}
EDITED = FIRST | {"a.txt": (0o100644, b"header\n" + LINES + b"the person's\n")}
SECOND = {"a.txt": EDITED["a.txt"], "new.txt": (0o100644, b"new\n")}


def record(root):
    """Two turns, an undo and its redo, and then an undo that was interrupted before its first write."""
    lay(root, START)
    with Workspace(root) as workspace:
        workspace.save("start")
        workspace.begin_turn("s", prompt="Add a header", agent="test", conversation=[], reports_actions=True)
        workspace.begin_action("s", tool="edit", paths=["a.txt"])
        lay(root, FIRST)
        workspace.end_action("s")
        workspace.end_turn("s", conversation=TALK)
        lay(root, EDITED)
        workspace.begin_turn("s", prompt="Tidy up", conversation=TALK)
        lay(root, SECOND)
        workspace.end_turn("s")
        workspace.set_handoff("s", task="Headers")
        workspace.undo()
        workspace.redo()

    def interrupt(label, done, total):
        if label == "Restore":
            raise KeyboardInterrupt

    with Workspace(root, progress=interrupt) as workspace, suppress(KeyboardInterrupt):
        workspace.undo()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, HUTCH_HOME=os.path.join(scratch, "hutch"))
        (root := Path(scratch).resolve() / "project").mkdir()
        record(root)
        file = Path(places.store_folder(str(root))) / places.DATABASE
        with closing(sqlite3.connect(file, isolation_level=None)) as connection:
            connection.execute("""UPDATE meta SET value = '"/project"' WHERE key = 'root'""")
            connection.execute("VACUUM")
        assert os.fsencode(scratch) not in file.read_bytes()
        STORE.write_bytes(file.read_bytes())


if __name__ == "__main__":
    main()
