"""Which tests cannot run on which system, and why. `pytest -rs` lists the reasons."""

import ctypes
import os
import subprocess
import sys

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


def not_under_wine(reason):
    return pytest.mark.skipif(WINE, reason=reason)


def only_on_linux(reason):
    return pytest.mark.skipif(sys.platform != "linux", reason=reason)


def folds_case(root):
    return root.with_name(root.name.upper()).exists()


def skip_on_use(monkeypatch):
    """A test ends as skipped at the moment when it asks for something that the system lacks."""
    if WINDOWS:
        monkeypatch.setattr(os, "mkfifo", _no_pipe, raising=False)
        monkeypatch.setattr(subprocess.Popen, "__init__", _start_on_windows)
    if WINE:
        monkeypatch.setattr(os, "symlink", _no_link)


def _start_on_windows(process, command, *more, _start=subprocess.Popen.__init__, **options):
    process._child_created = False
    if options.get("preexec_fn") or options.get("pass_fds"):
        pytest.skip("Windows cannot fork, nor pass on descriptors")
    if WINE and not isinstance(command, str) and ("sh" in command or command[0] == "git"):
        pytest.skip("there is neither sh nor git under Wine")
    _start(process, command, *more, **options)


def _no_pipe(*_):
    pytest.skip("Windows has no pipes in folders")


def _no_link(target, link, *_, **__):
    if not str(link).endswith("current"):  # pytest's own, beside each temporary folder.
        pytest.skip("Wine has no symbolic links")
