//! One image on the GPU: the form that it takes there, and the bands that fill it.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use wgpu::TextureFormat;

use super::Gpu;
use super::mips::{BAND_BYTES, Band, Cascade, Encoding, level_count, level_size};
use crate::model::{Blocks, Image};

#[derive(Clone)]
pub(super) struct TexturePlan {
    image: Image,
    encoding: Encoding,
    format: TextureFormat,
    /// Those of the image's mip levels that go up are from `first_level` to before `end_level`.
    first_level: u32,
    end_level: u32,
}

impl TexturePlan {
    /// Leaves out the levels that are too large for the adapter.
    pub fn new(gpu: &Gpu, image: &Image, encoding: Encoding) -> Self {
        let all_levels = level_count([image.width, image.height]);
        let blocks = image.pending().and_then(|it| it.source.blocks()).filter(|_| gpu.takes_blocks);
        // Without its levels of more than a block or two it would shimmer, and those cannot be made in compressed form.
        let compressed = blocks.filter(|&(_, levels)| levels + 3 >= all_levels).and_then(|(blocks, levels)| {
            let format = match blocks {
                Blocks::Bc1 => TextureFormat::Bc1RgbaUnorm,
                Blocks::Bc2 => TextureFormat::Bc2RgbaUnorm,
                Blocks::Bc3 => TextureFormat::Bc3RgbaUnorm,
                Blocks::Bc5 if encoding == Encoding::Srgb => return None,
                Blocks::Bc5 => TextureFormat::Bc5RgUnorm,
                Blocks::Bc7 => TextureFormat::Bc7RgbaUnorm,
            };
            Some((format, levels.min(all_levels)))
        });
        let (format, end_level) = compressed.unwrap_or((TextureFormat::Rgba8Unorm, all_levels));
        let mut plan = Self { image: image.clone(), encoding, format, first_level: 0, end_level };
        plan.start_at(0);
        while plan.longest_side() > gpu.device.limits().max_texture_dimension_2d {
            plan.halve();
        }
        plan
    }

    pub fn halve(&mut self) {
        self.start_at(self.first_level + 1);
    }

    /// A compressed texture has to start with whole blocks. Where it would not, it is decoded.
    fn start_at(&mut self, level: u32) {
        self.first_level = level;
        if level >= self.end_level || self.size_of(level).iter().any(|side| side % 4 != 0) {
            (self.format, self.end_level) = (TextureFormat::Rgba8Unorm, level_count(self.size_of(0)));
        }
    }

    fn size_of(&self, level: u32) -> [u32; 2] {
        level_size([self.image.width, self.image.height], level)
    }

    pub fn longest_side(&self) -> u32 {
        self.size_of(self.first_level).into_iter().fold(0, u32::max)
    }

    pub fn is_reduced(&self) -> bool {
        self.first_level > 0
    }

    /// The bytes in a row of pixels or of blocks, and the number of such rows.
    fn layout_of(&self, level: u32) -> (usize, usize) {
        let [across, down] = self.size_of(level).map(|side| side.div_ceil(self.format.block_dimensions().0) as usize);
        (across * self.format.block_copy_size(None).unwrap_or(4) as usize, down)
    }

    pub fn bytes(&self) -> u64 {
        (self.first_level..self.end_level)
            .map(|level| self.layout_of(level))
            .map(|(row, rows)| (row * rows) as u64)
            .sum()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let form = |it: &Self| (it.encoding, it.format, it.first_level);
        form(self) == form(other) && self.image.is_same_as(&other.image)
    }

    /// Decodes or transcodes the image. It needs no GPU, and returns whether the image could be read.
    pub fn read_bands(&self, mut take: impl FnMut(Band) -> ControlFlow<()>) -> bool {
        let Some(source) = self.image.pending().map(|it| &it.source).filter(|_| self.format.is_compressed()) else {
            let mut cascade = Cascade::new(self.size_of(0), self.encoding);
            let mut kept =
                |band: Band| if band.level < self.first_level { ControlFlow::Continue(()) } else { take(band) };
            return self.image.read_rows(&mut |rows| cascade.push(0, rows, &mut kept)).is_ok();
        };
        (self.first_level..self.end_level).all(|level| {
            let (row_bytes, rows) = self.layout_of(level);
            let Some(bytes) = source.read_blocks(level).ok().filter(|it| it.len() == row_bytes * rows) else {
                // Decoding it finds the cause, for the warning.
                self.image.fault();
                return false;
            };
            let band_rows = (BAND_BYTES / row_bytes).max(1);
            let mut bands = bytes.chunks(band_rows * row_bytes).zip((0..).step_by(4 * band_rows));
            bands.try_for_each(|(bytes, top)| take(Band { level, top, bytes: bytes.to_vec() })).is_continue()
        })
    }
}

pub(super) struct GpuTexture {
    pub plan: TexturePlan,
    pub view: wgpu::TextureView,
    /// Set after its last band: whether all of the image could be read.
    pub is_whole: OnceLock<bool>,
}

impl GpuTexture {
    /// With nothing in it yet.
    pub fn new(gpu: &Gpu, plan: TexturePlan) -> Self {
        let format = if plan.encoding == Encoding::Srgb { plan.format.add_srgb_suffix() } else { plan.format };
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let texture = gpu.texture(plan.size_of(plan.first_level), format, 1, plan.end_level - plan.first_level, usage);
        Self { view: texture.create_view(&Default::default()), plan, is_whole: OnceLock::new() }
    }

    /// One pixel, for a slot whose texture is absent, damaged or still on its way.
    pub fn plain(gpu: &Gpu, color: [u8; 4], encoding: Encoding) -> wgpu::TextureView {
        let texture = Self::new(gpu, TexturePlan::new(gpu, &Image::new(1, 1, color), encoding));
        texture.write(gpu, &Band { level: 0, top: 0, bytes: color.to_vec() });
        texture.view
    }

    pub fn write(&self, gpu: &Gpu, Band { level, top, bytes }: &Band) {
        let (block_side, (row_bytes, _)) = (self.plan.format.block_dimensions().0, self.plan.layout_of(*level));
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                mip_level: level - self.plan.first_level,
                origin: wgpu::Origin3d { x: 0, y: *top, z: 0 },
                ..self.view.texture().as_image_copy()
            },
            bytes,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes as u32), rows_per_image: None },
            wgpu::Extent3d {
                width: self.plan.size_of(*level)[0].next_multiple_of(block_side),
                height: (bytes.len() / row_bytes) as u32 * block_side,
                depth_or_array_layers: 1,
            },
        );
    }
}
