"""The head with its ears and tufts, and the face that carries the morphs."""

import math
from collections.abc import Callable

from mathutils import Vector

from curves import cosine, ease, mix, sine
from skeleton import EAR, SIDES
from surface import Surface, Weights, ball, bezier, handover, rigid, tube

MORPHS = ("smile", "blink")

EYE_X, EYE_Z, EYE_WIDTH, EYE_HEIGHT = 0.098, 1.108, 0.047, 0.056
MOUTH_Z = 0.988

CENTRE = Vector((0, 0, 1.02))
# The skull, the cheeks and the muzzle: centre and half-extents.
LUMPS = [
    (Vector((0, 0, 1.085)), Vector((0.208, 0.183, 0.18))),
    (Vector((0, -0.015, 1.01)), Vector((0.228, 0.158, 0.11))),
    (Vector((0, -0.16, 1.0)), Vector((0.082, 0.095, 0.062))),
]
FILLET = 0.014
ON_HEAD = rigid("head")

Feature = Callable[[float, float, str], tuple[float, float, float]]
"""Maps across (-1 to 1), up (0 to 1) and a morph's name to x, z and height above the fur."""


def _distance(point: Vector) -> float:
    """Approximate signed distance to the lumps, melted together."""
    total = 0.0
    for centre, size in LUMPS:
        unit = Vector([d / s for d, s in zip(point - centre, size, strict=True)])
        total += math.exp(-(unit.length - 1) * min(size) / FILLET)
    return -FILLET * math.log(total)


def _skin_along(inside: Vector, direction: Vector, height: float = 0) -> Vector:
    near, far = 0.0, 0.4
    for _ in range(24):
        middle = (near + far) / 2
        if _distance(inside + direction * middle) < height:
            near = middle
        else:
            far = middle
    return inside + direction * near


def _tuft(head: Surface, controls: list[Vector], radius: float, swatch: str) -> None:
    path = [bezier(controls, t) for t in (0, 0.3, 0.58, 0.82, 1)]
    radii = [radius * 0.7 * taper for taper in (1, 0.92, 0.68, 0.36, 0)]
    head.loft(tube(path, radii, Vector((0, 1, 0)), 8, depth=1.45), swatch, ON_HEAD)


def _ear(head: Surface) -> None:
    axis = EAR[-1] - EAR[0]
    front = Vector((0.3, -1, 0))
    across = axis.cross(front).normalized()
    front = across.cross(axis).normalized()

    def skin(point: Vector) -> Weights:
        t = (point - EAR[0]).dot(axis) / axis.length_squared
        return handover(t, {"head": 1}, ("ear.L", -0.05, 0.25), ("ear_tip.L", 0.3, 0.75))

    # A crescent, hollow at the front, that starts at the middle of the back.
    half = [(0.65, -0.42), (1, -0.02), (0.93, 0.24), (0.7, 0.22), (0.42, -0.04)]
    section = [(0, -0.58), *((-a, b) for a, b in half), (0, -0.14), *half[::-1]]
    profile = [(-0.2, 0.05), (0.08, 0.082), (0.3, 0.088), (0.5, 0.076), (0.7, 0.055), (0.9, 0.025)]
    rings = [
        [
            EAR[0] + axis * t + (front * b - across * a) * width
            for a, b in section[:1] + section[:0:-1]
        ]
        for t, width in profile
    ]
    head.loft([*rings, [EAR[-1]]], "ear", skin)


def build_head() -> Surface:
    head = Surface("Head")
    # Rings circle the nose, so that the muzzle and the face get most of the vertices.
    degrees = [168, 156, 144, 132, 120, 108, 97, 86, 76, 66, 57, 49, 42, 35, 29, 24, 19, 14, 9, 4.5]
    rings = [[_skin_along(CENTRE, Vector((0, 1, 0)))]]
    for angle in degrees:
        out, ahead = sine(angle / 360), cosine(angle / 360)
        rays = (Vector((sine(i / 30) * out, -ahead, -cosine(i / 30) * out)) for i in range(30))
        rings.append([_skin_along(CENTRE, ray) for ray in rays])
    head.loft([*rings, [_skin_along(CENTRE, Vector((0, -1, 0)))]], "head", ON_HEAD)

    paired = len(head.triangles)
    _ear(head)
    for cheek, radius in (
        ([(0.17, -0.05, 1.02), (0.25, -0.035, 0.995), (0.298, -0.01, 1.025)], 0.048),
        ([(0.15, -0.05, 0.99), (0.22, -0.04, 0.965), (0.272, -0.015, 0.962)], 0.044),
    ):
        _tuft(head, [Vector(point) for point in cheek], radius, "cream")
    head.mirror(paired)
    for lock, radius in (
        ([(-0.01, -0.06, 1.235), (-0.015, -0.085, 1.3), (0.03, -0.1, 1.325)], 0.032),
        ([(0.02, -0.065, 1.235), (0.035, -0.09, 1.275), (0.068, -0.1, 1.28)], 0.025),
    ):
        _tuft(head, [Vector(point) for point in lock], radius, "fur")
    return head


