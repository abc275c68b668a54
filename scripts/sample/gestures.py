"""The clips that stay on the spot, each a function of the frame number."""

from curves import cosine, ease, keyed, mix, sine
from pose import FPS, Arm, Controls, Foot, Tilt
from skeleton import SIDES

IDLE_FRAMES, WAVE_FRAMES, JUMP_FRAMES, SIT_DOWN_FRAMES, SIT_FRAMES = 120, 78, 50, 54, 120
GRAVITY = 9.81


def _blink(f: float, *starts: int) -> float:
    return sum(keyed(f - start, {0: 0, 2: 1, 4: 1, 7: 0}) for start in starts)


def _twitch(f: float, start: int) -> Tilt:
    amount = keyed(f - start, {0: 0, 2: 1, 5: 0, 7: 0.7, 12: 0})
    return Tilt(-8 * amount, 12 * amount, 14 * amount)


def idle(f: float) -> Controls:
    t = f / IDLE_FRAMES
    breath, sway = (1 - cosine(2 * t)) / 2, sine(t)
    c = Controls(
        left=0.016 * sway,
        hips=Tilt(0, 2 * sway, -2 * sway),
        torso=Tilt(-3 * breath, keyed(f, {12: 0, 36: 4, 56: 4, 82: -4, 98: -4, 120: 0}), 3 * sway),
        gaze=Tilt(
            pitch=-2.5 * breath,
            yaw=keyed(f, {14: 0, 28: 15, 54: 17, 72: -12, 94: -14, 114: 0}),
            roll=keyed(f, {16: 0, 34: -4, 54: -5, 76: 5, 96: 6, 118: 0}),
        ),
        tail=Tilt(2 * breath, 9 * sine(2 * t)),
        scarf=2 * breath,
        blink=_blink(f, 55, 98),
    )
    c.up -= 0.004 * breath + 0.003 * sway**2
    c.ears["L"] = _twitch(f, 38)
    for side, sign in SIDES.items():
        arm = c.arms[side]
        arm.shrug += 3 * breath
        arm.spread += 2 * breath + 1.5 * sign * sway
        arm.swing -= 2.5 * sign * sway
        arm.elbow += 5 * breath
    return c


def wave(f: float) -> Controls:
    lean = keyed(f, {0: 0, 4: -0.1, 18: 1, 56: 1, 76: 0})
    raised = keyed(f, {2: 0, 16: 1, 56: 1, 72: -0.03, 78: 0})
    waving, beat = ease(10, 18, f) * ease(62, 52, f), (f - 14) / 13
    c = Controls(
        left=0.026 * lean,
        hips=Tilt(0, -3 * lean, -1.5 * lean),
        torso=Tilt(-3 * lean, -3 * lean, 9 * lean + 1.5 * waving * sine(beat + 0.3)),
        gaze=Tilt(-4 * lean, -3 * lean, 11 * ease(4, 20, f) * ease(78, 58, f)),
        tail=Tilt(3 * lean, 7 * waving * sine(beat)),
        smile=keyed(f, {4: 0, 14: 1, 60: 1, 74: 0}),
        blink=_blink(f, 3, 64),
    )
    c.gaze.roll += 1.2 * waving * sine(beat + 0.15)
    c.up -= 0.004 * lean + 0.003 * waving * sine(beat)
    c.feet["R"].pitch = 12 * max(lean, 0)
    rest = Arm()
    c.arms["R"] = Arm(
        swing=mix(rest.swing, 14, raised),
        spread=mix(rest.spread, 97, raised) + 6 * waving * sine(beat + 0.08),
        twist=48 * raised,
        elbow=keyed(f, {0: rest.elbow, 10: 62, 18: 36, 56: 36, 64: 48, 78: rest.elbow})
        + 19 * waving * sine(beat),
        wrist=mix(rest.wrist, -8, raised),
        flick=17 * waving * sine(beat - 0.14),
        palm=28 * raised,
        shrug=mix(rest.shrug, 12, raised),
    )
    c.arms["L"].spread += 12 * lean
    c.arms["L"].swing -= 7 * lean
    c.arms["L"].elbow += 10 * lean
    c.ears["L"].roll = 8 * lean
    return c


