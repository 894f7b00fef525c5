"""How the window prints a message that is worded for every interface."""

import re


def for_the_window(text: str) -> str:
    """Messages set names in backticks, which read better here as quotation marks."""
    return re.sub(r"`([^`\n]*)`", r"“\1”", text)
