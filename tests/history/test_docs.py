"""The manual says what the code does."""

import re
import subprocess
import tomllib
from pathlib import Path

from hutch_ls import Workspace
from hutch_ls.settings import DEFAULTS, Settings

CHECKOUT = Path(__file__).parents[2]


def test_every_setting_is_documented_with_its_default(root):
    rows = re.findall(
        r"^\| `(\w+)` \| `(.*?)` \|", (CHECKOUT / "docs/settings.md").read_text(encoding="utf-8"), re.M
    )
    documented = tomllib.loads("\n".join(f"{name} = {default}" for name, default in rows))
    assert list(documented) == list(DEFAULTS)
    assert Workspace(root, settings=documented).settings == Settings()


def test_the_python_example_runs(root, monkeypatch):
    monkeypatch.chdir(root)
    [example] = re.findall(
        r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(encoding="utf-8"), re.S
    )
    exec(example)
    assert [turn.active for turn in Workspace(root).list(all=True).turns] == [False]


def test_links_between_pages_lead_somewhere():
    pages = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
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


def test_the_architecture_names_files_that_exist():
    page = (CHECKOUT / "docs/architecture.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`([\w/]+(?:\.py|/))`", page)) - {"hutch_ls/"}
    assert "history/restore/run.py" in named
    assert [name for name in sorted(named) if not (CHECKOUT / "hutch_ls" / name).exists()] == []


def test_links_to_sections_name_a_heading():
    def headings(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    broken = [
        (page.name, file, section)
        for page in [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]
        for file, section in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8"))
        if section not in headings(page.parent / file if file else page)
    ]
    assert broken == []
