"""The `--conversation FILE` option: a JSON array, however its file was saved."""

import json
from typing import Any

import click

from hutch_ls.link import wire
from hutch_ls.model.errors import HutchError

_HINT = 'A conversation file holds one JSON array in UTF-8, such as [{"role": "user", "content": "Hello"}].'


def _read(_context: click.Context, _option: click.Parameter, file: str | None) -> list[Any] | None:
    if file is None:
        return None
    name = "Standard input" if file == "-" else file
    try:
        with click.open_file(file, "rb") as stream:
            data = stream.read(wire.MAX_BYTES + 1)
        wire.check_size(len(data))
        messages = wire.parse(data.decode(json.detect_encoding(data)).encode())
    except UnicodeError as error:
        raise HutchError("bad-conversation", f"{name} is not UTF-8 text: {error}.", _HINT) from error
    except OSError as error:
        raise HutchError("bad-conversation", f"Cannot read {file}: {error.strerror}.", _HINT) from error
    except HutchError as error:
        raise HutchError("bad-conversation", error.message.replace("A message", name, 1), _HINT) from error
    if not isinstance(messages, list):
        raise HutchError("bad-conversation", f"{name} does not hold an array.", _HINT)
    return messages


conversation_option = click.option(
    "--conversation",
    metavar="FILE",
    callback=_read,
    help="The conversation as it stands, as a JSON array; - reads standard input.",
)
