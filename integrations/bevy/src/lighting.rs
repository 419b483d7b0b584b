//! What lights add to an entity. Bevy keeps the reach of a lamp in its `Sphere`, and that of a
//! light probe or a decal in its `Aabb`.

/// What an entity's bounds stand for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lighting {
    pub sphere_is_reach: bool,
    pub box_is_reach: bool,
    pub is_shadowless: bool,
}

pub(crate) use imp::{Markers, Marks, plugin, read};

#[cfg(feature = "light")]
mod imp {
    use bevy_app::App;
    use bevy_camera::primitives::{Aabb, Sphere};
    use bevy_ecs::prelude::*;
    use bevy_ecs::query::{QueryData, QueryItem};
    use bevy_light::{
        ClusteredDecal, DirectionalLight, LightProbe, NotShadowCaster, PointLight, SpotLight,
    };

    use super::Lighting;

    type Lamps = (PointLight, SpotLight);
    type Probes = (LightProbe, ClusteredDecal);
    pub(crate) type Markers = (Lamps, Probes, NotShadowCaster, DirectionalLight);

    /// The reach of a light that has been removed. Bevy leaves it on the entity.
    #[derive(Component)]
    pub(crate) struct Former<T: Component>(T);

    pub(crate) fn plugin(app: &mut App) {
        app.add_observer(remember::<Lamps, Sphere>).add_observer(remember::<Probes, Aabb>);
    }

    fn remember<B: Bundle, T: Component + Clone>(
        event: On<Remove<B>>,
        reaches: Query<&T>,
        mut commands: Commands,
    ) {
        if let Ok(reach) = reaches.get(event.entity) {
            commands.entity(event.entity).try_insert(Former(reach.clone()));
        }
    }

    #[derive(QueryData)]
    pub(crate) struct Marks {
        lamps: (Has<PointLight>, Has<SpotLight>),
        probes: (Has<LightProbe>, Has<ClusteredDecal>),
        shadowless: (Has<NotShadowCaster>, Has<DirectionalLight>),
        former_sphere: Option<(&'static Former<Sphere>, &'static Sphere)>,
        former_box: Option<(&'static Former<Aabb>, &'static Aabb)>,
    }

    pub(crate) fn read(marks: &QueryItem<Marks>) -> Lighting {
        let either = |(a, b): (bool, bool)| a | b;
        let is_left = |(Former(old), new): (&Former<Sphere>, &Sphere)| {
            (old.center, old.radius) == (new.center, new.radius)
        };
        Lighting {
            sphere_is_reach: either(marks.lamps) || marks.former_sphere.is_some_and(is_left),
            box_is_reach: either(marks.probes)
                || marks.former_box.is_some_and(|(Former(old), new)| old == new),
            is_shadowless: either(marks.shadowless),
        }
    }
}

#[cfg(not(feature = "light"))]
mod imp {
    pub(crate) type Markers = ();
    pub(crate) type Marks = ();

    pub(crate) fn plugin(_: &mut bevy_app::App) {}

    pub(crate) fn read((): &()) -> super::Lighting {
        super::Lighting::default()
    }
}
