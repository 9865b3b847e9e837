"""A project's hook lines in cmd. `.ci/windows` runs this under Wine."""

import json
import os
import subprocess
import sys

import pytest

from tests.agents.hooks import AGENTS_WAIT, turns
from tests.agents.test_shells import PROMPT, installed, prompt
from tests.support import tree

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="cmd is Windows' shell")


def run(line, root, payload, **variables):
    """As Node and Rust programs start it."""
    command = f'{os.environ["COMSPEC"]} /d /s /c "{line}"'
    data, env, before = json.dumps(payload).encode(), os.environ | variables, tree(root)
    done = subprocess.run(command, input=data, cwd=root, env=env, capture_output=True, timeout=AGENTS_WAIT)
    assert (done.returncode, done.stderr, tree(root)) == (0, b"", before)
    return done.stdout.strip()


@pytest.mark.parametrize(("agent", "event"), [("codex", ""), ("cursor", ""), ("claude", "PreToolUse")])
def test_a_projects_line_records_and_is_harmless_without_hutch(root, agent, event):
    """One for each form that a line has."""
    [line] = installed(agent, root, event)
    assert line.startswith("hutch-hook ")
    assert run(line, root, prompt(agent, root), PATH=os.path.dirname(os.environ["COMSPEC"])) == b""
    assert run(line, root, prompt(agent, root)) == (b"{}" if agent == "cursor" else b"")
    assert turns(root) == [(PROMPT, "open", "", "")]
