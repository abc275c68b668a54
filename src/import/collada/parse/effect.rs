//! `<material>`, and the common profile of its `<effect>`. A broken link here costs a colour or a texture, not the model.

use glam::{Vec2, Vec3, Vec4};
use percent_encoding::percent_decode_str;

use super::xml::float;
use super::{Element, File, Xml};
use crate::import::Error;
use crate::model::Wrap;

#[derive(Default)]
pub struct Effect<'a> {
    pub color: Option<Vec4>,
    pub map: Option<Map<'a>>,
    pub specular: Vec3,
    pub shininess: f32,
    pub emission: Vec4,
    pub emission_map: Option<Map<'a>>,
    /// An extension, which may hold normals or heights.
    pub bump_map: Option<Map<'a>>,
    /// From 0 to 1; `None` if the effect does not say.
    pub opacity: Option<f32>,
    /// Whether the texture's alpha cuts holes.
    pub cut_out: bool,
    pub double_sided: bool,
    pub unlit: bool,
}

pub struct Map<'a> {
    /// The `<image>`, or else the name that leads to none.
    pub image: Result<Element<'a>, String>,
    /// The symbol that an instance binds to a set of coordinates.
    pub texcoord: &'a str,
    pub wrap: [Wrap; 2],
    pub pixelated: bool,
    pub repeat: Vec2,
    pub offset: Vec2,
}

pub enum Picture {
    Path(String),
    Bytes(Vec<u8>),
}

/// The parameters in reach of an effect's shader.
struct Scope<'f, 'a> {
    file: &'f File<'a>,
    /// The material's `<setparam>`s, and then the effect's `<newparam>`s.
    params: Vec<Element<'a>>,
}

impl<'a> Effect<'a> {
    pub fn read(file: &File<'a>, material: Element<'a>) -> Result<Self, Error> {
        let Some(instance) = material.child("instance_effect") else { return Ok(Self::default()) };
        let effect = instance.attribute("url").and_then(|url| file.find("effect", url));
        let Some(effect) = effect else { return Ok(Self::default()) };
        file.spend(effect.descendants().len(), material)?;
        let shaders = effect.at(&["profile_COMMON", "technique"]).into_iter().flat_map(|it| it.children());
        let shader = shaders.into_iter().find(|it| matches!(it.tag(), "phong" | "blinn" | "lambert" | "constant"));
        let Some(shader) = shader else { return Ok(Self::default()) };
        let declared = shader.ancestors().take(4).flat_map(|it| it.all("newparam"));
        let scope = Scope { file, params: instance.all("setparam").chain(declared).collect() };

        let (diffuse, emission) = (shader.child("diffuse"), shader.child("emission"));
        let unlit = shader.tag() == "constant";
        let mut read = Self { unlit, double_sided: says_double_sided(effect), ..Self::default() };
        if let Some(slot) = if unlit { emission.or(diffuse) } else { diffuse } {
            (read.color, read.map) = (scope.color(slot)?, scope.map(slot)?);
        }
        // A surface that only glows is how exporters write a texture with its lighting painted in.
        if read.map.is_none() && read.color.is_none_or(|color| color.truncate() == Vec3::ZERO) {
            read.map = emission.map_or(Ok(None), |slot| scope.map(slot))?;
            read.unlit |= read.map.is_some();
        }

        if !read.unlit {
            let color = |tag| shader.child(tag).map_or(Ok(None), |slot| scope.color(slot));
            // A texture in place of the colour is taken as a middling highlight.
            let unstated = if shader.child("specular").is_some() { Vec3::splat(0.2) } else { Vec3::ZERO };
            read.specular = color("specular")?.map_or(unstated, Vec4::truncate);
            let shininess = shader.child("shininess").map_or(Ok(None), |slot| scope.numbers(slot))?;
            read.shininess = shininess.and_then(|numbers| numbers.first().copied()).unwrap_or(0.0);
            read.emission = color("emission")?.unwrap_or_default();
            let map = |slot: Option<Element<'a>>| slot.map_or(Ok(None), |slot| scope.map(slot));
            // A mesh keeps only the coordinates of its diffuse texture.
            let fits = |own: &Map<'a>| {
                read.map.as_ref().is_none_or(|base| {
                    base.image != own.image && (own.texcoord.is_empty() || base.texcoord == own.texcoord)
                })
            };
            let bump = effect.descendants().find(|it| it.tag() == "bump");
            (read.emission_map, read.bump_map) = (map(emission)?.filter(fits), map(bump)?.filter(fits));
        }

        let transparent = shader.child("transparent");
        let factor = shader.child("transparency").map_or(Ok(None), |slot| scope.numbers(slot))?;
        let factor = factor.and_then(|numbers| numbers.first().copied()).unwrap_or(1.0);
        if let Some(mask) = transparent.map_or(Ok(None), |slot| scope.map(slot))? {
            read.cut_out = read.map.as_ref().is_some_and(|map| map.image == mask.image);
            return Ok(read);
        }
        let filter = transparent.map_or(Ok(None), |slot| scope.color(slot))?.unwrap_or(Vec4::ONE);
        let luminance = filter.truncate().dot(Vec3::new(0.212671, 0.71516, 0.072169));
        let opacity = match transparent.and_then(|slot| slot.attribute("opaque")) {
            Some("RGB_ZERO") => 1.0 - luminance * factor,
            Some("RGB_ONE") => luminance * factor,
            Some("A_ZERO") => 1.0 - filter.w * factor,
            _ => filter.w * factor,
        };
        // Several exporters have the sense reversed, and so call every solid surface invisible.
        read.opacity = Some(opacity).filter(|opacity| (0.001..0.999).contains(opacity));
        Ok(read)
    }
}

