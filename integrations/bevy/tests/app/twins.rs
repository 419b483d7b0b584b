//! Two apps that get the same changes, one with the plugin, and the comparison of their results.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use bevy_app::{App, Last};
use bevy_camera::primitives::{Aabb, Frustum};
use bevy_camera::visibility::{
    CascadesVisibleEntities, CubemapVisibleEntities, ViewVisibility, VisibilityClass,
    VisibleEntities, VisibleMeshEntities,
};
use bevy_camera::{Camera, Projection};
use bevy_cullet::CulletPlugin;
use bevy_ecs::prelude::*;
use bevy_light::cluster::ClusterVisibilityClass;
use bevy_math::Vec3;
use bevy_mesh::Mesh3d;
use bevy_transform::components::{GlobalTransform, Transform};

use crate::common::headless;

/// The same entity in both apps, whose own numbers differ.
pub type Twin = usize;

pub const CLASSES: [TypeId; 2] = [TypeId::of::<u8>(), TypeId::of::<u16>()];

/// The rounding error of one `f32` operation.
pub const U: f64 = f32::EPSILON as f64 / 2.0;

pub fn class(classes: &[TypeId]) -> VisibilityClass {
    VisibilityClass(classes.iter().copied().collect())
}

pub fn cube(half_size: f32) -> Aabb {
    Aabb::from_min_max(Vec3::splat(-half_size), Vec3::splat(half_size))
}

/// The entities on which a system saw a changed `ViewVisibility` in the last frame.
#[derive(Resource, Default)]
struct Flagged(BTreeSet<Entity>);

fn flag(changed: Query<Entity, Changed<ViewVisibility>>, mut flagged: ResMut<Flagged>) {
    flagged.0 = changed.iter().collect();
}

pub struct Side {
    pub app: App,
    pub entities: Vec<Entity>,
    twins: HashMap<Entity, Twin>,
}

impl Side {
    fn new(mut app: App) -> Self {
        app.init_resource::<Flagged>().add_systems(Last, flag);
        Self { app, entities: Vec::new(), twins: HashMap::new() }
    }

    pub fn get<T: Component>(&self, twin: Twin) -> Option<&T> {
        self.app.world().get(self.entities[twin])
    }

    pub fn seen(&self, camera: Twin, class: TypeId) -> BTreeSet<Twin> {
        self.twins_of(self.get::<VisibleEntities>(camera).unwrap().get(class))
    }

    /// The casters in each of a light's shadow maps, by its camera, if it has one, and its index.
    pub fn casters(&self, light: Twin) -> BTreeMap<(Option<Twin>, usize), BTreeSet<Twin>> {
        let faces =
            self.get::<CubemapVisibleEntities>(light).into_iter().flat_map(|faces| faces.iter());
        let of_lamps = faces
            .chain(self.get::<VisibleMeshEntities>(light))
            .enumerate()
            .map(|(face, list)| ((None, face), list));
        let views = self
            .get::<CascadesVisibleEntities>(light)
            .into_iter()
            .flat_map(|views| &views.entities);
        let of_suns = views.flat_map(|(camera, lists)| {
            lists.iter().enumerate().map(|(index, list)| ((Some(self.twins[camera]), index), list))
        });
        of_lamps.chain(of_suns).map(|(map, list)| (map, self.twins_of(&list.entities))).collect()
    }

    fn twins_of(&self, list: &[Entity]) -> BTreeSet<Twin> {
        assert!(list.is_sorted_by(|a, b| a < b), "a list is out of order or has repeats");
        list.iter().map(|entity| self.twins[entity]).collect()
    }

    /// The entity's `ViewVisibility`, and whether that counts as changed.
    fn state(&self, twin: Twin) -> (Option<ViewVisibility>, bool) {
        let flagged = &self.app.world().resource::<Flagged>().0;
        (self.get(twin).copied(), flagged.contains(&self.entities[twin]))
    }

    /// How far the entity's box reaches past the plane that it is farthest behind, in `f64`, and
    /// the contract's `S` and `M` for it.
    pub fn reach(&self, twin: Twin, camera: Twin) -> [f64; 3] {
        let aabb = self.get::<Aabb>(twin).unwrap();
        let affine = self.get::<GlobalTransform>(twin).unwrap().affine().as_daffine3();
        let (center, half) = (aabb.center.as_dvec3(), aabb.half_extents.as_dvec3());
        let axes = [0, 1, 2].map(|k| affine.matrix3.col(k));
        let heights = self.get::<Frustum>(camera).unwrap().half_spaces[..5].iter().map(|plane| {
            let normal = plane.normal().as_dvec3();
            let radius: f64 = (0..3).map(|k| normal.dot(axes[k]).abs() * half[k]).sum();
            normal.dot(affine.transform_point3(center)) + f64::from(plane.d()) + radius
        });
        let size: f64 = (0..3).map(|k| axes[k].length() * (center[k].abs() + half[k])).sum();
        [heights.fold(f64::INFINITY, f64::min), size, affine.translation.length() + size]
    }

