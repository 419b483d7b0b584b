//! The cameras of the occlusion workloads, from a table beside a scene's file.

use std::path::Path;

use glam::Vec3A;

/// A camera that is 60 degrees high at 16:9.
pub struct Outlook {
    pub workload: String,
    pub eye: Vec3A,
    /// Of unit length.
    pub ahead: Vec3A,
}

impl Outlook {
    pub const HEIGHT: f32 = 60f32.to_radians();
    pub const ASPECT: f32 = 16.0 / 9.0;
    pub const NEAR: f32 = 0.1;
    pub const FAR: f32 = 10_000.0;

    /// A building's occluder is its box, continued this far below the ground.
    pub const SUNK: f32 = 10.0;
}

/// Reads `STEM-cameras.tsv`, if there is one beside `scene`.
pub fn load(scene: &Path) -> Result<Vec<Outlook>, String> {
    let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
    let path = scene.with_file_name(format!("{stem}-cameras.tsv"));
    if !path.exists() {
        return Ok(Vec::new());
    }
    let fault = |cause: String| format!("{}: {cause}", path.display());
    let table = std::fs::read_to_string(&path).map_err(|error| fault(error.to_string()))?;
    let row = |line: &str| {
        let (workload, numbers) = line.split_once('\t')?;
        let numbers: Option<Vec<f32>> = numbers.split('\t').map(|text| text.parse().ok()).collect();
        let [x, y, z, yaw, pitch] = numbers?.try_into().ok()?;
        let ahead = Vec3A::new(yaw.sin() * pitch.cos(), pitch.sin(), -yaw.cos() * pitch.cos());
        Some(Outlook { workload: workload.into(), eye: Vec3A::new(x, y, z), ahead })
    };
    let refusal = |line| fault(format!("`{line}` is not a workload, x, y, z, yaw and pitch"));
    table.lines().skip(1).map(|line| row(line).ok_or_else(|| refusal(line))).collect()
}
