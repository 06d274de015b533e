class StartError(Exception):
    """The bot cannot start. The message is one line that names the fix."""
