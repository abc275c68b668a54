"""Generates tests/fixtures/fbx/mast.fbx, a small binary FBX as Blender writes them.

The result is committed. Run this as generate.py describes, with no arguments.

A mast two metres tall has a joint halfway up, which tips forward by a right angle in one second.
Its texture is embedded.
"""

import contextlib
import math
import tempfile
from pathlib import Path

import bpy

FIXTURE = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "fbx" / "mast.fbx"
FRAME_RATE = 10


def add_object(name: str, data: bpy.types.ID) -> bpy.types.Object:
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_rig() -> bpy.types.Object:
    rig = add_object("rig", bpy.data.armatures.new("rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for height, name in enumerate(["foot", "top"]):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (0, 0, height), (0, 0, height + 1), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    top = rig.pose.bones["top"]
    top.rotation_mode = "XYZ"
    for frame, angle in [(0, 0.0), (FRAME_RATE, math.pi / 2)]:
        top.rotation_euler = (angle, 0, 0)
        top.keyframe_insert("rotation_euler", frame=frame)
    return rig


def add_mast(rig: bpy.types.Object) -> None:
    mesh = bpy.data.meshes.new("mast")
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 2)], [], [(0, 1, 2)])
    mesh.uv_layers.new()
    mast = add_object("mast", mesh)
    mast.vertex_groups.new(name="foot").add([0, 1], 1.0, "REPLACE")
    mast.vertex_groups.new(name="top").add([2], 1.0, "REPLACE")
    mast.modifiers.new("skin", "ARMATURE").object = rig

    image = bpy.data.images.new("flag", 2, 1)
    image.pixels = [1, 0, 0, 1, 0, 0, 1, 1]
    image.filepath_raw = "flag.png"
    image.save()
    material = bpy.data.materials.new("flag")
    material.use_nodes = True
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    mesh.materials.append(material)


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FRAME_RATE, 0, FRAME_RATE
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        add_mast(add_rig())
        scene.frame_set(0)
        bpy.ops.export_scene.fbx(
            filepath=FIXTURE.name,
            path_mode="COPY",
            embed_textures=True,
            add_leaf_bones=False,
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
        )
        # The exporter records absolute paths. One of the same length keeps the offsets valid.
        here = bytes(Path.cwd())
        exported = Path(FIXTURE.name).read_bytes()
        FIXTURE.write_bytes(exported.replace(here, b"/art".ljust(len(here), b"_")))


if __name__ == "__main__":
    main()
