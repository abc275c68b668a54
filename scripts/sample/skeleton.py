"""The joints in their rest pose.

Every module works in Blender's axes, in metres: +Z is up, the character faces -Y and its left
is +X. The glTF exporter turns that into Y up, facing +Z.
"""

import math
from dataclasses import dataclass

from mathutils import Vector

SIDES = {"L": 1, "R": -1}

ARM_DROP = 30
"""Degrees by which the arms rest below the horizontal."""
ARM_AXIS = Vector((math.cos(math.radians(ARM_DROP)), 0, -math.sin(math.radians(ARM_DROP))))
SHOULDER = Vector((0.135, 0, 0.795))
ELBOW_AT, WRIST_AT, FINGERTIP_AT = 0.155, 0.295, 0.41
"""Distances from the shoulder along the arm."""

HIP = Vector((0.082, 0, 0.49))
KNEE = Vector((0.088, -0.012, 0.29))
ANKLE = Vector((0.094, 0, 0.09))
BALL = Vector((0.094, -0.085, 0.012))
HEEL = Vector((0.094, 0.062, 0))

EAR = [Vector((0.125, 0.01, 1.19)), Vector((0.175, 0.01, 1.315)), Vector((0.228, 0.01, 1.45))]
TAIL = [
    Vector((0, 0.09, 0.525)),
    Vector((0, 0.22, 0.52)),
    Vector((0, 0.35, 0.56)),
    Vector((0, 0.455, 0.65)),
    Vector((0, 0.525, 0.83)),
]
SCARF = [
    Vector((0.055, -0.105, 0.85)),
    Vector((0.07, -0.138, 0.775)),
    Vector((0.08, -0.155, 0.69)),
]


@dataclass(frozen=True)
class Joint:
    parent: str | None
    head: Vector
    tail: Vector


def mirrored(point: Vector) -> Vector:
    return Vector((-point.x, point.y, point.z))


def _joints() -> dict[str, Joint]:
    joints = {"root": Joint(None, Vector((0, 0, 0)), Vector((0, 0, 0.15)))}

    def chain(parent: str, names: list[str], points: list[Vector]) -> None:
        for name, head, tail in zip(names, points[:-1], points[1:], strict=True):
            joints[name] = Joint(parent, head, tail)
            parent = name

    def pair(parent: str, names: list[str], points: list[Vector]) -> None:
        chain(parent, [f"{name}.L" for name in names], points)
        chain(parent, [f"{name}.R" for name in names], [mirrored(point) for point in points])

    trunk = [Vector((0, 0, z)) for z in (0.52, 0.6, 0.7, 0.85, 0.92, 1.26)]
    arm = [SHOULDER + ARM_AXIS * d for d in (0, ELBOW_AT, WRIST_AT, FINGERTIP_AT)]
    toe_tip = BALL + Vector((0, -0.07, 0))
    chain("root", ["hips", "spine", "chest", "neck", "head"], trunk)
    pair("chest", ["shoulder", "upper_arm", "forearm", "hand"], [Vector((0.03, 0, 0.805)), *arm])
    pair("hips", ["thigh", "shin", "foot", "toe"], [HIP, KNEE, ANKLE, BALL, toe_tip])
    pair("head", ["ear", "ear_tip"], EAR)
    chain("hips", ["tail_1", "tail_2", "tail_3", "tail_4"], TAIL)
    chain("chest", ["scarf_1", "scarf_2"], SCARF)
    return joints


JOINTS = _joints()
"""Parents come before their children."""
