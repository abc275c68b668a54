"""What the fox carries: a scarf and a backpack."""

from mathutils import Vector

from body import trunk_skin
from curves import cosine, sine
from skeleton import SCARF
from surface import Surface, Weights, ball, bezier, ellipse, handover, rigid, tube


def _loose_end_skin(point: Vector) -> Weights:
    return handover(point.z, {"chest": 1}, ("scarf_1", 0.87, 0.82), ("scarf_2", 0.81, 0.74))


def build_scarf() -> Surface:
    scarf = Surface("Scarf")
    rows = []
    for i in range(18):
        out = Vector((sine(i / 18), -cosine(i / 18), 0))
        centre = Vector((out.x * 0.094, out.y * 0.088 - 0.004, 0.878 + 0.01 * out.y))
        ring = ellipse(centre, out * -0.032, Vector((0, 0, -0.036)), 8)
        rows.append(scarf.add(ring, lambda p: handover(p.z, {"chest": 1}, ("neck", 0.85, 0.95))))
    scarf.grid([*rows, rows[0]][::-1], "scarf")

    controls = [SCARF[0], SCARF[1] + Vector((0, -0.012, 0.02)), SCARF[2]]
    path = [bezier(controls, t) for t in (0, 0.2, 0.45, 0.7, 0.96, 1, 1.005)]
    radii = [0.024, 0.031, 0.037, 0.04, 0.043, 0.04, 0]
    scarf.loft(tube(path, radii, Vector((1, 0.35, 0)), 8, 0.3), "scarf_end", _loose_end_skin)
    knot = ball(SCARF[0] + Vector((0, -0.004, 0.004)), Vector((0.033, 0.028, 0.031)), 8, 5)
    scarf.loft(knot, "knot", rigid("chest"))
    return scarf


def build_backpack() -> Surface:
    pack = Surface("Backpack")
    bag = ball(Vector((0, 0.155, 0.73)), Vector((0.112, 0.068, 0.1)), 16, 8, box=0.5)
    pack.loft(bag, "bag", lambda point: trunk_skin(Vector((0, 0, max(point.z, 0.72)))))
    path = [Vector((x, 0.19, 0.856)) for x in (-0.137, -0.135, -0.125, 0.125, 0.135, 0.137)]
    roll = tube(path, [0, 0.031, 0.04, 0.04, 0.031, 0], Vector((0, 0, -1)), 12)
    pack.loft(roll, "bedroll", rigid("chest"))
    return pack
