"""Search a watched index. It only reads."""

from typing import Literal

FacetOrder = Literal["common", "distinctive"]
