//! Telling the entities that keep moving from those that stand still.

use bevy_ecs::entity::Entity;

use crate::roster::Traits;

/// An entity becomes a mover if it moves twice within so many frames.
const SOON: u32 = 8;

/// It stops being one after this many frames of rest, or up to twice as many.
const REST: u32 = 64;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Role: u8 {
        /// Its moves are no reason to read it afresh.
        const MOVER = 1;
        /// A mover whose box is in Bevy's tables.
        const BOXED = 1 << 1;
        /// One that these look for there.
        const FOR_CAMERAS = 1 << 2;
        const FOR_LIGHTS = 1 << 3;
        /// One that is [plain](Traits::PLAIN).
        const PLAIN = 1 << 4;
        /// It has just moved twice, and is yet to be [settled](Motion::settle).
        const RESTLESS = 1 << 5;
    }
}

impl Role {
    fn of_mover(traits: Traits) -> Self {
        let is_for = |audience| traits.contains(audience) && !traits.contains(Traits::LOOSE);
        let mut role = Self::MOVER;
        if traits.contains(Traits::BOXED) {
            role |= Self::BOXED;
            role.set(Self::PLAIN, traits.contains(Traits::PLAIN));
            role.set(Self::FOR_CAMERAS, is_for(Traits::FOR_CAMERAS));
            role.set(Self::FOR_LIGHTS, is_for(Traits::FOR_SUNS));
        }
        role
    }

    /// Its place in [`Motion::tally`].
    fn place(self) -> usize {
        usize::from((self - Self::PLAIN - Self::RESTLESS).bits())
    }
}

/// Who moves, by id.
#[derive(Default)]
pub(crate) struct Motion {
    roles: Vec<Role>,
    /// The frame of the last move, if there was one.
    moved: Vec<u32>,
    /// How many have each role.
    tally: [usize; 16],
    frame: u32,
}

impl Motion {
    #[inline]
    pub fn has(&self, id: u32, role: Role) -> bool {
        self.roles.get(id as usize).is_some_and(|it| it.intersects(role))
    }

    pub fn count(&self, role: Role) -> usize {
        (0..).zip(self.tally).filter(|(bits, _)| bits & role.bits() != 0).map(|it| it.1).sum()
    }

    /// Starts a frame, looks through a share of the movers, and names those that have come to rest.
    pub fn next_frame(&mut self, mut rested: impl FnMut(u32)) {
        self.frame = self.frame.wrapping_add(1);
        if self.count(Role::MOVER) == 0 {
            return;
        }
        let share = self.moved.len().div_ceil(REST as usize);
        let first = (self.frame % REST) as usize * share;
        for id in first..(first + share).min(self.moved.len()) {
            let has_rested = self.frame.wrapping_sub(self.moved[id]) >= REST;
            if self.roles[id].contains(Role::MOVER) & has_rested {
                self.assign(id, Role::empty());
                rested(id as u32);
            }
        }
    }

    /// Notes a write to their transforms or bounds, even of the same values. Those that lack the
    /// role `spared` become `stale`.
    pub fn note_moves(&mut self, entities: &[Entity], spared: Role, stale: &mut Vec<Entity>) {
        let (frame, moved) = (self.frame, &mut self.moved[..self.roles.len()]);
        let roles = &mut self.roles[..];
        for &entity in entities {
            let id = entity.index_u32() as usize;
            if let Some(role) = roles.get_mut(id) {
                let since = frame.wrapping_sub(core::mem::replace(&mut moved[id], frame));
                if role.contains(spared) {
                    continue;
                }
                if (1..=SOON).contains(&since) {
                    role.insert(Role::RESTLESS);
                }
            }
            stale.push(entity);
        }
    }

    /// Decides whether an entity that was read afresh is a mover.
    pub fn settle(&mut self, id: u32, traits: Traits, may_be: bool) -> bool {
        let is_mover = may_be && self.has(id, Role::MOVER | Role::RESTLESS);
        self.assign(id as usize, if is_mover { Role::of_mover(traits) } else { Role::empty() });
        is_mover
    }

    /// Makes the id one that has never moved.
    pub fn forget(&mut self, id: u32) {
        let (id, len) = (id as usize, self.roles.len().max(id as usize + 1));
        self.tally[0] += len - self.roles.len();
        self.roles.resize(len, Role::empty());
        self.moved.resize(len, 0);
        self.moved[id] = self.frame.wrapping_sub(REST);
        self.assign(id, Role::empty());
    }

    fn assign(&mut self, id: usize, role: Role) {
        self.tally[core::mem::replace(&mut self.roles[id], role).place()] -= 1;
        self.tally[role.place()] += 1;
    }
}
