//! The transforms that a node lists, and the matrix that they come to.

use glam::{Affine3A, Mat3, Vec3};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Matrix,
    Translate,
    Rotate,
    Scale,
    Skew,
    LookAt,
}

impl Kind {
    pub fn named(tag: &str) -> Option<Self> {
        Some(match tag {
            "matrix" => Self::Matrix,
            "translate" => Self::Translate,
            "rotate" => Self::Rotate,
            "scale" => Self::Scale,
            "skew" => Self::Skew,
            "lookat" => Self::LookAt,
            _ => return None,
        })
    }

    /// How many numbers it has.
    pub fn len(self) -> usize {
        match self {
            Self::Matrix => 16,
            Self::Translate | Self::Scale => 3,
            Self::Rotate => 4,
            Self::Skew => 7,
            Self::LookAt => 9,
        }
    }
}

/// One transform, with its numbers in the file's order. Angles are in degrees.
#[derive(Clone, Copy)]
pub struct Step {
    pub kind: Kind,
    pub numbers: [f32; 16],
}

impl Step {
    /// `None` unless there are as many numbers as the kind has.
    pub fn new(kind: Kind, given: &[f32]) -> Option<Self> {
        let mut numbers = [0.0; 16];
        (given.len() == kind.len()).then(|| {
            numbers[..given.len()].copy_from_slice(given);
            Self { kind, numbers }
        })
    }

    pub fn matrix(&self) -> Affine3A {
        let vector = |at: usize| Vec3::from_slice(&self.numbers[at..]);
        match self.kind {
            Kind::Matrix => from_rows(&self.numbers),
            Kind::Translate => Affine3A::from_translation(vector(0)),
            Kind::Scale => Affine3A::from_scale(vector(0)),
            Kind::Rotate => vector(0).try_normalize().map_or(Affine3A::IDENTITY, |axis| {
                Affine3A::from_axis_angle(axis, (self.numbers[3] % 360.0).to_radians())
            }),
            Kind::Skew => skew(self.numbers[0].to_radians(), vector(1), vector(4)).unwrap_or_default(),
            Kind::LookAt => {
                let back = (vector(0) - vector(3)).normalize_or(Vec3::Z);
                let right = vector(6).cross(back).normalize_or(back.any_orthonormal_vector());
                Affine3A::from_mat3_translation(Mat3::from_cols(right, back.cross(right), back), vector(0))
            }
        }
    }
}

pub fn product(steps: &[Step]) -> Affine3A {
    steps.iter().map(Step::matrix).reduce(|outer, inner| outer * inner).unwrap_or_default()
}

/// From 16 numbers, row by row. The last row is taken to be 0 0 0 1.
pub fn from_rows(rows: &[f32]) -> Affine3A {
    Affine3A::from_cols_array(&std::array::from_fn(|at| rows[at % 3 * 4 + at / 3]))
}

/// RenderMan's skew, which COLLADA adopts: points slide parallel to `along` until `turned` has swung through the angle.
fn skew(angle_rad: f32, turned: Vec3, along: Vec3) -> Option<Affine3A> {
    let along = along.try_normalize()?;
    let across = turned.reject_from_normalized(along).try_normalize()?;
    let lean_rad = turned.dot(along).atan2(turned.dot(across));
    let slide = along * ((lean_rad + angle_rad).tan() - lean_rad.tan());
    Some(Affine3A::from_mat3(Mat3::IDENTITY + Mat3::from_cols(slide * across.x, slide * across.y, slide * across.z)))
}
