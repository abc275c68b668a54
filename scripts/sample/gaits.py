"""The walk and the run: in place, with the left foot landing at phase 0."""

from dataclasses import dataclass

from curves import cosine, ease, hermite, keyed, sine
from pose import Arm, Controls, Foot, Tilt

LEG_PHASES = {"L": 0.0, "R": 0.5}


@dataclass(frozen=True)
class Stride:
    stance: float
    """The share of the cycle for which a foot is planted."""
    front: float
    back: float
    carry: float
    """The share of the ground's speed that the foot keeps as it leaves and lands."""

    def ahead(self, phase: float) -> float:
        """How far ahead a foot is: moving back at constant speed while planted, then swinging."""
        speed = (self.back - self.front) / self.stance
        if phase <= self.stance:
            return self.front + speed * phase
        slope = speed * (1 - self.stance) * self.carry
        swung = (phase - self.stance) / (1 - self.stance)
        return hermite(self.back, slope, self.front, slope, swung)


WALK_STRIDE = Stride(0.6, 0.17, -0.214, 1)
RUN_STRIDE = Stride(0.3, 0.135, -0.205, 0.85)


def walk(phase: float) -> Controls:
    stance = WALK_STRIDE.stance
    c = Controls(
        left=0.016 * sine(phase - 0.04),
        up=-0.0168 - 0.009 * cosine(2 * (phase - 0.04)),
        hips=Tilt(3, -8 * cosine(phase), -3.5 * sine(phase + 0.06)),
        torso=Tilt(
            1 + 1.5 * cosine(2 * (phase - 0.12)), 16 * cosine(phase - 0.02), 5 * sine(phase + 0.04)
        ),
        gaze=Tilt(-1 + 1.5 * cosine(2 * (phase - 0.18)), 2 * cosine(phase), 2 * sine(phase - 0.1)),
        tail=Tilt(-1, 5 * cosine(phase - 0.15)),
        scarf=3,
    )
    for side, shift in LEG_PHASES.items():
        p = (phase + shift) % 1
        c.feet[side] = Foot(
            out=0.088,
            ahead=WALK_STRIDE.ahead(p),
            lift=keyed(p, {stance: 0, 0.72: 0.034, 0.88: 0.017, 1: 0}),
            pitch=keyed(p, {0: -21, 0.13: 0, 0.31: 0, 0.5: 19, 0.66: 48, 0.84: 6, 1: -21}),
            splay=5,
            toe_flat=ease(0.84, 0.63, p),
        )
        c.arms[side] = Arm(
            swing=-27 * cosine(p - 0.03),
            spread=22 + 2 * cosine(2 * p),
            elbow=27 - 14 * cosine(p - 0.12),
            flick=-10 * cosine(p - 0.22),
        )
    return c


def run(phase: float) -> Controls:
    stance = RUN_STRIDE.stance
    c = Controls(
        left=0.009 * sine(phase + 0.08),
        ahead=0.02,
        up=-0.017 - 0.031 * cosine(2 * (phase - 0.14)),
        hips=Tilt(11, -10 * cosine(phase + 0.08), -3 * sine(phase + 0.1)),
        torso=Tilt(
            4 + 3 * cosine(2 * (phase - 0.2)), 25 * cosine(phase + 0.07), 4 * sine(phase + 0.1)
        ),
        gaze=Tilt(2 + 2.5 * cosine(2 * (phase - 0.26)), 3 * cosine(phase), 1.5 * sine(phase)),
        tail=Tilt(-7, 4 * cosine(phase - 0.1)),
        scarf=13,
        smile=0.8,
    )
    for side, shift in LEG_PHASES.items():
        p = (phase + shift) % 1
        c.feet[side] = Foot(
            out=0.082,
            ahead=RUN_STRIDE.ahead(p),
            lift=keyed(p, {stance: 0, 0.4: 0.075, 0.56: 0.155, 0.76: 0.115, 0.9: 0.06, 1: 0}),
            pitch=keyed(
                p, {0: -10, 0.05: 0, 0.15: 0, 0.3: 44, 0.5: 92, 0.72: 36, 0.92: -16, 1: -10}
            ),
            splay=4,
            toe_flat=ease(0.44, stance, p),
        )
        c.arms[side] = Arm(
            swing=-4 - 44 * cosine(p + 0.06),
            spread=27,
            twist=-6,
            elbow=76 - 16 * cosine(p - 0.02),
            flick=-10 * cosine(p - 0.14),
            shrug=1,
        )
        c.ears[side] = Tilt(pitch=-14)
    return c
