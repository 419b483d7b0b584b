//! The numbers in a glTF accessor.
//!
//! The `gltf` crate's readers need its strict document, and panic on a count of zero or a wrong
//! type. Here every range is checked first, and elements are decoded one by one, so that no count
//! decides an allocation.

use std::array::from_fn;
use std::cmp::Ordering;

use cullet::Aabb;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Value};

use super::buffers::Buffers;
use super::document::get;
use super::fault::{Budget, Fault};

/// The box that a `VEC3` accessor's `min` and `max` give, which needs no buffer.
pub fn stated_box(accessor: &Accessor) -> Option<Aabb> {
    // Under KHR_mesh_quantization, `min` and `max` are the stored integers.
    let decode = |stored: f64| match accessor.component_type {
        Valid(GenericComponentType(component)) if accessor.normalized => {
            normalize(component, stored) as f32
        }
        _ => stored as f32,
    };
    let corner = |numbers: &Option<Value>| {
        let [x, y, z] = numbers.as_ref()?.as_array()?.as_slice() else { return None };
        Some([x.as_f64()?, y.as_f64()?, z.as_f64()?].map(decode))
    };
    Some(Aabb::new(corner(&accessor.min)?, corner(&accessor.max)?))
}

/// Whether the file stores any of the elements. If not, they are zeros or an extension has them.
pub fn is_stored(accessor: &Accessor) -> bool {
    accessor.buffer_view.is_some() || accessor.sparse.is_some()
}

/// An accessor's elements, of `N` components each.
pub struct Elements<'a, const N: usize> {
    pub count: u64,
    base: Option<Run<'a, N>>,
    /// The indices and values of the elements that replace the base's.
    sparse: Option<(Run<'a, 1>, Run<'a, N>)>,
}

impl<'a, const N: usize> Elements<'a, N> {
    const TYPE: (Type, &'static str) = match N {
        1 => (Type::Scalar, "SCALAR"),
        3 => (Type::Vec3, "VEC3"),
        4 => (Type::Vec4, "VEC4"),
        16 => (Type::Mat4, "MAT4"),
        _ => panic!("no other type is read"),
    };

    /// Charges `budget` for all the elements.
    pub fn open(
        buffers: &'a Buffers,
        index: Index<Accessor>,
        budget: &Budget,
    ) -> Result<Self, Fault> {
        Self::open_some(buffers, index, u64::MAX, budget)
    }

    /// Charges `budget` for no more elements than are `wanted`, and for checking the sparse ones.
    pub fn open_some(
        buffers: &'a Buffers,
        index: Index<Accessor>,
        wanted: u64,
        budget: &Budget,
    ) -> Result<Self, Fault> {
        let accessor = get(&buffers.document.accessors, index, "accessor")?;
        let bad = |what: &str| Fault::malformed(format!("accessor {index} {what}"));
        let Valid(GenericComponentType(component)) = accessor.component_type else {
            return Err(bad("has an unknown component type"));
        };
        if accessor.type_ != Valid(Self::TYPE.0) {
            return Err(bad(&format!("must be a {}", Self::TYPE.1)));
        }
        let (count, normalized) = (accessor.count.0, accessor.normalized);
        let format = Format { component, normalized };

        let mut elements = Self { count, base: None, sparse: None };
        if let Some(view) = accessor.buffer_view {
            let offset = accessor.byte_offset.unwrap_or_default().0;
            let run = Run::new(buffers.view(view)?, offset, count, format);
            elements.base = Some(run.map_err(bad)?);
        }
        if let Some(Sparse { count, indices, values, .. }) = &accessor.sparse {
            let Valid(IndexComponentType(component)) = indices.component_type else {
                return Err(bad("has sparse indices of an unknown type"));
            };
            let packed = |view| buffers.view(view).map(|(bytes, _)| (bytes, None));
            let (at, with) = (packed(indices.buffer_view)?, packed(values.buffer_view)?);
            let index_format = Format { component, normalized: false };
            elements.sparse = Some((
                Run::new(at, indices.byte_offset.0, count.0, index_format).map_err(bad)?,
                Run::new(with, values.byte_offset.0, count.0, format).map_err(bad)?,
            ));
        }
        budget.spend(count.min(wanted))?;
        if let Some((indices, _)) = &elements.sparse {
            budget.spend(indices.count as u64)?;
            let all = (0..indices.count).map(|i| indices.get(i)[0]).chain([count as f64]);
            if !all.is_sorted_by(|a, b| a < b) {
                return Err(bad("has sparse indices that are out of order or past its count"));
            }
        }
        Ok(elements)
    }

    /// The count, if it may decide an allocation: the file has a byte or more for each element.
    pub fn backed_count(&self) -> Result<usize, Fault> {
        let bytes = |run: &Run<N>| run.count * run.stride;
        let stored = self.base.as_ref().or(self.sparse.as_ref().map(|(_, values)| values));
        if self.count > stored.map_or(0, bytes) as u64 {
            return Err(Fault::OutOfReach("an accessor is far longer than its data".into()));
        }
        Ok(self.count as usize)
    }

    /// The element at `index`, which is below `count`.
    pub fn get(&self, index: usize) -> [f64; N] {
        if let Some((indices, values)) = &self.sparse
            && let Some(place) = indices.find(index as f64)
        {
            return values.get(place);
        }
        self.base.as_ref().map_or([0.0; N], |base| base.get(index))
    }
}

#[derive(Clone, Copy)]
struct Format {
    component: ComponentType,
    normalized: bool,
}

/// Evenly spaced elements, all of which lie within `bytes`.
struct Run<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
    format: Format,
}

impl<'a, const N: usize> Run<'a, N> {
    fn new(
        (view, stride): (&'a [u8], Option<usize>),
        offset: u64,
        count: u64,
        format: Format,
    ) -> Result<Self, &'static str> {
        let size = N * format.component.size();
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err("has elements that are longer than its stride");
        }
        let span =
            u128::from(count).checked_sub(1).map_or(0, |n| n * stride as u128 + size as u128);
        if u128::from(offset) + span > view.len() as u128 {
            return Err("has more elements than its buffer view holds");
        }
        Ok(Self { bytes: &view[offset as usize..], stride, count: count as usize, format })
    }

    fn get(&self, index: usize) -> [f64; N] {
        let Format { component, normalized } = self.format;
        from_fn(|k| {
            let b = &self.bytes[index * self.stride + k * component.size()..];
            let stored = match component {
                ComponentType::I8 => f64::from(b[0] as i8),
                ComponentType::U8 => f64::from(b[0]),
                ComponentType::I16 => f64::from(i16::from_le_bytes([b[0], b[1]])),
                ComponentType::U16 => f64::from(u16::from_le_bytes([b[0], b[1]])),
                ComponentType::U32 => f64::from(u32::from_le_bytes([b[0], b[1], b[2], b[3]])),
                ComponentType::F32 => f64::from(f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
            };
            if normalized { normalize(component, stored) } else { stored }
        })
    }
}

impl Run<'_, 1> {
    /// The place of `value` among elements that ascend.
    fn find(&self, value: f64) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match self.get(middle)[0].total_cmp(&value) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }
}

fn normalize(component: ComponentType, stored: f64) -> f64 {
    let full_scale = match component {
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32767.0,
        ComponentType::U16 => 65535.0,
        ComponentType::U32 | ComponentType::F32 => return stored,
    };
    (stored / full_scale).max(-1.0)
}
