//! A simplex in each lane that closes in on a target, a vertex at a time.

use super::difference::Vertices;
use super::real::{Real, Triple};
use super::simplex::{SLIVER, Simplex, Vertex};

/// The rounding of a squared distance, relative to that distance times the new vertex's. Those that
/// differ by no more count as equal, and the larger feature then wins: its direction is the better
/// one.
const TIE: f64 = 16.0 * f64::EPSILON;

/// The fewest vertices that hold the point nearest to the target.
pub(super) struct Closing<F: Real> {
    /// The last is used only by a tetrahedron that holds the target.
    slots: [Vertices<F>; 4],
    used: [F::Mask; 4],
    /// Of each in the nearest point.
    shares: [F; 4],
    /// From the target to the nearest point.
    pub offset: Triple<F>,
    pub distance_squared: F,
}

impl<F: Real> Closing<F> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(like: F) -> Self {
        let (zero, distance_squared) = (Triple([like.filled(0.0); 3]), like.filled(f64::INFINITY));
        let none = distance_squared.lt(distance_squared);
        Self {
            slots: [Vertices { point: zero, second: zero }; 4],
            used: [none; 4],
            shares: [zero.0[0]; 4],
            offset: zero,
            distance_squared,
        }
    }

    /// Takes in `vertex` in those `lanes` where that brings it nearer to `target`, and returns
    /// them. Where the target `has_moved`, anything is nearer.
    ///
    /// The new nearest point lies in a feature that has the new vertex. All of those are tried,
    /// since the usual tests of signs that choose one can contradict each other.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add(
        &mut self,
        vertex: Vertices<F>,
        target: Triple<F>,
        lanes: F::Mask,
        has_moved: F::Mask,
    ) -> F::Mask {
        let a = vertex.point - target;
        let (zero, one) = (a.0[0].filled(0.0), a.0[0].filled(1.0));
        let (mut least, none) = (a.dot(a), zero.lt(zero));
        let before = self.distance_squared.pick(self.distance_squared.lt(least), least);
        let tie = (least * before).sqrt() * one.filled(TIE);
        let (mut edges, mut moments, mut lengths) = ([a; 3], [a; 3], [zero; 3]);
        let (mut used, mut is_repeated, mut kept) = ([none; 3], none, [none; 3]);

        let (mut edge, mut moment, mut length) = (a, a, one);
        let mut reach = zero;
        for i in 0..3 {
            if F::any(self.used[i] & lanes) {
                edges[i] = self.slots[i].point - vertex.point;
                (moments[i], lengths[i]) = (a.cross(edges[i]), edges[i].dot(edges[i]));
                is_repeated = is_repeated | self.used[i] & lengths[i].eq(zero);
                used[i] = self.used[i] & zero.lt(lengths[i]);
                let (along, distance) = (-a.dot(edges[i]), moments[i].dot(moments[i]) / lengths[i]);
                let wins =
                    used[i] & zero.lt(along) & along.le(lengths[i]) & distance.le(least + tie);
                (edge, moment) = (edges[i].pick(wins, edge), moments[i].pick(wins, moment));
                (length, least) = (lengths[i].pick(wins, length), distance.pick(wins, least));
                kept = [kept[0] & !wins, kept[1] & !wins, kept[2]];
                (kept[i], reach) = (wins, along.pick(wins, reach));
            }
        }
        // This way round it is at right angles to the edge, however short it is.
        let is_edge = kept[0] | kept[1] | kept[2];
        let (mut way, mut scale) = (edge.cross(moment).pick(is_edge, a), one / length);
        let mut shares = [reach * scale; 3];

        let (mut normals, mut heights) = ([a; 3], [zero; 3]);
        for k in 0..3 {
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            if F::any(used[i] & used[j] & lanes) {
                // As in `simplex::area`.
                let (far, is_shorter) =
                    (self.slots[j].point - self.slots[i].point, lengths[i].lt(lengths[j]));
                let normal = edges[i].pick(is_shorter, edges[j]).cross(far);
                let (area, height) = (normal.dot(normal), a.dot(normal));
                let is_sound =
                    (lengths[i].pick(is_shorter, lengths[j]) * far.dot(far) * one.filled(SLIVER))
                        .lt(area);
                let (s, t, per_area) =
                    (-moments[j].dot(normal), moments[i].dot(normal), one / area);
                let share = height * per_area;
                let is_within = zero.le(s) & zero.le(t) & (s + t).le(area);
                let wins =
                    used[i] & used[j] & is_sound & is_within & (height * share).le(least + tie);
                (way, scale, least) = (
                    normal.pick(wins, way),
                    share.pick(wins, scale),
                    (height * share).pick(wins, least),
                );
                (kept[i], kept[j], kept[k]) = (kept[i] | wins, kept[j] | wins, kept[k] & !wins);
                (shares[i], shares[j]) =
                    ((s * per_area).pick(wins, shares[i]), (t * per_area).pick(wins, shares[j]));
                (normals[k], heights[k]) = (normal, height);
            }
        }

        let mut is_solid = used[0] & used[1] & used[2] & lanes;
        if F::any(is_solid) {
            let Triple([s, t, u]) = Triple(heights) * (-one / normals[0].dot(edges[0]));
            // The shares of a flat tetrahedron are noise, and do not lead to the target.
            let miss = a + edges[0] * s + edges[1] * t + edges[2] * u;
            let arrives = miss.dot(miss).le(a.dot(a) * one.filled(SLIVER / 256.0));
            is_solid =
                is_solid & zero.le(s) & zero.le(t) & zero.le(u) & (s + t + u).le(one) & arrives;
            (scale, least) = (zero.pick(is_solid, scale), zero.pick(is_solid, least));
            shares = Triple([s, t, u]).pick(is_solid, Triple(shares)).0;
        }

        let is_nearer = !is_repeated & least.le(self.distance_squared + tie * one.filled(4.0));
        let taken = lanes & (has_moved | is_nearer);
        let (mut is_waiting, mut rest) = (taken, one);
        for i in 0..3 {
            kept[i] = kept[i] | is_solid;
            shares[i] = shares[i].pick(kept[i], zero);
            rest = rest - shares[i];
        }
        for (index, slot) in self.slots.iter_mut().enumerate() {
            let (stays, share) =
                if index < 3 { (kept[index], shares[index]) } else { (none, zero) };
            let is_put = is_waiting & !stays;
            if index < 3 || F::any(is_put) {
                slot.point = vertex.point.pick(is_put, slot.point);
                slot.second = vertex.second.pick(is_put, slot.second);
                self.shares[index] = rest.pick(is_put, share).pick(taken, self.shares[index]);
                self.used[index] = taken & stays | !taken & self.used[index] | is_put;
            }
            is_waiting = is_waiting & stays;
        }
        self.offset = (way * scale).pick(taken, self.offset);
        self.distance_squared = least.pick(taken, self.distance_squared);
        taken
    }

    /// The point of the second core that the nearest point is made of.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn second(&self) -> Triple<F> {
        let [first, rest @ ..] = &self.slots;
        let mut second = first.second;
        for (slot, &share) in rest.iter().zip(&self.shares[1..]) {
            second = second + (slot.second - first.second) * share;
        }
        second
    }

    /// The vertices in one lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn simplex(&self, lane: usize) -> Simplex {
        let mut simplex = Simplex::default();
        for (slot, &used) in self.slots.iter().zip(&self.used) {
            simplex.vertices[simplex.len % 4] =
                Vertex { point: slot.point.lane(lane), second: slot.second.lane(lane) };
            simplex.len += (F::bits(used) >> lane & 1) as usize;
        }
        simplex
    }
}
