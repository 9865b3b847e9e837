"""Orders of events that a real editor gives only now and then."""

from lsprotocol import types

from hutch_ls.server.editor import documents


def test_a_save_that_lands_while_its_keystrokes_are_read_is_still_typing(root, monkeypatch):
    file, opened, read_disk = root / "a", documents.Documents(), documents.read_disk
    file.write_text("old")
    opened.open(types.TextDocumentItem(file.as_uri(), "text", 1, "old"))
    file.touch()

    def write_and_read(path):
        file.write_text("typed")
        return read_disk(path)

    with monkeypatch.context() as patched:
        patched.setattr(documents, "read_disk", write_and_read)
        document = types.VersionedTextDocumentIdentifier(2, file.as_uri())
        typed = types.TextDocumentContentChangeWholeDocument("typed")
        opened.change(types.DidChangeTextDocumentParams(document, [typed]))
    save = opened.save(file.as_uri())
    assert (save.loaded, save.data) == ("old", b"typed")
