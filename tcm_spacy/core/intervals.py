"""Confidence intervals for shares."""

import math

_Z = 1.96


def wilson_interval(hits: float, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for the share hits / total."""
    middle = (hits + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return max(middle - half, 0.0), min(middle + half, 1.0)
