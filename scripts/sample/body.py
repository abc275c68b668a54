"""The trunk, arms and legs as one continuous skin, and the tail."""

import math

from mathutils import Vector

from curves import cosine, ease, keyed, sine
from skeleton import ANKLE, ARM_AXIS, BALL, ELBOW_AT, HIP, KNEE, SHOULDER, TAIL, WRIST_AT
from surface import Ring, Surface, Weights, bezier, blended, ellipse, handover, rigid, tube

X, Y, Z = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1))

TRUNK_COLUMNS = 22
# Height, half width, half depth, offset towards the back.
TRUNK = [
    (0.475, 0.155, 0.112, 0.002),
    (0.515, 0.157, 0.124, 0),
    (0.555, 0.154, 0.128, -0.004),
    (0.583, 0.152, 0.129, -0.006),
    (0.592, 0.145, 0.123, -0.006),
    (0.63, 0.143, 0.124, -0.007),
    (0.67, 0.137, 0.119, -0.006),
    (0.71, 0.13, 0.112, -0.004),
    (0.745, 0.126, 0.107, -0.002),
    (0.78, 0.124, 0.102, 0),
    (0.815, 0.12, 0.094, 0),
    (0.848, 0.108, 0.08, 0),
    (0.875, 0.068, 0.062, 0),
    (0.94, 0.06, 0.058, 0),
]
ARMHOLE_ROW, ARMHOLE_COLUMN, ARMHOLE_SIZE = 8, 4, 3

# Distance from the shoulder, half width front to back, half thickness.
ARM = [
    (0.03, 0.051, 0.051),
    (0.06, 0.048, 0.048),
    (0.095, 0.045, 0.045),
    (0.128, 0.043, 0.043),
    (0.155, 0.042, 0.042),
    (0.182, 0.042, 0.042),
    (0.225, 0.042, 0.041),
    (0.268, 0.038, 0.036),
    (0.295, 0.038, 0.033),
    (0.32, 0.049, 0.036),
    (0.352, 0.056, 0.037),
    (0.384, 0.051, 0.032),
    (0.408, 0.033, 0.021),
]

LEG_COLUMNS = 16
# Height, half width, reach in front of the leg's axis, reach behind it.
LEG = [
    (0.425, 0.076, 0.088, 0.092),
    (0.39, 0.074, 0.078, 0.08),
    (0.352, 0.073, 0.075, 0.075),
    (0.346, 0.054, 0.055, 0.055),
    (0.318, 0.053, 0.054, 0.053),
    (0.29, 0.051, 0.053, 0.05),
    (0.262, 0.049, 0.05, 0.05),
    (0.225, 0.047, 0.047, 0.049),
    (0.19, 0.045, 0.045, 0.046),
    (0.186, 0.06, 0.061, 0.061),
    (0.156, 0.06, 0.061, 0.061),
    (0.148, 0.05, 0.052, 0.052),
    (0.112, 0.052, 0.062, 0.055),
    (0.09, 0.057, 0.108, 0.06),
    (0.066, 0.063, 0.143, 0.064),
    (0.03, 0.066, 0.157, 0.066),
    (0.007, 0.068, 0.16, 0.068),
    (0, 0.062, 0.153, 0.062),
]


def trunk_skin(point: Vector) -> Weights:
    steps = ("spine", 0.54, 0.66), ("chest", 0.64, 0.76), ("neck", 0.84, 0.9), ("head", 0.89, 0.94)
    return handover(point.z, {"hips": 1}, *steps)


def _arm_skin(point: Vector) -> Weights:
    return handover(
        (point - SHOULDER).dot(ARM_AXIS),
        {"shoulder.L": 1},
        ("upper_arm.L", -0.03, 0.05),
        ("forearm.L", ELBOW_AT - 0.05, ELBOW_AT + 0.05),
        ("hand.L", WRIST_AT - 0.04, WRIST_AT + 0.03),
    )


def _leg_skin(point: Vector) -> Weights:
    steps = ("shin.L", KNEE.z + 0.055, KNEE.z - 0.055), ("foot.L", 0.15, 0.08)
    weights = handover(point.z, {"thigh.L": 1}, *steps)
    toe = ease(BALL.y + 0.03, BALL.y - 0.02, point.y) * ease(0.13, 0.07, point.z)
    return blended((weights, 1 - toe), ({"toe.L": 1}, toe))


def _in_armhole(row: int, column: int) -> bool:
    column = min(column, TRUNK_COLUMNS - 1 - column)
    return 0 <= row - ARMHOLE_ROW < ARMHOLE_SIZE and 0 <= column - ARMHOLE_COLUMN < ARMHOLE_SIZE


