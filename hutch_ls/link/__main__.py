"""`python -m hutch_ls.link ROOT` starts the root's headless resident, if it has none.

It returns at once, except on Windows, which cannot fork.
"""

import os
import sys

if __name__ == "__main__" and (sys.platform == "win32" or os.fork() == 0):
    from hutch_ls.link.resident import serve  # The hook waits until the fork.

    serve(sys.argv[1])
