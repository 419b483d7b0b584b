//! The kinds of world that a model makes.

use std::convert::identity;

use super::common::Form;

/// Where in their world objects lie, and how large they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Even,
    /// Specks along a diagonal.
    Slanted,
    /// Specks on a plane.
    Flat,
    /// Specks that come in the order of their places.
    Sorted,
    /// Half of them in one spot, and the others close by.
    Piled,
    /// Specks, and a few that are larger than the world.
    Giants,
}

impl Layout {
    pub const ALL: [Self; 6] =
        [Self::Even, Self::Slanted, Self::Flat, Self::Sorted, Self::Piled, Self::Giants];

    /// The size of most objects, as a share of that in an even layout.
    pub fn grain(self) -> f32 {
        match self {
            Self::Even => 1.0,
            Self::Flat | Self::Giants => 0.2,
            Self::Slanted | Self::Sorted | Self::Piled => 0.01,
        }
    }
}

/// What a model's edits draw from. A scene stores nothing for what it does not use, so each of
/// these takes paths of its own.
#[derive(Clone, Copy, Debug)]
pub struct Mix {
    pub forms: &'static [Form],
    /// Some shapes are invalid, infinite or made of arbitrary bits.
    pub nasty: bool,
    pub layers: bool,
    /// Flags, ranges and anchors.
    pub flags: bool,
    /// Some ranges end at arbitrary bits, such as a NaN.
    pub nasty_ranges: bool,
    /// Every shape is large enough to touch others. Otherwise most are small.
    pub crowded: bool,
    /// Of a mix that is not crowded.
    pub layout: Layout,
    /// Turns the numbers from zero into ids.
    pub ids: fn(u32) -> u32,
}

/// Ids of which some are far apart.
pub fn sparse(index: u32) -> u32 {
    match index % 4 {
        1 => u32::MAX - index / 4,
        2 => index.wrapping_mul(0x9e37_79b1),
        3 => index * 5,
        _ => index,
    }
}

impl Mix {
    pub const BOXES: Self = Self {
        forms: &[Form::Aabb],
        nasty: false,
        layers: false,
        flags: false,
        nasty_ranges: false,
        crowded: false,
        layout: Layout::Even,
        ids: identity,
    };

    pub const ALL: Self = Self {
        forms: &Form::ALL,
        nasty: true,
        layers: true,
        flags: true,
        ids: sparse,
        ..Self::BOXES
    };

    pub const CROWDED_BOXES: Self = Self { crowded: true, ..Self::BOXES };

    /// Its ids leave gaps, but are low enough for a bitset.
    pub const CROWD: Self =
        Self { nasty_ranges: true, crowded: true, ids: |index| index * 3, ..Self::ALL };

    /// Any 32 seeds in a row give each switch with and without every other.
    pub fn numbered(seed: u64) -> Self {
        let has = |bit: u32| seed >> bit & 1 == 1;
        let forms = if has(0) { &Form::ALL[..] } else { &[Form::Aabb] };
        let ids = if has(4) { sparse } else { identity };
        Self { forms, nasty: has(1), layers: has(2), flags: has(3), ids, ..Self::BOXES }
    }
}
