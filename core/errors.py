"""The error that users are meant to read."""


class InputError(Exception):
    """Something is wrong with what the user gave. The message names the cause and says what to do."""
