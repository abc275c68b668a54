use super::*;

fn layer(mode: LayerMode, clip: ClipId, weight: f32) -> Layer {
    Layer { weight, ..Layer::new(mode, [from_start(clip)]) }
}

fn stack(layers: impl Into<Vec<Layer>>) -> Setup {
    Setup { layers: layers.into(), ..Setup::default() }
}

#[test]
fn blend_layers_share_by_relative_weight() {
    assert_arm(&stack([layer(LayerMode::Blend, LONG, 0.1)]), &[(0.5, 10.5)]);
    assert_arm(&stack([layer(LayerMode::Blend, LONG, 0.0)]), &[(0.5, -4.0)]);
    let layers = [(SHORT, 1.0), (LONG, 3.0), (STILL, 4.0)].map(|(clip, weight)| layer(LayerMode::Blend, clip, weight));
    assert_arm(&stack(layers), &[(0.5, (0.5 + 3.0 * 10.5 + 400.0) / 8.0)]);
}

#[test]
fn an_override_takes_its_weight_and_resets_the_claim_below() {
    assert_arm(&stack([layer(LayerMode::Override, STILL, 0.25)]), &[(0.0, 22.0)]);
    assert_arm(&stack([layer(LayerMode::Override, STILL, 7.0)]), &[(0.0, 100.0)]);
    // After the override the arm is at 5 and the claim is 0.5 * 3 + 0.5, so a blend of 2 takes half.
    let layers = [
        layer(LayerMode::Blend, SHORT, 3.0),
        layer(LayerMode::Override, LONG, 0.5),
        layer(LayerMode::Blend, STILL, 2.0),
    ];
    assert_arm(&stack(layers), &[(0.0, 52.5)]);
}

#[test]
fn an_additive_layer_adds_the_change_since_the_first_frame() {
    let setup = stack([layer(LayerMode::Blend, MARCH, 1.0), layer(LayerMode::Additive, MARCH, 0.5)]);
    assert_arm(&setup, &[(0.0, 30.0), (1.0, 31.5)]);
    let hand = pose_of(&rig(), &setup, 1.0).local(HAND).rotation;
    assert!(hand.abs_diff_eq(Quat::from_rotation_z(2.0), 1e-5));
    assert_arm(&stack([layer(LayerMode::Additive, LONG, 2.0)]), &[(1.5, -1.0)]);
}

#[test]
fn an_additive_rotation_turns_about_the_joints_own_axes() {
    let mut rig = Builder::from(rig());
    rig.nodes[HAND.0].rest.rotation = Quat::from_rotation_x(1.0);
    let pose = pose_of(&rig.build().unwrap(), &stack([layer(LayerMode::Additive, MARCH, 1.0)]), 1.0);
    assert!(pose.local(HAND).rotation.abs_diff_eq(Quat::from_rotation_x(1.0) * Quat::from_rotation_z(1.0), 1e-5));
}

#[test]
fn a_mask_covers_its_joints_and_all_below() {
    let model = rig();
    let masked = |clip| stack([Layer { mask: Some(vec![ARM]), ..layer(LayerMode::Blend, clip, 1.0) }]);
    let pose = pose_of(&model, &masked(MARCH), 1.0);
    assert_eq!(pose.local(HIP).translation, Vec3::Y);
    assert_close(pose.local(ARM).translation.x, 31.0);
    assert!(pose.local(HAND).rotation.abs_diff_eq(Quat::from_rotation_z(1.5), 1e-5));
    assert_eq!(pose_of(&model, &masked(KICK), 0.5), Pose::rest(&model));
}

#[test]
fn muted_layers_and_those_beside_a_solo_are_left_out() {
    let (short, long) = (layer(LayerMode::Blend, SHORT, 1.0), layer(LayerMode::Blend, LONG, 1.0));
    assert_arm(&stack([short.clone(), Layer { mute: true, ..long.clone() }]), &[(0.5, 0.5)]);
    assert_arm(&stack([short, Layer { solo: true, ..long }]), &[(0.5, 10.5)]);
}

#[test]
fn clips_on_disjoint_joints_do_not_affect_each_other() {
    for mode in [LayerMode::Blend, LayerMode::Override] {
        let pose = pose_of(&rig(), &stack([layer(LayerMode::Blend, LONG, 9.0), layer(mode, KICK, 1.0)]), 0.5);
        assert_eq!([ARM, LEG].map(|node| pose.local(node).translation.x), [10.5, 20.5]);
    }
}

#[test]
fn a_layers_own_morph_weights_mix_like_keys() {
    let model = rig();
    for (mode, weight, wanted) in
        [(LayerMode::Blend, 3.0, 0.85), (LayerMode::Override, 0.5, 0.7), (LayerMode::Additive, 0.5, 0.9)]
    {
        let slider = Layer { weight, morphs: vec![(SMILE, 1.0)], mask: Some(vec![LEG]), ..Layer::new(mode, []) };
        let pose = pose_of(&model, &stack([layer(LayerMode::Blend, KICK, 1.0), slider]), 0.5);
        assert_close(pose.morph_weight(&model, SMILE), wanted);
    }
}

#[test]
fn a_setup_that_does_not_suit_the_model_is_refused_by_place() {
    let refusal = |cue| Mixer::new(&rig(), Setup::from_cues([from_start(SHORT), cue])).unwrap_err().to_string();
    assert_eq!(refusal(from_start(ClipId(9))), "layer 0: cue 1: there is no clip 9, only 5 in all");
    assert!(refusal(Cue::new(SHORT, 0.0, -1.0)).contains("the fade is -1"));
    assert!(refusal(from_start(blend([(SHORT, f32::NAN)], true))).contains("the weight is NaN"));
}
