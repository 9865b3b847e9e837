"""`json`'s reading and writing without its import, which brings `re` and would add a third to every hook.

These call the C code that `json` itself calls. Whatever that refuses is put to `json`, which words the error.
"""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Reader = Callable[[str], object]


class _Decoder:
    """What the C scanner reads from a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None

    def __init__(self, parse_int: "Reader", parse_float: "Reader") -> None:
        self.parse_int = parse_int
        self.parse_float = self.parse_constant = parse_float


def loads(text: str, *, parse_int: "Reader" = int, parse_float: "Reader" = float) -> "Any":
    """`parse_float` also reads `NaN` and `Infinity`."""
    try:
        return _scan(text.strip(" \t\n\r"), _Decoder(parse_int, parse_float))
    except Exception:
        pass
    import json

    return json.loads(text, parse_int=parse_int, parse_float=parse_float, parse_constant=parse_float)


def dumps(value: object) -> str:
    """Compact and in ASCII. Refuses `NaN` and `Infinity`."""
    try:
        encode = _json.make_encoder(
            {}, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, False
        )
        return "".join(encode(value, 0))
    except Exception:
        pass
    import json

    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _scan(text: str, decoder: "Any") -> object:
    value, end = _json.make_scanner(decoder)(text, 0)
    if end < len(text):
        raise ValueError
    return value


def _refuse(value: object) -> None:
    raise TypeError
