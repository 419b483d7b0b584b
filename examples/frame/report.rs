//! The text that the example prints.

use std::time::Duration;

use cullet::SimdLevel;

use crate::flight::RAYS;
use crate::load::{Level, Objects};
use crate::object::Object;
use crate::occlusion::Tally;
use crate::trial::{Answer, Row};

/// What is about to run, and on what.
pub fn heading(level: &Level, invalid: usize) -> String {
    let counted = |count: usize, one: &str, many: &str| {
        format!("{} {}", grouped(count), if count == 1 { one } else { many })
    };
    let objects = match &level.objects {
        Objects::Boxes(boxes) => counted(boxes.len(), "box", "boxes"),
        Objects::Spheres(spheres) => counted(spheres.len(), "sphere", "spheres"),
        Objects::Meshes(shapes) => {
            let sizes = || shapes.iter().map(Object::triangles).filter(|&size| size > 0);
            let meshes = counted(sizes().count(), "mesh", "meshes");
            let triangles = counted(sizes().sum(), "triangle", "triangles");
            match shapes.len() - sizes().count() {
                0 => format!("{meshes} with {triangles}"),
                boxes => format!("{meshes} with {triangles}, {}", counted(boxes, "box", "boxes")),
            }
        }
    };
    let mut text = format!("Level    {}: {objects}, {} invalid\n", level.name, grouped(invalid));
    for note in &level.notes {
        text += &format!("Note     {note}\n");
    }
    if cfg!(debug_assertions) {
        text += "Note     this is a debug build: pass --release for times that mean something\n";
    }
    text + &format!("SIMD     {}\nThreads  {}\n", SimdLevel::best(), rayon::current_num_threads())
}

/// What was found, the table of times, and the verdict.
pub fn results(answers: &[Answer], reference: &Row, rows: &[Row]) -> String {
    let frames = answers.len();
    let mean = |count: fn(&Answer) -> usize| {
        grouped((answers.iter().map(count).sum::<usize>() + frames / 2) / frames)
    };
    let kept = mean(|answer| answer.kept.len());
    let hits = mean(|answer| answer.hits.iter().flatten().count());
    let mut text =
        format!("Frames   {frames}; on average {kept} kept, and {hits} of {RAYS} rays hit\n\n");

    const CORNER: &str = "Median frame";
    let width = rows.iter().map(|row| row.name.len()).fold(CORNER.len(), usize::max);
    let line = |name: &str, [a, b, c, d]: [String; 4]| {
        format!("{name:width$} {a:>11} {b:>9} {c:>13} {d:>9}\n")
    };
    text += &line(CORNER, ["cull", "speed-up", "rays", "speed-up"].map(String::from));
    for row in [reference].into_iter().chain(rows) {
        let (cull, rays) = (speed_up(reference.cull, row.cull), speed_up(reference.rays, row.rays));
        text += &line(row.name, [micros(row.cull), cull, micros(row.rays), rays]);
    }

    let complaint = |row: &Row| {
        Some(format!("{} DIFFERS from the reference in {}\n", row.name, row.difference.as_ref()?))
    };
    let complaints: String = rows.iter().filter_map(complaint).collect();
    let same = "Every result matches the reference, bit for bit.\n";
    text + "\n" + if complaints.is_empty() { same } else { &complaints }
}

pub const TALLY_HEADING: &str = "workload\tin frustum\tkept\tvisible\tlost\tus\n";

/// A row under [`TALLY_HEADING`].
pub fn tally(name: &str, &Tally { in_frustum, kept, visible, lost, micros }: &Tally) -> String {
    // A spreadsheet would take these for the start of a formula, or of a quoted cell.
    let guard = if name.starts_with(['=', '+', '-', '@', '"']) { "'" } else { "" };
    format!("{guard}{name}\t{in_frustum:.2}\t{kept:.2}\t{visible:.2}\t{lost:.2}\t{micros:.2}\n")
}

fn micros(time: Duration) -> String {
    let tenths = (time.as_secs_f64() * 1e7).round() as usize;
    format!("{}.{} µs", grouped(tenths / 10), tenths % 10)
}

fn speed_up(reference: Duration, time: Duration) -> String {
    // A coarse clock reads zero on a tiny level.
    if time.is_zero() { "-".into() } else { format!("{:.1}x", reference.div_duration_f64(time)) }
}

/// `number` with commas between its thousands.
pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
