//! A height field is the mesh of its triangles.

use cullet::{Error, HeightField, Hits, Manifolds, Queries, Query, Ray, SimdLevel};
use glam::Vec3;

use crate::cases::placement;
use crate::common::{Rng, World, placed};
use crate::faults::Faults;
use crate::soup::Soup;
use crate::{INFINITY, scene_of};

/// What a field should hold.
#[derive(Clone)]
struct Model {
    size: [usize; 2],
    spacing: [f32; 2],
    heights: Vec<f32>,
    /// Of each cell, whether it is open, and its layers.
    cells: Vec<(bool, u32)>,
}

fn region(all: [usize; 2], rng: &mut Rng) -> ([usize; 2], [usize; 2], Vec<usize>) {
    let first = all.map(|side| rng.below(side));
    let size = [0, 1].map(|k| rng.below((all[k] - first[k]).min(20) + 1));
    let rows = (first[1]..first[1] + size[1]).map(|z| z * all[0] + first[0]);
    (first, size, rows.flat_map(|start| start..start + size[0]).collect())
}

impl Model {
    fn edit(&mut self, field: &mut HeightField, rng: &mut Rng) {
        let (first, size, samples) = region(self.size, rng);
        let top = self.spacing[0] * rng.pick(&[0.0, 1.0, -3.0, 1e3]);
        let heights = Vec::from_iter(samples.iter().map(|_| rng.range(0.0, top)));
        field.set_heights(first, size, &heights).unwrap();
        samples.into_iter().zip(heights).for_each(|(index, height)| self.heights[index] = height);

        let ((first, size, cells), is_open) =
            (region(self.size.map(|side| side - 1), rng), !rng.one_in(3));
        field.set_holes(first, size, is_open).unwrap();
        cells.into_iter().for_each(|index| self.cells[index].0 = is_open);

        let ((first, size, cells), layers) =
            (region(self.size.map(|side| side - 1), rng), rng.below(4) as u32);
        field.set_layers(first, size, layers).unwrap();
        cells.into_iter().for_each(|index| self.cells[index].1 = layers);
    }

    fn soup(&self) -> Soup {
        let height = |x, z| self.heights[z as usize * self.size[0] + x as usize];
        let point =
            |x, z| Vec3::new(x as f32 * self.spacing[0], height(x, z), z as f32 * self.spacing[1]);
        Soup::grid(self.size.map(|side| side as u32), point)
    }

    fn check(&self, faults: &mut Faults, field: &HeightField, rng: &mut Rng) {
        let (soup, about) = (self.soup(), (self.size, self.spacing));
        for (index, corners) in soup.corners().enumerate() {
            let wanted = (!self.cells[index / 2].0).then(|| corners.map(Into::into));
            assert_eq!(
                field.triangle(index as u32).map(|it| it.corners),
                wanted,
                "{index} of {about:?}"
            );
            assert!(
                wanted.is_none_or(|it| it.iter().all(|&corner| field.bounds().contains(corner)))
            );
        }
        assert_eq!(field.triangle(soup.triangles.len() as u32), None);
        let height = |index| field.height([index % self.size[0], index / self.size[0]]).unwrap();
        assert!((0..self.heights.len()).map(height).eq(self.heights.iter().copied()));

        // The mesh has the triangles of open cells too, on no layer. The others are all on layer 8.
        let layers = self
            .cells
            .iter()
            .flat_map(|&(is_open, layers)| [if is_open { 0 } else { layers | 256 }; 2]);
        let mut mesh = soup.mesh();
        mesh.set_layers(&layers.collect::<Vec<_>>()).unwrap();
        let how = rng.pick(&["turned", "mirrored", "sheared"]);
        // With a translation a field would have its skirt.
        let transform = placement(how, 0.0, rng);
        let scenes =
            [field.placed(&transform.to_cols_array()), mesh.placed(&transform.to_cols_array())]
                .map(scene_of);
        for round in 0..24 {
            let (center, scale) =
                (rng.pick(&soup.vertices), self.spacing[0] * rng.pick(&[1.0, 4.0, 12.0]));
            let (mask, level) = (
                rng.pick(&[None, None, Some(2)]),
                rng.pick(&Vec::from_iter(SimdLevel::available())),
            );
            let (own, other, center) = match round % 3 {
                0 => (scenes[0].query(), scenes[1].query(), transform.transform_point3(center)),
                _ => (field.query(), mesh.query(), center),
            };
            let own = mask.map_or(own, |mask| own.triangle_layers(mask)).simd(level);
            let world = World { rng: Rng::new(rng.bits()), center, scale };
            let [got, wanted] = [own, other.triangle_layers(mask.unwrap_or(256))]
                .map(|it| answers(it, world.clone()));
            for ((verb, got), (_, wanted)) in got.iter().zip(&wanted) {
                expect!(faults, got == wanted, "{verb} differs", about, round, got, wanted);
            }
        }
    }
}

