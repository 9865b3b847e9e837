import pytest

from tests.history.conftest import Project


def text(words):
    """One line for each word."""
    return "".join(f"{word}\n" for word in words.split())


def pending(hutch):
    """Each file's hunks as `old lines > new lines`, or as their notes."""
    return {
        file.path: [hunk.note or " ".join([*hunk.old_lines, ">", *hunk.new_lines]) for hunk in file.hunks]
        for file in hutch.review().files
    }


def hunks(hutch):
    return [hunk for file in hutch.review().files for hunk in file.hunks]


def ids(hutch):
    return [hunk.id for hunk in hunks(hutch)]


@pytest.fixture
def project(root):
    """Review reads history, and so does not depend on how changes were found."""
    project = Project(root, watch=False)
    project.write({"f": text("a b c d e")})
    yield project
    project.hutch.close()
