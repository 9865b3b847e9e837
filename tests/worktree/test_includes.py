"""An `include` pattern that can never match is reported."""

import json
import subprocess

import pytest

from hutch_ls import Workspace
from tests.support import paths, write

DEAD = ["private/.env", "private/**", "**/private/*.pem", "node_modules/", ".git/config", "secret"]
DEAD += ["./local.ini", "../a", "~/a", "conf\\local.ini", "[a", "", "#a"]
ALIVE = ["local.ini", "*.ini", "conf/local.ini", "not/there/yet", "build/", "build/a", "top", "!x", ".env"]


@pytest.fixture(autouse=True)
def project(root):
    rules = {".gitignore": "private/\nbuild/\n*.ini\n", ".hutchignore": "secret\n/top\n.env\n"}
    write(root, rules | {".hutch.toml": f"include = {json.dumps(DEAD + ALIVE)}"})


def test_only_the_dead_patterns_are_listed(root):
    with Workspace(root) as workspace:
        assert paths(workspace.status().dead_includes) == DEAD


@pytest.mark.parametrize("command", ["status", "doctor"])
def test_the_command_names_the_pattern_and_the_way_out(root, command):
    said = subprocess.run(["hutch", command], cwd=root, capture_output=True, text=True).stdout
    assert "private/.env" in said and "git ignores all of private/, so include that folder itself" in said
