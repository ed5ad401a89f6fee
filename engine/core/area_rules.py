"""The thresholds that decide whether a mention lies in a polygon, for coverage and for the dock."""

CENTERLINE_PRECISIONS = ("block", "intersection", "segment", "coordinates")
BORDER_TOLERANCE_M = 20
"""A border drawn along a street lies this near to its centerline."""
MIN_DISC_OVERLAP = 0.4
"""The fraction of the disc of `radius_m` that must lie in an area. The disc overstates any place that is not round,
and a border halves a street's."""
