//! Many frames of every kind of change.

use std::collections::HashSet;

use bevy_camera::primitives::{Aabb, Sphere};
use bevy_camera::visibility::{
    InheritedVisibility, NoCpuCulling, NoFrustumCulling, RenderLayers, ViewVisibility, Visibility,
    VisibilityRange,
};
use bevy_camera::{Camera, OrthographicProjection, PerspectiveProjection};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_light::NotShadowCaster;
use bevy_math::Vec3;
use bevy_mesh::Mesh3d;
use bevy_transform::components::{GlobalTransform, Transform};

use crate::common::Rng;
use crate::twins::{CLASSES, Twin, Twins, class};

const EXTENT: f32 = 40.0;

pub fn place(rng: &mut Rng) -> Transform {
    let mirror = if rng.below(8) == 0 { -1.0 } else { 1.0 };
    Transform::from_translation(rng.vector(-EXTENT, EXTENT))
        .with_rotation(rng.rotation())
        .with_scale(rng.vector(0.3, 2.0) * mirror)
}

fn aabb(rng: &mut Rng) -> Aabb {
    Aabb { center: rng.vector(-4.0, 4.0).into(), half_extents: rng.vector(0.0, 3.0).into() }
}

fn sphere(rng: &mut Rng) -> Sphere {
    Sphere { center: rng.vector(-EXTENT, EXTENT).into(), radius: rng.between(0.0, 6.0) }
}

pub fn layers(rng: &mut Rng) -> RenderLayers {
    const CHOICES: [usize; 7] = [0, 1, 62, 63, 64, 127, 300];
    (0..rng.below(4)).map(|_| CHOICES[rng.below(CHOICES.len())]).collect()
}

fn range(rng: &mut Rng) -> VisibilityRange {
    let start = rng.between(0.0, EXTENT);
    let end = start + rng.between(5.0, EXTENT);
    VisibilityRange {
        start_margin: start..start + 2.0,
        end_margin: end - 2.0..end,
        use_aabb: rng.below(2) == 0,
    }
}

/// Overwrites the component in place, or adds it.
fn write<T: Component<Mutability = bevy_ecs::component::Mutable> + Clone>(
    twins: &mut Twins,
    twin: Twin,
    value: T,
) {
    twins.edit(twin, |entity| match entity.get_mut::<T>() {
        Some(mut old) => *old = value.clone(),
        None => _ = entity.insert(value.clone()),
    });
}

/// A world that changes at random.
pub struct Churn {
    pub twins: Twins,
    pub rng: Rng,
    live: Vec<Twin>,
    /// Parents have no bounds and a uniform scale, so that no child is sheared.
    parents: Vec<Twin>,
}

impl Churn {
    pub fn new(twins: Twins, seed: u64, count: usize) -> Self {
        let mut churn = Self { twins, rng: Rng(seed), live: Vec::new(), parents: Vec::new() };
        for _ in 0..8 {
            let bundle = (Transform::default(), Visibility::default(), class(&CLASSES[..1]));
            churn.parents.push(churn.twins.spawn(bundle));
        }
        (0..count).for_each(|_| churn.spawn());
        churn
    }

    fn spawn(&mut self) {
        let Self { twins, rng, live, parents } = self;
        let classes = [&CLASSES[..1], &CLASSES[..1], &CLASSES[1..], &CLASSES, &[]][rng.below(5)];
        let twin = twins.spawn((place(rng), Visibility::default(), class(classes)));
        match rng.below(10) {
            0 => {}
            1 => twins.insert(twin, sphere(rng)),
            _ => twins.insert(twin, aabb(rng)),
        }
        if rng.below(4) > 0 {
            twins.insert(twin, Mesh3d::default());
        }
        if rng.below(6) == 0 {
            twins.adopt(parents[rng.below(parents.len())], twin);
        }
        live.push(twin);
    }

    fn change(&mut self) {
        let Self { twins, rng, live, .. } = self;
        let slot = rng.below(live.len());
        let twin = live[slot];
        let is_root = twins.bevy.get::<ChildOf>(twin).is_none();
        match rng.below(40) {
            0..4 => {
                twins.despawn(live.swap_remove(slot));
                self.spawn();
            }
            4..7 => write(twins, twin, aabb(rng)),
            7 => twins.remove::<Aabb>(twin),
            8 => write(twins, twin, sphere(rng)),
            9 => twins.remove::<Sphere>(twin),
            10..13 => write(twins, twin, layers(rng)),
            13 => twins.remove::<RenderLayers>(twin),
            14..16 => write(twins, twin, range(rng)),
            16 => twins.remove::<VisibilityRange>(twin),
            17 => twins.insert(twin, Visibility::Hidden),
            18..20 => twins.insert(twin, Visibility::Inherited),
            20 => twins.insert(twin, NoFrustumCulling),
            21..23 => twins.remove::<NoFrustumCulling>(twin),
            23 => twins.edit(twin, |entity| _ = entity.insert(NoCpuCulling)),
            24..26 => twins.remove::<NoCpuCulling>(twin),
            26 if is_root => twins.insert(twin, Disabled),
            27..31 => twins.remove::<Disabled>(twin),
            31 if is_root => twins.remove::<GlobalTransform>(twin),
            32 => twins.remove::<(Visibility, InheritedVisibility)>(twin),
            33 => twins.insert(twin, NotShadowCaster),
            34 => twins.remove::<NotShadowCaster>(twin),
            35 => twins.remove::<Mesh3d>(twin),
            36 => write(twins, twin, class(&CLASSES[rng.below(3)..])),
            37 => twins.remove::<ViewVisibility>(twin),
            38 => twins.insert(twin, ViewVisibility::HIDDEN),
            _ => twins.insert(twin, (GlobalTransform::default(), place(rng))),
        }
    }

