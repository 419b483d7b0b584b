//! Reading a table of cameras.

use glam::Vec3;

use crate::camera::Camera;

const COLUMNS: [&str; 6] = ["workload", "x", "y", "z", "yaw", "pitch"];

/// Each takes two million rays.
const MOST: usize = 10_000;

/// The cameras of one name.
#[derive(Debug, PartialEq)]
pub struct Workload {
    pub name: String,
    pub cameras: Vec<Camera>,
}

/// The workloads of a tab-separated table, in the order in which they first appear.
pub fn parse(text: &str) -> Result<Vec<Workload>, String> {
    let mut format = csv::ReaderBuilder::new();
    let mut reader =
        format.delimiter(b'\t').flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let heading = reader.headers().map_err(|error| error.to_string())?.clone();
    let place = |name: &str| {
        let mut places =
            (0..heading.len()).filter(|&place| heading[place].eq_ignore_ascii_case(name));
        places.next().filter(|_| places.next().is_none()).ok_or_else(|| {
            format!(
                "the first line must name the column \"{name}\" once, among {} with tabs between",
                COLUMNS.join(", ")
            )
        })
    };
    let places: Vec<usize> = COLUMNS.into_iter().map(place).collect::<Result<_, _>>()?;

    let (mut workloads, mut count) = (Vec::<Workload>::new(), 0);
    for row in reader.records() {
        let row = row.map_err(|error| error.to_string())?;
        if row.iter().all(str::is_empty) {
            continue;
        }
        count += 1;
        if count > MOST {
            return Err(format!("there are more than {MOST} cameras"));
        }
        let fault = |cause: String| format!("camera {count}: {cause}");
        if row.iter().skip(heading.len()).any(|cell| !cell.is_empty()) {
            return Err(fault("it has more cells than the first line".into()));
        }
        let (name, camera) =
            camera(|column| row.get(places[column]).unwrap_or_default()).map_err(fault)?;
        match workloads.iter_mut().find(|workload| workload.name == name) {
            Some(workload) => workload.cameras.push(camera),
            None => workloads.push(Workload { name: name.into(), cameras: vec![camera] }),
        }
    }
    if workloads.is_empty() { Err("there are no cameras".into()) } else { Ok(workloads) }
}

/// A workload's name and a camera, from the `cell` in each of the [`COLUMNS`].
fn camera<'a>(cell: impl Fn(usize) -> &'a str) -> Result<(&'a str, Camera), String> {
    let number = |column: usize| {
        let value = cell(column).parse().ok().filter(|value: &f32| value.is_finite());
        value.ok_or_else(|| {
            format!("{} is {:?}, and not a number such as -12.5", COLUMNS[column], cell(column))
        })
    };
    let (eye, yaw, pitch) = (Vec3::new(number(1)?, number(2)?, number(3)?), number(4)?, number(5)?);
    if cell(0).is_empty() || cell(0).contains(char::is_control) {
        return Err(format!("the workload is {:?}, and not a name on one line", cell(0)));
    } else if pitch.abs() > 1.571 {
        return Err(format!("the pitch is {pitch}, which in radians is past straight up or down"));
    }
    let ahead = Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), -yaw.cos() * pitch.cos());
    Ok((cell(0), Camera { eye, ahead, height: 60f32.to_radians(), near: 0.1, far: 10_000.0 }))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "workload\tx\ty\tz\tyaw\tpitch\na\t1\t2\t3\t0\t0\nb\t4\t5\t6\t1.5\t-0.2\na\t7\t8\t9\t0\t0\n";

    #[test]
    fn a_table_as_a_spreadsheet_saves_it_is_the_clean_one() {
        let clean = parse(CLEAN).unwrap();
        assert!(clean.iter().map(|it| (&*it.name, it.cameras.len())).eq([("a", 2), ("b", 1)]));
        assert_eq!(
            (clean[0].cameras[1].eye, clean[0].cameras[1].ahead),
            (Vec3::new(7.0, 8.0, 9.0), Vec3::NEG_Z)
        );
        let reversed = |line: &str| line.rsplit('\t').collect::<Vec<_>>().join("\t") + "\tnote\n";
        for saved in [
            format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
            CLEAN.replace('\n', "\t\n\n\t\t\n"),
            CLEAN.replace("\nb\t4", "\n\"b\"\t 4.0e0 ").replace("yaw", "Yaw"),
            CLEAN.lines().map(reversed).collect(),
        ] {
            assert_eq!(parse(&saved).as_ref(), Ok(&clean), "{saved:?}");
        }
    }

    #[test]
    fn a_fault_is_named() {
        for (text, cause) in [
            (CLEAN.replace('\t', ","), "must name the column \"workload\""),
            (CLEAN.replace("\ty\t", "\tx\t"), "the column \"x\" once"),
            (CLEAN.replace("1.5", "1,5"), "camera 2: yaw is \"1,5\""),
            (CLEAN.replace("\t7", "\tNaN"), "camera 3: x is \"NaN\""),
            (CLEAN.replace("\t-0.2", ""), "camera 2: pitch is \"\""),
            (CLEAN.replace("-0.2", "-20"), "in radians"),
            (CLEAN.replace("\t5", "\t5\t5"), "camera 2: it has more cells"),
            (CLEAN.replace("\nb", "\n\u{1b}"), "not a name"),
            (COLUMNS.join("\t"), "there are no cameras"),
            (CLEAN.to_owned() + &"a\t0\t0\t0\t0\t0\n".repeat(MOST), "more than 10000"),
        ] {
            assert!(parse(&text).is_err_and(|error| error.contains(cause)), "{cause}");
        }
    }
}
