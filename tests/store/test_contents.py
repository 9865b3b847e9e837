"""A version costs about what its edit adds, however the edits pile up."""

import random

import pytest

from hutch_ls import Workspace
from hutch_ls.store.upkeep import folder_bytes
from tests.support import write


def versions(count, entries_each):
    rng = random.Random(0)

    def entry():
        return f'"pkg-{rng.getrandbits(40):x}": {{"integrity": "sha512-{rng.randbytes(32).hex()}"}},\n'

    entries = [entry() for _ in range(4000)]
    for _ in range(count):
        for _ in range(entries_each):
            entries.insert(rng.randrange(len(entries)), entry())
        yield "".join(entries)


@pytest.mark.parametrize("entries_each", [1, 100])
def test_scattered_entries_cost_a_fraction_of_the_file_and_outlive_their_bases(root, entries_each):
    first, *later = versions(41, entries_each)
    write(root, {"lock.json": first})
    with Workspace(root) as hutch:
        folder = hutch.init().store
        hutch.prune()
        whole = folder_bytes(folder)
        for text in later:
            with hutch.turn():
                write(root, {"lock.json": text})
        hutch.prune()
        assert (folder_bytes(folder) - whole) / len(later) < len(first) / 15
        assert [hutch.cat(f"{turn}.end", "lock.json").text for turn in range(1, 41)] == later

        hutch.end_session("python")
        hutch.configure({"max_turns": 5})
        assert len(hutch.prune().turns) == 35
        assert hutch.check(full=True).ok
        hutch.rewind(39)
        assert (root / "lock.json").read_text() == later[37]
