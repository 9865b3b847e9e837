"""Which ignored things are not data, since a tool can make them again. What is not listed here is data."""

import os
from contextlib import suppress

from hutch_ls.worktree import system
from hutch_ls.worktree.patterns import parse_patterns
from hutch_ls.worktree.sqlite.files import may_be_database

# As in `.gitignore`, but separated by white space. docs/data.md lists the kinds.
_DEPENDENCIES = """
    vendor/ bower_components/ jspm_packages/ .yarn/ .pnp.* .pnpm-store/ .npm/ venv/ site-packages/ .eggs/
    __pypackages__/ .pixi/ .conda/ .direnv/ .devenv/ .bundle/ Pods/ Carthage/ deps/ _deps/ elm-stuff/
    .dart_tool/ .gradle/ .m2/ vcpkg_installed/ .vscode-test/ **/.terraform/providers/ **/.terraform/modules/
"""
_BUILD_OUTPUT = """
    build/ _build/ .build/ build-*/ cmake-build-*/ CMakeFiles/ dist/ dist-newstyle/ out/ target/ bin/ obj/
    DerivedData/ bazel-* zig-out/ .stack-work/ generated/ __generated__/ *.egg-info/ *.dSYM/ _site/
    .next/ .nuxt/ .output/ .svelte-kit/ .angular/ .astro/ .docusaurus/ .expo/ .vite/ cdk.out/ .serverless/
    storybook-static/ coverage/ htmlcov/ .nyc_output/ test-results/ playwright-report/ **/include/config/
    *.o *.o.d *.a *.so *.so.[0-9]* *.lo *.la *.ko *.dylib *.dll *.exe *.lib *.pch *.gch *.elf *.wasm
    .*.cmd .*.d *.mod.c *.symvers modules.order *.gcda *.gcno *.pyc *.pyo *.pyd *.class *.jar *.war *.beam
    *.hi *.rlib *.elc *.whl *.vsix *.js.map *.css.map *.min.js *.min.css *.tsbuildinfo *.aux *.synctex.gz
    CMakeCache.txt compile_commands.json config.status next-env.d.ts .coverage .coverage.* coverage.xml
    coverage.out lcov.info junit.xml .rspec_status *.prof
"""
_LOGS = "log/ logs/ *.log *.log.[0-9]* nohup.out *.pid pids/ .aider.*.history* .ninja_log"
_CACHES = """
    cache/ caches/ .*cache/ *-cache/ *_cache/ *.cache *.cache.v[0-9]/ .eslintcache .stylelintcache .turbo/
    .nx/ .hypothesis/ .ipynb_checkpoints/ .vs/ **/.idea/workspace.xml **/storage/framework/ .ninja_deps
    *.swp *.swo *~ .#* *.tmp .DS_Store Thumbs.db tags TAGS !tags/ !TAGS/ cscope.*
"""
_PATTERNS = "\n".join(" ".join((_DEPENDENCIES, _BUILD_OUTPUT, _LOGS, _CACHES)).split())
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def has_derived_name(path: str, is_folder: bool) -> bool:
    return bool(parse_patterns(_PATTERNS).verdict(path, path.rpartition("/")[2], is_folder))


def is_compiled(file: str, status: os.stat_result) -> bool:
    """A program has any name, so its first bytes have to tell."""
    if status.st_mode & 0o170100 == 0o100100 and not may_be_database(status):
        with suppress(OSError), open(os.open(file, system.READ_FLAGS), "rb", buffering=0) as stream:
            return stream.read(4) in _PROGRAM_STARTS
    return False
