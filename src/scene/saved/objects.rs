//! One object as bytes.

use crate::bvh::{Node, Slot};
use crate::error::Error;
use crate::kernel::set_lane_aabb;
use crate::saved::{Reader, Writer, check};
use crate::scene::remainders::{EXACT, Remainder};
use crate::scene::{Levels, Object, Objects, Properties};
use crate::shape::saved::{BOX, Loaded, Written};

/// An id, what follows its shape, and a sphere.
pub(super) const LEAST_BYTES: usize = 4 + 1 + 17;

/// A flag for each point that has a remainder, and then this one.
const HAS_PROPERTIES: u8 = 1 << EXACT.len();

#[inline]
pub(super) fn write(
    writer: &mut Writer,
    written: &mut Written,
    Object { id, shape, properties }: &Object,
    remainder: &Remainder,
) {
    let inexact = (0..).zip(remainder).filter(|(_, point)| **point != [0.0; 3]);
    let has_properties = *properties != Properties::new();
    let flags = if has_properties { HAS_PROPERTIES } else { 0 };
    writer.put(*id);
    writer.put(inexact.clone().fold(flags, |flags, (bit, _)| flags | 1 << bit));
    written.shape(writer, shape);
    inexact.for_each(|(_, point)| writer.put(point.map(|value| value + 0.0)));
    if has_properties {
        write_properties(writer, properties);
    }
}

fn write_properties(writer: &mut Writer, properties: &Properties) {
    let Properties {
        layers,
        is_static,
        hidden,
        never_culled,
        range,
        anchor,
        levels,
        occludes,
        casts_shadow,
    } = *properties;
    let (has_anchor, is_by_size) = (anchor.is_some(), levels.is_by_size());
    let flags = [is_static, hidden, never_culled, occludes, casts_shadow, has_anchor, is_by_size];
    writer.put(layers);
    writer.put(flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag)));
    writer.put(range);
    anchor.inspect(|anchor| writer.put(*anchor));
    writer.put(levels.ends().count() as u8);
    levels.ends().for_each(|end| writer.put(end));
}

fn read_properties(reader: &mut Reader) -> Result<Properties, Error> {
    const WHY: &str = "an object's properties make no sense";
    let (layers, flags, range): (_, u8, _) = (reader.get()?, reader.get()?, reader.get()?);
    let [is_static, hidden, never_culled, occludes, casts_shadow, has_anchor, is_by_size, other] =
        core::array::from_fn(|bit| flags >> bit & 1 == 1);
    check(!other, WHY)?;
    let anchor = has_anchor.then(|| reader.get()).transpose()?;
    let (mut ends, count) = ([0.0; Levels::MAX], reader.get::<u8>()?);
    let ends = ends.get_mut(..count.into()).ok_or(Error::Damaged(WHY))?;
    for end in &mut *ends {
        *end = reader.get()?;
    }
    let levels = if is_by_size { Levels::by_size(ends) } else { Levels::by_distance(ends) };
    let levels = levels.or(Err(Error::Damaged(WHY)))?;
    Ok(Properties {
        layers,
        is_static,
        hidden,
        never_culled,
        range,
        anchor,
        levels,
        occludes,
        casts_shadow,
    })
}

/// The objects that are yet to be read.
pub(super) struct Source<'a> {
    pub reader: Reader<'a>,
    pub loaded: Loaded,
    pub left: usize,
}

impl Source<'_> {
    fn take(&mut self, count: usize) -> Result<(), Error> {
        check(count <= self.left, "the scene's index has more objects than it")?;
        self.left -= count;
        Ok(())
    }

    pub fn next(&mut self) -> Result<(Object, Remainder), Error> {
        self.take(1)?;
        self.read()
    }

    fn read(&mut self) -> Result<(Object, Remainder), Error> {
        let (id, flags): (_, u8) = (self.reader.get()?, self.reader.get()?);
        check(flags < 2 * HAS_PROPERTIES, "an object has parts of no known kind")?;
        let (shape, mut remainder) = (self.loaded.shape(&mut self.reader)?, EXACT);
        for (_, point) in (0..).zip(&mut remainder).filter(|(bit, _)| flags >> bit & 1 == 1) {
            *point = self.reader.get()?;
        }
        let properties = match flags & HAS_PROPERTIES {
            0 => Properties::new(),
            _ => read_properties(&mut self.reader)?,
        };
        Ok((Object { id, shape, properties }, remainder))
    }

    /// Puts the next `len` objects into a new leaf.
    pub fn fill(
        &mut self,
        cargo: &mut Objects,
        (leaf, node): (u32, &mut Node),
        len: usize,
    ) -> Result<(), Error> {
        self.take(len)?;
        for (lane, id) in node.items[..len].iter_mut().enumerate() {
            // A plain box needs nothing but its lane.
            let mut plain = self.reader;
            if let (Ok(own), Ok([0, BOX]), Ok(aabb)) =
                (plain.get(), plain.get::<[u8; 2]>(), plain.aabb())
            {
                set_lane_aabb(&mut node.bounds, lane, &aabb);
                (*id, self.reader) = (own, plain);
                continue;
            }
            let (object, remainder) = self.read()?;
            set_lane_aabb(&mut node.bounds, lane, &object.shape.leaf_box());
            cargo.put(Slot::new(leaf, lane), &object.shape, &object.properties);
            cargo.remainders.set(Slot::new(leaf, lane), &remainder);
            *id = object.id;
        }
        Ok(())
    }
}
