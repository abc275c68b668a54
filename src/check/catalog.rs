//! Every finding's code, title and usual fix. `docs/findings.md` has the same list.

/// Findings of one severity are listed in this order.
const KINDS: &[(&str, &str, &str)] = &[
    (
        "over-budget",
        "Over budget",
        "Export only the deforming joints, limit the weights, reduce the mesh or scale the texture down; or raise the budget in the rules.",
    ),
    (
        "missing-clip",
        "Missing clip",
        "Export the clip under that name, or add its file to the character's clips in the rules.",
    ),
    (
        "scale-mismatch",
        "Keys in the wrong units",
        "Export the clip and the skeleton in the same units, with the armature's scale applied. If the clip comes from another rig, retarget it, or remove the position keys of all but the hips.",
    ),
    (
        "unbound-channel",
        "Keys for a missing joint",
        "Rename the joints so that the clip and the model agree, export both from the same skeleton, or retarget the clip.",
    ),
    (
        "other-skeleton",
        "Made for another skeleton",
        "Retarget the clips, or export them from this character's own skeleton.",
    ),
    (
        "time-scale",
        "Times in the wrong unit",
        "Export again with the scene's frame rate set, or retime the clip. For a DirectX file, give its rate with --tick-rate, usually 30.",
    ),
    (
        "not-humanoid",
        "Cannot be retargeted",
        "If it is a humanoid, choose its hips and limbs in the joint map. Otherwise use clips that were made for its skeleton.",
    ),
    (
        "retarget-doubt",
        "Check the joint map",
        "Open the joint map, play the clip beside its source, and choose the right joints for this limb.",
    ),
    (
        "unweighted-vertex",
        "Vertices without weights",
        "Select the unweighted vertices (in Blender: Select All by Trait, Ungrouped Vertices) and paint or copy weights from their neighbours.",
    ),
    (
        "joint-out-of-range",
        "Weights on a joint that is not there",
        "Remove the vertex groups or influences of deleted joints, bind the mesh again and export.",
    ),
    (
        "non-finite",
        "Broken numbers",
        "Look for a zero scale, a collapsed face or a failing constraint at that place, then bake and export again.",
    ),
    (
        "stray-weight",
        "Stray weight",
        "In weight paint, select the vertex and remove that joint from it, then normalise. Clean (Blender) or Prune Small Weights (Maya) clears faint ones.",
    ),
    (
        "weight-sum",
        "Weights do not add up to 1",
        "Normalise the weights: Normalize All in Blender, Normalize Weights in Maya.",
    ),
    (
        "rotation-pop",
        "Rotation pop",
        "Delete or correct the key at that frame. If baking made it, run the Euler filter, or move the IK pole so that the limb does not flip, and bake again.",
    ),
    (
        "twist-collapse",
        "A twist pinches the skin",
        "Share the roll among twist joints, or turn the joint less. Dual-quaternion skinning also keeps the volume, if your engine has it.",
    ),
    (
        "wrong-normals",
        "Normals disagree with their faces",
        "Recalculate the normals, or clear the custom ones. If they are turned by 90 degrees, apply the mesh's rotation and export again.",
    ),
    (
        "rest-bind-mismatch",
        "Rest pose is not the bind pose",
        "Go to the bind pose before exporting (Rest Position in Blender, Go to Bind Pose in Maya), or bind the mesh again after changing the skeleton.",
    ),
    (
        "joint-scale",
        "Odd joint scale",
        "Apply or freeze the skeleton's scale, and mirror joints by rotation, not by a negative scale. Keyed squash and stretch is fine if your engine supports it.",
    ),
    ("duplicate-name", "Shared name", "Give each joint and each clip a name of its own."),
    (
        "many-influences",
        "More than 4 weights",
        "If your engine keeps only 4, limit them yourself and check the result: Limit Total in Blender, Max Influences in Maya.",
    ),
    (
        "many-joints",
        "More than 256 joints",
        "Export only the deforming joints, or split the mesh so that each piece uses fewer.",
    ),
    (
        "skinned-node-transform",
        "Transform on a skinned mesh",
        "Apply or freeze the mesh's transform before binding, and move the skeleton's root to place the character.",
    ),
    (
        "late-first-key",
        "Hold before the first key",
        "Move the keys so that the first is at frame 0, or have the exporter do it (in Blender: Set All glTF Animation Starting at 0).",
    ),
    (
        "loop-seam",
        "Ends differ",
        "If the clip should loop, copy its first pose to its last frame. A clip that plays once needs nothing.",
    ),
    ("root-travel", "Root travels", "Turn on root motion in your engine, or export the clip in place."),
    (
        "foot-slide",
        "Feet slide",
        "Match the root's speed to the stride, or pin the planted foot with IK and bake again.",
    ),
    (
        "partly-keyed",
        "Joint keyed in only some clips",
        "Key every deforming joint in every clip, or have the exporter sample all joints. A clip made for one layer needs nothing.",
    ),
    (
        "key-order",
        "Keys out of order",
        "Bake the clip and export it again. If that does not help, the exporter is at fault.",
    ),
    (
        "missing-texture",
        "Missing texture",
        "Put the image beside the model, or export with textures embedded or with relative paths.",
    ),
    (
        "missing-materials",
        "Missing materials",
        "Keep the material file beside the model under the name that the model gives, or export with materials.",
    ),
    (
        "missing-joint",
        "Missing joint",
        "Export the whole skeleton with the mesh, hidden and unselected joints too, and under the names that are asked for.",
    ),
    (
        "missing-donor",
        "No clips to borrow",
        "Add the archive that holds the donor, usually global_chr.s3d, or choose another donor.",
    ),
    (
        "shear",
        "Sheared transform",
        "Avoid rotating a joint under an uneven scale, or apply that scale before exporting.",
    ),
    ("keys-outside-take", "Keys beyond the take", "Widen the take's range if those keys should play, or delete them."),
    (
        "frame-count",
        "Wrong frame count",
        "Export or download the file again, since it may be cut short, or correct its Frames line.",
    ),
    ("damaged-data", "Damaged data", "Open the file in the authoring tool, clean up the mesh and export it again."),
    (
        "encoding",
        "Names are not Unicode",
        "If the names look wrong or a texture is missing, choose another encoding in the inspector, or give --encoding.",
    ),
    (
        "hidden-part",
        "Hidden by the file",
        "To see it, click its eye in the list of parts. An engine may draw it anyway.",
    ),
    (
        "ignored-extension",
        "Extension not shown",
        "If it matters, look at the file in the program that it is meant for.",
    ),
    ("not-shown", "Not drawn", "If it should be seen, put it in the exported scene as a triangle mesh."),
    ("not-read", "Not played", "If it matters, bake it to joint keys or morph targets before exporting."),
];

/// Every [`Finding::code`](crate::model::Finding::code) that import or a check can give.
pub fn codes() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.0)
}

/// A few words that name the fault of a code. An unknown code is its own title.
pub fn title(code: &str) -> &str {
    KINDS.iter().find(|kind| kind.0 == code).map_or(code, |kind| kind.1)
}

/// How the fault of a code is usually fixed in the authoring tool; empty for an unknown code.
pub fn fix(code: &str) -> &'static str {
    KINDS.iter().find(|kind| kind.0 == code).map_or("", |kind| kind.2)
}
