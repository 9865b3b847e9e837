"""The base of the engine's results and rows."""

import copy
import pickle

import pytest

from hutch_ls import to_json
from hutch_ls.values import Value, field


class Sample(Value):
    first_name: str
    count: int = 0
    items: list = field(default_factory=list)
    secret: str = field(default="", shown=False)


def test_fields_keep_their_order_and_share_no_default():
    one, other = Sample(count=2, first_name="a"), Sample("a", 2)
    assert list(vars(one).items()) == [("first_name", "a"), ("count", 2), ("items", []), ("secret", "")]
    assert one == other == copy.deepcopy(one) == pickle.loads(pickle.dumps(one))
    one.items.append(1)
    assert one != other
    assert one._replace(items=[]) == other


def test_a_hidden_field_is_in_neither_repr_nor_json():
    sample = Sample("a", secret="b")
    assert repr(sample) == "Sample(first_name='a', count=0, items=[])"
    assert to_json(sample) == {"firstName": "a", "count": 0, "items": []}


@pytest.mark.parametrize(
    ("values", "named"),
    [((), {}), (("a", 1, [], "", 5), {}), (("a",), {"first_name": "b"}), (("a",), {"x": 1})],
)
def test_wrong_arguments_are_refused(values, named):
    with pytest.raises(TypeError, match="Sample"):
        Sample(*values, **named)