def _lay(face: Surface, feature: Feature, columns: int, rows: int, swatch: str) -> None:
    """Lay a feature on the fur, as seen from the front, at rest and in every morph."""

    def place(column: int, row: int, morph: str) -> Vector:
        x, z, height = feature(-cosine(column / columns / 2), row / rows, morph)
        return _skin_along(Vector((x, -0.05, z)), Vector((0, -1, 0)), height)

    grid = []
    for row in range(rows + 1):
        grid.append(face.add([place(c, row, "") for c in range(columns + 1)], ON_HEAD))
        for morph in MORPHS:
            for column, vertex in enumerate(grid[-1]):
                face.morphs[morph][vertex] = place(column, row, morph)
    face.grid(grid, swatch, closed=False)


def _round(u: float) -> float:
    """The height of a circle above its diameter, kept off zero so that no triangle collapses."""
    return math.sqrt(1.004 - u * u)


def _eye(face: Surface, side: str) -> None:
    sign = SIDES[side]

    def shut(u: float) -> float:
        return EYE_Z - 0.004 - 0.02 * (1 - u * u)

    def eyeball(u: float, v: float, morph: str) -> tuple[float, float, float]:
        x = sign * EYE_X + u * EYE_WIDTH
        if morph == "blink":
            return x, shut(u) + (v - 0.5) * 0.002, 0.002
        dome = _round(u) * 4 * v * (1 - v)
        return x, EYE_Z + (2 * v - 1) * EYE_HEIGHT * _round(u), 0.002 + 0.004 * dome

    def lash(u: float, v: float, morph: str) -> tuple[float, float, float]:
        weight = 0.003 + 0.006 * _round(u) + 0.002 * u * sign
        if morph == "blink":
            return sign * EYE_X + u * EYE_WIDTH * 1.08, shut(u) + (v - 0.5) * weight * 1.4, 0.005
        grow = mix(-0.003, weight, v)
        z = EYE_Z + (EYE_HEIGHT + grow) * _round(u)
        return sign * EYE_X + u * (EYE_WIDTH + grow), z, 0.005

    def brow(u: float, v: float, morph: str) -> tuple[float, float, float]:
        lift = {"smile": 0.013, "blink": -0.009}.get(morph, 0)
        z = 1.194 + lift - 0.006 * u * sign - 0.006 * u * u + (v - 0.5) * 0.016 * _round(u)
        return sign * 0.092 + u * 0.026, z, 0.003

    _lay(face, eyeball, 10, 4, f"eye.{side}")
    _lay(face, lash, 10, 1, "ink")
    _lay(face, brow, 6, 1, "cream")


def _lip_line(u: float, morph: str) -> tuple[float, float]:
    width, corner = (0.083, 0.027) if morph == "smile" else (0.064, 0.012)
    dip = 0.009 * sine(min(abs(u), 1) / 2)
    return u * width, MOUTH_Z + corner * u * u - dip


def _even(u: float) -> float:
    """Undo the bunching of columns at a feature's ends, which only round outlines need."""
    return math.asin(u) * 2 / math.pi


def _lip(u: float, v: float, morph: str) -> tuple[float, float, float]:
    x, z = _lip_line(_even(u), morph)
    return x, z + (v - 0.5) * mix(0.007, 0.004, ease(0.8, 1, abs(u))), 0.0036


def _mouth(u: float, v: float, morph: str) -> tuple[float, float, float]:
    """At rest the open mouth is folded away behind the lip line."""
    u = _even(u) * 6 / 7
    x, top = _lip_line(u, morph)
    jaw = MOUTH_Z - 0.046 + 0.057 * abs(u * 7 / 6) ** 2.8
    bottom = min(jaw, top - 0.001) if morph == "smile" else top - 0.001
    return x, mix(bottom, top, v), 0.0026


def _philtrum(u: float, v: float, morph: str) -> tuple[float, float, float]:
    return u * 0.0028, MOUTH_Z + v * 0.026, 0.003


def build_face() -> Surface:
    face = Surface("Face", morphs={morph: {} for morph in MORPHS})
    for side in SIDES:
        _eye(face, side)
    _lay(face, _mouth, 12, 4, "mouth")
    _lay(face, _lip, 14, 1, "ink")
    _lay(face, _philtrum, 1, 2, "ink")

    tip = _skin_along(Vector((0, 0, 1.027)), Vector((0, -1, 0)))
    nose = ball(tip, Vector((0.03, 0.021, 0.021)), 10, 6, box=0.9)
    for ring in nose:
        for point in ring:
            point.x *= 1 + (point.z - tip.z) * 18
    face.loft(nose, "nose", ON_HEAD)
    return face
