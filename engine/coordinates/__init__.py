"""Parses coordinate literals, which need no gazetteer."""

from .consistency import reconcile_literal
from .scanner import find_coordinates, mask_literal, parse_coordinates

__all__ = ["find_coordinates", "mask_literal", "parse_coordinates", "reconcile_literal"]