impl<'a> Scope<'_, 'a> {
    fn param(&self, name: &str) -> Option<Element<'a>> {
        let name = Some(name.trim());
        self.params.iter().copied().find(|it| it.attribute("sid").or_else(|| it.attribute("ref")) == name)
    }

    fn numbers(&self, slot: Element<'a>) -> Result<Option<Vec<f32>>, Error> {
        let holder = slot.child("param").and_then(|param| self.param(param.attribute("ref")?)).unwrap_or(slot);
        let value = holder.children().find(|it| matches!(it.tag(), "color" | "float" | "float3" | "float4"));
        value.map(Xml::floats).transpose()
    }

    fn color(&self, slot: Element<'a>) -> Result<Option<Vec4>, Error> {
        Ok(match self.numbers(slot)?.as_deref() {
            Some(&[r, g, b]) => Some(Vec4::new(r, g, b, 1.0)),
            Some(&[r, g, b, a, ..]) => Some(Vec4::new(r, g, b, a)),
            _ => None,
        })
    }

    /// A texture names a sampler, which names a surface (1.4) or an image (1.5). Many name the image directly.
    fn map(&self, slot: Element<'a>) -> Result<Option<Map<'a>>, Error> {
        let Some(texture) = slot.child("texture") else { return Ok(None) };
        let mut name = texture.attribute("texture").unwrap_or_default().to_owned();
        let param = self.param(&name);
        let sampler = param.and_then(|param| param.child("sampler2D"));
        let setting = |tag| sampler.and_then(|it| it.child(tag)).map(|it| it.content().trim().to_owned());
        name = setting("source").unwrap_or(name);
        if let Some(surface) = self.param(&name).and_then(|param| param.at(&["surface", "init_from"])) {
            name = surface.content().trim().to_owned();
        }
        let instance = sampler.and_then(|it| it.child("instance_image")).or_else(|| param?.child("sampler_image"));
        name = instance.and_then(|it| it.attribute("url")).map_or(name, str::to_owned);

        // Maya's placement, which the FBX converter writes too.
        let extra = |tag: &str, default: f32| {
            let found = texture.descendants().find(|it| it.tag() == tag);
            found.and_then(|it| float(it.content().trim())).filter(|number| number.is_normal()).unwrap_or(default)
        };
        Ok(Some(Map {
            image: self.file.find("image", &name).ok_or(name),
            texcoord: texture.attribute("texcoord").unwrap_or_default(),
            wrap: ["wrap_s", "wrap_t"].map(|tag| match setting(tag).as_deref() {
                Some("MIRROR" | "MIRROR_ONCE") => Wrap::Mirror,
                Some("CLAMP" | "BORDER") => Wrap::Clamp,
                _ => Wrap::Repeat,
            }),
            pixelated: setting("magfilter").as_deref() == Some("NEAREST"),
            repeat: Vec2::new(extra("repeatU", 1.0), extra("repeatV", 1.0)),
            offset: Vec2::new(extra("offsetU", 0.0), extra("offsetV", 0.0)),
        }))
    }
}

/// The flag is an extension, which each vendor puts under a profile of its own.
pub fn says_double_sided(element: Element<'_>) -> bool {
    element.descendants().any(|it| it.tag() == "double_sided" && matches!(it.content().trim(), "1" | "true"))
}

impl Picture {
    pub fn read(image: Element<'_>) -> Result<Self, Error> {
        if let Some(hex) = image.at(&["init_from", "hex"]).or_else(|| image.child("data")) {
            let text = hex.content();
            let digits: Option<Vec<u8>> =
                text.chars().filter(|c| !c.is_ascii_whitespace()).map(|c| c.to_digit(16).map(|it| it as u8)).collect();
            let digits = digits.ok_or_else(|| hex.fault("an embedded image holds more than hexadecimal digits"))?;
            return Ok(Self::Bytes(digits.as_chunks().0.iter().map(|[high, low]| high << 4 | low).collect()));
        }
        let uri = image.at(&["init_from", "ref"]).or_else(|| image.child("init_from"));
        Ok(Self::Path(uri.map_or_else(|| image.label().to_owned(), |uri| path_of(uri.content().trim()))))
    }
}

/// Exporters write `file://` before absolute paths, drive letters and relative paths alike.
pub fn path_of(uri: &str) -> String {
    let path = match uri.split_at_checked(5) {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file:") => {
            let rest = rest.strip_prefix("//localhost").or_else(|| rest.strip_prefix("//")).unwrap_or(rest);
            if matches!(rest.as_bytes(), [b'/', _, b':', ..]) { &rest[1..] } else { rest }
        }
        _ => uri,
    };
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}
