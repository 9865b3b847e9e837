"""A long-lived process answers every request, whatever went wrong."""

import logging
import traceback

from hutch_ls.model.errors import HutchError

_log = logging.getLogger("hutch")


def explain(error: BaseException) -> HutchError:
    """The error as one that can be shown. An unexpected one is logged."""
    if isinstance(error, HutchError):
        return error
    # Not its message, which may quote a file or a prompt.
    _log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    reason = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
    return HutchError("internal", f"Hutch failed unexpectedly: {reason}.", "Run `hutch doctor`.")
