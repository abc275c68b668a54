"""Generates assets/sample.glb, the fox that rigscope opens when it is given no file, and beside it
sample-moves.glb, the clips for driving it.

The result is committed, so building rigscope never runs this. To regenerate it, with Python 3.11
and a virtual environment outside the checkout:

    python3.11 -m venv ../bpy-venv
    ../bpy-venv/bin/pip install 'bpy==4.5.*'
    ../bpy-venv/bin/python scripts/sample/generate.py [OUTPUT.glb]

To export another format, call `scene.build_scene()` and then Blender's exporter for it.

The checks need neither Blender nor NumPy:

    ruff check scripts/sample
    ruff format --check scripts/sample
    mypy --strict --config-file scripts/sample/pyproject.toml scripts/sample
"""

import argparse
import tempfile
from pathlib import Path

import bpy

from compact import compact
from scene import build_moves_scene, build_scene

SAMPLE = Path(__file__).resolve().parents[2] / "assets" / "sample.glb"
MAX_BYTES = 500_000


def export_glb() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sample.glb"
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            export_animation_mode="ACTIONS",
            export_optimize_animation_size=False,
            export_morph_normal=False,
            export_try_sparse_sk=False,
            export_armature_object_remove=True,
        )
        return path.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate rigscope's sample character.")
    parser.add_argument("output", nargs="?", type=Path, default=SAMPLE)
    output = parser.parse_args().output
    moves = output.with_stem(f"{output.stem}-moves")
    for path, build in ((output, build_scene), (moves, build_moves_scene)):
        clips = build()
        glb = compact(export_glb(), clips)
        if len(glb) >= MAX_BYTES:
            raise SystemExit(f"{path} takes {len(glb)} bytes; the limit is {MAX_BYTES}")
        path.write_bytes(glb)
        print(f"{path}: {len(glb)} bytes")


if __name__ == "__main__":
    main()
