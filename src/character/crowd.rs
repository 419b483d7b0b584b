//! Moving many characters at once.
//!
//! Each one moves as if the others stood still, so the order cannot matter. Two whose ways then
//! cross move again, only as far as they meet. As a last resort one of them stays where it was,
//! which is always free.

use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow;

use glam::DVec3;

use super::pile::{Depth, Piles};
use super::walk::Walk;
use super::world::{BLOCKING, Nears, WADING, World, deepest};
use super::{Character, Controller, Stride, Touch, narrow, wide};
use crate::{
    Aabb, Aabbs, Edit, IntoPoint, Manifolds, PairFinder, PairOptions, Properties, Queries, Query,
    Scene, Sweep,
};

/// The least characters that are worth a thread, and the most parts of a batch.
const LEAST_PART: usize = 48;
const MOST_PARTS: usize = 64;

/// How often characters move again.
const RETRIES: usize = 2;

/// Memory is given back after this many steps that used less than a quarter of it.
const PATIENCE: u32 = 256;

/// Moves many [`Character`]s in one call. It is only working memory, so there is nothing in it to
/// roll back, and once warm it allocates nothing.
///
/// ```
/// use cullet::{Aabb, Capsule, Character, Controller, Crowd, Scene};
///
/// let person = Controller::new(Capsule::new([0.0, 0.5, 0.0], [0.0, 1.5, 0.0], 0.5))?;
/// let mut two = [(1, -3.0), (2, 3.0)].map(|(id, x)| Character::new([x, 0.0, 0.0]).with_id(id));
/// let mut level: Scene = [(0, Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]))].into_iter().collect();
/// level.edit().extend(two.iter().map(|it| (it.id().unwrap(), person.shape_of(it))));
///
/// let mut crowd = Crowd::new();
/// let strides = crowd.step(&level, &mut two, &[[5.0, 0.0, 0.0], [-5.0, 0.0, 0.0]], |_| &person);
/// assert!(strides[0].touches().iter().any(|touch| touch.id == 2));
/// assert!((1.0..1.1).contains(&(two[1].position()[0] - two[0].position()[0])));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Default)]
pub struct Crowd {
    slots: Vec<Slot>,
    strides: Vec<Stride>,
    /// One for each part.
    contacts: Vec<Manifolds>,
    /// The characters that are objects of the world, under their ids, where their own moves start.
    members: Scene,
    /// The box that each character sweeps.
    ways: Aabbs,
    finder: PairFinder,
    piles: Piles,
    idle: u32,
}

/// What is known of one character during a call.
#[derive(Clone, Copy)]
struct Slot {
    /// Its id, if others run into it.
    member: Option<u32>,
    /// The character after its ride, and how many touches it had by then.
    start: Character,
    touches: usize,
    /// The share of its move that a retry will leave.
    cut: f64,
    /// The character that cut it short.
    met: Option<Touch>,
    /// Whether it has been put back to its start.
    is_undone: bool,
    depth: Depth,
}

impl Slot {
    fn new(start: Character, member: Option<u32>) -> Self {
        Self { member, start, touches: 0, cut: 1.0, met: None, is_undone: false, depth: Depth::Top }
    }

    /// What is left of the move that led to `end`.
    fn shortened(&self, end: &Character, controller: &Controller) -> DVec3 {
        let way = (end.position - self.start.position) * self.cut;
        let walks = self.start.is_grounded() && end.is_grounded();
        if walks { way.reject_from_normalized(controller.up) } else { way }
    }
}

pub(super) type ControllerOf<'a, 'c> = &'a (dyn Fn(usize) -> &'c Controller + Sync);

/// Does something to the character with some index. It gets the members, if there are any.
type Work<'a> =
    &'a (dyn Fn(usize, World, &mut Slot, &mut Character, &mut Manifolds, &mut Stride) + Sync);

