"""One typed record of settings: the user's `config.toml`, then the root's `.hutch.toml`, then the editor."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hutch_ls import places
from hutch_ls.model.errors import HutchError

WORKSPACE_FILE = ".hutch.toml"
_MAX_FILE_BYTES = 1 << 20
_UNITS = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}


@dataclass
class Settings:
    """No setting names a program or a place to write: a stranger may have set it.

    A limit of 0 is off, except that a budget of 0 for ignored data guards none.
    """

    enabled: bool = True
    auto_checkpoints: bool = True
    include: tuple[str, ...] = (".env", ".env.*", ".envrc")
    generated: tuple[str, ...] = ()
    max_file_size: int = 100 * 2**20
    max_files: int = 1_000_000
    max_data_size: int = 256 * 2**20
    max_data_files: int = 10_000
    max_turns: int = 1000
    max_age_days: float = 30.0
    max_store_size: int = 2 * 2**30
    silence_minutes: float = 60.0
    handoff_stale_hours: float = 24.0
    commands_and_replies: bool = True
    restore_notes: bool = True
    handoff_notes: bool = True
    review: bool = True
    code_lens: bool = True
    blame_hover: bool = True
    resident_idle_minutes: float = 15.0


DEFAULTS: Mapping[str, object] = vars(Settings())


def load_settings(root: str, overrides: Mapping[str, object]) -> Settings:
    chosen: dict[str, Any] = {}
    for file in (places.config_file(), os.path.join(root, WORKSPACE_FILE)):
        chosen |= _checked(_read(file), file)
    # Editors spell their settings in camelCase.
    named = {re.sub("[A-Z]", lambda m: "_" + m[0].lower(), key): value for key, value in overrides.items()}
    return Settings(**(chosen | _checked(named, "the editor's settings")))


def read_text_file(file: str, kind: str) -> str:
    """A small text file as people save them: UTF-8 with or without a BOM, or UTF-16 with one."""
    try:
        with open(file, "rb") as stream:
            data = stream.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise HutchError(kind, f"{file} is larger than 1 MiB.", "Check that it is the right file.")
        return decode_text(data)
    except OSError as error:
        raise HutchError(
            kind, f"Cannot read {file}: {error.strerror}.", "Check the path and its permissions."
        ) from error
    except UnicodeError as error:
        raise HutchError(kind, f"{file} is not UTF-8 text: {error}.", "Save it as UTF-8.") from error


def decode_text(data: bytes) -> str:
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    return re.sub("\r\n?", "\n", text)


def _read(file: str) -> dict[str, Any]:
    if not os.path.isfile(file):
        return {}
    try:
        return tomllib.loads(read_text_file(file, "bad-setting"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise HutchError("bad-setting", f"{file} is not valid TOML: {error}.", "Mend that line.") from error


def _checked(values: Mapping[str, object], source: str) -> dict[str, Any]:
    parsed: dict[str, Any] = {}
    for name, value in values.items():
        if name not in DEFAULTS:
            hint = f"The settings are: {', '.join(DEFAULTS)}."
            raise HutchError("bad-setting", f"Unknown setting `{name}` in {source}.", hint)
        try:
            parsed[name] = _parse(name, value, DEFAULTS[name])
        except ValueError as wanted:
            message = f"Bad setting `{name}` in {source}: {value!r:.80}."
            raise HutchError("bad-setting", message, f"It must be {wanted}.") from None
    return parsed


def _parse(name: str, value: object, default: object) -> object:
    if isinstance(default, bool):
        if isinstance(value, bool):
            return value
        raise ValueError("true or false")
    if isinstance(default, tuple):
        if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
            return tuple(value)
        raise ValueError('a list of patterns, such as ["*.lock"]')
    is_size = name.endswith("_size")
    if is_size and isinstance(value, str):
        size = re.fullmatch(r"\s*(\d{1,15}(?:\.\d+)?)\s*([a-z]*)\s*", value.lower())
        if size and size[2] in _UNITS:
            value = int(float(size[1]) * _UNITS[size[2]])
    if isinstance(value, int | float) and type(value) in (int, type(default)) and 0 <= value < 2**62:
        return value
    if is_size:
        raise ValueError('a number of bytes or a size such as "100 MiB"; 0 turns the limit off')
    raise ValueError(f"a {'whole ' if isinstance(default, int) else ''}number, 0 or more")
