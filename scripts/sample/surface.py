"""A skinned mesh under construction, stitched from grids of shared vertices."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from mathutils import Vector

from curves import cosine, ease, sine
from skeleton import mirrored

Weights = dict[str, float]
Skin = Callable[[Vector], Weights]
Ring = list[int]

MAX_INFLUENCES = 4


@dataclass(frozen=True)
class Triangle:
    vertices: tuple[int, ...]
    uvs: tuple[tuple[float, float], ...]
    """Coordinates within the swatch, from 0 to 1."""
    swatch: str


@dataclass
class Surface:
    name: str
    points: list[Vector] = field(default_factory=list)
    weights: list[Weights] = field(default_factory=list)
    triangles: list[Triangle] = field(default_factory=list)
    morphs: dict[str, dict[int, Vector]] = field(default_factory=dict)
    """For each morph, where it takes the vertices that it moves."""

    def add(self, points: Sequence[Vector], skin: Skin) -> Ring:
        first = len(self.points)
        self.points += [point.copy() for point in points]
        self.weights += [skin(point) for point in points]
        return list(range(first, len(self.points)))

    def grid(
        self,
        rows: Sequence[Ring],
        swatch: str,
        *,
        closed: bool = True,
        skip: Callable[[int, int], bool] = lambda row, column: False,
    ) -> None:
        """Join rows of vertices; a row of one vertex is a pole.

        Seen from outside, columns run to the right and rows upwards.
        """
        width = max(map(len, rows))
        rows = [row * width if len(row) == 1 else row for row in rows]
        if closed:
            rows = [[*row, row[0]] for row in rows]
        gaps = (
            sum((self.points[a] - self.points[b]).length for a, b in zip(*two, strict=True))
            for two in pairwise(rows)
        )
        along = [0.0, *accumulate(gaps)]
        columns = len(rows[0]) - 1
        for r in range(len(rows) - 1):
            for c in range(columns):
                if skip(r, c):
                    continue
                quad = [(r, c), (r, c + 1), (r + 1, c + 1), (r + 1, c)]
                # Opposite diagonals on the two halves keep symmetric shapes symmetric.
                if 2 * c >= columns:
                    quad = quad[1:] + quad[:1]
                for corners in (quad[:3], [quad[0], *quad[2:]]):
                    vertices = tuple(rows[i][j] for i, j in corners)
                    if len(set(vertices)) == 3:
                        uvs = tuple((j / columns, along[i] / along[-1]) for i, j in corners)
                        self.triangles.append(Triangle(vertices, uvs, swatch))

    def loft(self, rings: Sequence[Sequence[Vector]], swatch: str, skin: Skin) -> None:
        self.grid([self.add(ring, skin) for ring in rings], swatch)

    def mirror(self, first_triangle: int) -> None:
        """Copy the triangles from `first_triangle` on to the right side.

        Vertices that already exist there are shared, which welds a limb to the trunk.
        """
        known = {point.to_tuple(5): i for i, point in enumerate(self.points)}

        def twin(vertex: int) -> int:
            point = mirrored(self.points[vertex])
            key = point.to_tuple(5)
            if key not in known:
                known[key] = len(self.points)
                self.points.append(point)
                self.weights.append(
                    {joint.replace(".L", ".R"): w for joint, w in self.weights[vertex].items()}
                )
            return known[key]

        for left in self.triangles[first_triangle:]:
            vertices = tuple(twin(vertex) for vertex in reversed(left.vertices))
            self.triangles.append(Triangle(vertices, left.uvs[::-1], left.swatch))

    def relax(self, amount: Callable[[Vector], float], *, shape: int, skin: int) -> None:
        """Average positions `shape` times and weights `skin` times with their neighbours'."""
        around: dict[int, set[int]] = defaultdict(set)
        for triangle in self.triangles:
            for vertex in triangle.vertices:
                around[vertex].update(triangle.vertices)
        blends = {
            vertex: [(vertex, 1 - t), *((other, t / len(near)) for other in sorted(near))]
            for vertex, near in around.items()
            if (t := amount(self.points[vertex])) > 0
        }
        for _ in range(shape):
            points = list(self.points)
            for vertex, blend in blends.items():
                self.points[vertex] = sum((points[i] * t for i, t in blend), Vector())
        for _ in range(skin):
            weights = list(self.weights)
            for vertex, blend in blends.items():
                self.weights[vertex] = blended(*((weights[i], t) for i, t in blend))


def blended(*parts: tuple[Weights, float]) -> Weights:
    total: Weights = defaultdict(float)
    for weights, share in parts:
        for joint, weight in weights.items():
            total[joint] += weight * share
    return dict(total)


def strongest(weights: Weights) -> Weights:
    """Keep the influences that matter, normalised."""
    ranked = sorted(weights.items(), key=lambda item: -item[1])[:MAX_INFLUENCES]
    kept = {joint: weight for joint, weight in ranked if weight > 0.01}
    return {joint: weight / sum(kept.values()) for joint, weight in kept.items()}


def handover(x: float, first: Weights, *steps: tuple[str, float, float]) -> Weights:
    """Pass the weight down a chain: each step's joint takes over between two values of `x`."""
    weights = first
    for joint, start, end in steps:
        t = ease(start, end, x)
        weights = blended((weights, 1 - t), ({joint: 1}, t))
    return weights


def rigid(joint: str) -> Skin:
    return lambda point: {joint: 1}


def ellipse(centre: Vector, a: Vector, b: Vector, count: int, start: float = 0) -> list[Vector]:
    """Points that turn from `a` towards `b`; lofts of them face out when they advance by a x b."""
    turns = (start + i / count for i in range(count))
    return [centre + a * cosine(turn) + b * sine(turn) for turn in turns]


def tube(
    path: Sequence[Vector], radii: Sequence[float], across: Vector, count: int, depth: float = 1
) -> list[list[Vector]]:
    """Rings along `path`, `depth` times as thick as they are wide; a zero radius is a pole."""
    rings = []
    for i, (centre, radius) in enumerate(zip(path, radii, strict=True)):
        tangent = (path[min(i + 1, len(path) - 1)] - path[max(i - 1, 0)]).normalized()
        b = tangent.cross(across).normalized()
        a = b.cross(tangent)
        rings.append(ellipse(centre, a * radius, b * radius * depth, count) if radius else [centre])
    return rings


def bezier(controls: Sequence[Vector], t: float) -> Vector:
    while len(controls) > 1:
        controls = [a.lerp(b, t) for a, b in pairwise(controls)]
    return controls[0]


def ball(centre: Vector, size: Vector, count: int, rows: int, box: float = 1) -> list[list[Vector]]:
    """Rings of an ellipsoid with half-extents `size`; `box` below 1 squares it off."""

    def squared(x: float) -> float:
        return float(abs(x) ** box) * (1 if x > 0 else -1)

    rings = [[centre - Vector((0, 0, size.z))]]
    for row in range(1, rows):
        radius, z = squared(sine(row / rows / 2)), -squared(cosine(row / rows / 2))
        turns = ((i + 0.5) / count for i in range(count))
        unit = (Vector((squared(sine(t)) * radius, -squared(cosine(t)) * radius, z)) for t in turns)
        rings.append([centre + point * size for point in unit])
    return [*rings, [centre + Vector((0, 0, size.z))]]
