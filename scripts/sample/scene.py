"""Assembles the character as a Blender scene that any of Blender's exporters can write."""

import bpy
from mathutils import Quaternion

from atlas import atlas_uv, bake
from body import build_body, build_tail
from clips import build_clips
from gear import build_backpack, build_scarf
from head import build_face, build_head
from moves import build_moves
from pose import FPS, Pose
from skeleton import JOINTS
from surface import Surface, strongest


def _link(name: str, data: bpy.types.ID) -> bpy.types.Object:
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def _armature() -> bpy.types.Object:
    rig = _link("Fox", bpy.data.armatures.new("Fox"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, joint in JOINTS.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = joint.head, joint.tail
        if joint.parent:
            bone.parent = rig.data.edit_bones[joint.parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _material(png: bytes) -> bpy.types.Material:
    image = bpy.data.images.new("fox", 1, 1)
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    image.filepath_raw = "//fox.png"
    material = bpy.data.materials.new("Fox")
    material.use_nodes = True
    material.use_backface_culling = True
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Metallic"].default_value = 0
    shader.inputs["Roughness"].default_value = 0.75
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    return material


def _mesh(surface: Surface, rig: bpy.types.Object, material: bpy.types.Material) -> None:
    mesh = bpy.data.meshes.new(surface.name)
    mesh.from_pydata(surface.points, [], [triangle.vertices for triangle in surface.triangles])
    mesh.shade_smooth()
    mesh.materials.append(material)
    uvs = [x for t in surface.triangles for uv in t.uvs for x in atlas_uv(t.swatch, *uv)]
    mesh.uv_layers.new().data.foreach_set("uv", uvs)

    part = _link(surface.name, mesh)
    part.parent = rig
    part.modifiers.new("Skin", "ARMATURE").object = rig
    groups = {name: part.vertex_groups.new(name=name) for name in JOINTS}
    for vertex, weights in enumerate(surface.weights):
        for joint, weight in strongest(weights).items():
            groups[joint].add([vertex], weight, "REPLACE")
    if surface.morphs:
        part.shape_key_add(name="Basis")
    for name, moved in surface.morphs.items():
        key = part.shape_key_add(name=name, from_mix=False)
        for vertex, point in moved.items():
            key.data[vertex].co = point


def _key(bag: bpy.types.ActionChannelbag, path: str, values: list[tuple[float, ...]]) -> None:
    for index, series in enumerate(zip(*values, strict=True)):
        keys = bag.fcurves.new(path, index=index).keyframe_points
        for frame, value in enumerate(series):
            keys.insert(frame, value).interpolation = "LINEAR"


def _action(
    name: str, poses: list[Pose], rig: bpy.types.Object, morphs: bpy.types.Key | None
) -> None:
    """One action with a slot each for the bones and the morphs, so that they export together."""
    action = bpy.data.actions.new(name)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")

    def channels(owner: bpy.types.ID) -> bpy.types.ActionChannelbag:
        return strip.channelbag(action.slots.new(owner.id_type, owner.name), ensure=True)

    bones = channels(rig)
    slots = [(rig, bones)]
    for joint in JOINTS:
        rest = rig.data.bones[joint].matrix_local.to_quaternion()
        previous, rotations = Quaternion(), []
        for pose in poses:
            local = rest.inverted() @ pose.rotations[joint] @ rest
            previous = local if local.dot(previous) > 0 else -local
            rotations.append(tuple(previous))
        _key(bones, f'pose.bones["{joint}"].rotation_quaternion', rotations)
        if joint == "hips":
            offsets = [tuple(rest.inverted() @ pose.offset) for pose in poses]
            _key(bones, 'pose.bones["hips"].location', offsets)
        if joint == "root" and poses[0].travel is not None:
            places = [tuple(rest.inverted() @ pose.travel) for pose in poses]
            _key(bones, 'pose.bones["root"].location', places)
    if morphs is not None:
        face = channels(morphs)
        slots.append((morphs, face))
        for morph in poses[0].morphs:
            _key(face, f'key_blocks["{morph}"].value', [(pose.morphs[morph],) for pose in poses])

    for owner, bag in slots:
        track = owner.animation_data_create().nla_tracks.new()
        track.name, track.mute = name, True
        track.strips.new(name, 0, action).action_slot = bag.slot


def _bare_rig() -> bpy.types.Object:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS
    bpy.context.scene.frame_start = 0
    return _armature()


def build_moves_scene() -> list[str]:
    """As `build_scene`, with only the skeleton and the clips that have root motion."""
    rig, moves = _bare_rig(), build_moves()
    for name, poses in moves.items():
        _action(name, poses, rig, None)
    return list(moves)


def build_scene() -> list[str]:
    """Replace the open scene with the character at rest, and return its actions' names."""
    rig = _bare_rig()
    builders = build_body, build_head, build_face, build_tail, build_scarf, build_backpack
    surfaces = [build() for build in builders]
    material = _material(bake(surfaces))
    for surface in surfaces:
        _mesh(surface, rig, material)
    clips = build_clips()
    for name, poses in clips.items():
        _action(name, poses, rig, bpy.data.meshes["Face"].shape_keys)
    return list(clips)
