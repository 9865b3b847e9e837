import subprocess

import pytest

TEXT = '\n[\n  {"role": "user", "content": "café 修理"}\n]\n\n'
MESSAGES = [{"role": "user", "content": "café 修理"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_reads_a_file_however_it_was_saved(hutch, tmp_path, encoding, line_end):
    (tmp_path / "chat.json").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    hutch("turn", "begin", "--conversation", "../chat.json")
    hutch("turn", "end")
    assert hutch.json("rewind", 1)["conversation"] == MESSAGES


def test_reads_standard_input(hutch, root):
    subprocess.run(
        ["hutch", "turn", "begin", "--conversation", "-"], input=TEXT.encode(), cwd=root, check=True
    )
    hutch("turn", "end")
    assert hutch.json("rewind", 1)["conversation"] == MESSAGES


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "No such file"),
        (b"", "not valid JSON"),
        (b'[\n{"a": }]', "line 2"),
        (b"{}", "not hold an array"),
        (b"[NaN]", "NaN"),
        (b'["caf\xe9"]', "'utf-8' codec"),
        pytest.param(b"[" * 100_000, "nested more than", id="deep"),
        pytest.param(b"[" + b"[]," * 2_100_000 + b"0]", "4,000,000 values", id="wide"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_begins_no_turn(hutch, tmp_path, data, cause):
    if data is not None:
        (tmp_path / "chat.json").write_bytes(data)
    message = hutch.json("turn", "begin", "--conversation", "../chat.json", status=1)["error"]["message"]
    assert "chat.json" in message
    assert cause in message
    assert hutch.json("list")["turns"] == []
