"""The `--conversation FILE` option: a JSON array, however its file was saved."""

import json
from typing import Any, NoReturn

import click

from hutch_ls.errors import HutchError

# Room for the largest conversation that the engine takes, indented and in UTF-16.
_MAX_FILE_BYTES = 256 * 2**20
_HINT = 'A conversation file holds one JSON array, such as [{"role": "user", "content": "Hello"}].'


def _read(_context: click.Context, _option: click.Parameter, file: str | None) -> list[Any] | None:
    if file is None:
        return None
    name = "Standard input" if file == "-" else file
    try:
        with click.open_file(file, "rb") as stream:
            data = stream.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise HutchError(
            "bad-conversation", f"Cannot read {file}: {error.strerror}.", "Check the path."
        ) from error
    if len(data) > _MAX_FILE_BYTES:
        _refuse(f"{name} is larger than {_MAX_FILE_BYTES >> 20} MiB.")
    try:
        # Given bytes, `loads` recognises UTF-8, UTF-16 and UTF-32, with or without a BOM.
        messages = json.loads(
            data, parse_constant=lambda word: _refuse(f"{name} holds {word}, which is not JSON.")
        )
    except UnicodeError as error:
        raise HutchError(
            "bad-conversation", f"{name} is not UTF-8 text: {error}.", "Save it as UTF-8."
        ) from error
    except RecursionError:
        _refuse(f"{name} is nested too deeply.")
    except ValueError as error:
        _refuse(f"{name} is not valid JSON: {error}.")
    if not isinstance(messages, list):
        _refuse(f"{name} does not hold an array.")
    return messages


def _refuse(message: str) -> NoReturn:
    raise HutchError("bad-conversation", message, _HINT)


conversation_option = click.option(
    "--conversation",
    metavar="FILE",
    callback=_read,
    help="The conversation as it stands, as a JSON array; - reads standard input.",
)
