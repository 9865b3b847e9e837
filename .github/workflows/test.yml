name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the files' line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install
        run: python -m pip install --editable ".[dev]"
      - name: Test, without what needs tmux, an editor or an agent
        run: >-
          python -m pytest -q -rs -n auto
          tests/{model,text,store,worktree,history,link,cli,server,mcp,platforms}
          tests/agents/test_{cmd,documented,hook,install}.py
          --ignore tests/cli/review
          --deselect tests/agents/test_install.py::test_neovim_loads_the_installed_plugin
