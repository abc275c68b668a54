//! Every shader module. WGSL has no imports, so each is some of the files in `shaders/`, joined in order.

use super::material::Shader;

macro_rules! joined {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl"))),*) };
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Module {
    /// With whether it reads the key light's shadow map.
    Surface(Shader, bool),
    KeyCast,
    Shading,
    Wire,
    Ghost,
    ShadowCast,
    ShadowBlur,
    ShadowGround,
    Overlay,
    Resolve,
    ReadBack,
    Fill,
}

impl Module {
    pub(super) fn source(self) -> String {
        let surface = |is_shadowed: bool, entries: &str| {
            let shadow = if is_shadowed { joined!("key_shadow") } else { joined!("no_key_shadow") };
            [joined!("camera", "deform", "studio", "surface"), shadow, entries].concat()
        };
        match self {
            Self::Surface(Shader::BaseColor, is_shadowed) => surface(is_shadowed, joined!("base_color")),
            Self::Surface(Shader::Mapped, is_shadowed) => surface(is_shadowed, joined!("normal_map", "mapped")),
            Self::Surface(Shader::Toon, is_shadowed) => surface(is_shadowed, joined!("normal_map", "toon")),
            Self::KeyCast => surface(false, joined!("key_cast")),
            Self::Shading => joined!("camera", "deform", "shading").to_owned(),
            Self::Wire => joined!("camera", "deform", "stored_vertex", "wire").to_owned(),
            Self::Ghost => joined!("camera", "deform", "ghost").to_owned(),
            Self::ShadowCast => joined!("deform", "shadow_cast").to_owned(),
            Self::ShadowBlur => joined!("shadow_blur").to_owned(),
            Self::ShadowGround => joined!("shadow_ground").to_owned(),
            Self::Overlay => joined!("camera", "overlay").to_owned(),
            Self::Resolve => joined!("resolve").to_owned(),
            Self::ReadBack => joined!("deform", "stored_vertex", "readback").to_owned(),
            Self::Fill => joined!("fill").to_owned(),
        }
    }
}
