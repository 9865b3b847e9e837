"""The language server; docs/protocol.md is its contract.

The main thread reads messages, keeps the documents current and hands work on; it waits for nothing. Each
root's worker does events and commands in order. A small pool answers lenses and the like, with no lock.
"""

import os
import sys

from hutch_ls import __version__

_USAGE = "hutch-ls is Hutch's language server: an editor starts it. The command for people is `hutch`.\n"


def main() -> None:
    if "--version" in sys.argv:
        sys.stdout.write(f"hutch-ls {__version__}\n")
        return
    if {"-h", "--help"} & set(sys.argv):
        sys.stdout.write(_USAGE)
        return
    if sys.stdin.isatty():
        sys.stderr.write(_USAGE)
    from hutch_ls.server.app import serve

    # A lens request waits this long for a busy snapshot after each of its dozens of system calls.
    sys.setswitchinterval(0.0005)
    status = serve(sys.stdin.buffer, sys.stdout.buffer)
    sys.stderr.flush()
    # History is durable by now. What remains are threads that wait on a client which has gone.
    os._exit(status)
