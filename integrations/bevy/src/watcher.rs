//! A camera or one face of a light, with Bevy's rules for what it sees.

use bevy_camera::primitives::{Aabb, Frustum, Sphere};
use bevy_camera::visibility::{NoFrustumCulling, RenderLayers, VisibleEntityRanges};
use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec3;
use bevy_transform::components::GlobalTransform;
use cullet::{Plane, View};

use crate::layers::{self, HIGH};
use crate::roster::{Record, Roster, Traits};

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "shadows"), expect(dead_code))]
pub(crate) enum Kind {
    Camera,
    /// A camera with `NoCpuCulling`.
    AllSeeing,
    /// A cascade of a directional light.
    Sun,
    /// A spot light, or a face of a point light.
    Lamp,
}

impl Kind {
    /// The planes of a frustum that count. Four sides come before the near and the far one.
    fn planes(self) -> &'static [usize] {
        match self {
            Self::Camera => &[0, 1, 2, 3, 4],
            Self::AllSeeing => &[],
            Self::Sun => &[0, 1, 2, 3, 5],
            Self::Lamp => &[0, 1, 2, 3, 4, 5],
        }
    }
}

pub(crate) struct Watcher {
    kind: Kind,
    frustum: Frustum,
    /// Some plane is not finite or has no normal, and only Bevy's test knows what comes of that.
    pub lacks_plane: bool,
    layers: RenderLayers,
    mask: u64,
    /// The entity from which ranges are measured, and where it is if that is known.
    pub origin: Option<(Entity, Option<Vec3>)>,
    /// A lamp's range.
    pub reach: Option<Sphere>,
    /// What a camera with occlusion culling looks through.
    pub lens: Option<cullet::Frustum>,
}

/// What Bevy's own test reads.
#[derive(QueryData)]
pub(crate) struct Subject {
    transform: Option<&'static GlobalTransform>,
    aabb: Option<&'static Aabb>,
    sphere: Option<&'static Sphere>,
    no_frustum_culling: Has<NoFrustumCulling>,
}

impl SubjectItem<'_, '_> {
    /// The box by which it is culled, if any.
    pub fn placed(&self) -> Option<Placed<'_>> {
        self.aabb.zip(self.transform).filter(|_| !self.no_frustum_culling)
    }
}

pub(crate) type Placed<'a> = (&'a Aabb, &'a GlobalTransform);

impl Watcher {
    pub fn new(kind: Kind, frustum: &Frustum, layers: Option<&RenderLayers>) -> Self {
        let layers = layers.unwrap_or_default().clone();
        let lacks_plane = planes(kind, frustum).any(|plane| plane.is_none());
        let mask = layers::mask(&layers);
        Self {
            kind,
            frustum: *frustum,
            lacks_plane,
            layers,
            mask,
            origin: None,
            reach: None,
            lens: None,
        }
    }

    pub fn is_camera(&self) -> bool {
        matches!(self.kind, Kind::Camera | Kind::AllSeeing)
    }

    /// The loose entities that it may see.
    pub fn loose<'a>(&self, roster: &'a Roster) -> &'a EntityIndexSet {
        &roster.loose[usize::from(!self.is_camera())]
    }

    pub fn shares_reach(&self, other: &Self) -> bool {
        self.reach
            .zip(other.reach)
            .is_some_and(|(a, b)| (a.center, a.radius) == (b.center, b.radius))
    }

    /// Its planes.
    pub fn volume(&self) -> cullet::Frustum {
        let (mut kept, mut count) = ([Plane::new([0.0; 3], 0.0); 6], 0);
        for plane in planes(self.kind, &self.frustum).flatten() {
            (kept[count], count) = (plane, count + 1);
        }
        cullet::Frustum::from_planes(&kept[..count]).expect("few, checked planes")
    }

    /// A view of a scene, which sees all that it [admits](Self::admits) in its volume.
    pub fn view(&self, has_ranges: bool) -> View {
        let view = View::frustum(self.volume())
            .with_layers(self.mask)
            .with_casters_only(!self.is_camera());
        let origin = self.origin.and_then(|(_, origin)| origin).filter(|_| has_ranges);
        origin.into_iter().fold(view, View::with_origin)
    }

    /// A lamp's reach, as a valid ball where that can be.
    pub fn ball(&self) -> Option<cullet::Sphere> {
        self.reach.map(|reach| cullet::Sphere::new(reach.center, reach.radius.max(0.0)))
    }

    /// Whether it sees an entity that is in its volume.
    #[inline(always)]
    pub fn admits(
        &self,
        (id, record): (u32, &Record),
        roster: &Roster,
        ranges: Option<&VisibleEntityRanges>,
    ) -> bool {
        let audience = match self.kind {
            Kind::Camera | Kind::AllSeeing => Traits::FOR_CAMERAS,
            Kind::Sun => Traits::FOR_SUNS,
            Kind::Lamp => Traits::FOR_LAMPS,
        };
        let (shared, origin) = (record.layers & self.mask, self.origin.map(|(origin, _)| origin));
        let is_on_layers = || match shared {
            // In Bevy a set of layers meets itself, even an empty one.
            0 => self.is_camera() && origin == Some(record.entity(id)),
            HIGH => roster.confirms(record.entity(id), &self.layers),
            _ => true,
        };
        let is_in_range = |ranges: &VisibleEntityRanges| {
            origin
                .is_some_and(|origin| ranges.entity_is_in_range_of_view(record.entity(id), origin))
        };
        record.traits.contains(audience)
            && is_on_layers()
            && (!record.traits.contains(Traits::RANGED) || ranges.is_none_or(is_in_range))
    }

    /// Bevy's test of its volume.
    pub fn sees(&self, subject: &SubjectItem) -> bool {
        match (subject.aabb.zip(subject.transform), subject.sphere) {
            _ if subject.no_frustum_culling => true,
            (Some(placed), _) => self.sees_box(placed),
            (None, Some(sphere)) if self.kind == Kind::Camera => {
                self.frustum.intersects_sphere(sphere, false)
            }
            (None, _) => true,
        }
    }

    pub fn sees_box(&self, placed: Placed) -> bool {
        self.reaches(placed) && self.has_inside(placed)
    }

    #[inline]
    pub fn reaches(&self, (aabb, transform): Placed) -> bool {
        self.reach.is_none_or(|reach| reach.intersects_obb(aabb, &transform.affine()))
    }

    #[inline]
    pub fn has_inside(&self, (aabb, transform): Placed) -> bool {
        let affine = transform.affine();
        match self.kind {
            Kind::Camera => {
                let center = affine.transform_point3a(aabb.center);
                let around = Sphere { center, radius: transform.radius_vec3a(aabb.half_extents) };
                self.frustum.intersects_sphere(&around, false)
                    && self.frustum.intersects_obb(aabb, &affine, true, false)
            }
            Kind::AllSeeing => true,
            Kind::Sun => self.frustum.intersects_obb(aabb, &affine, false, true),
            Kind::Lamp => self.frustum.intersects_obb(aabb, &affine, true, true),
        }
    }
}

/// The planes that count. One that is not finite or has no normal is `None`.
fn planes(kind: Kind, frustum: &Frustum) -> impl Iterator<Item = Option<Plane>> {
    let half_spaces = kind.planes().iter().map(|&index| frustum.half_spaces[index]);
    half_spaces.map(|half| Plane::try_new(half.normal(), -half.d()).ok())
}
