import subprocess
import sys

PROGRAM = """
import sys
from hutch_ls.cli import main

for command in (["turn", "begin"], ["turn", "end"], ["status"], ["list"], ["undo"], ["review", "--json"]):
    main(command)
print(*sys.modules)
"""


def test_everyday_commands_import_no_large_library_that_they_do_not_use(root):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=root, capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "hutch_ls.workspace" in loaded
    assert not loaded & {"asyncio", "http", "mcp", "pygls", "pygments", "rich", "ssl", "textual"}