impl Crowd {
    /// An empty one. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// [`Controller::step`] for each of `characters`, with the displacement and the controller for
    /// its index. It uses the threads that `world` asks for, and gives the same bits on any number.
    ///
    /// Characters whose ids `world` can find block each other. They do so where they really are,
    /// even if their objects have not been set since the last step. Two with the same id pass
    /// through each other. Those that stand in a pile wade apart, a few dozen at a time.
    ///
    /// # Panics
    ///
    /// If the two lists differ in length, and as [`Controller::step`] does.
    pub fn step<'c, D>(
        &mut self,
        world: &impl Queries,
        characters: &mut [Character],
        wanted: &[impl IntoPoint<D> + Copy + Sync],
        controller_of: impl Fn(usize) -> &'c Controller + Sync,
    ) -> &[Stride] {
        assert!(
            wanted.len() == characters.len(),
            "there must be one displacement for each character"
        );
        self.move_all(
            world.query(),
            characters,
            &|index| wide(wanted[index].into_point()),
            &controller_of,
        );
        &self.strides
    }

    /// Gives back all memory.
    pub fn shrink_to_fit(&mut self) {
        *self = Self::new();
    }

    fn move_all(
        &mut self,
        query: Query,
        characters: &mut [Character],
        wanted: &(dyn Fn(usize) -> DVec3 + Sync),
        controller_of: ControllerOf,
    ) {
        self.enlist(query, characters, controller_of);
        self.each(
            query,
            characters,
            controller_of,
            &|_, world, slot, character, contacts, stride| {
                *stride = Stride::default();
                Walk::ride(world, character, contacts, stride);
                (slot.start, slot.touches) = (*character, stride.touches().len());
            },
        );
        if self.strides.iter().any(|it| it.carried != [0.0; 3]) {
            place(self.members.edit(), &self.slots, controller_of);
        }
        for round in 0..=RETRIES {
            self.each(
                query,
                characters,
                controller_of,
                &|index, world, slot, character, contacts, stride| {
                    if round == 0 && slot.depth != Depth::Waiting || slot.cut < 1.0 {
                        let wanted = if round == 0 {
                            wanted(index)
                        } else {
                            slot.shortened(character, world.controller)
                        };
                        (*character, slot.cut) = (slot.start, 1.0);
                        stride.truncate(slot.touches);
                        character.is_wading |= slot.depth == Depth::Buried;
                        Walk::step(world, character, wanted, contacts, stride);
                    }
                },
            );
            if self.members.len() < 2
                || !self.find_crossings(characters, controller_of, round == RETRIES)
            {
                break;
            }
        }
        for (index, (slot, stride)) in self.slots.iter().zip(&mut self.strides).enumerate() {
            if slot.is_undone {
                // It is back in whatever its move had got it out of.
                let (crowd, near) = (Some(&self.members), &mut Nears::new());
                let world = World { crowd, ..World::new(query, controller_of(index), &slot.start) };
                world.feel(slot.start.position, 0.0, &mut self.contacts[0], near);
                stride.crushed = deepest(&*near) as f32;
            }
            slot.met.into_iter().for_each(|touch| stride.note(touch));
        }
    }

    /// Makes a slot for each character, and finds the members.
    fn enlist(&mut self, query: Query, characters: &[Character], controller_of: ControllerOf) {
        self.idle = if 4 * characters.len() < self.slots.capacity() { self.idle + 1 } else { 0 };
        if self.idle >= PATIENCE && self.slots.capacity() > LEAST_PART {
            self.shrink_to_fit();
        }
        let (len, mut edit) = (characters.len(), self.members.edit());
        edit.remove_each(self.slots.iter().skip(len).filter_map(|it| it.member));
        self.slots.resize(len, Slot::new(Character::new([0.0; 3]), None));
        for (slot, character) in self.slots.iter_mut().zip(characters) {
            let member = character.id.filter(|&id| query.shape_of(id).is_some());
            if let Some(gone) = slot.member.filter(|&id| member != Some(id)) {
                edit.remove(gone);
            }
            *slot = Slot::new(*character, member);
        }
        self.strides.resize(len, Stride::default());
        let member = |(index, slot): (usize, &Slot)| Some((index, slot.member?));
        self.piles.sort(
            self.slots.iter().enumerate().filter_map(member),
            characters,
            controller_of,
        );
        self.piles.bury(characters, controller_of, |index, depth| self.slots[index].depth = depth);
        place(edit, &self.slots, controller_of);
    }

    fn each(
        &mut self,
        query: Query,
        characters: &mut [Character],
        controller_of: ControllerOf,
        work: Work,
    ) {
        let size = characters.len().div_ceil(MOST_PARTS).max(LEAST_PART);
        let count = characters.len().div_ceil(size).max(self.contacts.len());
        self.contacts.resize_with(count, Manifolds::new);
        let crowd = Some(&self.members).filter(|it| !it.is_empty());
        let lists = characters
            .chunks_mut(size)
            .zip(self.slots.chunks_mut(size))
            .zip(self.strides.chunks_mut(size));
        query.share(
            lists.zip(&mut self.contacts).enumerate(),
            |query, (part, (lists, contacts))| {
                let ((characters, slots), strides) = lists;
                for (index, ((character, slot), stride)) in
                    (part * size..).zip(characters.iter_mut().zip(slots).zip(strides))
                {
                    let world =
                        World { crowd, ..World::new(query, controller_of(index), &slot.start) };
                    work(index, world, slot, character, contacts, stride);
                }
            },
        );
    }

    /// Finds the members whose moves run into each other, and returns whether there are any. It
    /// cuts those moves short for a retry, or if this `is_last`, undoes one of each two.
    fn find_crossings(
        &mut self,
        characters: &mut [Character],
        controller_of: ControllerOf,
        is_last: bool,
    ) -> bool {
        let Self { slots, strides, members, ways, finder, .. } = self;
        let way = |(index, (slot, end)): (usize, (&Slot, &Character))| {
            let bounds = |it| controller_of(index).shape_of(it).bounds();
            slot.member
                .filter(|_| slot.depth == Depth::Top && !end.is_wading)
                .map_or(Aabb::EMPTY, |_| bounds(&slot.start).grown_to(bounds(end)))
        };
        ways.refill(slots.iter().zip(&*characters).enumerate().map(way));
        let mut any = false;
        let visit = |pair: [u32; 2]| {
            let pair @ [first, second] = pair.map(|index| index as usize);
            let moves = pair.map(|index| {
                (controller_of(index), [slots[index].start.position, characters[index].position])
            });
            if slots[first].member != slots[second].member
                && let Some((cut, point, normal)) = crossing(moves)
            {
                any = true;
                for (index, other, normal) in [(first, second, normal), (second, first, -normal)] {
                    let (id, normal) = (slots[other].member.unwrap_or(0), narrow(normal));
                    if cut < slots[index].cut {
                        (slots[index].cut, slots[index].met) =
                            (cut, Some(Touch { id, point, normal, triangle: None }));
                    }
                }
                if is_last {
                    // One that is being pushed out of another goes first, or it might never leave.
                    let is_free = |index: usize| {
                        let Slot { member, start, .. } = &slots[index];
                        let shape = controller_of(index).shape_of(start);
                        !members.query().filter(&|id| Some(id) != *member).overlap_any(shape)
                    };
                    let stays = [first, second].map(|it| (is_free(it), it)).into_iter().max();
                    let (_, stays) = stays.expect("there are two");
                    (characters[stays], strides[stays].moved) = (slots[stays].start, [0.0; 3]);
                    strides[stays].truncate(slots[stays].touches);
                    slots[stays].is_undone = true;
                }
            }
            ControlFlow::<()>::Continue(())
        };
        finder
            .visit(&*ways, &PairOptions::new(), visit)
            .expect("no more characters fit in memory than in a scene");
        any
    }
}

