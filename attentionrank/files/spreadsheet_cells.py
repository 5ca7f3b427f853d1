"""A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""

import re

_LIKE_A_FORMULA = re.compile(r"'*\s*[=+@-]")


def guard(cell: str) -> str:
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if _LIKE_A_FORMULA.match(cell) else cell
