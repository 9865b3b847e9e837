"""`quick_json` gives what `json` gives, errors included."""

import json

from hypothesis import given
from hypothesis import strategies as st

from hutch_ls import quick_json
from tests.generators.budget import examples

strings = st.text(st.characters(exclude_categories=()), max_size=6)
keys = strings | st.integers() | st.none()
values = st.recursive(
    keys | st.booleans() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
strays = st.sampled_from(["", " ", "\r\n\t", "\f", "\xa0", "\ufeff", "\0", ",", '"', "\\", "]", "{}", "1"])


def outcome(function, *arguments, **options):
    try:
        return repr(function(*arguments, **options))
    except (TypeError, ValueError) as error:
        return type(error), str(error)


@examples(300)
@given(values | st.lists(st.binary(), min_size=1))
def test_it_writes_as_json_does(value):
    expected = outcome(json.dumps, value, separators=(",", ":"), allow_nan=False)
    assert outcome(quick_json.dumps, value) == expected


@examples(300)
@given(values, st.booleans(), strays, st.data())
def test_it_reads_as_json_does(value, in_ascii, stray, data):
    whole = json.dumps(value, ensure_ascii=in_ascii)
    at = data.draw(st.integers(0, len(whole)))
    for text in (stray + whole, whole + stray, whole[:at], whole[:at] + stray + whole[at:]):
        assert outcome(quick_json.loads, text) == outcome(json.loads, text)
        expected = outcome(json.loads, text, parse_int=len, parse_float=str, parse_constant=str)
        assert outcome(quick_json.loads, text, parse_int=len, parse_float=str) == expected