def _arm(body: Surface, trunk: list[Ring]) -> None:
    r, c, n = ARMHOLE_ROW, ARMHOLE_COLUMN, ARMHOLE_SIZE
    hole = (
        [trunk[r][c + i] for i in range(n)]
        + [trunk[r + i][c + n] for i in range(n)]
        + [trunk[r + n][c + n - i] for i in range(n)]
        + [trunk[r + n - i][c] for i in range(n)]
    )
    up = ARM_AXIS.cross(Y)
    rows = [hole]
    for distance, width, thickness in ARM:
        # The first rings stand more upright, like the armhole that they leave.
        rise = up.lerp(Z, ease(0.09, -0.01, distance)).normalized()
        centre = SHOULDER + ARM_AXIS * distance - up * 0.012 * ease(0.33, 0.42, distance)
        ring = ellipse(centre, Y * width, rise * thickness, len(hole), start=-3 / 8)
        rows.append(body.add(ring, _arm_skin))
    rows.append(body.add([SHOULDER + ARM_AXIS * 0.418 - up * 0.013], _arm_skin))
    body.grid(rows, "arm")

    base = SHOULDER + ARM_AXIS * 0.322 - Y * 0.025 - up * 0.004
    aim = (ARM_AXIS * 0.6 - Y - up * 0.3).normalized()
    path = [base + aim * d for d in (0, 0.03, 0.05, 0.062, 0.067)]
    body.loft(tube(path, [0.023, 0.022, 0.02, 0.012, 0], up, 8), "cream", rigid("hand.L"))


def _leg(body: Surface, waist: Ring, crotch: Ring) -> None:
    outer = TRUNK_COLUMNS // 2 + 1
    first = 0.25 - (outer - 1) / 2 / LEG_COLUMNS
    turns = [first + i / LEG_COLUMNS for i in range(LEG_COLUMNS)]
    rows = [waist[:outer] + crotch]
    for z, width, front, back in LEG:
        low, high = (KNEE, HIP) if z > KNEE.z else (ANKLE, KNEE)
        axis = low.lerp(high, max(z - low.z, 0) / (high.z - low.z))
        blunt = 1 - 0.25 * ease(0.12, 0.07, z)
        ring = []
        for turn in turns:
            x, y = math.copysign(abs(sine(turn)) ** blunt, sine(turn)), -cosine(turn)
            ring.append(Vector((axis.x + x * width, axis.y + y * (back if y > 0 else front), z)))
        rows.append(body.add(ring, _leg_skin))
    body.grid(rows[::-1], "leg")

    # The sole is spanned from side to side so that it can fold at the ball of the foot.
    edge = sorted(rows[-1], key=lambda vertex: body.points[vertex].y)
    sides = [[v for v in edge if (body.points[v].x > ANKLE.x) == left] for left in (False, True)]
    body.grid(sides, "sole", closed=False)


def build_body() -> Surface:
    body = Surface("Body")
    trunk = [
        body.add(ellipse(Vector((0, y, z)), -Y * depth, X * width, TRUNK_COLUMNS), trunk_skin)
        for z, width, depth, y in TRUNK
    ]
    body.grid(trunk, "trunk", skip=_in_armhole)
    seam = [(0.08, 0.443), (0.028, 0.43), (-0.028, 0.43), (-0.08, 0.443)]
    crotch = body.add([Vector((0, y, z)) for y, z in seam], trunk_skin)

    limbs = len(body.triangles)
    _arm(body, trunk)
    _leg(body, trunk[0], crotch)
    body.mirror(limbs)

    def shoulders(point: Vector) -> float:
        return ease(0.115, 0.05, (Vector((abs(point.x), point.y, point.z)) - SHOULDER).length)

    body.relax(shoulders, shape=1, skin=3)
    body.relax(lambda p: ease(0.37, 0.44, p.z) * ease(0.58, 0.48, p.z), shape=0, skin=5)
    return body


def build_tail() -> Surface:
    tail = Surface("Tail")
    controls = [TAIL[0], Vector((0, 0.33, 0.49)), Vector((0, 0.5, 0.6)), TAIL[-1]]
    stations = [0, 0.08, 0.17, 0.27, 0.38, 0.49, 0.6, 0.7, 0.79, 0.87, 0.94, 1]
    girth = {0: 0.034, 0.08: 0.04, 0.3: 0.083, 0.58: 0.112, 0.8: 0.085, 0.94: 0.032, 1: 0}
    path = [bezier(controls, t) for t in stations]
    rings = tube(path, [keyed(t, girth) for t in stations], X, 14)
    steps = ("tail_1", -0.05, 0.1), ("tail_2", 0.07, 0.33), ("tail_3", 0.28, 0.58)
    rows = []
    for t, ring in zip(stations, rings, strict=True):
        rows.append(tail.add(ring, rigid("hips")))
        for vertex in rows[-1]:
            tail.weights[vertex] = handover(t, {"hips": 1}, *steps, ("tail_4", 0.54, 0.86))
    tail.grid(rows, "tail")
    return tail
