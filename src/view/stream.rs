//! All views in one pass over objects that have no index.
//!
//! The objects are read a *chunk* at a time and turned into balls, which stay in the first-level
//! cache while every view tests them. A view lists what its test may see. The few objects that were
//! left open are then read again, in full blocks, and those that miss are taken out of the list.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::View;
use super::world::World;
use crate::counts::count;
use crate::kernel::{Balls, Blocks, Bounds, Cull, EMPTY_BOUNDS, Planes, beyond, set_lane_aabb};
use crate::output::Ids;
use crate::query::{Block, Options, Stream};
use crate::scene::{Limits, Properties, Sight};
use crate::shape::Sphere;
use crate::simd::{Floats, Ints, LANES, Simd, compress, dispatch, expand_block, set_bits};
use crate::threads::Part;

/// The objects in a word of bits.
const WORD: usize = Balls::LEN;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Word {
    balls: Balls,
    ids: [u32; WORD],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Chunk {
    words: [Word; LANES],
    /// The box around each word. Where neighbours in memory are neighbours in space, most views
    /// skip most words.
    bounds: Bounds,
    /// One is read while the other is turned into balls.
    blocks: [Block; 2],
}

/// Objects near a light, gathered until its faces can test a word of them.
struct Near {
    word: Word,
    rows: [u32; WORD],
    len: usize,
}

/// What one view has found.
#[derive(Default)]
struct Found {
    ids: Ids,
    /// The rows of the open objects, and where each is in `ids`.
    open_rows: Ids,
    open_places: Ids,
    planes: Planes,
    /// Whether objects are put to its filters one by one.
    judges: bool,
    /// Whether it finds the movers by their tree.
    sits_out: bool,
    /// In the first of the views that share a sphere.
    near: Option<Box<Near>>,
}

/// One part of the pass: its results and its working memory.
#[derive(Default)]
pub(super) struct Share {
    /// Those from `len` on are kept for their memory.
    found: Vec<Found>,
    len: usize,
    chunk: Option<Box<Chunk>>,
}

/// What a pass over one stream works with.
#[derive(Clone, Copy)]
struct Pass<'a> {
    stream: &'a dyn Stream,
    /// One for each row, or none if all are the defaults.
    properties: &'a [Properties],
    options: &'a Options<'a>,
}

impl Share {
    /// What the view with this index sees in this part.
    pub fn ids(&self, view: usize) -> &[u32] {
        &self.found[view].ids
    }

    /// About how much memory the last run needed.
    pub fn bytes_used(&self) -> usize {
        let bytes = |found: &Found| 4 * size_of::<Found>() + size_of_val(&*found.ids);
        size_of::<Chunk>() + self.found[..self.len].iter().map(bytes).sum::<usize>()
    }

    /// Goes through one `part` of the streams of `world`, which have so many rows in `all`.
    pub fn run(
        &mut self,
        world: World,
        (part, all): (Part, usize),
        views: &[View],
        options: &Options,
    ) {
        self.found.resize_with(views.len().max(self.found.len()), Found::default);
        self.len = views.len();
        for (found, view) in self.found.iter_mut().zip(views) {
            [&mut found.ids, &mut found.open_rows, &mut found.open_places]
                .into_iter()
                .for_each(Ids::reset);
            found.near.iter_mut().for_each(|near| near.len = 0);
            found.planes.prepare(&view.frustum);
            found.sits_out = world.occludes(view);
        }
        let chunk = self.chunk.get_or_insert_with(bytemuck::zeroed_box);
        let blocks = part.of(all.div_ceil(LANES));
        let mut share = blocks.start * LANES..blocks.end.saturating_mul(LANES);
        for (stream, properties) in world.streams() {
            let (pass, Range { start, end }) =
                (Pass { stream, properties, options }, stream.rows());
            let taken = share.start.min(end - start)..share.end.min(end - start);
            share = share.start - taken.start..share.end - taken.end;
            if !taken.is_empty() {
                pass.run(start + taken.start..start + taken.end, chunk, views, &mut self.found);
            }
        }
    }
}

