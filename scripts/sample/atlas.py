"""Lays the swatches out in one texture and bakes their painters into it."""

import struct
import zlib
from collections.abc import Iterable

import numpy as np

from paint import SWATCHES, Texels
from surface import Surface

SIZE = 1024
GUTTER = 8
"""Texels around each swatch that repeat its edge, so that filtering stays within its colours."""
SUPERSAMPLE = 2


def _layout() -> dict[str, tuple[int, int]]:
    corners = {}
    x = y = next_y = 0
    for name, (width, height, _) in SWATCHES.items():
        if x + width > SIZE:
            x, y = 0, next_y
        corners[name] = (x, y)
        x, next_y = x + width, max(next_y, y + height)
    if next_y > SIZE:
        raise ValueError("the swatches do not fit the texture")
    return corners


CORNERS = _layout()


def atlas_uv(swatch: str, u: float, v: float) -> tuple[float, float]:
    (x, y), (width, height, _) = CORNERS[swatch], SWATCHES[swatch]
    return (
        (x + GUTTER + u * (width - 2 * GUTTER)) / SIZE,
        (y + GUTTER + v * (height - 2 * GUTTER)) / SIZE,
    )


def _positions(
    surfaces: Iterable[Surface], swatch: str, u: np.ndarray, v: np.ndarray
) -> np.ndarray:
    """Where each texel lies at rest; one outside every triangle follows the nearest."""
    positions = np.zeros((*u.shape, 3))
    best = np.full(u.shape, -np.inf)
    seen = set()
    for surface in surfaces:
        for triangle in surface.triangles:
            # A mirrored triangle shares the texels of its original, which comes first.
            if triangle.swatch != swatch or frozenset(triangle.uvs) in seen:
                continue
            seen.add(frozenset(triangle.uvs))
            uvs = np.array(triangle.uvs)
            low, high = uvs.min(axis=0) - 0.1, uvs.max(axis=0) + 0.1
            box = (
                slice(*np.searchsorted(v[:, 0], [low[1], high[1]])),
                slice(*np.searchsorted(u[0], [low[0], high[0]])),
            )
            homogeneous = np.stack([u[box], v[box], np.ones_like(u[box])], axis=-1)
            shares = homogeneous @ np.linalg.inv(np.column_stack([uvs, np.ones(3)]))
            inside = shares.min(axis=-1)
            closer = inside > best[box]
            best[box][closer] = inside[closer]
            corners = np.array([surface.points[i] for i in triangle.vertices])
            positions[box][closer] = shares[closer] @ corners
    return positions


def _png(pixels: np.ndarray) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", SIZE, SIZE, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(rows, 9))
        + chunk(b"IEND", b"")
    )


def bake(surfaces: list[Surface]) -> bytes:
    """Paint the texture and return it as a PNG."""
    image = np.zeros((SIZE, SIZE, 3), np.uint8)
    for name, (width, height, painter) in SWATCHES.items():
        inner = [(n - 2 * GUTTER) * SUPERSAMPLE for n in (width, height)]
        u, v = np.meshgrid(*((np.arange(n) + 0.5) / n for n in inner))
        x, y, z = _positions(surfaces, name, u, v).reshape(-1, 3).T
        fine = painter(Texels(x, y, z, u.ravel(), v.ravel()))
        blocks = fine.reshape(height - 2 * GUTTER, SUPERSAMPLE, -1, SUPERSAMPLE, 3)
        left, bottom = CORNERS[name]
        image[bottom : bottom + height, left : left + width] = np.pad(
            blocks.mean(axis=(1, 3)).round(), [(GUTTER, GUTTER), (GUTTER, GUTTER), (0, 0)], "edge"
        )
    return _png(image[::-1])
