//! The shaders as Direct3D and Metal get them, which no adapter here would show.

use naga::back::{hlsl, msl, pipeline_constants};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::render::material::Shader;
use crate::render::shaders::Module;

fn modules() -> Vec<Module> {
    use Module::*;
    let surfaces = Shader::ALL.into_iter().flat_map(|shader| [false, true].map(|shadowed| Surface(shader, shadowed)));
    surfaces
        .chain([KeyCast, Shading, Wire, Ghost, ShadowCast, ShadowBlur, ShadowGround, Overlay, Resolve, ReadBack, Fill])
        .collect()
}

/// Each way of skinning in each shading mode, with every switch off and with every switch on.
fn variants(module: &naga::Module) -> Vec<naga::back::PipelineConstants> {
    let mut variants = vec![naga::back::PipelineConstants::default(); 2];
    for (_, it) in module.overrides.iter() {
        let name = it.name.clone().unwrap();
        let values = match name.as_str() {
            "SKINNING" => 0..3,
            "MODE" => 1..9,
            _ => 0..0,
        };
        if module.types[it.ty].inner == naga::TypeInner::Scalar(naga::Scalar::BOOL) {
            variants.iter_mut().enumerate().for_each(|(at, variant)| _ = variant.insert(name.clone(), (at % 2) as f64));
        } else if !values.is_empty() {
            let count = variants.len();
            variants = variants.iter().cycle().take(count * values.len()).cloned().collect();
            for (at, variant) in variants.iter_mut().enumerate() {
                variant.insert(name.clone(), (values.start + at / count) as f64);
            }
        }
    }
    variants
}

#[test]
fn every_variant_of_every_shader_translates_to_hlsl_and_msl() {
    for name in modules() {
        let module = naga::front::wgsl::parse_str(&name.source()).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
        for constants in variants(&module) {
            let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &constants).unwrap();
            let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
            let for_direct3d = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
            let options = msl::Options { lang_version: (2, 1), ..Default::default() };
            let for_metal = msl::write_string(&module, &info, &options, &Default::default()).unwrap().1;
            let are_all_written = for_direct3d.entry_point_names.iter().all(Result::is_ok)
                && for_metal.entry_point_names.iter().all(Result::is_ok);
            assert!(are_all_written && !module.entry_points.is_empty(), "{name:?} with {constants:?}");
        }
    }
}

#[test]
fn every_file_is_in_a_module_that_is_translated() {
    let sources: Vec<String> = modules().into_iter().map(Module::source).collect();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap() {
        let (path, text) = entry.map(|it| (it.path(), std::fs::read_to_string(it.path()).unwrap())).unwrap();
        assert!(sources.iter().any(|source| source.contains(&text)), "{}", path.display());
    }
}
