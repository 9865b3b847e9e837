"""Reads git's configuration without running git."""

import os
import re

from hutch_ls.worktree.git.gitfiles import Repository, read_text


def exclude_files(repository: Repository | None) -> list[str]:
    """The ignore files that apply besides `.gitignore`, weakest first."""
    shared = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    configs = [os.path.join(shared, "config"), os.path.expanduser("~/.gitconfig")]
    local = []
    if repository:
        configs.append(os.path.join(repository.common_folder, "config"))
        local.append(os.path.join(repository.common_folder, "info", "exclude"))
    named = [value for config in configs for value in config_values(config, "core", "excludesfile")]
    return [os.path.expanduser(named[-1]) if named else os.path.join(shared, "ignore"), *local]


def config_values(file: str, section: str, key: str, depth: int = 0) -> list[str]:
    values = []
    current = ""
    for line in read_text(file).splitlines():
        if header := re.match(r"\s*\[([^\]]*)\]", line):
            current, line = header[1].strip().lower(), line[header.end() :]
        if setting := re.match(r'\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^#;]*))', line):
            name, value = (current, setting[1].lower()), setting[2] or (setting[3] or "").strip()
            if name == (section, key):
                values.append(value)
            elif name == ("include", "path") and depth < 2:
                included = os.path.join(os.path.dirname(file), os.path.expanduser(value))
                values += config_values(included, section, key, depth + 1)
    return values
