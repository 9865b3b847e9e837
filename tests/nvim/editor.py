"""A real Neovim with the plugin, driven by keys and read from its screen."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pynvim

from hutch_ls.link.connect import open_workspace
from tests.nvim.screen import Screen
from tests.support import write

PLUGIN = Path(__file__).parents[2] / "editors" / "nvim"
PATIENCE = 30
LIFETIME = 150

CONFIG = """
vim.o.shortmess = vim.o.shortmess .. "IF"
vim.o.statusline = "%t%m%=%{%exists(':Hutch') ? v:lua.require'hutch'.statusline() : ''%} "
_G.notices = {}
local notify = vim.notify
vim.notify = function(message, ...)
  table.insert(notices, message)
  notify(message, ...)
end
"""


class Editor:
    def __init__(self, program, folder, *files, config="", plugin=PLUGIN, size=(120, 32)):
        assert shutil.which(program), f"{program} is not on PATH"
        path = f"vim.opt.runtimepath:prepend([[{plugin}]])" if plugin else ""
        init = Path.home() / "init.lua"
        init.write_text("\n".join([path, CONFIG, config]))
        arguments = [program, "--embed", "-i", "NONE", "--cmd", f"cd {folder}", "-u", str(init)]
        self.nvim = pynvim.attach("child", argv=[*arguments, *(str(folder / file) for file in files)])
        self.pid = self.nvim.funcs.getpid()
        # A request to a Neovim that waits at a prompt would never return.
        self._watchdog = threading.Timer(LIFETIME, os.kill, [self.pid, signal.SIGKILL])
        self._watchdog.daemon = True
        self._watchdog.start()
        self.screen = Screen()
        self.nvim.ui_attach(*size, rgb=True, ext_linegrid=True)
        self.until(lambda: self.lua("return vim.v.vim_did_enter"))

    def close(self):
        self._watchdog.cancel()
        self.nvim.input("<Esc><C-c><C-\\><C-n>:qall!<CR>")
        self.nvim.close()

    def lua(self, code, *arguments):
        assert not self.nvim.api.get_mode()["blocking"], "Neovim is waiting at a prompt"
        return self.nvim.exec_lua(code, *arguments)

    def type(self, keys):
        """Returns once Neovim has taken them in."""
        self.nvim.input(keys)
        self.nvim.eval("0")

    def run(self, command):
        self.type(f":{command.replace('<', '<lt>')}<CR>")

    def look(self):
        self.lua("vim.cmd.redraw() vim.rpcnotify(..., 'drawn')", self.nvim.channel_id)
        while (message := self.nvim.next_message())[1] != "drawn":
            self.screen.redraw(message[2])
        return self.screen.text()

    def until(self, probe):
        deadline = time.monotonic() + PATIENCE
        while not (value := probe()):
            assert time.monotonic() < deadline, f"still waiting, with this screen:\n{self.look()}"
            time.sleep(0.02)
        return value

    def sees(self, *texts):
        return self.until(
            lambda: (screen := self.look()) and all(text in screen for text in texts) and screen
        )

    def no_longer_sees(self, text):
        self.until(lambda: text not in self.look())

    def connected(self):
        """Wait until the server knows of this editor and its workspace."""
        self.until(lambda: self.lua("return require('hutch').status()"))
        return self

    def buffer(self, name=None):
        return (
            next(b for b in self.nvim.buffers if b.name.endswith(name)) if name else self.nvim.current.buffer
        )

    def lines(self, name=None):
        return self.buffer(name)[:]

    def shows(self, lines, name=None):
        self.until(lambda: self.lines(name) == lines)

    def modified(self, name=None):
        return self.buffer(name).options["modified"]

    def cursor(self):
        return tuple(self.nvim.current.window.cursor)

    def notices(self):
        return self.lua("return notices")

    def highlighted(self, group):
        """The runs of text on the screen that have the background of a highlight group."""
        self.look()
        colour = self.nvim.api.get_hl(0, {"name": group})["bg"]
        rows = [
            "".join(
                text if self.screen.styles[style].get("background") == colour else "\0" for text, style in row
            )
            for row in self.screen.rows
        ]
        return [run.strip() for row in rows for run in row.split("\0") if run.strip()]

    def save(self):
        """Fails if Neovim asks anything, before or at the write."""
        self.nvim.input(f":checktime {self.buffer().number}<CR>:write<CR>")
        self.until(lambda: self.nvim.api.get_mode()["mode"].startswith("r") or not self.modified())
        assert self.nvim.api.get_mode() == {"mode": "n", "blocking": False}

    def server_pid(self):
        (pid,) = self.nvim.api.get_proc_children(self.pid)
        return pid

    def errors(self):
        """Lua errors, and Neovim's own errors and warnings about changed files."""
        said = self.nvim.api.exec2("messages", {"output": True})["output"].splitlines()
        signs = ("stack traceback", "Error ", "LSP[", "E211", "W11", "W12", "W13", "W16")
        return [line for line in said if any(sign in line for sign in signs)]


def hutch(root, *arguments):
    """Run the command line, as from a terminal."""
    done = subprocess.run(
        ["hutch", *arguments], cwd=root, capture_output=True, text=True, timeout=60, input=""
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def terminal_turn(root, prompt, files):
    script = "import pathlib\n" + "".join(
        f"pathlib.Path({p!r}).write_text({t!r})\n" for p, t in files.items()
    )
    hutch(root, "run", "--prompt", prompt, "--", sys.executable, "-c", script)


def turn(root, prompt, files, session="s1", agent="codex"):
    """As `terminal_turn`, without the time that it takes to start the command line."""
    with open_workspace(root) as workspace, workspace.turn(prompt, session=session, agent=agent):
        write(root, files)


def text(lines):
    return "".join(f"{line}\n" for line in lines)
