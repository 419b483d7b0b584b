//! A stroke font with just the characters of the legend.

use glam::{DVec2, dvec2};

use crate::canvas::{Canvas, Color};

/// Pixels for each step of a glyph's grid.
const SCALE: f64 = 1.75;

/// Writes `text` rightwards from `start`, which is at half its height.
pub fn write(canvas: &mut Canvas, start: DVec2, text: &str, color: Color) {
    let mut pen = start;
    for character in text.chars() {
        let mut width = 1.0_f64;
        for stroke in strokes(character).split_whitespace() {
            let (digits, _) = stroke.as_bytes().as_chunks::<2>();
            let point = |pair: &[u8; 2]| DVec2::from(pair.map(|digit| f64::from(digit - b'0')));
            let points: Vec<_> = digits.iter().map(point).collect();
            width = points.iter().fold(width, |width, point| width.max(point.x));
            for pair in points.windows(2) {
                let ends = [pair[0], pair[1]].map(|point| pen + SCALE * (point - dvec2(0.0, 4.0)));
                canvas.line(ends, 1.6, color, 1.0);
            }
        }
        pen.x += SCALE * (width + 2.6);
    }
}

/// Polylines as x and y digits, on a grid with the top at 0 and the baseline at 8.
fn strokes(character: char) -> &'static str {
    match character {
        '0' | 'O' => "104051574818070110",
        '1' => "022028",
        '2' => "01104051530858",
        '3' => "0110405153445557481807 2444",
        '4' => "48400656",
        '5' => "500003435457481807",
        '6' => "4020020718485754431304",
        '7' => "005028",
        '8' => "14030110405153441405071848575544",
        '9' => "1838565140100104154554",
        ',' => "1709",
        'A' => "083068 1656",
        'D' => "00305256380800",
        'E' => "50000858 0444",
        'F' => "500008 0444",
        'H' => "0008 5058 0454",
        'I' => "0020 1018 0828",
        'K' => "0008 5005 2358",
        'M' => "0800356068",
        'N' => "08005850",
        'P' => "08004051534404",
        'R' => "08004051534404 3458",
        'S' => "514010010314445557481807",
        'T' => "0060 3038",
        'U' => "000718485750",
        'Y' => "003460 3438",
        _ => "",
    }
}
