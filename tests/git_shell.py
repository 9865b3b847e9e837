"""Runs shell scripts that use git."""

import os
import subprocess

_SETTINGS = {"user.name": "Test", "user.email": "test@example.invalid", "init.defaultBranch": "main"}
# `save` commits everything. `age` makes all that HEAD has logged years old.
_FUNCTIONS = r"""
save() { git add -A; git commit -qm "$1"; }
age() { sed -i -E 's/> [0-9]+ /> 1400000000 /' .git/logs/HEAD; }
"""


def shell(folder, script):
    env = {**os.environ, "GIT_CONFIG_COUNT": str(len(_SETTINGS))}
    for index, (key, value) in enumerate(_SETTINGS.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    done = subprocess.run(
        ["sh", "-ec", _FUNCTIONS + script], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def agent(project, *calls):
    """One turn, with a shell call for each script."""
    project.hutch.begin_turn("s", reports_actions=True)
    for call in calls:
        project.hutch.begin_action("s", tool="sh")
        shell(project.root, call)
        project.hutch.end_action("s")
    project.hutch.end_turn("s")
