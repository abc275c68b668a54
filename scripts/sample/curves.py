"""Scalar shaping functions shared by the modelling and the animation."""

import math
from itertools import pairwise


def mix(a: float, b: float, t: float) -> float:
    return a + (b - a) * t


def ease(start: float, end: float, x: float) -> float:
    """Rise smoothly from 0 at `start` to 1 at `end`, which may be the smaller of the two."""
    t = min(max((x - start) / (end - start), 0.0), 1.0)
    return t * t * (3 - 2 * t)


def sine(turns: float) -> float:
    return math.sin(math.tau * turns)


def cosine(turns: float) -> float:
    return math.cos(math.tau * turns)


def hermite(a: float, slope_a: float, b: float, slope_b: float, t: float) -> float:
    return mix(a, b, ease(0, 1, t)) + t * (1 - t) * (slope_a * (1 - t) - slope_b * t)


def keyed(x: float, keys: dict[float, float]) -> float:
    """Evaluate a smooth curve through ascending `keys` that never overshoots them.

    The curve is level at its first and last key and holds their values beyond them.
    """
    xs, ys = list(keys), list(keys.values())
    chords = [(y1 - y0) / (x1 - x0) for (x0, y0), (x1, y1) in pairwise(keys.items())]
    slopes = [0, *(2 * a * b / (a + b) if a * b > 0 else 0 for a, b in pairwise(chords)), 0]
    for i, (x0, x1) in enumerate(pairwise(xs)):
        if x <= x1:
            span = x1 - x0
            t = max(x - x0, 0) / span
            return hermite(ys[i], slopes[i] * span, ys[i + 1], slopes[i + 1] * span, t)
    return ys[-1]
