"""Samples every clip into one pose per frame."""

from collections.abc import Callable

import gaits
import gestures
from pose import Controls, Pose, solve
from springs import follow_through, pin_ends

WALK_FRAMES, RUN_FRAMES = 30, 20

Motion = Callable[[float], Controls]


def loop(motion: Motion, frames: int) -> list[Pose]:
    poses = [solve(motion(frame)) for frame in range(frames + 1)]
    follow_through(poses, looping=True)
    return [*poses[:-1], poses[0]]


def _bridge(motion: Motion, frames: int, first: Pose, last: Pose) -> list[Pose]:
    poses = [solve(motion(frame)) for frame in range(frames + 1)]
    follow_through(poses, looping=False)
    pin_ends(poses, first, last)
    return [first, *poses[1:-1], last]


def build_clips() -> dict[str, list[Pose]]:
    """The clips in the order that the file lists them."""
    idle = loop(gestures.idle, gestures.IDLE_FRAMES)
    sit = loop(gestures.sit, gestures.SIT_FRAMES)
    return {
        "idle": idle,
        "walk": loop(lambda frame: gaits.walk(frame / WALK_FRAMES), WALK_FRAMES),
        "run": loop(lambda frame: gaits.run(frame / RUN_FRAMES), RUN_FRAMES),
        "wave": _bridge(gestures.wave, gestures.WAVE_FRAMES, idle[0], idle[0]),
        "jump": _bridge(gestures.jump, gestures.JUMP_FRAMES, idle[0], idle[0]),
        "sit-down": _bridge(gestures.sit_down, gestures.SIT_DOWN_FRAMES, idle[0], sit[0]),
        "sit": sit,
    }
