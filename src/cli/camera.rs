//! The flags that place `render`'s camera.

use glam::Vec3;

use crate::scene::{Camera, Framing, Viewpoint};

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
pub(super) struct CameraArgs {
    /// Which side of the character to show
    #[arg(long, value_name = "SIDE", default_value = "three-quarter")]
    view: Viewpoint,
    /// Degrees round from the character's front, towards its left
    #[arg(long, value_name = "DEG", value_parser = number, allow_negative_numbers = true)]
    yaw: Option<f32>,
    /// Degrees above the level, from -90 to 90
    #[arg(long, value_name = "DEG", value_parser = pitch, allow_negative_numbers = true)]
    pitch: Option<f32>,
    /// How many times closer to come than holds everything
    #[arg(long, value_name = "N", value_parser = positive)]
    zoom: Option<f32>,
    /// The distance from the target, in the model's units
    #[arg(long, value_name = "N", value_parser = positive, conflicts_with = "zoom")]
    distance: Option<f32>,
    /// The point to look at, in model space
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, conflicts_with = "follow")]
    target: Option<Vec3>,
    /// Draw without perspective
    #[arg(long)]
    orthographic: bool,
    /// In a film, move along with the root joint rather than hold its whole path
    #[arg(long)]
    pub follow: bool,
}

impl CameraArgs {
    /// Sets the direction and the projection, which framing then keeps.
    pub fn point(&self, camera: &mut Camera) {
        camera.look_from(self.view);
        camera.set_angles(self.yaw.map(f32::to_radians), self.pitch.map(f32::to_radians));
        camera.orthographic = self.orthographic;
    }

    pub fn framing(&self) -> Framing {
        Framing { target: self.target, distance: self.distance, zoom: self.zoom }
    }
}

fn number(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|number: &f32| number.abs() < 1e15).ok_or("expected a number")
}

fn pitch(text: &str) -> Result<f32, &'static str> {
    number(text).ok().filter(|degrees| degrees.abs() <= 90.0).ok_or("expected degrees from -90 to 90")
}

fn positive(text: &str) -> Result<f32, &'static str> {
    number(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|text| number(text).ok()).collect();
    let xyz = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok());
    xyz.map(Vec3::from).ok_or("expected three numbers, such as 0,1.5,0")
}
