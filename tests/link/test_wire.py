import json

import pytest

from hutch_ls import HutchError
from hutch_ls.link import wire


def nested(depth):
    return b"[" * depth + b"]" * depth


def test_the_nesting_limit_is_exact():
    assert wire.parse(nested(wire.MAX_DEPTH))
    with pytest.raises(HutchError, match="nested"):
        wire.parse(nested(wire.MAX_DEPTH + 1))


def test_punctuation_inside_strings_is_not_counted():
    text = '[{,"' * wire.MAX_VALUES
    assert wire.parse(json.dumps([text]).encode()) == [text]


@pytest.mark.parametrize("value", [b"0,", b'"",', b"{},"])
def test_too_many_values_are_refused(value):
    with pytest.raises(HutchError, match="values"):
        wire.parse(b"[" + value * wire.MAX_VALUES + b"0]")


def test_an_unfinished_string_is_refused():
    with pytest.raises(HutchError, match="not valid JSON"):
        wire.parse(b'"' + b'\\",' * (wire.MAX_VALUES + 1))


def test_bytes_that_are_not_utf8_cost_only_themselves():
    assert wire.parse(b'["caf\xe9", "\\udce9"]') == ["caf\ufffd", "\udce9"]
