from dataclasses import dataclass, field

from hutch_ls import to_json


@dataclass
class Sample:
    first_name: str
    count: int = 0
    items: list = field(default_factory=list)
    secret: str = field(default="", repr=False)


def test_a_hidden_field_is_in_neither_repr_nor_json():
    sample = Sample("a", secret="b")
    assert repr(sample) == "Sample(first_name='a', count=0, items=[])"
    assert to_json(sample) == {"firstName": "a", "count": 0, "items": []}
