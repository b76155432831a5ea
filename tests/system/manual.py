"""Reads the manual's pages."""

import re


def blocks(page):
    """Each fenced block's language, the word after that, and its text."""
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.M | re.S)
