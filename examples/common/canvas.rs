//! Anti-aliased drawing, in pixels. Shapes may reach any distance off the canvas.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::Path;

use glam::{DVec2, Vec3, dvec2};

/// Red, green and blue, from 0 to 255.
pub type Color = Vec3;

/// An image being drawn.
pub struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<Color>,
    /// The only colours in the saved file, which keeps it small. At most 256.
    palette: Vec<Color>,
}

impl Canvas {
    /// A canvas filled with the palette's first colour.
    pub fn new(width: usize, height: usize, palette: Vec<Color>) -> Self {
        Self { width, height, pixels: vec![palette[0]; width * height], palette }
    }

    /// The width and the height.
    pub fn size(&self) -> DVec2 {
        dvec2(self.width as f64, self.height as f64)
    }

    /// Fills a rectangle.
    pub fn rect(&mut self, min: DVec2, max: DVec2, color: Color) {
        self.paint(min, max, color, |pixel| {
            ((pixel + 0.5).min(max) - (pixel - 0.5).max(min)).max(DVec2::ZERO).element_product()
        });
    }

    /// Fills a disc.
    pub fn disc(&mut self, center: DVec2, radius: f64, color: Color) {
        let reach = radius + 0.5;
        self.paint(center - reach, center + reach, color, |pixel| reach - pixel.distance(center));
    }

    /// Draws a line with round ends.
    pub fn line(&mut self, [start, end]: [DVec2; 2], width: f64, color: Color, opacity: f64) {
        let (along, reach) = (end - start, width / 2.0 + 0.5);
        if !along.is_finite() {
            return;
        }
        let (min, max) = (start.min(end) - reach, start.max(end) + reach);
        self.paint(min, max, color, |pixel| {
            // `max` also turns the NaN of a line without length into zero.
            let t = ((pixel - start).dot(along) / along.length_squared()).max(0.0);
            opacity * (reach - pixel.distance(start + along * t.min(1.0))).min(1.0)
        });
    }

    /// Draws the edges of a polygon.
    pub fn outline(&mut self, corners: &[DVec2], width: f64, color: Color, opacity: f64) {
        for edge in edges(corners) {
            self.line(edge, width, color, opacity);
        }
    }

    /// Fills a convex polygon whose corners run clockwise on the canvas.
    pub fn polygon(&mut self, corners: &[DVec2], color: Color) {
        self.paint(DVec2::ZERO, self.size(), color, |pixel| {
            f64::from(edges(corners).all(|[a, b]| (b - a).perp_dot(pixel - a) >= 0.0))
        });
    }

    /// Blends `color` into the pixels from `min` to `max`, by the `cover` of each one's centre.
    fn paint(&mut self, min: DVec2, max: DVec2, color: Color, cover: impl Fn(DVec2) -> f64) {
        // The casts saturate, which clips to the canvas.
        let span = |min: f64, max: f64, end: usize| -> Range<usize> {
            min as usize..(max.ceil() as usize).min(end)
        };
        let columns = span(min.x, max.x, self.width);
        if columns.is_empty() {
            return;
        }
        for y in span(min.y, max.y, self.height) {
            for x in columns.clone() {
                let cover = cover(dvec2(x as f64, y as f64) + 0.5);
                if cover > 0.0 {
                    let pixel = &mut self.pixels[y * self.width + x];
                    *pixel = pixel.lerp(color, cover.min(1.0) as f32);
                }
            }
        }
    }

    /// Writes an indexed PNG.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let bytes = |color: &Color| color.to_array().map(|channel| channel.round() as u8);
        let mut known = HashMap::new();
        let index = |pixel| *known.entry(bytes(pixel)).or_insert_with(|| self.nearest(pixel));
        let indices: Vec<u8> = self.pixels.iter().map(index).collect();

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.iter().flat_map(bytes).collect::<Vec<_>>());
        encoder.set_compression(png::Compression::High);
        // Filters take differences, which mean nothing between indices.
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&indices)?;
        writer.finish()?;
        std::fs::write(path, file)
    }

    fn nearest(&self, color: &Color) -> u8 {
        let error = |&index: &usize| self.palette[index].distance_squared(*color) as u32;
        (0..self.palette.len()).min_by_key(error).unwrap_or(0) as u8
    }
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_picture_reads_back() {
        let mut canvas = Canvas::new(3, 1, vec![Color::ZERO, Color::splat(255.0)]);
        canvas.rect(dvec2(1.0, -1e30), DVec2::INFINITY, Color::splat(250.0));
        let path = std::env::temp_dir().join(format!("cullet-{}.png", std::process::id()));
        canvas.save(&path).unwrap();
        let file = io::Cursor::new(std::fs::read(&path).unwrap());
        assert!(canvas.save(&path.join("below-a-file.png")).is_err());
        std::fs::remove_file(&path).unwrap();

        let mut indices = [9; 3];
        png::Decoder::new(file).read_info().unwrap().next_frame(&mut indices).unwrap();
        assert_eq!(indices, [0, 1, 1]);
    }
}
