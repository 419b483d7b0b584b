//! Shapes and occluders as bytes. What they share is written where it is first used.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::{Pod, cast};

use super::float::narrow;
use super::{Hull, Occluder, Shape, Solid};
use crate::error::Error;
use crate::mesh::{HeightField, Mesh};
use crate::saved::{Reader, Wire, Writer, check};

pub(crate) const BOX: u8 = 0;
const SPHERE: u8 = 1;
const OBB: u8 = 2;
const CAPSULE: u8 = 3;
const TRIANGLE: u8 = 4;
const CYLINDER: u8 = 5;
const HULL: u8 = 6;
const MESH: u8 = 7;
const HEIGHT_FIELD: u8 = 8;
const POLYGON: u8 = 9;

/// The hulls, meshes and height fields that have been written.
#[derive(Default)]
pub(crate) struct Written([Numbers; 3]);

/// Equal geometry has one number whether or not it is shared, so the bytes of two peers agree even
/// if one of them has loaded its own.
#[derive(Default)]
struct Numbers {
    count: u32,
    by_address: BTreeMap<usize, u32>,
    /// With where the bytes of each are.
    by_digest: BTreeMap<u64, Vec<(u32, Range<usize>)>>,
}

impl Numbers {
    /// Writes the number of what is at `address`, and the thing itself if it is new.
    fn refer(
        &mut self,
        writer: &mut Writer,
        address: usize,
        digest: u64,
        write: &dyn Fn(&mut Writer),
    ) {
        if let Some(&number) = self.by_address.get(&address) {
            return writer.put(number);
        }
        let start = writer.bytes().len();
        writer.put(self.count);
        write(writer);
        let (bytes, alike) = (writer.bytes(), self.by_digest.entry(digest).or_default());
        let own = start + u32::SIZE..bytes.len();
        let twin = alike.iter().find(|other| bytes[other.1.clone()] == bytes[own.clone()]);
        let number = twin.map_or(self.count, |twin| twin.0);
        if twin.is_some() {
            writer.truncate(start);
            writer.put(number);
        } else {
            alike.push((number, own));
            self.count += 1;
        }
        self.by_address.insert(address, number);
    }
}

impl Written {
    #[inline]
    pub fn shape(&mut self, writer: &mut Writer, shape: &Shape) {
        let kind = match shape {
            Shape::Aabb(_) => BOX,
            Shape::Sphere(_) => SPHERE,
            Shape::Obb(_) => OBB,
            Shape::Capsule(_) => CAPSULE,
            Shape::Triangle(_) => TRIANGLE,
            Shape::Cylinder(_) => CYLINDER,
            Shape::Hull(_) => HULL,
            Shape::Mesh(placed) if placed.mesh().is_some() => MESH,
            Shape::Mesh(_) => HEIGHT_FIELD,
        };
        writer.put(kind);
        let (words, digest) = shape.bits();
        words.iter().for_each(|&word| writer.put(word));
        let mut refer = |address, write: &dyn Fn(&mut Writer)| {
            self.0[usize::from(kind - HULL)].refer(writer, address, digest, write);
        };
        let (hull, geometry) = shape.shared();
        hull.inspect(|hull| refer(hull.address(), &|writer| hull.write(writer)));
        geometry.inspect(|&it| refer((&raw const *it).addr(), &|writer| it.write(writer)));
    }

    pub fn occluder(&mut self, writer: &mut Writer, occluder: &Occluder) {
        match &occluder.0 {
            Solid::Shape(shape) => self.shape(writer, shape),
            Solid::Polygon(polygon) => {
                writer.put(POLYGON);
                writer.list(polygon.corners.iter().map(|&corner| narrow(corner)));
            }
        }
    }
}

/// The hulls, meshes and height fields that have been read.
#[derive(Default)]
pub(crate) struct Loaded {
    hulls: Vec<Hull>,
    meshes: Vec<Mesh>,
    fields: Vec<HeightField>,
}

impl Loaded {
    pub fn shape(&mut self, reader: &mut Reader) -> Result<Shape, Error> {
        fn numbers<T: Pod, const N: usize>(reader: &mut Reader) -> Result<T, Error> {
            reader.get::<[u32; N]>().map(cast)
        }
        let kind: u8 = reader.get()?;
        let transform =
            if (HULL..=HEIGHT_FIELD).contains(&kind) { reader.get()? } else { [0.0; _] };
        Ok(match kind {
            BOX => Shape::Aabb(numbers::<_, 6>(reader)?),
            SPHERE => Shape::Sphere(numbers::<_, 4>(reader)?),
            OBB => Shape::Obb(numbers::<_, 18>(reader)?),
            CAPSULE => Shape::Capsule(numbers::<_, 7>(reader)?),
            TRIANGLE => Shape::Triangle(numbers::<_, 9>(reader)?),
            CYLINDER => Shape::Cylinder(numbers::<_, 8>(reader)?),
            HULL => shared(&mut self.hulls, reader, Hull::read)?.placed(&transform).into(),
            MESH => shared(&mut self.meshes, reader, Mesh::read)?.placed(&transform).into(),
            HEIGHT_FIELD => {
                shared(&mut self.fields, reader, HeightField::read)?.placed(&transform).into()
            }
            _ => return Err(Error::Damaged("a shape is of no known kind")),
        })
    }

    pub fn occluder(&mut self, reader: &mut Reader) -> Result<Occluder, Error> {
        let mut polygon = *reader;
        if polygon.get::<u8>()? != POLYGON {
            return self.shape(reader).map(Occluder::from);
        }
        let corners: Vec<[f32; 3]> = polygon.list()?;
        *reader = polygon;
        Occluder::polygon(corners).or(Err(Error::Damaged("an occluder is no convex polygon")))
    }
}

/// The one of `all` that is referred to, which is read first if it is new.
fn shared<'a, T>(
    all: &'a mut Vec<T>,
    reader: &mut Reader,
    read: fn(&mut Reader) -> Result<T, Error>,
) -> Result<&'a T, Error> {
    let number = reader.get::<u32>()? as usize;
    check(number <= all.len(), "a shape refers to geometry that is not there")?;
    if number == all.len() {
        all.push(read(reader)?);
    }
    Ok(&all[number])
}
