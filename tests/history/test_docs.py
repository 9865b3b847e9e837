"""The manual says what the code does."""

import re
import subprocess
import tomllib
from pathlib import Path

from hutch_ls import Workspace
from hutch_ls.settings import DEFAULTS, Settings

CHECKOUT = Path(__file__).parents[2]


def test_every_setting_is_documented_with_its_default(root):
    rows = re.findall(r"^\| `(\w+)` \| `(.*?)` \|", (CHECKOUT / "docs/settings.md").read_text(), re.M)
    documented = tomllib.loads("\n".join(f"{name} = {default}" for name, default in rows))
    assert list(documented) == list(DEFAULTS)
    assert Workspace(root, settings=documented).settings == Settings()


def test_the_python_example_runs(root, monkeypatch):
    monkeypatch.chdir(root)
    [example] = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(), re.S)
    exec(example)
    assert [turn.active for turn in Workspace(root).list(all=True).turns] == [False]


def test_links_between_pages_lead_somewhere():
    pages = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_tutorial_prints_what_it_shows(root):
    page = (CHECKOUT / "docs/tutorial.md").read_text(encoding="utf-8")
    transcript = "".join(re.findall(r"```console\n(.*?)```", page, re.S))
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M)
    script = "exec 2>&1\n" + "".join(f"{command}\nprintf '\\0'\n" for command, _ in steps)
    done = subprocess.run(
        ["sh", "-c", script], cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8"
    )
    assert steps
    for (command, shown), printed in zip(steps, done.stdout.split("\0")[:-1], strict=True):
        pattern = ".+".join(map(re.escape, shown.split("…\n")))
        assert re.fullmatch(pattern, printed, re.S), f"$ {command}\n{printed}"
