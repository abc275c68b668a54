"""The gaits with root motion: forwards, backwards and turning, for driving the character."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from mathutils import Vector

import gaits
from clips import RUN_FRAMES, WALK_FRAMES, loop
from pose import FPS, Controls, Pose, Z, turn


@dataclass(frozen=True)
class Gait:
    controls: Callable[[float], Controls]
    frames: int
    stride: gaits.Stride

    @property
    def seconds(self) -> float:
        return self.frames / FPS

    @property
    def speed(self) -> float:
        """At which the ground passes under a planted foot."""
        return (self.stride.front - self.stride.back) / (self.stride.stance * self.seconds)


WALK = Gait(gaits.walk, WALK_FRAMES, gaits.WALK_STRIDE)
RUN = Gait(gaits.run, RUN_FRAMES, gaits.RUN_STRIDE)


def _travel(speed: float, degrees_a_second: float, seconds: float) -> Vector:
    """Where the root gets to along its arc."""
    rate = math.radians(degrees_a_second)
    if rate == 0:
        return Vector((0, -speed * seconds, 0))
    return Vector((1 - math.cos(rate * seconds), -math.sin(rate * seconds), 0)) * speed / rate


def _steered(gait: Gait, phase: float, pace: float, degrees_a_second: float) -> Controls:
    """Moves each foot so that, while planted, it stays put under the moving root."""
    c = gait.controls(phase)
    middle = (gait.stride.front + gait.stride.back) / 2
    for side, sign in (("L", 1), ("R", -1)):
        foot = c.feet[side]
        since_middle = (middle - foot.ahead) / gait.speed
        turned = degrees_a_second * since_middle
        planted = Vector((sign * foot.out, -middle, 0))
        spot = turn(Z, -turned) @ (
            planted - _travel(pace * gait.speed, degrees_a_second, since_middle)
        )
        foot.out, foot.ahead = sign * spot.x, -spot.y
        foot.splay -= sign * turned
        foot.pitch *= max(pace, 0)
        foot.lift *= 1 if pace == 1 else 1.6
        c.arms[side].swing *= 0.75 * pace + 0.25
    c.hips.yaw *= pace
    c.torso.yaw *= pace
    c.up -= 0.012 if degrees_a_second or pace != 1 else 0
    c.hips.roll += 0.04 * degrees_a_second * pace * gait.speed
    c.gaze.yaw += 0.22 * degrees_a_second
    c.tail.yaw -= 0.08 * degrees_a_second
    return c


def _move(gait: Gait, pace: float, degrees_a_second: float) -> list[Pose]:
    """`pace` is a share of the gait's own speed, and a positive turn is to the left."""
    frames = gait.frames
    poses = loop(lambda frame: _steered(gait, frame / frames, pace, degrees_a_second), frames)
    return [
        Pose(
            pose.offset,
            pose.rotations | {"root": turn(Z, degrees_a_second * frame / FPS)},
            pose.morphs,
            _travel(pace * gait.speed, degrees_a_second, frame / FPS),
        )
        for frame, pose in enumerate(poses)
    ]


def build_moves() -> dict[str, list[Pose]]:
    return {
        "step": _move(WALK, 0, 0),
        "step-left": _move(WALK, 0, 80),
        "step-right": _move(WALK, 0, -80),
        "walk-ahead": _move(WALK, 1, 0),
        "walk-left": _move(WALK, 1, 80),
        "walk-right": _move(WALK, 1, -80),
        "walk-back": _move(WALK, -0.6, 0),
        "run-ahead": _move(RUN, 1, 0),
        "run-left": _move(RUN, 1, 80),
        "run-right": _move(RUN, 1, -80),
    }
