"""An animator's controls, and the solver that turns them into joint rotations.

Angles are in degrees. Positive pitch leans forward, positive yaw turns to the character's left
and positive roll tips to its left. Limb controls describe a left limb and are mirrored for the
right.
"""

import math
from dataclasses import dataclass, field

from mathutils import Matrix, Quaternion, Vector

from skeleton import ANKLE, ARM_AXIS, ARM_DROP, BALL, HEEL, HIP, JOINTS, KNEE, SIDES, mirrored

FPS = 30

X, Y, Z = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1))


def turn(axis: Vector, degrees: float) -> Quaternion:
    return Quaternion(axis, math.radians(degrees))


@dataclass
class Tilt:
    pitch: float = 0
    yaw: float = 0
    roll: float = 0

    def rotation(self) -> Quaternion:
        return turn(Z, self.yaw) @ turn(Y, self.roll) @ turn(X, self.pitch)


@dataclass
class Foot:
    out: float = 0.108
    ahead: float = 0
    """With `out`, the spot that the ankle would be above if the foot lay flat."""
    lift: float = 0
    pitch: float = 0
    """Positive rolls onto the ball of the foot, negative rocks back on the heel."""
    splay: float = 9
    toe_flat: float = 1
    """1 keeps the toe level as the heel rises; 0 leaves it in line with the foot."""


@dataclass
class Arm:
    swing: float = 2
    spread: float = 22
    """Away from hanging straight down."""
    twist: float = 0
    elbow: float = 18
    wrist: float = 6
    """Towards the palm."""
    flick: float = 0
    """Towards the thumb."""
    palm: float = 0
    shrug: float = -3


@dataclass
class Controls:
    """The defaults are the standing pose that the clips start from."""

    left: float = 0
    ahead: float = 0
    up: float = -0.004
    hips: Tilt = field(default_factory=Tilt)
    torso: Tilt = field(default_factory=Tilt)
    """Shared between the spine and the chest, relative to the hips."""
    gaze: Tilt = field(default_factory=Tilt)
    """The head relative to the world, so that it stays steady above a moving body."""
    tail: Tilt = field(default_factory=Tilt)
    """Of every tail joint; positive pitch curls it up."""
    ears: dict[str, Tilt] = field(default_factory=lambda: {side: Tilt() for side in SIDES})
    scarf: float = 0
    """How far the loose end stands off the chest."""
    feet: dict[str, Foot] = field(default_factory=lambda: {side: Foot() for side in SIDES})
    arms: dict[str, Arm] = field(default_factory=lambda: {side: Arm() for side in SIDES})
    smile: float = 0
    blink: float = 0


@dataclass
class Pose:
    offset: Vector
    """Of the hips from their rest position."""
    rotations: dict[str, Quaternion]
    """Relative to the parent, about the armature's rest axes."""
    morphs: dict[str, float]
    travel: Vector | None = None
    """Of the root, in a clip that has root motion."""

    def world(self, name: str) -> tuple[Vector, Quaternion]:
        """A joint's position, and how far it has turned from rest."""
        joint = JOINTS[name]
        if joint.parent is None:
            return self.offset, Quaternion()
        origin, rotation = self.world(joint.parent)
        position = origin + rotation @ (joint.head - JOINTS[joint.parent].head)
        return position, rotation @ self.rotations[name]


def _sided(rotation: Quaternion, side: str) -> Quaternion:
    sign = SIDES[side]
    return Quaternion((rotation.w, rotation.x, rotation.y * sign, rotation.z * sign))


def _aim(rest: Vector, direction: Vector, hinge: Vector) -> Quaternion:
    """Turn a leg bone from `rest` to `direction`, and its hinge from X to `hinge`."""

    def frame(along: Vector, across: Vector) -> Quaternion:
        along = along.normalized()
        normal = across.cross(along).normalized()
        return Matrix((along.cross(normal), along, normal)).transposed().to_quaternion()

    return frame(direction, hinge) @ frame(rest, X).inverted()


def _solve_leg(pose: Pose, side: str, foot: Foot) -> None:
    hip = pose.world(f"thigh.{side}")[0]
    hip = hip if side == "L" else mirrored(hip)
    heading, rock = turn(Z, foot.splay), turn(X, foot.pitch)
    pivot = BALL if foot.pitch > 0 else HEEL
    rocked = pivot + rock @ (ANKLE - pivot) - Vector((ANKLE.x, ANKLE.y, 0))
    ankle = Vector((foot.out, -foot.ahead, foot.lift)) + heading @ rocked

    upper, lower, reach = (KNEE - HIP).length, (ANKLE - KNEE).length, (ankle - hip).length
    if reach > upper + lower:
        raise ValueError(f"foot.{side} is {reach - upper - lower:.4f} m out of reach")
    direction = (ankle - hip) / reach
    bend = direction.cross(heading @ X).normalized()
    along = (upper**2 - lower**2 + reach**2) / (2 * reach)
    knee = hip + direction * along + bend * math.sqrt(upper**2 - along**2)
    hinge = bend.cross(direction)

    parent = pose.rotations["hips"]
    for name, world in (
        ("thigh", _aim(KNEE - HIP, knee - hip, hinge)),
        ("shin", _aim(ANKLE - KNEE, ankle - knee, hinge)),
        ("foot", heading @ rock),
        ("toe", heading @ rock @ turn(X, -max(foot.pitch, 0) * foot.toe_flat)),
    ):
        pose.rotations[f"{name}.{side}"] = parent.inverted() @ _sided(world, side)
        parent = _sided(world, side)


def _arm_rotations(arm: Arm) -> dict[str, Quaternion]:
    hinge = Y.cross(ARM_AXIS)
    lowered = turn(Y, 90 - ARM_DROP - arm.spread + arm.shrug)
    return {
        "shoulder": turn(Y, -arm.shrug) @ turn(Z, -arm.swing * 0.1),
        "upper_arm": turn(X, -arm.swing) @ lowered @ turn(ARM_AXIS, -arm.twist),
        "forearm": turn(hinge, arm.elbow) @ turn(ARM_AXIS, -arm.palm / 2),
        "hand": turn(ARM_AXIS, -arm.palm / 2) @ turn(hinge, arm.flick) @ turn(Y, arm.wrist),
    }


def solve(controls: Controls) -> Pose:
    """Raises ValueError when a foot is placed beyond its leg's reach."""
    rotations = {name: Quaternion() for name in JOINTS}
    offset = Vector((controls.left, -controls.ahead, controls.up))
    pose = Pose(offset, rotations, {"smile": controls.smile, "blink": controls.blink})

    rotations["hips"] = controls.hips.rotation()
    rotations["spine"] = rotations["chest"] = Quaternion().slerp(controls.torso.rotation(), 0.5)
    look = pose.world("chest")[1].inverted() @ controls.gaze.rotation()
    rotations["neck"] = rotations["head"] = Quaternion().slerp(look, 0.5)
    rotations["scarf_1"] = turn(X, -controls.scarf)
    for i in range(1, 5):
        rotations[f"tail_{i}"] = controls.tail.rotation()
    for side in SIDES:
        _solve_leg(pose, side, controls.feet[side])
        ear = controls.ears[side].rotation()
        turned = {"ear": ear, "ear_tip": Quaternion().slerp(ear, 0.6)}
        for name, rotation in (turned | _arm_rotations(controls.arms[side])).items():
            rotations[f"{name}.{side}"] = _sided(rotation, side)
    return pose
