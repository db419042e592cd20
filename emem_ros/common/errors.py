"""Errors that a user can mend. The command line prints them without a traceback and exits with status 2."""

import difflib
from collections.abc import Iterable


class EmemError(Exception):
    """Something that the user can mend; the message names the cause."""


class InputError(EmemError, ValueError):
    """A file, message, argument or question that makes no sense."""


class StoreError(EmemError):
    """The store cannot be opened, read or written."""


class ModelError(EmemError):
    """A model will not load."""


def unknown(what: str, given: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among `valid`, with the nearest one suggested."""
    names = list(valid)
    nearest = difflib.get_close_matches(str(given), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    return InputError(f"unknown {what} {given!r}.{hint} Valid: {listed or 'none yet'}")
