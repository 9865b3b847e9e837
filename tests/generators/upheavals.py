"""The file operations that scans and the watcher are put through."""

import sys

from hypothesis import strategies as st

from tests.generators.trees import operations

NAMES = ["a", "b", "hid"]
paths = st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map("/".join)
contents = st.sampled_from([b"1", b"2", b"3", b"longer"])
# On Windows a link takes a privilege, no pipe has a path, and no scan sees an edit whose time is put back.
impossible = ("link", "pipe", "overwrite") if sys.platform == "win32" else ()
plain = operations(NAMES, contents).filter(lambda operation: operation[0] not in impossible)
rule_changes = st.tuples(
    st.just("put"),
    st.sampled_from([".gitignore", "a/.gitignore", ".hutchignore", "b/pyvenv.cfg", ".git/info/exclude"]),
    st.sampled_from([b"", b"hid", b"hid/", b"b", b"/a/*\n!/a/b", b"!hid", b"a/"]),
)
pipes = st.tuples(st.just("pipe"), paths)
kinds = [plain] * 8 + [rule_changes] + [pipes] * ("pipe" not in impossible)
anything = st.sampled_from(kinds).flatmap(lambda kind: kind)
