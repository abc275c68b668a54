//! Palettes laid out as `shaders/deform.wgsl` reads them.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use crate::model::{DualTransform, Palette};

/// Rows for each slot: a matrix, and a dual transform.
const MATRIX_ROWS: usize = 3;
const DUAL_ROWS: usize = 5;

/// What one pose takes up. No stride is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Strides {
    pub first_dual_row: usize,
    pub rows: usize,
    pub morph_weights: usize,
}

impl Strides {
    pub const MOST_ROWS_A_SLOT: usize = MATRIX_ROWS + DUAL_ROWS;

    pub fn of(palette: &Palette) -> Self {
        let first_dual_row = MATRIX_ROWS * palette.matrices.len();
        let rows = (first_dual_row + DUAL_ROWS * palette.duals.len()).max(1);
        Self { first_dual_row, rows, morph_weights: palette.scalars.len().max(1) }
    }

    /// How many poses fit if no buffer may be larger than this.
    pub fn room(self, buffer_bytes: u64) -> usize {
        let pose_bytes = (self.rows * size_of::<Vec4>()).max(self.morph_weights * size_of::<f32>());
        usize::try_from(buffer_bytes).unwrap_or(usize::MAX) / pose_bytes
    }

    /// Fills one pose's place with a palette, moved by `shift`.
    pub fn write(self, palette: &Palette, shift: Vec3, rows: &mut [Vec4], morph_weights: &mut [f32]) {
        let (matrices, duals) = rows.split_at_mut(self.first_dual_row);
        let shift_a = glam::Vec3A::from(shift);
        for (rows, matrix) in matrices.as_chunks_mut().0.iter_mut().zip(&palette.matrices) {
            *rows = rows_of(&Affine3A { translation: matrix.translation + shift_a, ..*matrix });
        }
        for (slot, rows) in duals.as_chunks_mut::<DUAL_ROWS>().0.iter_mut().enumerate() {
            let own = palette.duals.get(slot).copied();
            let DualTransform { stretch, real, dual } =
                own.unwrap_or_else(|| DualTransform::new(&palette.matrices[slot], &Affine3A::IDENTITY));
            let moved = Vec4::from(Quat::from_vec4(shift.extend(0.0)) * Quat::from_vec4(real)) * 0.5;
            let [x, y, z] = rows_of(&stretch);
            *rows = [x, y, z, finite(real), finite(dual + moved)];
        }
        morph_weights
            .iter_mut()
            .zip(&palette.scalars)
            .for_each(|(place, &weight)| *place = if weight.is_finite() { weight } else { 0.0 });
    }
}

#[inline]
fn rows_of(matrix: &Affine3A) -> [Vec4; MATRIX_ROWS] {
    let rows = Mat4::from(*matrix).transpose();
    [finite(rows.x_axis), finite(rows.y_axis), finite(rows.z_axis)]
}

/// Finite transforms can still multiply to infinity, which some drivers draw very slowly.
#[inline]
fn finite(row: Vec4) -> Vec4 {
    Vec4::select(row.abs().cmplt(Vec4::INFINITY), row, Vec4::ZERO)
}

/// Poses of one model, one after another.
#[derive(Clone, Debug, Default)]
pub(crate) struct PoseRows {
    pub rows: Vec<Vec4>,
    pub morph_weights: Vec<f32>,
}

impl PoseRows {
    pub fn resize(&mut self, strides: Strides, count: usize) {
        self.rows.resize(strides.rows * count, Vec4::ZERO);
        self.morph_weights.resize(strides.morph_weights * count, 0.0);
    }

    /// The places of the poses from `first` on, `count` at a time.
    pub fn places(
        &mut self,
        strides: Strides,
        first: usize,
        count: usize,
    ) -> impl Iterator<Item = (&mut [Vec4], &mut [f32])> {
        let rows = self.rows[first * strides.rows..].chunks_mut(count * strides.rows);
        rows.zip(self.morph_weights[first * strides.morph_weights..].chunks_mut(count * strides.morph_weights))
    }
}
