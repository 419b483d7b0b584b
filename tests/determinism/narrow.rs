//! The part of the run with capsules, triangles, cylinders and hulls, and with contacts and
//! impacts.

use alloc::vec::Vec;

use cullet::{Aabb, Capsule, Cast, Cylinder, Hull, Lists, Manifolds, Obb, PairFinder, PairOptions};
use cullet::{Queries, Query, Scene, Shape, Sphere, Sweep, Triangle, Velocity};
use glam::Vec3;

use super::Setup;
use super::digest::{Digest, Order};
use super::probes::Probes;
use super::sections::store;
use super::world::{Kind, World};

const LEN: usize = 320;

/// A shape of any kind. A few are invalid or extreme.
pub fn shape(world: &mut World, hulls: &[Hull], center: Vec3) -> Shape {
    fn rarely_spoilt<T: bytemuck::Pod>(world: &mut World, value: T) -> T {
        if world.one_in(60) { world.spoil(value) } else { value }
    }
    match world.below(7) {
        0 => {
            let capsule = Capsule::around(world, center);
            rarely_spoilt(world, capsule).into()
        }
        1 => {
            let corners = [(); 3].map(|()| (center + world.direction() * 1.5).to_array());
            rarely_spoilt(world, Triangle { corners }).into()
        }
        2 => {
            let cylinder = Cylinder::new(center, world.direction(), world.reach(), world.reach());
            rarely_spoilt(world, cylinder).into()
        }
        3 => {
            let transform = Obb::around(world, center).transform;
            world.pick(hulls).placed(&rarely_spoilt(world, transform)).into()
        }
        _ => world.shape(center),
    }
}

pub fn verbs(setup: Setup, world: &mut World, digest: &mut Digest) {
    let hulls =
        [1, 2, 3, 4, 12, 90].map(|count| Hull::new((0..count).map(|_| world.direction())).unwrap());
    hulls.iter().for_each(|hull| digest.list(hull.vertices(), Order::Promised));
    let at = |world: &mut World, index| {
        let place = world.place(index);
        shape(world, &hulls, place)
    };
    let mut scene = Scene::new();
    setup.edit(&mut scene).extend((0..LEN).map(|index| (index as u32, at(world, index))));

    let mut probes = Probes::default();
    probes.look(world, Vec3::new(3.0, -2.0, -14.0), 1);
    for _ in 0..8 {
        let target = scene.get(world.below(LEN) as u32).unwrap();
        probes.graze(world, &target);
    }
    for index in (0..LEN).step_by(10) {
        let sweep = Sweep::new(at(world, index), world.direction() * 4.0);
        probes.sweeps.push(if world.one_in(2) { sweep.sliding() } else { sweep });
        probes.shapes.push(at(world, index));
    }
    // Enough for threads to share.
    probes.pair(world, LEN, 700, |index| index as u32);
    let velocity = |index| {
        let straight = Velocity::new(world.direction() * 2.0);
        if world.one_in(8) {
            straight.with_spin(world.direction(), world.place(index))
        } else {
            straight
        }
    };
    let velocities: Vec<_> = (0..LEN).map(velocity).collect();

    let options = PairOptions::new().simd(setup.level).contact_distance(0.125);
    digest.list(PairFinder::new().find(&scene, &options).unwrap(), Order::OfTree);
    let capsules = store::<Capsule>(world, LEN, 60);
    for (query, order) in
        [(setup.query(&scene), Order::OfTree), (setup.query(&capsules), Order::Promised)]
    {
        probes.ask(query, order, digest);
        ask(query, order, &probes, &velocities, digest);
    }
    contacts(setup.query(&store::<Sphere>(world, LEN, 60)), &probes.pairs, digest);
    contacts(setup.query(&store::<Aabb>(world, LEN, 60)), &probes.pairs, digest);
    contacts(setup.query(&store::<Obb>(world, LEN, 60)), &probes.pairs, digest);
}

pub fn ask(
    query: Query,
    order: Order,
    probes: &Probes,
    velocities: &[Velocity],
    digest: &mut Digest,
) {
    surfaces(query, &probes.rays, digest);
    surfaces(query, &probes.sweeps, digest);
    let (mut manifolds, mut lists) = (Manifolds::new(), Lists::new());
    for shape in &probes.shapes {
        query.contacts(shape, 0.0625, &mut manifolds);
        digest.list(&manifolds, order);
    }
    query.nearest_each(&probes.shapes, 3, 2.0, &mut lists);
    digest.lists(&lists, Order::Promised);

    contacts(query, &probes.pairs, digest);
    let (mut closest, mut impacts) = (Vec::new(), Vec::new());
    query.closest_of(&probes.pairs, &mut closest);
    closest.iter().for_each(|it| measure(it.map(|it| (it.distance, it.points)), digest));
    query.impacts_of(&probes.pairs, |id| velocities[id as usize], &mut impacts);
    impacts.iter().for_each(|it| measure(it.map(|it| (it.t, [it.point, it.normal])), digest));
}

fn contacts(query: Query, pairs: &[[u32; 2]], digest: &mut Digest) {
    let mut manifolds = Manifolds::new();
    query.contacts_of(pairs, 0.125, &mut manifolds);
    digest.list(&manifolds, Order::Promised);
}

fn surfaces<C: Cast>(query: Query, casts: &[C], digest: &mut Digest) {
    let mut hits = Vec::new();
    query.cast_surface_each(casts, &mut hits);
    hits.iter().for_each(|it| measure(it.map(|it| (it.t, [it.point, it.normal])), digest));
}

/// Hashes a time or a distance, and the two vectors that go with it.
fn measure(answer: Option<(f32, [[f32; 3]; 2])>, digest: &mut Digest) {
    digest.list(answer.map(|it| it.0).as_slice(), Order::Promised);
    digest.list(answer.map(|it| it.1).as_slice(), Order::Promised);
}
