"""Follow-through: the ears, tail and scarf trail behind the body on damped springs."""

import math
from itertools import pairwise

from mathutils import Quaternion, Vector

from curves import ease
from pose import FPS, Pose
from skeleton import JOINTS

# Natural frequency in hertz and the largest swing in degrees; parents before children.
SPRINGS = {
    "ear.L": (6.0, 12),
    "ear.R": (5.7, 12),
    "ear_tip.L": (5.0, 24),
    "ear_tip.R": (4.8, 24),
    "tail_1": (4.5, 12),
    "tail_2": (4.0, 16),
    "tail_3": (3.8, 18),
    "tail_4": (3.6, 20),
    "scarf_1": (5.0, 14),
    "scarf_2": (4.5, 18),
}
DAMPING = 0.45
SUBSTEPS = 8
WARM_UP_LOOPS = 6


def _trail(targets: list[Vector], frequency: float, loops: int) -> list[Vector]:
    """Where a mass sprung to `targets` is at each of them, on the last of `loops` passes."""
    omega, step = math.tau * frequency, 1 / (FPS * SUBSTEPS)
    position, velocity = targets[0].copy(), Vector()
    trail = []
    for _ in range(loops):
        trail = [position.copy()]
        for start, end in pairwise(targets):
            for i in range(SUBSTEPS):
                pull = start.lerp(end, (i + 1) / SUBSTEPS) - position
                slip = (end - start) * FPS * 0.7 - velocity
                velocity += (pull * omega**2 + slip * 2 * DAMPING * omega) * step
                position += velocity * step
            trail.append(position.copy())
    return trail


def follow_through(poses: list[Pose], *, looping: bool) -> None:
    """Add the springs' lag to `poses`; a loop is run until it repeats itself."""
    for name, (frequency, degrees) in SPRINGS.items():
        bone, limit = JOINTS[name].tail - JOINTS[name].head, math.radians(degrees)
        frames = [pose.world(name) for pose in poses]
        tips = [head + rotation @ bone for head, rotation in frames]
        trail = _trail(tips, frequency, WARM_UP_LOOPS if looping else 1)
        for pose, (_, rotation), tip, mass in zip(poses, frames, tips, trail, strict=True):
            swing = bone.cross(rotation.inverted() @ (mass - tip)) / bone.length_squared
            swing = swing.normalized() * limit * math.tanh(swing.length / limit)
            pose.rotations[name] = pose.rotations[name] @ Quaternion(swing)


def pin_ends(poses: list[Pose], first: Pose, last: Pose) -> None:
    """Ease out what the springs have left over, so that a clip joins its neighbours exactly."""
    for name in SPRINGS:
        for run, target in ((poses, first), (poses[::-1], last)):
            residue = run[0].rotations[name].rotation_difference(target.rotations[name])
            for frame, pose in enumerate(run):
                fix = Quaternion().slerp(residue, ease(10, 0, frame))
                pose.rotations[name] = pose.rotations[name] @ fix
