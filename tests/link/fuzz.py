"""Seeded bad input."""

_SCALARS = [
    None,
    True,
    False,
    0,
    -1,
    2**31,
    2**70,
    1.5,
    "",
    " ",
    "\0",
    "\ud800",
    "\udcff",
    "..",
    "²",
    "x" * 5000,
]


def odd_value(chance, depth=0):
    kind = chance.random()
    if kind < 0.7 or depth > 2:
        return chance.choice(_SCALARS)
    items = [odd_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    if kind < 0.85:
        return items
    return {chance.choice(["path", "text", "uri", "jsonrpc", "id", "method", ""]): item for item in items}


def mangle(chance, data):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(3)] = chance.randbytes(chance.randrange(3))
    return bytes(data)
