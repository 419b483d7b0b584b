use super::*;

const CLEAN: &str = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nf 1 2 3 4\ng roof\nv 0 0 5\nf 5 1 2\n";

fn obj(text: impl AsRef<[u8]>) -> Result<Level, String> {
    load("a.obj", text)
}

#[test]
fn each_group_with_faces_is_a_mesh() {
    let [a, b, c, d, e] = [[0., 0., 0.], [1., 0., 0.], [1., 2., 0.], [0., 2., 0.], [0., 0., 5.]];
    let expected = [vec![[a, b, c], [a, c, d]], vec![[e, a, b]]];
    assert_eq!(triangles_of(obj(CLEAN)), expected);
    assert_eq!(triangles_of(obj(CLEAN.replace("g roof", "o a\no b") + "g last\n")), expected);
    assert_eq!(triangles_of(obj(CLEAN.replace("g roof", ""))), [expected.concat()]);
}

#[test]
fn a_file_as_a_tool_saves_it_is_the_clean_one() {
    let clean = triangles_of(obj(CLEAN));
    let texts = [
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(' ', " \t").replace('\n', " \n\n  "),
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', " # from C:\\levels\\\n"),
        CLEAN.replace("2 3 4", "2 \\\r\n3 \\\n 4"),
        CLEAN.replace("1 2 3 4", "-4 -3 -2 -1").replace("5 1 2", "-1 1 -4"),
        CLEAN.replace("f 5 1 2", "vt 0.5\nvn -1.#IND 0 0\ns off\nf 5/1/1 1//1 2/-9"),
        CLEAN.replace("v 1 2 0", "v +1.0e0 2. -0 0.5 0.5 0.5 1"),
        format!("mtllib absent.mtl\nusemtl\n{}", CLEAN.replace("f ", "usemtl brick\nf ")),
    ];
    let latin_1 = [b"o caf\xE9\n", CLEAN.as_bytes()].concat();
    for bytes in texts.map(String::into_bytes).into_iter().chain([latin_1]) {
        let level = load("a.OBJ", &bytes);
        assert!(level.as_ref().is_ok_and(|level| level.notes.is_empty()), "{level:?}");
        assert_eq!(triangles_of(level), clean, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_concave_polygon_keeps_its_notch_and_its_front() {
    let vertices = "v 0 7 0\nv 0 7 3\nv 1 7 3\nv 1 7 1\nv 3 7 1\nv 3 7 0\n";
    for (mut face, up) in
        [(["1", "2", "3", "4", "5", "6"], 1.0), (["6", "5", "4", "3", "2", "1"], -1.0)]
    {
        for _ in 0..face.len() {
            face.rotate_left(1);
            let triangles = triangles_of(obj(format!("{vertices}f {}", face.join(" ")))).concat();
            let area = |[a, b, c]: [Vec3; 3]| up * (b - a).cross(c - a).y / 2.0;
            let areas: Vec<_> = triangles.iter().map(|it| area(it.map(Vec3::from))).collect();
            assert!(areas.iter().all(|&area| area >= 0.0), "{face:?}");
            assert_eq!(areas.iter().sum::<f32>(), 5.0, "{face:?}");
        }
    }
}

#[test]
fn what_is_no_face_is_left_out_and_noted() {
    let level = obj(format!("{CLEAN}l 1 2 3\np 1\ncstype bezier\nsurf 0 1 0 1 1 2 3 4\n"));
    let boxes = [[0.0, 0.0, 0.0, 1.0, 2.0, 0.0], [0.0, 0.0, 0.0, 1.0, 0.0, 5.0]];
    assert_level(level, &boxes, &["points and lines left out: 2", "line 11): 2"]);
}

#[test]
fn a_bad_file_names_the_cause() {
    let cases = [
        ("v 1 2 0", "v 1,5 2 0", "line 3: a vertex needs three numbers"),
        ("v 1 2 0", "v 1 2", "line 3: a vertex needs three numbers"),
        ("v 1 2 0", "v 1 nan 0", "line 3: a vertex needs three numbers"),
        ("v 1 2 0", "v 1 1e39 0", "line 3: a vertex needs three numbers"),
        ("5 1 2\n", "5 1", "line 8: a face has fewer than three corners"),
        ("5 1 2\n", "5 1 2 \\", "truncated"),
        ("5 1 2", "5 1 x", "line 8: a face's indices"),
        ("5 1 2", "5 1 6", "line 8: a face of the group that ends here has an index out of range"),
        ("5 1 2", "5 1 0", "out of range"),
        ("5 1 2", "5 1 -7", "out of range"),
        ("5 1 2", "5 1 2 /1", "out of range"),
        ("\n", "\0\n\0", "UTF-16"),
        ("f ", "l ", "no faces"),
    ];
    for (from, to, phrase) in cases {
        assert_refused(obj(CLEAN.replace(from, to)), phrase);
    }
    assert_refused(obj("<html>"), "not Wavefront OBJ");
}
