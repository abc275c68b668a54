//! Brings images into the forms that a [`Material`] has.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::panic::{RefUnwindSafe, UnwindSafe};

use glam::{Vec3, Vec4};

use crate::model::{
    AlphaMode, Finding, Image, ImageId, ImageSource, Material, Severity, TakeRows, Texture, Undecoded, linear_from_srgb,
};

/// For all that is derived for one model, since a small file can ask for every pair of its images.
const MOST_PIXELS: usize = 1 << 27;
/// The share of light that a dielectric mirrors head-on.
const DIELECTRIC: f32 = 0.04;

/// Removes bump maps that hold heights. Formats older than glTF put both kinds in one slot.
pub(super) fn drop_height_maps(materials: &mut [Material], images: &[Image]) {
    let mut verdicts: HashMap<ImageId, bool> = HashMap::new();
    for material in materials {
        material
            .normal_texture
            .take_if(|it| !*verdicts.entry(it.image).or_insert_with(|| holds_normals(&images[it.image.0])));
    }
}

/// By its mean colour. A height map is grey all over, so the first rows of a normal map are mostly enough to tell.
fn holds_normals(image: &Image) -> bool {
    let is_normal = |mean: Vec4| {
        (mean.x - mean.y).abs() < 50.0 && mean.z > mean.x.max(mean.y) + 25.0
            || (mean.x - 128.0).abs().max((mean.y - 128.0).abs()) < 25.0 && mean.z == 0.0
    };
    let (mut sum, mut count) = (Vec4::ZERO, 0.0);
    let stride = (image.width as usize * image.height as usize / 4096).min(image.width as usize / 16) | 1;
    let read = image.read_rows(&mut |rows| {
        for pixel in rows.as_chunks::<4>().0.iter().step_by(stride) {
            (sum, count) = (sum + Vec4::from(pixel.map(f32::from)), count + 1.0);
        }
        if count >= 512.0 && is_normal(sum / count) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    // One that is damaged stays, so that it is reported.
    read.is_err() || is_normal(sum / count)
}

/// Roughness, metalness and opacity in grey images of their own.
pub(super) struct SeparateMaps {
    pub roughness: Option<Texture>,
    /// Whether `roughness` holds its opposite.
    pub is_glossiness: bool,
    pub metallic: Option<Texture>,
    pub opacity: Option<Texture>,
}

/// What `KHR_materials_pbrSpecularGlossiness` has besides its diffuse colour.
pub(super) struct SpecularGlossiness {
    /// Specular, then glossiness.
    pub factors: Vec4,
    pub texture: Option<Texture>,
}

/// Adds images that are derived from others, each once.
pub(super) struct Deriver<'a> {
    images: &'a mut Vec<Image>,
    /// Those that only stand in for an image that could not be read.
    lost: &'a [ImageId],
    made: HashMap<([Option<ImageId>; 2], Vec<u32>), ImageId>,
    /// What [`judge_opacity`] said of each map.
    opacities: HashMap<(ImageId, bool), Option<(usize, bool)>>,
    pixels: usize,
}

/// The channel that holds a map's opacity, and whether much of it is neither clear nor solid. Hair and leaves have hard
/// edges, and need no sorting. Glass and smoke have not.
fn judge_opacity(map: &Image, must_be_alpha: bool) -> Option<(usize, bool)> {
    let rgba = map.read_whole().ok()?;
    let pixels = rgba.as_chunks::<4>().0;
    let channel = if must_be_alpha || pixels.iter().any(|it| it[3] < 255) { 3 } else { 1 };
    Some((channel, 4 * pixels.iter().filter(|it| (32..224).contains(&it[channel])).count() > pixels.len()))
}

impl<'a> Deriver<'a> {
    pub fn new(images: &'a mut Vec<Image>, lost: &'a [ImageId]) -> Self {
        Self { images, lost, made: HashMap::new(), opacities: HashMap::new(), pixels: 0 }
    }

    /// Joins the roughness and metalness maps into one texture. Each map takes the place of its factor.
    pub fn pack_metallic_roughness(&mut self, material: &mut Material, maps: SeparateMaps) {
        let [roughness, metallic] = [maps.roughness, maps.metallic].map(|map| self.unless_lost(map));
        let (sources, flip) = ([&roughness, &metallic], maps.is_glossiness && roughness.is_some());
        let pixel =
            move |[rough, metal]: [[u8; 4]; 2]| [255, if flip { 255 - rough[1] } else { rough[1] }, metal[2], 255];
        material.metallic_roughness_texture = self.derive(sources, vec![flip.into()], pixel);
        if material.metallic_roughness_texture.is_some() {
            material.roughness = roughness.map_or(material.roughness, |_| 1.0);
            material.metallic = metallic.map_or(material.metallic, |_| 1.0);
        }
    }

    /// Makes an opacity map the base texture's alpha, or says why not. The map's own alpha counts if it has any, and else
    /// its brightness.
    pub fn cut_out(&mut self, material: &mut Material, map: Texture) -> Option<Finding> {
        let (map, base) = (self.unless_lost(Some(map))?, material.base_texture.clone());
        if base.is_some() && self.unless_lost(base.clone()).is_none() {
            return None;
        }
        // The colours of a picture that serves as both say nothing about its holes.
        let is_base = base.as_ref().is_some_and(|base| self.images[base.image.0].is_same_as(&self.images[map.image.0]));
        let judged = self.opacities.entry((map.image, is_base));
        let (channel, is_soft) = (*judged.or_insert_with(|| judge_opacity(&self.images[map.image.0], is_base)))?;
        let is_aligned = base.as_ref().is_none_or(|base| base.image_from_uv == map.image_from_uv);
        let pixel = move |[[r, g, b, _], map]: [[u8; 4]; 2]| [r, g, b, map[channel]];
        let key = vec![u32::MAX, channel as u32];
        let Some(texture) = is_aligned.then(|| self.derive([&base, &Some(map)], key, pixel)).flatten() else {
            let cause = if is_aligned { "too many images are derived" } else { "it is laid unlike the base texture" };
            let message = format!("The opacity map of \"{}\" is not applied: {cause}.", material.name);
            return Some(Finding::new("not-read", Severity::Warning, message));
        };
        material.base_texture = Some(texture);
        material.alpha =
            if is_soft || material.alpha == AlphaMode::Blend { AlphaMode::Blend } else { AlphaMode::Mask(0.5) };
        None
    }

    /// `material` comes with the diffuse colour and texture as its base.
    pub fn convert_specular_glossiness(&mut self, material: &mut Material, source: SpecularGlossiness) {
        let (diffuse, factors) = (material.base_color, source.factors.clamp(Vec4::ZERO, Vec4::ONE));
        if source.texture.is_none() {
            let (base, metallic) = solve_metallic(diffuse.truncate(), factors.truncate());
            (material.base_color, material.metallic) = (base.extend(diffuse.w), metallic);
            material.roughness = 1.0 - factors.w;
            return;
        }
        (material.metallic, material.roughness) = (0.0, Material::default().roughness);
        let Some(specular) = self.unless_lost(source.texture) else { return };
        let linear: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0));
        let color = move |[r, g, b, _]: [u8; 4]| Vec3::from([r, g, b].map(|byte| linear[usize::from(byte)]));
        let solve =
            move |[a, b]: [[u8; 4]; 2]| solve_metallic(diffuse.truncate() * color(a), factors.truncate() * color(b));
        let byte = |value: f32| (255.0 * value).round() as u8;
        let key = |kind: u32| {
            [diffuse, factors].iter().flat_map(|it| it.to_array().map(f32::to_bits)).chain([kind]).collect()
        };

        // Images that are laid differently cannot be compared pixel by pixel, so those give only roughness.
        let base = material.base_texture.clone();
        let laid = |it: &Texture| (it.image_from_uv, it.uses_second_uvs);
        let aligned = base.as_ref().is_none_or(|base| laid(base) == laid(&specular));
        let sources = [&base.filter(|_| aligned), &Some(specular)];
        material.metallic_roughness_texture = self.derive(sources, key(aligned.into()), move |pixels| {
            let roughness = 1.0 - factors.w * f32::from(pixels[1][3]) / 255.0;
            [255, byte(roughness), if aligned { byte(solve(pixels).1) } else { 0 }, 255]
        });
        if material.metallic_roughness_texture.is_none() {
            return;
        }
        material.roughness = 1.0;
        let srgb = move |value: f32| linear[..255].partition_point(|&step| step < 0.995 * value) as u8;
        let pixel = move |pixels: [[u8; 4]; 2]| {
            let [r, g, b] = solve(pixels).0.to_array().map(srgb);
            [r, g, b, pixels[0][3]]
        };
        if let Some(texture) = aligned.then(|| self.derive(sources, key(2), pixel)).flatten() {
            (material.base_color, material.base_texture) = (Vec3::ONE.extend(diffuse.w), Some(texture));
            material.metallic = 1.0;
        }
    }

    fn unless_lost(&self, texture: Option<Texture>) -> Option<Texture> {
        texture.filter(|texture| self.lost.binary_search(&texture.image).is_err())
    }

    /// As large as the larger source, and laid as the first. A source that is absent is white. `key` tells the ways of
    /// making a `pixel` apart.
    fn derive(
        &mut self,
        sources: [&Option<Texture>; 2],
        key: Vec<u32>,
        pixel: impl Fn([[u8; 4]; 2]) -> [u8; 4] + Send + Sync + UnwindSafe + RefUnwindSafe + 'static,
    ) -> Option<Texture> {
        let first = sources[0].as_ref().or(sources[1].as_ref())?;
        let key = (sources.map(|source| source.as_ref().map(|texture| texture.image)), key);
        if let Some(&image) = self.made.get(&key) {
            return Some(Texture { image, ..first.clone() });
        }
        let images = key.0.map(|id| id.map_or_else(|| Image::new(1, 1, [255; 4]), |id| self.images[id.0].clone()));
        let name = images.iter().filter_map(Image::name).collect::<Vec<&str>>().join("\" with \"");
        let derived = Derived { images, pixel };
        let [width, height] = derived.size().map(|side| side as usize);
        self.pixels = Some(self.pixels + width * height).filter(|&pixels| pixels <= MOST_PIXELS)?;
        let image = ImageId(self.images.len());
        self.images.push(Image::undecoded(&name, Undecoded::new(derived)));
        self.made.insert(key, image);
        Some(Texture { image, ..first.clone() })
    }
}

