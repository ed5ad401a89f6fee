"""Keeps a user's text from being evaluated as a formula by a spreadsheet program."""

import re

_FORMULA = re.compile(r"(?![-+]?[\d.,\s]*\Z)\s*([-+=@]|of:=)")


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text