def jump(f: float) -> Controls:
    crouch, takeoff, landing, squash = 10, 15, 30, 34
    c = Controls(
        ahead=keyed(f, {0: 0, crouch: -0.04, takeoff: 0, landing: 0, squash: -0.035, 47: 0}),
        smile=keyed(f, {11: 0, 17: 1, 34: 1, 48: 0}),
        blink=_blink(f, 30),
        scarf=keyed(f, {0: 0, crouch: 18, 16: 6, 28: 26, 36: 16, 50: 0}),
    )
    standing, tiptoe, air_time = c.up, 0.02, (landing - takeoff) / FPS
    launch = GRAVITY * air_time / 2
    flight = 0.0
    if f <= crouch:
        c.up = mix(standing, -0.135, ease(0, crouch, f))
    elif f < takeoff:
        c.up = mix(-0.135, tiptoe, ((f - crouch) / (takeoff - crouch)) ** 2.4)
    elif f <= landing:
        seconds = (f - takeoff) / FPS
        flight = launch * seconds - GRAVITY * seconds**2 / 2
        c.up = tiptoe + flight
    elif f < squash:
        c.up = mix(-0.125, tiptoe, ((squash - f) / (squash - landing)) ** 2.1)
    else:
        c.up = keyed(f, {squash: -0.125, 44: standing - 0.002, 50: standing})

    c.hips.pitch = keyed(f, {0: 0, crouch: 20, 16: -2, 24: 0, landing: 6, 35: 18, 47: 0})
    c.torso.pitch = keyed(f, {0: 0, 11: 14, 18: -9, 28: -2, 36: 13, 45: -2, 50: 0})
    c.gaze.pitch = keyed(f, {0: 0, 10: 12, 18: -12, 29: 3, 37: 15, 46: -2, 50: 0})
    c.tail.pitch = keyed(f, {0: 0, 10: -2, 18: -8, 29: 5, 37: -8, 50: 0})
    tuck = keyed(f, {takeoff: 0, 23: 1, 28: 0.3, landing: 0})
    for side, sign in SIDES.items():
        foot, rest = c.feet[side], Arm()
        foot.lift = flight + (0.085 + 0.025 * sign) * tuck
        foot.ahead = 0.045 * sign * tuck
        foot.out += 0.02 * tuck
        foot.pitch = keyed(f, {12: 0, 16: 52, 24: 30, 29: 50, 33: 0})
        foot.toe_flat = 1 - ease(takeoff, 18, f) * ease(landing, 26, f)
        c.arms[side] = Arm(
            swing=keyed(f, {0: rest.swing, 9: -48, 17: 34, 26: 18, 35: 26, 45: -4, 50: rest.swing}),
            spread=keyed(f, {0: rest.spread, 12: 28, 20: 114, 27: 104, 37: 34, 50: rest.spread}),
            twist=keyed(f, {12: 0, 20: 45, 27: 45, 37: 0}),
            elbow=keyed(f, {0: rest.elbow, 10: 14, 16: 44, 22: 14, 37: 40, 50: rest.elbow}),
            wrist=keyed(f, {10: rest.wrist, 16: 22, 23: -10, 32: -16, 39: 14, 50: rest.wrist}),
            shrug=keyed(f, {10: rest.shrug, 20: 12, 28: 12, 37: -6, 50: rest.shrug}),
        )
    return c


def sit(f: float) -> Controls:
    t = f / SIT_FRAMES
    breath, sway = (1 - cosine(2 * t)) / 2, sine(t)
    content = keyed(f, {48: 0, 62: 1, 92: 1, 108: 0})
    c = Controls(
        ahead=-0.17,
        up=-0.4145,
        hips=Tilt(pitch=-12),
        torso=Tilt(17 - 3 * breath, 0, 2.5 * sway),
        gaze=Tilt(-3 - 2 * breath - 4 * content, 8 * sway * breath, 6 * sway),
        tail=Tilt(8, 10 * sine(2 * t)),
        scarf=10,
        smile=content,
        blink=_blink(f, 24) + keyed(f, {64: 0, 68: 1, 84: 1, 89: 0}),
    )
    c.ears["R"] = _twitch(f, 30)
    for side, sign in SIDES.items():
        c.feet[side] = Foot(0.2, 0.312, lift=0.002, pitch=-66 + 9 * sign * sine(3 * t), splay=18)
        c.arms[side] = Arm(
            swing=23 + 1.5 * breath,
            spread=28 + sign * sway,
            twist=-12,
            elbow=30,
            wrist=-16,
            palm=-60,
            shrug=-3 + 2 * breath,
        )
    return c


def sit_down(f: float) -> Controls:
    start, end, bump = Controls(), sit(0), 27

    def between(first: float, keys: dict[float, float], last: float) -> float:
        return keyed(f, {0: first, **keys, SIT_DOWN_FRAMES: last})

    c = Controls(
        ahead=between(0, {6: -0.005, 18: -0.085, bump: end.ahead}, end.ahead),
        up=between(
            start.up,
            {4: -0.005, 17: -0.19, 23: -0.29, bump: end.up, 30: -0.404, 34: end.up},
            end.up,
        ),
        hips=Tilt(between(0, {3: -1, 17: 22, 23: 14, 32: -17, 44: -10}, end.hips.pitch)),
        torso=Tilt(between(0, {4: -3, 19: 18, 28: 19, 35: 8, 46: 20}, end.torso.pitch)),
        gaze=Tilt(between(0, {15: 18, 24: 10, 29: 12, 37: -12, 47: 1}, end.gaze.pitch)),
        tail=Tilt(between(0, {14: -3, bump: 10, 31: 14, 35: 10.6, 40: 11}, end.tail.pitch)),
        scarf=between(0, {19: 24, 34: 14}, end.scarf),
        smile=keyed(f, {28: 0, 34: 0.8, 42: 0.8, 54: 0}),
        blink=_blink(f, bump - 1),
    )
    for side, delay in (("L", 0), ("R", 3)):
        # The feet stay planted until the seat has taken the weight, then kick out in turn.
        g, first, last = f - delay, start.feet[side], end.feet[side]
        kick = ease(25, 37, g)
        c.feet[side] = Foot(
            out=mix(first.out, last.out, kick),
            ahead=mix(first.ahead, last.ahead, kick),
            lift=keyed(g, {24: 0, 33: 0.06, 41: last.lift}),
            pitch=keyed(g, {24: 0, 37: last.pitch - 8, 46: last.pitch}),
            splay=mix(first.splay, last.splay, kick),
        )
        a, b, settle = start.arms[side], end.arms[side], ease(30, 50, f)
        c.arms[side] = Arm(
            swing=between(a.swing, {4: -3, 20: 66, 32: 48 + delay, 47: b.swing - 1}, b.swing),
            spread=between(a.spread, {20: 30, 32: 44, 48: b.spread}, b.spread),
            twist=b.twist * settle,
            elbow=between(a.elbow, {14: 36, 24: 24, 37: 44}, b.elbow),
            wrist=between(a.wrist, {14: 14, 28: -14, 38: 8}, b.wrist),
            palm=b.palm * ease(6, 40, f),
            shrug=between(a.shrug, {25: 6, 31: -5, 38: 0}, b.shrug),
        )
    return c
