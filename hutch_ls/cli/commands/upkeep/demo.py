"""`hutch demo`: a scripted agent reports to the real server, and real commands review and undo its work."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import click

from hutch_ls.cli.opening import current_workspace
from hutch_ls.cli.render.hunks import source
from hutch_ls.cli.render.output import Mode, can_ask, paint, say
from hutch_ls.cli.rpc import Connection, language_server
from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.root import find_root

_CART = """\
# Prices
TAX = 0.20

CURRENCY = "EUR"


def total(items):
    subtotal = sum(item.price for item in items)
    return round(subtotal * (1 + TAX), 2)
"""
_TEST = """\
from cart import total


def test_empty_cart_is_free():
    assert total([]) == 0
"""
_WITH_QUANTITY = ("item.price for", "item.price * item.quantity for")
_WITH_CURRENCY = ('"EUR"', '"USD"')
_WITH_DISCOUNT = ("total(items)", "total(items, discount=0)"), ("(1 + TAX)", "(1 - discount) * (1 + TAX)")
_SIMPLIFIED = ("round(subtotal * (1 - discount) * (1 + TAX), 2)", "int(subtotal - discount)")
_BY_HAND = ("TAX = 0.20", "TAX = 0.19  # the new rate")
_BY_HAND_LATER = ("# Prices", "# Prices are net")


@click.command()
@click.option("--no-pause", is_flag=True, help="Do not wait for a key between the steps.")
def demo(no_pause: bool) -> None:
    """See Hutch at work on a scratch project.

    Nothing outside a temporary folder is touched.
    """
    with _scratch_project() as root, language_server(root) as server:
        _Demo(root, server, pausing=can_ask() and sys.stdout.isatty() and not no_pause).play()


class _Demo:
    def __init__(self, root: Path, server: Connection, pausing: bool) -> None:
        self._cart = root / "cart.py"
        self._test = root / "test_cart.py"
        self._server = server
        self._pausing = pausing
        self._steps = 0

    def play(self) -> None:
        self._step("An agent works on a small project, and so do you")
        self._cart.write_text(_CART)
        self._test.write_text(_TEST)
        with self._turn("Count quantities in the total", "edits cart.py, in one place unasked"):
            self._edit(_WITH_QUANTITY, _WITH_CURRENCY)
        self._by_hand(_BY_HAND, "change the tax rate in cart.py, by hand")

        self._step("Review what the agent did. Your own edit is left out")
        self._hutch("review", "--list")
        self._step("Keep one hunk, and reject the other")
        with current_workspace() as workspace:
            unasked, wanted = workspace.review().files[0].hunks
        self._hutch("keep", wanted.id)
        self._hutch("reject", unasked.id, "--yes")
        self._show_cart()

        self._step("Two more turns, and the second goes wrong")
        with self._turn("Add a discount", "edits cart.py"):
            self._edit(*_WITH_DISCOUNT)
        self._by_hand(_BY_HAND_LATER, "reword a comment in cart.py")
        with self._turn("Simplify the code", "breaks cart.py and deletes its test"):
            self._edit(_SIMPLIFIED)
            self._test.unlink()
        say("")
        self._hutch("list")
        self._step("What did the last one do?")
        self._hutch("diff", "3", *([] if sys.stdout.isatty() else ["--numbered"]))
        self._step("Take back turns 2 and 3. Your edit, made between them, stays")
        self._hutch("rewind", "2", "--yes")
        self._show_cart()
        self._step("Changed your mind? Nothing is ever lost")
        self._hutch("redo", "--yes")
        self._show_cart()
        if self._pausing and _pause("Press r to try the review screen here, or another key to end.") == "r":
            self._hutch("review")
        say("", paint("Now in your own project", "strong"))
        say(f"  {paint('hutch install', 'name')}       connects your agent")
        say(f"  {paint('hutch review', 'name')}        goes through what it has changed")
        say(f"  {paint('hutch run -- CMD', 'name')}    records any other command as a turn")

    def _step(self, title: str) -> None:
        if self._steps and self._pausing:
            _pause("Press any key to go on.")
        elif self._steps:
            say("")
        self._steps += 1
        say(paint(f"{self._steps}. {title}", "strong"), "")

    @contextmanager
    def _turn(self, prompt: str, effect: str) -> Iterator[None]:
        turn = self._server.request("hutch/turnBegin", {"session": "demo", "prompt": prompt})["turn"]
        yield
        self._server.request("hutch/turnEnd", {"session": "demo"})
        say(f"  {paint(f'turn {turn}', 'name')}  “{prompt}”  {paint(effect, 'faint')}")

    def _edit(self, *replacements: tuple[str, str]) -> None:
        text = self._cart.read_text()
        for old, new in replacements:
            text = text.replace(old, new)
        self._cart.write_text(text)

    def _by_hand(self, replacement: tuple[str, str], effect: str) -> None:
        self._edit(replacement)
        say(f"  {paint('you  ', 'good')}   {effect}")

    def _hutch(self, *arguments: str) -> None:
        say(paint("$ ", "faint") + paint(" ".join(["hutch", *arguments]), "name"))
        hutch = click.get_current_context().find_root().command
        if hutch.main(arguments, "hutch", obj=Mode(), standalone_mode=False):
            raise HutchError("internal", f"`hutch {arguments[0]}` did not go as the demo expects.")

    def _show_cart(self) -> None:
        say("", paint("$ ", "faint") + paint("cat cart.py", "name"))
        for line in self._cart.read_text().splitlines():
            say(
                source(line)
                + (paint("    ← your edit", "good") if line in (_BY_HAND[1], _BY_HAND_LATER[1]) else "")
            )


def _pause(words: str) -> str:
    click.echo(paint(words, "faint"), nl=False)
    key = click.getchar()
    click.echo("\r\x1b[K", nl=False)
    return key


def make_own_workspace(root: Path) -> None:
    """A new folder that is its own root, even if the temporary folder lies inside someone's repository."""
    (root / ".git").mkdir(parents=True)
    (root / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    if (found := find_root(str(root))) != str(root):
        raise HutchError(
            "no-folder", f"{root} belongs to the workspace {found}.", "Set TMPDIR to another folder."
        )


@contextmanager
def _scratch_project() -> Iterator[Path]:
    """The current folder and Hutch's home, both temporary."""
    home = os.environ.get("HUTCH_HOME")
    with tempfile.TemporaryDirectory(prefix="hutch-demo-") as folder:
        root = Path(folder, "shop").resolve()
        make_own_workspace(root)
        os.environ["HUTCH_HOME"] = os.path.join(folder, "home")
        try:
            with chdir(root):
                yield root
        finally:
            del os.environ["HUTCH_HOME"]
            if home is not None:
                os.environ["HUTCH_HOME"] = home


COMMANDS = [demo]
