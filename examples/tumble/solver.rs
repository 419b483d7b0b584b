//! A small rigid-body solver: sequential impulses with soft contacts, in substeps that share one
//! set of manifolds. It has no damping, and nothing sleeps.

use std::collections::HashMap;
use std::f32::consts::TAU;

use cullet::{Contact, Manifold};
use glam::{Quat, Vec3};

use crate::body::Body;
use crate::motion::Motion;

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
const SUBSTEPS: usize = 8;
const FRICTION: f32 = 0.6;
/// The greatest torque against rolling, over the normal force, in metres.
const ROLLING_RESISTANCE: f32 = 0.01;

/// An overlap is pushed out by a spring of this frequency and damping ratio.
const HERTZ: f32 = 60.0;
const DAMPING_RATIO: f32 = 10.0;
/// In metres per second.
const FASTEST_PUSH: f32 = 3.0;

/// What a contact gives its first body in a substep. The second gets the opposite.
#[derive(Clone, Copy, Default)]
struct Impulse {
    normal: f32,
    friction: Vec3,
    rolling: Vec3,
}

#[derive(Default)]
pub struct Solver {
    /// Those of the last step, by the ids of the pair and of the contact.
    impulses: HashMap<([u32; 2], u32), Impulse>,
    /// How many contacts the last step had, and how many of them the step before had too.
    pub contacts: usize,
    pub carried_over: usize,
}

impl Solver {
    /// An id in `manifolds` is an index of `bodies`, or past their end for what never moves.
    pub fn advance(&mut self, bodies: &mut [Body], manifolds: &[Manifold], seconds: f32) {
        let mut motions: Vec<_> = bodies.iter().map(Motion::of).chain([Motion::FIXED]).collect();

        // Warm starting: a contact that lasts begins with the impulse that it ended with.
        let mut constraints = Vec::new();
        self.carried_over = 0;
        for manifold in manifolds {
            for contact in manifold.points() {
                let last = self.impulses.get(&(manifold.ids, contact.id)).copied();
                self.carried_over += usize::from(last.is_some());
                let impulse = last.unwrap_or_default();
                constraints.push(Constraint::new(manifold, contact, impulse, &motions));
            }
        }
        self.contacts = constraints.len();

        let substep = seconds / SUBSTEPS as f32;
        for _ in 0..SUBSTEPS {
            motions[..bodies.len()].iter_mut().for_each(|m| m.velocity += GRAVITY * substep);
            constraints.iter().for_each(|c| c.warm_start(&mut motions));
            constraints.iter_mut().for_each(|c| c.solve(&mut motions, substep, Pass::Push));
            motions.iter_mut().for_each(|m| m.advance(substep));
            constraints.iter_mut().for_each(|c| c.solve(&mut motions, substep, Pass::Relax));
        }

        self.impulses.clear();
        self.impulses.extend(constraints.iter().map(|c| (c.key, c.impulse)));
        for (body, motion) in bodies.iter_mut().zip(motions) {
            body.position += motion.moved;
            body.rotation = (Quat::from_scaled_axis(motion.turned) * body.rotation).normalize();
            (body.velocity, body.spin) = (motion.velocity, motion.spin);
        }
    }
}

#[derive(PartialEq)]
enum Pass {
    /// Pushes overlapping bodies apart.
    Push,
    /// Takes back the speed that this gave them, so that they do not bounce.
    Relax,
}

/// One point of a manifold.
struct Constraint {
    key: ([u32; 2], u32),
    /// Indices of the two motions.
    pair: [usize; 2],
    /// From each centre of mass to the point.
    arms: [Vec3; 2],
    normal: Vec3,
    depth: f32,
    /// The impulse that it takes to change the approach, the slip and the roll by one unit.
    normal_mass: f32,
    friction_mass: f32,
    rolling_mass: f32,
    impulse: Impulse,
}

impl Constraint {
    fn new(manifold: &Manifold, contact: &Contact, impulse: Impulse, motions: &[Motion]) -> Self {
        // The last motion stands for all the scenery.
        let pair = manifold.ids.map(|id| (id as usize).min(motions.len() - 1));
        let [a, b] = pair.map(|index| &motions[index]);
        let arms = [a, b].map(|motion| Vec3::from(contact.point) - motion.center);
        let mass_along = |way| 1.0 / (a.give(arms[0], way) + b.give(arms[1], way));
        let normal = Vec3::from(manifold.normal);
        let (across, along) = normal.any_orthonormal_pair();
        Self {
            key: (manifold.ids, contact.id),
            pair,
            arms,
            normal,
            depth: contact.depth,
            normal_mass: mass_along(normal),
            friction_mass: mass_along(across).min(mass_along(along)),
            rolling_mass: 1.0 / (a.give_to_torque() + b.give_to_torque()),
            impulse: Impulse { friction: impulse.friction.reject_from(normal), ..impulse },
        }
    }

    fn warm_start(&self, motions: &mut [Motion]) {
        let Impulse { normal, friction, rolling } = self.impulse;
        self.apply(motions, self.normal * normal + friction, rolling);
    }

    fn solve(&mut self, motions: &mut [Motion], substep: f32, pass: Pass) {
        let old = self.impulse;
        let gap = self.relative(motions, Motion::moved_at).dot(self.normal) - self.depth;
        let parting = self.relative(motions, Motion::velocity_at).dot(self.normal);
        let wanted = if gap > 0.0 {
            // A speculative contact stops only what would overshoot the gap.
            old.normal - self.normal_mass * (parting + gap / substep)
        } else if pass == Pass::Push {
            // An implicit step of the spring.
            let omega = TAU * HERTZ;
            let drag = 2.0 * DAMPING_RATIO + omega * substep;
            let push = (-gap * omega / drag).min(FASTEST_PUSH);
            let stiffness = omega * substep * drag;
            (old.normal - self.normal_mass * (parting - push)) * stiffness / (1.0 + stiffness)
        } else {
            old.normal - self.normal_mass * parting
        };
        let normal = wanted.max(0.0);
        if normal == 0.0 && old.normal == 0.0 {
            return;
        }
        self.apply(motions, self.normal * (normal - old.normal), Vec3::ZERO);

        let slip = self.relative(motions, Motion::velocity_at).reject_from_normalized(self.normal);
        let friction =
            (old.friction - self.friction_mass * slip).clamp_length_max(FRICTION * normal);
        self.apply(motions, friction - old.friction, Vec3::ZERO);

        let roll = self.relative(motions, |motion, _| motion.spin);
        let rolling =
            (old.rolling - self.rolling_mass * roll).clamp_length_max(ROLLING_RESISTANCE * normal);
        self.apply(motions, Vec3::ZERO, rolling - old.rolling);

        self.impulse = Impulse { normal, friction, rolling };
    }

    /// What the first body has at the point, less what the second has.
    fn relative(&self, motions: &[Motion], at: impl Fn(&Motion, Vec3) -> Vec3) -> Vec3 {
        at(&motions[self.pair[0]], self.arms[0]) - at(&motions[self.pair[1]], self.arms[1])
    }

    /// A manifold's normal points at its first body, so that one gets the impulse as it is.
    #[inline(always)]
    fn apply(&self, motions: &mut [Motion], linear: Vec3, angular: Vec3) {
        motions[self.pair[0]].apply(self.arms[0], linear, angular);
        motions[self.pair[1]].apply(self.arms[1], -linear, -angular);
    }
}
