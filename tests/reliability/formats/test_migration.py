"""A store that the first release made, with that release still around."""

import json
import subprocess
from contextlib import closing

import pytest

from hutch_ls import Workspace
from hutch_ls.link.client import residents, send
from tests.reliability.rig import first_release
from tests.reliability.rig.images import Platter, image_of, lay
from tests.reliability.rig.subject import DIE, GO, Call
from tests.support import eventually, write

LOOKS = [
    "list --all --stats",
    "show 1",
    "show 2",
    "diff 1",
    "diff r2",
    "diff start --to 1",
    "log a.txt",
    "blame a.txt",
]
RESTORES = ["redo", "redo", "revert 2", "rewind 1", "restore start", "restore 3.end"]
FACTS = ("outcome", "checkpoint", "files", "conflicts", "conversation", "turns")


def hutch(root, *words):
    return json.loads(subprocess.run(["hutch", *words, "--json"], cwd=root, capture_output=True).stdout)


def as_far_as(new, old):
    """The new answer without the fields that have been added since."""
    if isinstance(old, dict):
        return {key: as_far_as(new[key], value) for key, value in old.items()}
    return [as_far_as(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


@pytest.fixture
def old(root, base):
    first_release.make_rich_history(root)
    return image_of(base)


def test_it_reads_and_restores_as_the_first_release_does(root, base, old):
    def session(run):
        lay(base, old)
        answers = [run(root, *words.split()) for words in LOOKS]
        handoff = run(root, "handoff", "--session", "s")
        answers.append([handoff[name] for name in ("task", "notes", "lastPrompt", "modifiedFiles")])
        for words in RESTORES:
            result = run(root, *words.split())
            answers += [{name: result[name] for name in FACTS}, image_of(root)]
        return answers

    expected = session(first_release.hutch)
    assert as_far_as(session(hutch), expected) == expected
    assert hutch(root, "check", "--full")["problems"] == []


def test_nothing_seems_changed(root, old):
    status = hutch(root, "status")
    assert status["changes"] == []
    assert {"path": "huge", "reason": "it is larger than max_file_size"} in status["unprotected"]


def test_the_first_release_and_its_resident_are_refused_and_harm_nothing(root, old):
    serve = first_release.command("from hutch_ls.link.resident import serve; serve(sys.argv[1])", root)
    report = (
        "from hutch_ls.link.client import send; send('.', [(sys.argv[1], {'session': 'old'})], timeout=20)"
    )
    with subprocess.Popen(serve) as resident:
        try:
            eventually(lambda: residents(root))
            for event in ("begin_turn", "end_turn"):
                assert first_release.run(root, report, event).returncode == 0
            assert send(str(root), [("begin_turn", {"session": "new"})], timeout=20)[0]["turn"] == 5
            write(root, {"new.txt": "1"})
            send(str(root), [("end_turn", {"session": "new"})], timeout=20)
            before = hutch(root, "list", "--all"), image_of(root)
            assert "Upgrade" in first_release.hutch(root, "undo")["error"]["hint"]
            assert "has format 2" in first_release.run(root, report, "begin_turn").stderr
            assert (hutch(root, "list", "--all"), image_of(root)) == before
        finally:
            resident.terminate()
    assert hutch(root, "undo", "--session", "new")["files"][0]["path"] == "new.txt"


def test_it_survives_a_death_or_a_power_cut_at_each_step(subject, root, base, old, some, counts):
    def verify():
        with Workspace(root) as workspace:
            assert workspace.check(full=True).problems == []
            assert workspace.show(2) == whole

    def before_a_cut(step):
        platter.look()
        images.append(platter.after_cut(lambda path, synced, now: synced))
        if step.call == "sync":
            platter.sync(step.path)
        return GO

    images = []
    with closing(Platter(base)) as platter:
        steps = subject.run(base, root, Call("sessions"), before_a_cut).steps
    assert {"write", "sync"} <= {step.call for step in steps}
    whole = Call("show", (2,)).on(root)
    for at in some(steps, 12):
        lay(base, old)
        subject.run(base, root, Call("sessions"), lambda step, at=at: DIE if step.number == at.number else GO)
        verify()
        lay(base, {path: each for path, each in images[at.number].items() if not path.endswith("-shm")})
        verify()
        counts["interrupted migrations"] += 2