/// Sets the members' objects to where their moves start.
fn place(mut members: Edit, slots: &[Slot], controller_of: ControllerOf) {
    let object = |(index, slot): (usize, &Slot)| {
        let layer = if slot.start.is_wading { WADING } else { BLOCKING };
        let properties =
            Properties::new().with_layers(if slot.depth == Depth::Top { layer } else { 0 });
        Some((slot.member?, controller_of(index).shape_of(&slot.start), properties))
    };
    members.extend(slots.iter().enumerate().filter_map(object));
}

/// If two that move between those positions run into each other: the share of their moves that
/// leaves a skin between them, and the point and the normal on the second.
fn crossing(moves: [(&Controller, [DVec3; 2]); 2]) -> Option<(f64, [f32; 3], DVec3)> {
    let [own_way, other_way] = moves.map(|(_, [start, end])| end - start);
    // Each has kept clear of where the other started.
    if own_way == DVec3::ZERO || other_way == DVec3::ZERO {
        return None;
    }
    let shapes = |time: usize| moves.map(|(controller, places)| controller.shape_at(places[time]));
    let (way, [own, other]) = (own_way - other_way, shapes(0));
    let (t, point, normal) = match Sweep::new(own, narrow(way)).impact(other) {
        // They overlapped already, and are being pushed apart.
        Some(impact) if impact.t == 0.0 => return None,
        Some(it) => (it.t.into(), narrow(wide(it.point) + other_way * f64::from(it.t)), it.normal),
        // The rounding of their places may close a narrow gap.
        None => {
            let [own, other] = shapes(1);
            let manifold = own.contact(other, 0.0)?;
            (1.0, manifold.points().first()?.point, manifold.normal)
        }
    };
    let skin = moves[0].0.skin.max(moves[1].0.skin);
    Some(((t - skin / way.length()).clamp(0.0, 0.99), point, wide(normal)))
}

impl fmt::Debug for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd").field("len", &self.slots.len()).finish_non_exhaustive()
    }
}
