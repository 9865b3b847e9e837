"""One code-server with the packaged extension, and one Chromium, in a scratch home."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support import eventually, write
from tests.vscode.window import SHORTCUTS, Window

REPOSITORY = Path(__file__).parents[2]
EXTENSION = REPOSITORY / "editors" / "vscode"
PROGRAMS = Path(sys.executable).parent
PORT = 8099
PATIENCE_MS = 60_000
START_MS = 180_000

SETTINGS = {
    "chat.disableAIFeatures": True,
    "comments.openView": "never",
    "editor.autoClosingBrackets": "never",
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.quickSuggestions": {"other": "off", "comments": "off", "strings": "off"},
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.watcherExclude": {"**/unwatched/**": True},
    "git.enabled": False,
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "terminal.integrated.gpuAcceleration": "off",
    "workbench.editor.enablePreview": False,
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}
KEYS = [{"key": key.lower(), "command": command} for command, key in SHORTCUTS.items()]
# What VS Code sends for a row's button in the instant when its tree has no rows.
ROWLESS_CLICK = "Alt+F11"
KEYS.append({"key": ROWLESS_CLICK.lower(), "command": "hutch.ui.revertFile", "args": None})
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


class CodeServer:
    def __init__(self, scratch):
        self.scratch = scratch
        self.bin = scratch / "bin"
        self.user = scratch / "user"
        self.env = {
            "HOME": str(scratch / "home"),
            "HUTCH_HOME": str(scratch / "hutch"),
            "HUTCH_RESIDENT": "0",
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "TMPDIR": str(scratch),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "EXTENSIONS_GALLERY": "{}",
        }
        self.browser = None
        for folder in (self.bin, scratch / "home"):
            folder.mkdir(parents=True)
        for program in ("hutch", "hutch-ls"):
            (self.bin / program).symlink_to(PROGRAMS / program)
        (self.bin / "python3").symlink_to(Path(sys.executable).resolve())
        # VS Code takes its PATH from a login shell.
        (scratch / "home" / ".profile").write_text(f"export PATH={self.env['PATH']}\n")
        write(self.user, {"User/keybindings.json": json.dumps(KEYS)})
        self.configure()
        self.set_server_path("")

    def configure(self, settings=None):
        """Replace the settings of the user."""
        write(self.user, {"User/settings.json": json.dumps(SETTINGS | (settings or {}))})

    def project(self, name):
        """A repository, so that no folder above it can be taken for its root."""
        root = self.scratch / name
        subprocess.run(["git", "init", "--quiet", root], env=self.env, check=True)
        return root

    def set_server_path(self, path):
        """A setting of the machine, which an open window follows."""
        write(self.user, {"Machine/settings.json": json.dumps({"hutch.serverPath": str(path)})})

    @contextmanager
    def running(self):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run this under tests/vscode/offline."
        vsix = EXTENSION / "hutch.vsix"
        assert vsix.exists(), f"Run `npm run package` in {EXTENSION}."
        extensions = self.scratch / "extensions"
        shutil.copytree(EXTENSION / "example", extensions / "hutch.example-agent-0.0.0")
        # The wrapper of conda's package takes whichever node is on PATH.
        prefix = Path(_find("code-server")).parents[1]
        command = [prefix / "bin/node", prefix / "share/code-server/out/node/entry.js"]
        command += ["--user-data-dir", self.user, "--extensions-dir", extensions]
        subprocess.run([*command, "--install-extension", vsix], env=self.env, check=True, capture_output=True)

        command += ["--bind-addr", f"127.0.0.1:{PORT}", "--auth", "none", "--ignore-last-opened"]
        command += [f"--disable-{part}" for part in ("telemetry", "update-check", "proxy")]
        with ExitStack() as stack:
            log = stack.enter_context(open(self.scratch / "code-server.log", "wb"))
            server = subprocess.Popen(
                command, env=self.env, cwd=self.scratch, stdout=log, stderr=log, start_new_session=True
            )
            stack.callback(_stop, server)
            chromium = stack.enter_context(sync_playwright()).chromium
            self.browser = chromium.launch(
                executable_path=_find("chromium"), args=CHROMIUM_FLAGS, env=self.env
            )
            stack.callback(self.browser.close)
            expect.set_options(timeout=PATIENCE_MS)
            eventually(_is_listening, START_MS / 1000)
            yield self

    @contextmanager
    def window(self, path, width=1280, height=800):
        """A window on a folder or a `.code-workspace` file."""
        with self.browser.new_context(viewport={"width": width, "height": height}) as context:
            context.set_default_timeout(PATIENCE_MS)
            page = context.new_page()
            page.goto(
                f"http://127.0.0.1:{PORT}/?{'folder' if path.is_dir() else 'workspace'}={path}",
                timeout=START_MS,
            )
            window = Window(self, page, path if path.is_dir() else path.parent)
            if not path.is_dir():
                _await_folders(page)
            expect(window.status).to_have_text(re.compile("Hutch(?!…)|Turn"), timeout=START_MS)
            yield window


def _await_folders(page):
    """VS Code starts from its cached copy of a workspace file, which a new browser lacks.

    Now and then it misses the real one, and shows no folders until it is loaded again.
    """
    folder = page.locator(".explorer-item").first
    for _ in range(4):
        page.locator(".monaco-workbench").wait_for(timeout=START_MS)
        with suppress(AssertionError):
            expect(folder).to_be_visible(timeout=15_000)
            return
        page.reload(timeout=START_MS)
    expect(folder).to_be_visible(timeout=START_MS)


def _find(program):
    found = shutil.which(program)
    assert found, f"{program} is not on PATH."
    return found


def _is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


def _stop(server):
    """Its extension hosts and language servers are in its process group."""
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    server.wait()
