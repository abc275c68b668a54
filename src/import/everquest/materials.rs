//! Materials, in the chosen skin, and their images.

use std::collections::{BTreeSet, HashMap, HashSet};

use glam::{Vec3, Vec4};

use super::catalog::pick;
use super::pfs::Archive;
use super::variants::{choice, is_two_digits};
use super::wld::{Fragment, Wld, kind, material};
use crate::import::texture::{Keying, Textures};
use crate::import::{Builder, Context, Error, phong};
use crate::model::{AlphaMode, ImageId, Material, MaterialId, Texture, linear_from_srgb};

/// A material's name such as `ORCCH0001_MDF`, in pieces.
struct SkinName<'a> {
    owner: &'a str,
    body_part: &'a str,
    skin: &'a str,
    piece: &'a str,
}

impl<'a> SkinName<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let stem = name.strip_suffix("_MDF")?;
        let (owner, rest) = stem.split_at(stem.len().checked_sub(6).filter(|&length| length >= 3)?);
        let (body_part, skin, piece) = (&rest[..2], &rest[2..4], &rest[4..]);
        (is_two_digits(skin) && is_two_digits(piece)).then_some(Self { owner, body_part, skin, piece })
    }
}

pub(super) struct Materials<'a> {
    archive: Option<&'a Archive<'a>>,
    wanted_skin: Option<&'a str>,
    textures: Textures<'a>,
    images: HashMap<(String, Keying), ImageId>,
    /// By fragment; `None` for one that draws nothing.
    made: HashMap<usize, Option<MaterialId>>,
    /// The codes in the names of the materials in use, which need not be the model's.
    owners: HashSet<&'a str>,
    default_skins: BTreeSet<&'a str>,
}

impl<'a> Materials<'a> {
    pub fn new(code: &'a str, archive: Option<&'a Archive<'a>>, context: &'a Context<'a>) -> Self {
        Self {
            archive,
            wanted_skin: context.options.skin.as_deref(),
            textures: Textures::new(context),
            images: HashMap::new(),
            made: HashMap::new(),
            owners: HashSet::from([code]),
            default_skins: BTreeSet::new(),
        }
    }

    /// The material for an entry of a palette; `None` if its faces are not drawn.
    pub fn get(&mut self, entry: Fragment<'a>, builder: &mut Builder) -> Result<Option<MaterialId>, Error> {
        let fragment = self.reskinned(entry).unwrap_or(entry);
        if let Some(&made) = self.made.get(&fragment.index) {
            return Ok(made);
        }
        let made = self.convert(fragment)?.map(|material| {
            builder.materials.push(material);
            MaterialId(builder.materials.len() - 1)
        });
        self.made.insert(fragment.index, made);
        Ok(made)
    }

    fn reskinned(&mut self, entry: Fragment<'a>) -> Option<Fragment<'a>> {
        let SkinName { owner, body_part, skin, piece } = SkinName::parse(entry.name())?;
        self.owners.insert(owner);
        self.default_skins.insert(skin);
        let name = format!("{owner}{body_part}{}{piece}_MDF", self.wanted_skin?);
        entry.wld.named(&name).filter(|other| other.kind() == kind::MATERIAL)
    }

    fn convert(&mut self, fragment: Fragment<'_>) -> Result<Option<Material>, Error> {
        let source = material::material(fragment)?;
        let image = source.texture_use.map(material::image_name).transpose()?.flatten();
        let (alpha, opacity, keying) = match source.method {
            0 => return Ok(None),
            0x8000_0013 => (AlphaMode::Mask(0.5), 1.0, Keying::FirstIndex),
            0x8000_0005 => (AlphaMode::Blend, 0.5, Keying::None),
            0x8000_0009 => (AlphaMode::Blend, 0.25, Keying::None),
            0x8000_000A => (AlphaMode::Blend, 0.75, Keying::None),
            // Nothing here adds light, so the nearest is to blend by brightness.
            0x8000_000B | 0x8000_0017 => (AlphaMode::Blend, if image.is_some() { 1.0 } else { 0.5 }, Keying::Darkness),
            0x8000_0001 | 0x8000_0002 | 0x8000_0012 | 0x8000_0014 | 0x8000_0015 | 0x8000_0031 => {
                (AlphaMode::Opaque, 1.0, Keying::None)
            }
            _ if image.is_none() => return Ok(None),
            _ => (AlphaMode::Opaque, 1.0, Keying::None),
        };
        let pen = Vec4::from(source.pen.map(f32::from)).truncate() / 255.0;
        let colour = if image.is_some() { Vec3::ONE } else { pen.map(linear_from_srgb) };
        Ok(Some(Material {
            name: fragment.name().to_owned(),
            base_color: colour.extend(opacity),
            base_texture: image.map(|name| Texture::new(self.image(name, keying))),
            roughness: phong::MATTE,
            alpha,
            double_sided: source.two_sided,
            unlit: source.method == 0x8000_000B,
            ..Material::default()
        }))
    }

    fn image(&mut self, name: String, keying: Keying) -> ImageId {
        *self.images.entry((name.to_ascii_lowercase(), keying)).or_insert_with(|| {
            let Some(archive) = self.archive else { return self.textures.stored(&name, None, keying) };
            match archive.find(&name).map(|member| archive.read(member)) {
                Some(Ok(bytes)) => self.textures.stored(&name, Some(bytes), keying),
                Some(Err(error)) => self.textures.lost(&name, error),
                None => self.textures.lost(&name, "the archive has no such file"),
            }
        })
    }

    /// Lists the skins, and decodes the images.
    pub fn finish(self, wld: &Wld, builder: &mut Builder) -> Result<(), Error> {
        let names = wld.all(&[kind::MATERIAL]).filter_map(|material| SkinName::parse(material.name()));
        let all: BTreeSet<&str> = names.filter(|name| self.owners.contains(name.owner)).map(|name| name.skin).collect();
        let chosen = self.wanted_skin.map(|wanted| pick("skin", wanted, all.iter().copied())).transpose()?;
        builder.choices.skin = choice(all.iter().copied(), chosen.or(self.default_skins.first().copied()));
        self.textures.finish(builder);
        Ok(())
    }
}
