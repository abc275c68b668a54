"""The colours of every swatch, as functions of where a texel lies on the character."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from head import EYE_HEIGHT, EYE_WIDTH, EYE_X, EYE_Z
from skeleton import ANKLE, ARM_AXIS, SHOULDER

Colour = tuple[int, int, int]

FUR = (240, 128, 48)
RUSSET = (208, 92, 38)
CREAM = (255, 241, 218)
PINK = (250, 164, 150)
COCOA = (128, 72, 50)
INK = (48, 27, 28)
WHITE = (255, 255, 255)
TEAL = (36, 178, 170)
DEEP_TEAL = (22, 138, 140)
DENIM = (66, 108, 176)
PALE_DENIM = (128, 168, 220)
LEATHER = (164, 102, 58)
MUSTARD = (244, 190, 66)
OCHRE = (214, 148, 44)


@dataclass(frozen=True)
class Texels:
    """Rest positions, and coordinates within the swatch, of the texels to be painted."""

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray
    u: np.ndarray
    v: np.ndarray

    def layers(self, base: Colour, *coats: tuple[Colour, np.ndarray]) -> np.ndarray:
        """Paint each coat over the last; a mask is boolean, or an opacity clamped to 0..1."""
        result = np.tile(np.array(base, float), (len(self.x), 1))
        for colour, mask in coats:
            result += (np.array(colour) - result) * np.clip(mask, 0, 1)[:, None]
        return result


Painter = Callable[[Texels], np.ndarray]


def _oval(a: np.ndarray, b: np.ndarray, width: float, height: float) -> np.ndarray:
    """Below 1 inside the ellipse."""
    return np.hypot(a / width, b / height)


def _zigzag(x: np.ndarray) -> np.ndarray:
    return np.abs(x % 1 - 0.5) * 2


def _flat(colour: Colour) -> Painter:
    return lambda t: t.layers(colour)


def _head(t: Texels) -> np.ndarray:
    x = np.abs(t.x)
    cheek_line = 1.03 + 0.05 * np.sin(np.clip(x / 0.26, 0, 1) * np.pi) ** 2
    cheek_line -= 5 * np.clip(t.y + 0.02, 0, 1) ** 1.5
    blush = _oval(x - 0.152, t.z - 1.025, 0.036, 0.024)
    return t.layers(
        FUR,
        (CREAM, t.z < cheek_line),
        (PINK, np.clip((1.1 - blush) * 2, 0, 0.8) * (t.y < 0)),
    )


def _eye(sign: int) -> Painter:
    def paint(t: Texels) -> np.ndarray:
        x, z = t.x - sign * EYE_X, t.z - EYE_Z
        inward = x + sign * 0.006
        iris = _oval(inward, z, 0.037, 0.047)
        return t.layers(
            WHITE,
            (INK, iris < 1),
            ((70, 44, 32), iris < 0.9),
            ((196, 120, 44), (iris < 0.9) * (0.008 - z) / 0.045),
            (INK, _oval(inward, z - 0.003, 0.024, 0.031) < 1),
            (WHITE, _oval(inward + 0.012, z - 0.02, 0.012, 0.013) < 1),
            (WHITE, _oval(inward - 0.015, z + 0.018, 0.0055, 0.0055) < 1),
            (INK, _oval(x, z, EYE_WIDTH, EYE_HEIGHT) > 0.95),
        )

    return paint


def _mouth(t: Texels) -> np.ndarray:
    tongue = _oval(t.u - 0.5, t.v - 0.1, 0.24, 0.48) < 1
    return t.layers((112, 32, 44), ((244, 112, 120), tongue), (INK, t.v < 0.1))


def _nose(t: Texels) -> np.ndarray:
    return t.layers(INK, ((150, 124, 124), (_oval(t.x + 0.007, t.z - 1.039, 0.01, 0.004) < 1)))


def _ear(t: Texels) -> np.ndarray:
    middle = np.abs(t.u - 0.5)
    return t.layers(
        FUR,
        (COCOA, t.v > 0.7 + 0.07 * _zigzag(t.u * 6)),
        (CREAM, _oval(middle, t.v - 0.25, 0.2, 0.56) < 1),
        (PINK, _oval(middle, t.v - 0.25, 0.115, 0.44) < 1),
    )


def _trunk(t: Texels) -> np.ndarray:
    x, front = np.abs(t.x), t.y < 0
    strap = np.abs(_oval(x - 0.15, t.z - 0.785, 0.066, 0.098) - 1) < 0.16
    buckle = np.maximum(x / 0.026, np.abs(t.z - 0.569) / 0.021)
    pocket = np.abs(_oval(x - 0.14, t.z - 0.55, 0.06, 0.06) - 1) < 0.04
    return t.layers(
        FUR,
        (CREAM, front & (_oval(x, t.z - 0.69, 0.09, 0.125) < 1)),
        (CREAM, front & (t.z > 0.87)),
        (COCOA, strap),
        (DENIM, t.z < 0.588),
        (PALE_DENIM, front & pocket & (t.z < 0.56)),
        (COCOA, np.abs(t.z - 0.57) < 0.018),
        (MUSTARD, front & (buckle < 1) & (buckle > 0.55)),
    )


def _arm(t: Texels) -> np.ndarray:
    x, z = t.x - SHOULDER.x, t.z - SHOULDER.z
    along = x * ARM_AXIS.x + z * ARM_AXIS.z
    palm = z * ARM_AXIS.x - x * ARM_AXIS.z < -0.012
    cuff = along - 0.022 * _zigzag(t.u * 6)
    beans = sum(
        _oval(along - at, t.y - y, 0.009, 0.009) < 1
        for at, y in ((0.384, -0.026), (0.393, 0), (0.384, 0.026))
    )
    return t.layers(
        FUR,
        (RUSSET, cuff > 0.24),
        (CREAM, cuff > 0.256),
        (PINK, palm * (beans + (_oval(along - 0.352, t.y, 0.019, 0.024) < 1))),
        (LEATHER, ~palm & (along > 0.385) & (np.abs(np.abs(t.y) - 0.016) < 0.0016)),
    )


def _leg(t: Texels) -> np.ndarray:
    instep = (np.abs(t.x - ANKLE.x) < 0.021) & (t.y < 0)
    laces = sum(
        np.abs(t.z - z) < half for z, half in ((0.132, 0.004), (0.113, 0.003), (0.1, 0.002))
    )
    return t.layers(
        DENIM,
        (PALE_DENIM, t.z < 0.374),
        (FUR, t.z < 0.3465),
        (CREAM, t.z < 0.1895),
        (TEAL, np.abs(t.z - 0.171) < 0.005),
        (LEATHER, t.z < 0.15),
        (MUSTARD, instep * laces),
        (CREAM, t.z < 0.022),
    )


def _sole(t: Texels) -> np.ndarray:
    tread = (_zigzag(t.y / 0.034) < 0.4) & (np.abs(t.v - 0.5) < 0.36)
    return t.layers(CREAM, ((222, 190, 146), tread))


def _tail(t: Texels) -> np.ndarray:
    edge = t.v + 0.08 * _zigzag(t.u * 7)
    return t.layers(FUR, (RUSSET, edge > 0.62), (CREAM, edge > 0.68))


def _scarf(t: Texels) -> np.ndarray:
    return t.layers(TEAL, (DEEP_TEAL, _zigzag(t.u * 4 + t.v * 3) < 0.16))


def _scarf_end(t: Texels) -> np.ndarray:
    return t.layers(TEAL, (CREAM, np.abs(np.abs(t.z - 0.722) - 0.011) < 0.005))


def _bag(t: Texels) -> np.ndarray:
    x = np.abs(t.x)
    flap = t.z > 0.725 + 3 * x * x
    return t.layers(
        MUSTARD,
        (OCHRE, flap),
        (LEATHER, (np.abs(x - 0.055) < 0.011) & (t.z > 0.685)),
        (CREAM, (t.y > 0.16) & (_oval(x - 0.055, t.z - 0.705, 0.007, 0.007) < 1)),
    )


def _bedroll(t: Texels) -> np.ndarray:
    spiral = _zigzag(np.hypot(t.y - 0.19, t.z - 0.856) / 0.014 + t.u) < 0.3
    return t.layers(
        (222, 84, 76),
        (CREAM, spiral & (np.abs(t.x) > 0.13)),
        (LEATHER, np.abs(np.abs(t.x) - 0.055) < 0.011),
    )


SWATCHES: dict[str, tuple[int, int, Painter]] = {
    "head": (576, 448, _head),
    "trunk": (448, 448, _trunk),
    "leg": (256, 320, _leg),
    "arm": (256, 320, _arm),
    "tail": (256, 320, _tail),
    "ear": (256, 320, _ear),
    "eye.L": (160, 160, _eye(1)),
    "eye.R": (160, 160, _eye(-1)),
    "bag": (320, 160, _bag),
    "bedroll": (128, 160, _bedroll),
    "scarf": (128, 160, _scarf),
    "scarf_end": (48, 160, _scarf_end),
    "nose": (128, 96, _nose),
    "mouth": (128, 96, _mouth),
    "sole": (128, 96, _sole),
    "fur": (64, 96, _flat(FUR)),
    "cream": (64, 96, _flat(CREAM)),
    "ink": (64, 96, _flat(INK)),
    "knot": (64, 96, _flat(DEEP_TEAL)),
}
"""Width and height in texels, and the painter; packed into rows in this order."""