/// What `query` says to some questions about the middle of the `world`, in print.
fn answers(query: Query, mut world: World) -> Vec<(&'static str, String)> {
    let (mut hits, mut ids, mut found, mut all) =
        (Hits::new(), Vec::new(), Manifolds::new(), Vec::new());
    let rain = Ray::new(world.center + Vec3::Y * world.scale, Vec3::NEG_Y);
    for ray in [world.ray(), world.ray(), rain, Ray::from_points(world.point(), world.center)] {
        query.cast_all(&ray, &mut hits);
        all.push(("a ray", format!("{ray:?}: {:?}, {hits:?}", query.cast_surface(&ray))));
    }
    let (sweep, shape) =
        (world.sweep(), placed(world.any_shape(), world.center + world.delta() / 9.0));
    all.push(("a sweep", format!("{sweep:?}: {:?}", query.cast_surface(&sweep))));
    query.overlap(&shape, &mut ids);
    all.push(("an overlap", format!("{shape:?}: {ids:?}")));
    query.nearest(world.point(), 5, INFINITY, &mut hits);
    all.push((
        "nearest",
        format!("{shape:?}: {:?}, {hits:?}", query.nearest_surface(&shape, INFINITY)),
    ));
    // Which points are kept depends on the order of the triangles.
    query.contacts(&shape, world.margin(), &mut found);
    all.push(("having contacts", format!("{shape:?}: {}", !found.is_empty())));
    all
}

#[test]
fn a_field_answers_as_its_mesh_does_through_edits_that_leave_its_clones_alone() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(1));
    for size in [
        [2, 2],
        [3, 2],
        [2, 7],
        [9, 5],
        [10, 6],
        [17, 17],
        [18, 33],
        [33, 18],
        [19, 35],
        [131, 3],
        [2, 300],
        [70, 67],
    ] {
        let spacing = rng.pick(&[[1.0; 2], [0.1, 0.37], [92.5, 74.0], [1e-7, 3e-7], [1e7; 2]]);
        let base = spacing[0] * rng.pick(&[0.0, 0.0, -1e4]);
        let heights =
            Vec::from_iter((0..size[0] * size[1]).map(|_| base + rng.range(0.0, spacing[0])));
        let mut field = HeightField::new(size, spacing, &heights).unwrap();
        let mut model = Model {
            size,
            spacing,
            heights,
            cells: vec![(false, 1); (size[0] - 1) * (size[1] - 1)],
        };
        let mut history = vec![(model.clone(), field.clone())];
        for edits in [1, 6] {
            (0..edits).for_each(|_| model.edit(&mut field, rng));
            history.push((model.clone(), field.clone()));
        }
        history.iter().for_each(|(model, field)| model.check(faults, field, rng));
    }
}

#[test]
fn a_field_whose_edits_are_undone_is_equal_to_what_it_was() {
    let original = crate::soup::field([20, 40], [1.0; 2], |x, z| (x * z % 7) as f32);
    let mut field = original.clone();
    field.set_holes([0, 0], [19, 39], true).unwrap();
    assert!(
        field != original && !field.bounds().is_valid() && !cullet::Shape::from(&field).is_valid()
    );
    assert_eq!(field.nearest_surface([0.0; 3], INFINITY), None);
    field.set_layers([3, 15], [2, 2], 6).unwrap();
    field.set_heights([0, 16], [1, 1], &[99.0]).unwrap();
    field.set_holes([0, 0], [19, 39], false).unwrap();
    field.set_layers([0, 0], [19, 39], 1).unwrap();
    field.set_heights([0, 16], [1, 1], &[0.0]).unwrap();
    assert!(
        field == original
            && field.heap_size() == original.heap_size()
            && field.bounds() == original.bounds()
    );
}

#[test]
fn errors_name_their_cause_and_change_nothing() {
    let refusal = |size, spacing, heights: &[f32]| {
        HeightField::new(size, spacing, heights).unwrap_err().to_string()
    };
    assert!(refusal([1, 4], [1.0; 2], &[0.0; 4]).contains("two samples"));
    assert!(refusal([usize::MAX; 2], [1.0; 2], &[]).contains("samples a side"));
    assert_eq!(refusal([2, 2], [1.0; 2], &[0.0; 5]), "5 heights were given, and 4 are needed");
    assert_eq!(refusal([2, 2], [1.0; 2], &[0.0, 0.0, INFINITY, 0.0]), "height 2 is not finite");
    for spacing in [0.0, -0.0, -1.0, INFINITY, f32::NAN] {
        assert!(refusal([2, 2], [1.0, spacing], &[0.0; 4]).contains("spacing"));
    }
    assert!(refusal([3, 2], [f32::MAX, 1.0], &[0.0; 6]).contains("extent"));

    let original = HeightField::new([3, 2], [1.0; 2], &[0.0; 6]).unwrap();
    let mut field = original.clone();
    let error = field.set_heights([0, 0], [2, 1], &[1.0, f32::NAN]);
    assert!(matches!(error, Err(Error::NotFiniteAt { index: 1, .. })));
    assert!(matches!(field.set_heights([0, 0], [2, 1], &[1.0]), Err(Error::WrongLength { .. })));
    assert!(field.set_heights([2, 0], [2, 1], &[1.0; 2]).is_err());
    assert!(
        field.set_holes([0, 0], [3, 1], true).is_err()
            && field.set_layers([usize::MAX, 0], [2, 1], 0).is_err()
    );
    assert!(
        field == original
            && field.height([3, 0]).is_none()
            && field.height([0, usize::MAX]).is_none()
    );
    assert_eq!(field.triangle(u32::MAX), None);
}
