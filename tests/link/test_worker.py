import threading

from hutch_ls import Workspace
from hutch_ls.link import worker as workers


def test_it_tidies_once_for_each_spell_of_work(root, monkeypatch):
    tidied = threading.Semaphore(0)
    tidy = Workspace.tidy
    monkeypatch.setattr(Workspace, "tidy", lambda workspace: (tidy(workspace), tidied.release()))
    monkeypatch.setattr(workers, "_TIDY_AFTER_SECONDS", 0.01)
    worker = workers.Worker(str(root))
    for _ in range(2):
        worker.submit(worker.workspace.init).result(30)
        assert tidied.acquire(timeout=30)
    worker.tidy()
    worker.close()
    assert not tidied.acquire(blocking=False)


def test_an_unexpected_error_is_logged_without_what_it_quotes(root, caplog):
    worker = workers.Worker(str(root))
    contents = "from a private file"
    error = worker.submit(lambda: int(contents)).exception(30)
    worker.close()
    assert error.kind == "internal"
    assert "ValueError" in caplog.text
    assert contents not in caplog.text + error.message
