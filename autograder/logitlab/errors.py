class UserError(Exception):
    """Something that the user can put right. The message says what, and is shown as it is."""