    /// Whether the contract lets culling keep the box. Turning Bevy's centre and half size into two
    /// corners adds `2 u S` to its bound.
    pub fn may_keep(&self, twin: Twin, camera: Twin) -> bool {
        let [height, size, magnitude] = self.reach(twin, camera);
        height >= -(4.0 * 2f64.powi(-44) * magnitude + 4.0 * U * size)
    }
}

pub struct Twins {
    pub bevy: Side,
    pub ours: Side,
    pub cameras: Vec<Twin>,
    pub lights: Vec<Twin>,
}

impl Twins {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(prepare: impl Fn(&mut App)) -> Self {
        let (mut bevy, mut ours) = (headless(2), headless(2));
        ours.add_plugins(CulletPlugin::default());
        prepare(&mut bevy);
        prepare(&mut ours);
        Self {
            bevy: Side::new(bevy),
            ours: Side::new(ours),
            cameras: Vec::new(),
            lights: Vec::new(),
        }
    }

    pub fn spawn(&mut self, bundle: impl Bundle + Clone) -> Twin {
        let twin = self.bevy.entities.len();
        for side in [&mut self.bevy, &mut self.ours] {
            let entity = side.app.world_mut().spawn(bundle.clone()).id();
            side.entities.push(entity);
            side.twins.insert(entity, twin);
        }
        twin
    }

    pub fn spawn_camera(&mut self, projection: Projection, transform: Transform) -> Twin {
        let camera = self.spawn((Camera::default(), projection, transform));
        self.cameras.push(camera);
        camera
    }

    /// Does nothing to an entity that has been despawned.
    pub fn edit(&mut self, twin: Twin, edit: impl Fn(&mut EntityWorldMut)) {
        for side in [&mut self.bevy, &mut self.ours] {
            if let Ok(mut entity) = side.app.world_mut().get_entity_mut(side.entities[twin]) {
                edit(&mut entity);
            }
        }
    }

    pub fn insert(&mut self, twin: Twin, bundle: impl Bundle + Clone) {
        self.edit(twin, |entity| _ = entity.insert(bundle.clone()));
    }

    pub fn remove<B: Bundle>(&mut self, twin: Twin) {
        self.edit(twin, |entity| _ = entity.remove::<B>());
    }

    pub fn despawn(&mut self, twin: Twin) {
        for side in [&mut self.bevy, &mut self.ours] {
            _ = side.app.world_mut().try_despawn(side.entities[twin]);
        }
    }

    pub fn adopt(&mut self, parent: Twin, child: Twin) {
        for side in [&mut self.bevy, &mut self.ours] {
            let parent = side.entities[parent];
            side.app.world_mut().entity_mut(side.entities[child]).insert(ChildOf(parent));
        }
    }

    pub fn update(&mut self) {
        self.bevy.app.update();
        self.ours.app.update();
    }

    /// Runs a frame, and requires the same lists, `ViewVisibility` and change ticks of both apps.
    #[track_caller]
    pub fn agree(&mut self) {
        self.update();
        for &light in &self.lights {
            let (bevy, ours) = (self.bevy.casters(light), self.ours.casters(light));
            assert!(bevy.keys().eq(ours.keys()), "light {light} has other shadow maps");
            for ((map, bevy), ours) in bevy.iter().zip(ours.values()) {
                let (lost, extra) = (bevy - ours, ours - bevy);
                assert!(
                    bevy == ours,
                    "{map:?} of light {light} lost {lost:?} and gained {extra:?}"
                );
            }
        }
        let classes = [
            CLASSES[0],
            CLASSES[1],
            TypeId::of::<Mesh3d>(),
            TypeId::of::<ClusterVisibilityClass>(),
        ];
        for (&camera, class) in self.cameras.iter().flat_map(|it| classes.map(|class| (it, class)))
        {
            let (bevy, ours) = (self.bevy.seen(camera, class), self.ours.seen(camera, class));
            let (lost, extra) = (&bevy - &ours, &ours - &bevy);
            assert!(bevy == ours, "camera {camera} lost {lost:?} and gained {extra:?}");
        }
        for twin in 0..self.bevy.entities.len() {
            assert_eq!(self.ours.state(twin), self.bevy.state(twin), "entity {twin}");
        }
    }
}
