"""The plugins that are Hutch's own files: opencode's, pi's and Neovim's."""

import json
import os
import re
import sys
from pathlib import Path

from hutch_ls.agents.setup.files import Edit, read
from hutch_ls.model.errors import HutchError

_PROGRAM_LINE = re.compile(r'^const PROGRAM = (".*");', re.MULTILINE)
_NVIM_FOLDERS = ("lua", "plugin", "doc", "lsp", "ftplugin", "syntax")
_NVIM_RECEIPT = ".installed-by-hutch"


def add_agent_plugin(agent: str, file: Path, program: str) -> Edit:
    old = read(file)
    if old is not None and plugin_program(agent, file) is None:
        raise HutchError("bad-config", f"{file} was not written by Hutch.", "Give that file another name.")
    source = Path(__file__).with_name(f"{agent}.js").read_text(encoding="utf-8")
    return Edit(file, old, _PROGRAM_LINE.sub(lambda _: f"const PROGRAM = {json.dumps(program)};", source))


def remove_agent_plugin(agent: str, file: Path) -> Edit:
    return Edit(file, read(file), None if plugin_program(agent, file) else read(file))


def plugin_program(agent: str, file: Path) -> str | None:
    text = read(file) or ""
    line = _PROGRAM_LINE.search(text)
    try:
        return str(json.loads(line[1])) if line and f"`hutch install {agent}`" in text else None
    except ValueError:
        return None


def nvim_data_folder() -> Path:
    name = os.environ.get("NVIM_APPNAME") or "nvim"
    usual = ".local/share"
    if sys.platform == "win32":
        name, usual = f"{name}-data", "AppData/Local"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / usual, name)


def nvim_plugin_folder() -> Path:
    return nvim_data_folder() / "site" / "pack" / "hutch" / "start" / "hutch"


def has_nvim_plugin() -> bool:
    return (nvim_plugin_folder() / _NVIM_RECEIPT).is_file()


def add_nvim_plugin() -> list[Edit]:
    folder = nvim_plugin_folder()
    if not has_nvim_plugin() and any(path.is_file() for path in folder.rglob("*")):
        raise HutchError("bad-config", f"{folder} was not written by Hutch.", "Move it out of the way.")
    files = _nvim_files()
    # The receipt lists the files, so that an upgrade or `uninstall` removes those and no others.
    wanted = {_NVIM_RECEIPT: "".join(f"{name}\n" for name in files), **files}
    names = dict.fromkeys([*_nvim_installed(), *wanted])
    return [Edit(folder / name, read(folder / name), wanted.get(name)) for name in names]


def remove_nvim_plugin() -> list[Edit]:
    files = [nvim_plugin_folder() / name for name in [*_nvim_installed(), _NVIM_RECEIPT]]
    return [Edit(file, read(file), None) for file in files]


def remove_empty_nvim_folders() -> None:
    for folder, _, _ in os.walk(nvim_plugin_folder().parents[1], topdown=False):
        if not os.listdir(folder):
            os.rmdir(folder)


def _nvim_installed() -> list[str]:
    names = (read(nvim_plugin_folder() / _NVIM_RECEIPT) or "").splitlines()
    return [name for name in names if name.partition("/")[0] in _NVIM_FOLDERS and ".." not in name]


def _nvim_files() -> dict[str, str]:
    package = Path(__file__).parents[2]
    source = package / "nvim" if (package / "nvim").is_dir() else package.parent / "editors" / "nvim"
    paths = sorted(path for name in _NVIM_FOLDERS for path in (source / name).rglob("*") if path.is_file())
    if not paths:
        raise HutchError("no-plugin", "This copy of Hutch lacks the Neovim plugin.", "Install Hutch again.")
    files = {path.relative_to(source).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    # What `:helptags` would write, without which `:help hutch` finds nothing.
    tags = [
        f"{tag}\t{name.removeprefix('doc/')}\t/*{tag}*\n"
        for name, text in files.items()
        if name.startswith("doc/") and name.endswith(".txt")
        for tag in re.findall(r"(?<!\S)\*([^\s*|]+)\*(?!\S)", text)
    ]
    return {**files, "doc/tags": "".join(sorted(tags))}
