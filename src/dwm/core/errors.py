"""The one exception that the command line prints without a traceback."""


class DwmError(Exception):
    """Something the user can put right; the message names the cause."""


class UnknownError(DwmError):
    """Of a name or a key that dwm lacks. An installed package may have it: see extensions.py."""
