use cullet::Sphere;

use super::*;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 2.0, 0.0], [0.0, 2.0, 3.0]];

fn mesh(counts: [u32; 2], vertices: &[[f32; 3]], indices: &[u32]) -> Vec<u8> {
    let floats = vertices.as_flattened().iter().map(|value| value.to_bits());
    let words = counts.into_iter().chain(floats).chain(indices.iter().copied());
    words.flat_map(u32::to_le_bytes).collect()
}

#[test]
fn raw_files_keep_their_floats() {
    let bytes = [1.0_f32, 2.0, 3.0, 4.0, 5.0, -6.0].map(f32::to_le_bytes).concat();
    let inverted = Aabb::new([1.0, 2.0, 3.0], [4.0, 5.0, -6.0]);
    assert_eq!(load("a.AABB", &bytes).unwrap().objects, Objects::Boxes(vec![inverted]));
    let ball = Sphere::new([1.0, 2.0, 3.0], 4.0);
    assert_eq!(load("a.sphere", &bytes[..16]).unwrap().objects, Objects::Spheres(vec![ball]));
}

#[test]
fn a_mesh_keeps_its_triangles_and_their_order() {
    let [a, b, c, d] = SQUARE;
    let level = load("a.Mesh", mesh([4, 3], &SQUARE, &[2, 3, 0, 1, 1, 2, 0, 1, 2]));
    assert_eq!(triangles_of(level), [[[c, d, a], [b, b, c], [a, b, c]]]);
}

#[test]
fn a_bad_mesh_names_the_cause() {
    let whole = mesh([4, 1], &SQUARE, &[0, 1, 2]);
    for length in 1..whole.len() {
        assert_refused(load("a.mesh", &whole[..length]), "truncated");
    }
    let cases = [
        (mesh([u32::MAX; 2], &SQUARE, &[0, 1, 2]), "truncated"),
        (mesh([4, 1], &SQUARE, &[0, 1, 2, 3]), "too long"),
        (mesh([4, 0], &SQUARE, &[]), "no triangles"),
        (mesh([4, 1], &SQUARE, &[0, 1, 4]), "triangle 0 has the index 4"),
        (mesh([3, 1], &[[f32::NAN; 3]; 3], &[0, 1, 2]), "vertex 0 is not finite"),
    ];
    for (bytes, phrase) in cases {
        assert_refused(load("a.mesh", bytes), phrase);
    }
}