/// An image that is worked out from two others whenever it is needed.
struct Derived<F> {
    images: [Image; 2],
    pixel: F,
}

impl<F: Fn([[u8; 4]; 2]) -> [u8; 4] + Send + Sync + UnwindSafe + RefUnwindSafe> ImageSource for Derived<F> {
    fn size(&self) -> [u32; 2] {
        let [a, b] = &self.images;
        [a.width.max(b.width), a.height.max(b.height)]
    }

    fn read_rows(&self, take: TakeRows<'_>) -> Result<(), String> {
        let rgba = [self.images[0].read_whole()?, self.images[1].read_whole()?];
        let [width, height] = self.size().map(|side| side as usize);
        let columns: Vec<[usize; 2]> =
            (0..width).map(|x| self.images.each_ref().map(|image| x * image.width as usize / width)).collect();
        _ = (0..height).try_for_each(|y| {
            let [a, b] = [0, 1].map(|at| {
                let (across, down) = (self.images[at].width as usize, self.images[at].height as usize);
                &rgba[at].as_chunks::<4>().0[y * down / height * across..]
            });
            take(
                columns.iter().map(|&[in_a, in_b]| (self.pixel)([a[in_a], b[in_b]])).collect::<Vec<_>>().as_flattened(),
            )
        });
        Ok(())
    }
}

/// The base colour and metalness that scatter and mirror as much light as these colours do.
fn solve_metallic(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let scattered = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    // With base b and metalness m, b (1 - m) is scattered and 0.04 (1 - m) + b m mirrored. Taking b out leaves a quadratic.
    let constant = (DIELECTRIC - brightness(specular)).min(0.0);
    let slope = brightness(scattered) + brightness(specular) - 2.0 * DIELECTRIC;
    let root = ((slope * slope - 4.0 * DIELECTRIC * constant).sqrt() - slope) / (2.0 * DIELECTRIC);
    let metallic = if constant < 0.0 { root.clamp(0.0, 1.0) } else { 0.0 };
    let of_metal = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-4);
    let base = (scattered / (1.0 - metallic).max(1e-4)).lerp(of_metal, metallic * metallic);
    (base.clamp(Vec3::ZERO, Vec3::ONE), metallic)
}