impl Pass<'_> {
    fn run(self, rows: Range<usize>, chunk: &mut Chunk, views: &[View], found: &mut [Found]) {
        count!(streamed += rows.len());
        for (found, View { limits, .. }) in found.iter_mut().zip(views) {
            let by_properties = match self.properties {
                [] => !self.is_on_layers(limits, &Properties::new()),
                [_, ..] => limits.reads_properties() || self.options.layers.is_some(),
            };
            found.judges =
                by_properties || limits.has_min_size() || !self.options.filters.is_empty();
        }
        for first in rows.clone().step_by(LANES * WORD) {
            let rows = first..rows.end.min(first.saturating_add(LANES * WORD));
            let words = dispatch!(self.options.level, simd => self.load(simd, rows, chunk));
            let mut rest = &mut *found;
            for views in views.chunk_by(View::shares_sphere) {
                let found = rest.split_off_mut(..views.len()).expect("each view has its own");
                match views[0].sphere {
                    _ if found.iter().all(|found| found.sits_out) => {}
                    Some(sphere) => self.sift_near(chunk, (first, words), sphere, views, found),
                    None => self.sift(chunk, (first, words), &views[0], &mut found[0]),
                }
            }
        }
        let mut rest = &mut *found;
        for views in views.chunk_by(View::shares_sphere) {
            let found = rest.split_off_mut(..views.len()).expect("each view has its own");
            if let Some(mut near) = found[0].near.take() {
                self.flush(&mut near, views, found);
                found[0].near = Some(near);
            }
        }
        for (found, view) in found.iter_mut().zip(views) {
            self.settle(view, found, &mut chunk.blocks[0]);
        }
    }

    /// Turns `rows` into balls, and returns the words that they fill, as bits.
    #[inline(always)]
    fn load<S: Simd>(self, simd: S, rows: Range<usize>, chunk: &mut Chunk) -> u32 {
        let (Self { stream, properties, .. }, kind) = (self, self.stream.kind());
        let block_of = |first: usize| first..first.saturating_add(LANES).min(rows.end);
        let [current, next] = &mut chunk.blocks;
        let (mut current, mut next) = (current, next);
        stream.load(block_of(rows.start), current);
        chunk.bounds = EMPTY_BOUNDS;
        for (index, (word, first)) in
            chunk.words.iter_mut().zip(rows.clone().step_by(WORD)).enumerate()
        {
            let len = WORD.min(rows.end - first);
            for (block, ids) in word.ids.as_chunks_mut().0.iter_mut().enumerate() {
                if (block + 1) * LANES < rows.end - first {
                    stream.load(block_of(first + (block + 1) * LANES), next);
                }
                let lanes = (u64::MAX >> (WORD - len) >> (block * LANES)) as u32 & 0xffff;
                word.balls.set(simd, block, kind, &current.fields, lanes);
                (*ids, current, next) = (current.ids, next, current);
            }
            for (lane, properties) in properties.iter().skip(first).take(len).enumerate() {
                if properties.hidden {
                    word.balls.hide(lane);
                } else if properties.never_culled {
                    word.balls.spare(lane);
                }
            }
            set_lane_aabb(&mut chunk.bounds, index, &word.balls.enclose(simd));
        }
        (1 << rows.len().div_ceil(WORD)) - 1
    }

    /// Lists what a view without a sphere may see in the `words` of a chunk from the row `first`
    /// on.
    fn sift(self, chunk: &Chunk, (first, words): (usize, u32), view: &View, found: &mut Found) {
        dispatch!(self.options.level, simd => {
            let (touched, planes) = found.planes.split(simd, &chunk.bounds);
            for index in set_bits(touched & words).map(|index| index % LANES) {
                let word = &chunk.words[index];
                let row = |lane| (first + index * WORD + lane) as u32;
                let tested = found.planes.test(simd, &word.balls, planes[index]);
                self.list(simd, word, tested, row, view, found);
            }
        });
    }

    /// The same for `views` that share a `sphere`.
    fn sift_near(
        self,
        chunk: &Chunk,
        (first, words): (usize, u32),
        sphere: Sphere,
        views: &[View],
        found: &mut [Found],
    ) {
        let new = || Box::new(Near { word: Word::zeroed(), rows: [0; WORD], len: 0 });
        let mut near = found[0].near.take().unwrap_or_else(new);
        // An invalid sphere sees only what is never culled, and that is near any other.
        let valid = Some(&sphere).filter(|sphere| sphere.is_valid());
        let sphere = valid.copied().unwrap_or(Sphere::zeroed());
        dispatch!(self.options.level, simd => {
            let reach = Floats::splat(simd, sphere.radius);
            let far = beyond(&chunk.bounds.as_slice().fields(simd, 0), sphere.center, reach).bits();
            for index in set_bits(words & !far).map(|index| index % LANES) {
                let word = &chunk.words[index];
                let mut rest = word.balls.near(simd, &sphere);
                while rest != 0 {
                    let block = rest.trailing_zeros() as usize / LANES;
                    let lanes = (rest >> (block * LANES)) as u32 & 0xffff;
                    rest ^= u64::from(lanes) << (block * LANES);
                    if near.len > WORD - LANES {
                        self.flush(&mut near, views, found);
                    }
                    let Near { word: Word { balls, ids }, rows, len } = &mut *near;
                    balls.take(simd, *len, (&word.balls, block), lanes, valid);
                    let [ids, rows] = [ids, rows]
                        .map(|list| list[*len..].first_chunk_mut().expect("room is kept"));
                    compress(simd, Ints::load(simd, &word.ids.as_chunks().0[block]), lanes, ids);
                    let row = first + index * WORD + block * LANES;
                    *len += expand_block(simd, lanes, row as u32, rows);
                }
            }
        });
        found[0].near = Some(near);
    }

    /// Lets each of `views` test the objects that have been gathered.
    #[inline(never)]
    fn flush(self, near: &mut Near, views: &[View], found: &mut [Found]) {
        let len = core::mem::take(&mut near.len);
        if len == 0 {
            return;
        }
        dispatch!(self.options.level, simd => for (view, found) in views.iter().zip(found) {
            let [touched, open] = found.planes.test(simd, &near.word.balls, found.planes.all);
            let tested = [touched & u64::MAX >> (WORD - len), open];
            self.list(simd, &near.word, tested, |lane| near.rows[lane], view, found);
        });
    }

    /// Lists the `touched` objects of a word, and notes the `open` ones.
    #[inline(always)]
    fn list<S: Simd>(
        self,
        simd: S,
        word: &Word,
        [mut touched, open]: [u64; 2],
        row: impl Fn(usize) -> u32,
        view: &View,
        found: &mut Found,
    ) {
        if touched == 0 || found.sits_out {
            return;
        }
        if found.judges {
            for lane in set_bits(touched) {
                touched ^=
                    u64::from(!self.admits(view, row(lane), word.ids[lane], open >> lane & 1 == 1))
                        << lane;
            }
        }
        for lane in set_bits(open & touched) {
            found.open_rows.push(row(lane));
            found
                .open_places
                .push(found.ids.len() as u32 + (touched & !(u64::MAX << lane)).count_ones());
        }
        let (room, mut count) = (found.ids.spare::<{ WORD + LANES }>(), 0);
        for (block, ids) in word.ids.as_chunks().0.iter().enumerate() {
            let room = room[count % WORD..].first_chunk_mut().expect("four blocks fit");
            count +=
                compress(simd, Ints::load(simd, ids), (touched >> (block * LANES)) as u32, room);
        }
        found.ids.advance(count);
    }

    #[inline(always)]
    fn is_on_layers(self, limits: &Limits, properties: &Properties) -> bool {
        limits.is_on_layers(properties) & self.options.admits(properties.layers)
    }

    /// Whether an object passes the filters. The caller's own are asked only about what is in view,
    /// so not yet about an object that `is_open`.
    #[inline]
    fn admits(self, View { limits, .. }: &View, row: u32, id: u32, is_open: bool) -> bool {
        const DEFAULTS: &Properties = &Properties::new();
        let properties = self.properties.get(row as usize).unwrap_or(DEFAULTS);
        let bounds = || self.stream.shape_in(row).bounds();
        self.is_on_layers(limits, properties)
            && !limits.lacks_shadow(properties)
            && !limits.is_past(&properties.levels, bounds)
            && limits.out_of_range(properties, bounds).is_none()
            && (!limits.has_min_size()
                || properties.never_culled
                || limits.too_small(&bounds()).is_none())
            && (is_open || self.options.accepts(id))
    }

    /// Tests the open objects themselves, and takes those that miss out of the list.
    fn settle(self, view: &View, found: &mut Found, block: &mut Block) {
        let Self { stream, properties, .. } = self;
        let Found { ids, open_rows, open_places, .. } = found;
        ids.keep_headroom();
        if open_rows.is_empty() {
            return;
        }
        let (cull, kind) = (Cull::new(&view.frustum), stream.kind());
        let (sight, mut misses) = (Sight::new(&cull, view.sphere, view.limits), 0);
        let mut batches = open_rows.chunks(LANES).zip((0..).step_by(LANES)).peekable();
        while let Some((rows, first)) = batches.next() {
            stream.pick(rows, batches.peek().map_or(&[], |next| next.0), block);
            let (lanes, shape) = ((1 << rows.len()) - 1, |lane: usize| stream.shape_in(rows[lane]));
            let hits = dispatch!(self.options.level, simd => {
                sight.holds(simd, kind, &block.fields, lanes, shape)
            });
            for (lane, &row) in rows.iter().enumerate() {
                let (place, is_spared) = (
                    open_places[first + lane],
                    properties.get(row as usize).is_some_and(|it| it.never_culled),
                );
                let is_hit = (hits >> lane & 1 == 1) | is_spared;
                let is_seen = is_hit
                    & (self.options.filters.is_empty()
                        || is_hit && self.options.accepts(ids[place as usize]));
                open_places[misses] = place;
                misses += usize::from(!is_seen);
            }
        }
        let ends =
            open_places[..misses].iter().skip(1).map(|&place| place as usize).chain([ids.len()]);
        for (gone, (&place, end)) in open_places[..misses].iter().zip(ends).enumerate() {
            ids.copy_within(place as usize + 1..end, place as usize - gone);
        }
        ids.truncate(ids.len() - misses);
        open_rows.reset();
        open_places.reset();
    }
}
