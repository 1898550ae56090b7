"""The one exception that the command line prints without a traceback."""


class DwmError(Exception):
    """Something the user can put right; the message names the cause."""