    /// Moves few, some, most or all entities, by turns, and makes other changes. Every third entity
    /// rests for long enough to go back into the tree, and every fifth never moves.
    pub fn step(&mut self, frame: usize) {
        let percent = [0, 5, 5, 40, 80, 100][frame % 6];
        for &twin in &self.live {
            let rests = twin % 5 == 0 || twin % 3 == 0 && (20..160).contains(&frame);
            if self.rng.below(100) < percent && !rests {
                let step = self.rng.vector(-2.0, 2.0);
                self.twins.edit(twin, |it| it.get_mut::<Transform>().unwrap().translation += step);
            }
        }
        let parent = self.parents[self.rng.below(self.parents.len())];
        let shown = if self.rng.below(4) == 0 { Visibility::Hidden } else { Visibility::Visible };
        let scale = Vec3::splat(self.rng.between(0.5, 1.5));
        self.twins.insert(parent, (place(&mut self.rng).with_scale(scale), shown));
        (0..self.live.len() / 10).for_each(|_| self.change());
    }

    pub fn change_cameras(&mut self) {
        let Self { twins, rng, .. } = self;
        for camera in twins.cameras.clone() {
            match rng.below(16) {
                0..6 => twins.insert(camera, place(rng).with_scale(Vec3::ONE)),
                6..8 => twins.insert(camera, layers(rng)),
                8 => twins.remove::<RenderLayers>(camera),
                9 => twins.edit(camera, |entity| _ = entity.insert(NoCpuCulling)),
                10..13 => twins.remove::<NoCpuCulling>(camera),
                choice => {
                    let is_active = choice != 13;
                    twins.edit(camera, |it| it.get_mut::<Camera>().unwrap().is_active = is_active);
                }
            }
        }
    }
}

fn run(mut twins: Twins, seed: u64, count: usize, frames: usize) {
    // The far planes are near, so that testing them would lose much.
    let narrow = PerspectiveProjection { far: 10.0, ..Default::default() };
    let wide = PerspectiveProjection { fov: 2.0, near: 5.0, ..narrow.clone() };
    let flat = OrthographicProjection {
        area: bevy_math::Rect::new(-25.0, -15.0, 25.0, 15.0),
        far: 10.0,
        ..OrthographicProjection::default_3d()
    };
    for projection in [narrow.into(), wide.into(), flat.into()] {
        twins.spawn_camera(projection, Transform::default());
    }
    let mut churn = Churn::new(twins, seed, count);
    let mut seen = 0;
    for frame in 0..frames {
        churn.twins.agree();
        let Twins { ours, cameras, .. } = &churn.twins;
        seen += cameras.iter().map(|&camera| ours.seen(camera, CLASSES[0]).len()).sum::<usize>();
        churn.step(frame);
        churn.change_cameras();
    }

    let share = seen as f64 / (3 * frames * count) as f64;
    assert!((0.02..0.5).contains(&share), "the cameras saw {share} of the world");
    let entities = &churn.twins.ours.entities;
    let indices: HashSet<_> = entities.iter().map(|entity| entity.index()).collect();
    assert!(indices.len() < entities.len(), "no index was reused");
}

#[test]
fn a_changing_world_gets_bevys_results() {
    run(Twins::new(), 1, 800, 200);
}

#[test]
fn so_does_one_whose_queries_are_not_dense() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    run(Twins::with(|app| app.register_disabling_component::<Asleep>()), 2, 400, 100);
}

#[test]
fn so_does_one_without_the_table_of_ranges() {
    use bevy_app::PostUpdate;
    use bevy_camera::visibility::{VisibleEntityRanges, check_visibility_ranges};
    use bevy_ecs::schedule::ScheduleCleanupPolicy::RemoveSystemsOnly;

    let twins = Twins::with(|app| {
        app.remove_systems_in_set(PostUpdate, check_visibility_ranges, RemoveSystemsOnly).unwrap();
        app.world_mut().remove_resource::<VisibleEntityRanges>();
    });
    run(twins, 3, 400, 100);
}
