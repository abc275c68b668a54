//! Builds a two-joint arm in memory, crossfades between two clips and prints the skinning matrices.
//!
//!     cargo run --example crossfade --no-default-features

use std::sync::Arc;

use rigscope::anim::Player;
use rigscope::glam::{Affine3A, Quat, Vec3};
use rigscope::import::Builder;
use rigscope::model::{Channel, Clip, ClipId, Interpolation, Palette, Pose, Skin, SkinId, Track, Transform};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rig = Builder::default();
    let shoulder = rig.add_node("shoulder", None, Transform::IDENTITY);
    let elbow = rig.add_node("elbow", Some(shoulder), Transform::from_translation(Vec3::Y));
    rig.skins.push(Skin::new([(shoulder, Affine3A::IDENTITY), (elbow, Affine3A::from_translation(-Vec3::Y))]));
    for (name, joint) in [("raise", shoulder), ("bend", elbow)] {
        let keys = [(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_z(1.5)), (2.0, Quat::IDENTITY)];
        rig.clips.push(Clip::new(name, vec![Channel::Rotation(joint, Track::new(Interpolation::Linear, keys))]));
    }
    let model = Arc::new(rig.build()?);

    let mut player = Player::new(model.clone());
    player.play(ClipId(0), true)?;
    player.tick(0.5);
    player.crossfade(ClipId(1), 0.5, true)?;

    let (mut pose, mut palette) = (Pose::rest(&model), Palette::default());
    for _ in 0..3 {
        player.pose(&mut pose);
        palette.update(&model, &pose);
        println!("{:.2} s into the fade", player.position_s());
        for (joint, matrix) in model.skins()[0].joints.iter().zip(palette.skin_matrices(&model, SkinId(0))) {
            println!("  {:8} {matrix:.2}", model.nodes()[joint.0].name);
        }
        player.tick(0.25);
    }
    Ok(())
}
