"""Rewrites Blender's .glb smaller, using nothing beyond core glTF.

Channels that stay at rest are dropped, slow ones are keyed on fewer frames, weights become
bytes, and accessors share their buffer views.
"""

import json
import struct
from typing import Any

import numpy as np

Json = dict[str, Any]

COMPONENTS = {5121: "uint8", 5123: "uint16", 5125: "uint32", 5126: "float32"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
VERTICES, INDICES = 34962, 34963
REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1], "weights": 0}
STILL = 2e-5
TOLERANCE = {"translation": 1e-4, "rotation": 6e-4, "scale": 1e-4, "weights": 0}
"""The error that thinning keys may add to a component; for a rotation, about 0.07 degrees."""


class Repacker:
    """Moves a document's data, accessor by accessor, into a new buffer."""

    def __init__(self, document: Json, binary: bytes) -> None:
        self._document, self._binary = document, binary
        self._accessors: list[Json] = []
        self._known: dict[tuple[str, bytes], int] = {}
        self._views: dict[str, tuple[Json, bytearray]] = {}

    def view_bytes(self, index: int) -> bytes:
        view = self._document["bufferViews"][index]
        return self._binary[view.get("byteOffset", 0) :][: view["byteLength"]]

    def read(self, index: int) -> np.ndarray:
        accessor = self._document["accessors"][index]
        return np.frombuffer(
            self.view_bytes(accessor["bufferView"]),
            COMPONENTS[accessor["componentType"]],
            accessor["count"] * WIDTHS[accessor["type"]],
            accessor.get("byteOffset", 0),
        ).reshape(accessor["count"], -1)

    def append(self, view: str, data: bytes, **properties: int) -> Json:
        """Add `data` to the named view, and return the reference to it."""
        _, content = self._views.setdefault(view, (properties, bytearray()))
        reference = {"bufferView": list(self._views).index(view)}
        if content:
            reference["byteOffset"] = len(content)
        content += data
        return reference

    def write(self, use: str, values: np.ndarray) -> int:
        """Add an accessor; `use` is a vertex attribute's name, or a lower-case label."""
        key = (use, values.tobytes())
        if key not in self._known:
            properties = {"target": INDICES} if use == "indices" else {}
            if use.isupper():
                properties = {"target": VERTICES, "byteStride": values[0].nbytes}
            accessor = self.append(use, values.tobytes(), **properties) | {
                "componentType": next(k for k, v in COMPONENTS.items() if v == values.dtype),
                "count": len(values),
                "type": next(k for k, v in WIDTHS.items() if v == values.shape[1]),
            }
            if use in ("POSITION", "times"):
                accessor |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
            if use == "WEIGHTS_0":
                accessor["normalized"] = True
            self._known[key] = len(self._accessors)
            self._accessors.append(accessor)
        return self._known[key]

    def finish(self) -> bytes:
        binary, views = b"", []
        for properties, content in self._views.values():
            span = {"buffer": 0, "byteOffset": len(binary), "byteLength": len(content)}
            views.append(span | properties)
            binary += content + bytes(-len(content) % 4)
        document = self._document | {
            "accessors": self._accessors,
            "bufferViews": views,
            "buffers": [{"byteLength": len(binary)}],
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        return (
            struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(binary))
            + struct.pack("<I4s", len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(binary), b"BIN\0")
            + binary
        )


def _byte_weights(weights: np.ndarray) -> np.ndarray:
    """Round so that every vertex's weights still sum to exactly one."""
    rounded = (weights * 255).round()
    rounded[np.arange(len(rounded)), rounded.argmax(axis=1)] += 255 - rounded.sum(axis=1)
    return rounded.astype("uint8")


def _fewest_frames(values: np.ndarray, tolerance: float) -> list[int]:
    """The sparsest even spacing that stays in tolerance, so that channels can share times."""
    last = len(values) - 1
    for step in (last, 4, 3, 2):
        frames = [*range(0, last, step), last]
        lines = [np.interp(range(last + 1), frames, column[frames]) for column in values.T]
        if np.abs(np.column_stack(lines) - values).max() <= tolerance:
            return frames
    return list(range(last + 1))


def _repack_animation(animation: Json, nodes: list[Json], packer: Repacker) -> None:
    channels: list[Json] = []
    samplers: list[Json] = []
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        path, times = target["path"], packer.read(sampler["input"])
        values = packer.read(sampler["output"]).reshape(len(times), -1)
        if np.abs(values - nodes[target["node"]].get(path, REST[path])).max() < STILL:
            continue
        frames = _fewest_frames(values, TOLERANCE[path])
        output = values[frames].reshape(-1, 1) if path == "weights" else values[frames]
        channels.append({"sampler": len(samplers), "target": target})
        samplers.append(
            {"input": packer.write("times", times[frames]), "output": packer.write("keys", output)}
        )
    animation.update(channels=channels, samplers=samplers)


def compact(glb: bytes, clip_order: list[str]) -> bytes:
    """`glb` must have a key on every frame, and no sparse or interleaved accessors."""
    (length,) = struct.unpack_from("<I", glb, 12)
    document = json.loads(glb[20 : 20 + length])
    packer = Repacker(document, glb[28 + length :])

    for mesh in document.get("meshes", []):
        for primitive in mesh["primitives"]:
            primitive["indices"] = packer.write("indices", packer.read(primitive["indices"]))
            for attributes in (primitive["attributes"], *primitive.get("targets", [])):
                for name, index in attributes.items():
                    values = packer.read(index)
                    values = _byte_weights(values) if name == "WEIGHTS_0" else values
                    attributes[name] = packer.write(name, values)
    for skin in document.get("skins", []):
        skin["inverseBindMatrices"] = packer.write("bind", packer.read(skin["inverseBindMatrices"]))
    for image in document.get("images", []):
        image |= packer.append(image["name"], packer.view_bytes(image["bufferView"]))
    document["animations"].sort(key=lambda animation: clip_order.index(animation["name"]))
    for animation in document["animations"]:
        _repack_animation(animation, document["nodes"], packer)
    for node in document["nodes"]:
        # Decomposing the bones' matrices leaves scales a rounding error away from one.
        if np.allclose(node.get("scale", 1), 1, atol=STILL):
            node.pop("scale", None)
    return packer.finish()
