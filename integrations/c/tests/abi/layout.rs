//! What compiled programs rely on, on 64-bit targets. Nothing here may change. A struct that begins
//! with its size may gain fields after its last byte.

use std::mem::{offset_of, zeroed};

use cullet_c::*;

const HEADER: &str = include_str!("../../include/cullet.h");

/// Checks each struct's size and the bytes of each of its fields, and returns the structs' names.
macro_rules! pin {
    ($($Struct:ident, $size:literal { $($field:ident: $bytes:expr),+ })+) => {
        [$({
            let name = stringify!($Struct);
            assert_eq!(size_of::<$Struct>(), $size, "{name}");
            // The pattern must name every field, also one that was put into padding.
            // SAFETY: it holds numbers, raw pointers and optional functions, which may be zero.
            let $Struct { $($field),+ } = unsafe { zeroed() };
            $(
                let start = offset_of!($Struct, $field);
                let bytes = start..start + size_of_val(&$field);
                assert_eq!(bytes, $bytes, "{name}.{}", stringify!($field));
            )+
            name
        }),+]
    };
}

#[test]
fn every_struct_keeps_its_size_and_offsets() {
    let pinned = pin! {
        CulletCasts, 104 {
            size: 0..8, flags: 8..12, shapes: 16..72, direction: 72..88, t_max: 88..104
        }
        CulletChange, 160 {
            size: 0..8, action: 8..12, count: 16..24, ids: 24..40, shapes: 40..96,
            layers: 96..112, flags: 112..128, range: 128..144, anchor: 144..160
        }
        CulletField, 16 { data: 0..8, stride: 8..16 }
        CulletFrustum, 40 {
            size: 0..8, matrix: 8..16, depth: 16..20, flags: 20..24, planes: 24..32,
            plane_count: 32..40
        }
        CulletHit, 8 { id: 0..4, t: 4..8 }
        CulletHits, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletIds, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletPair, 8 { a: 0..4, b: 4..8 }
        CulletPairOptions, 56 {
            size: 0..8, flags: 8..12, within: 12..16, limit: 16..24, separate: 24..32,
            filter: 32..40, user: 40..48, filter_version: 48..56
        }
        CulletPairs, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletPlane, 16 { normal: 0..12, distance: 12..16 }
        CulletQuery, 80 {
            size: 0..8, scene: 8..16, store: 16..24, scratch: 24..32, flags: 32..36,
            layers: 40..48, filter: 48..56, refine: 56..64, user: 64..72, refine_distance: 72..80
        }
        CulletRay, 28 { origin: 0..12, direction: 12..24, t_max: 24..28 }
        CulletShapes, 56 { kind: 0..4, fields: 8..56 }
        CulletView, 88 {
            size: 0..8, kind: 8..12, flags: 12..16, frustum: 16..24, sphere: 24..32,
            direction: 32..44, half_angle: 44..48, face: 48..52, min_size: 52..56,
            min_angle: 56..60, origin: 64..72, order_from: 72..80, layers: 80..88
        }
    };
    let name = |line: &'static str| line.strip_prefix("typedef struct ")?.strip_suffix(" {");
    let mut declared: Vec<_> = HEADER.lines().filter_map(name).collect();
    declared.sort_unstable();
    assert_eq!(declared, pinned);
}

#[test]
fn every_constant_keeps_its_value() {
    let pinned = "
        OK=0 ERROR_NULL=1 ERROR_STRIDE=2 ERROR_TOO_MANY=3 ERROR_SHORT_BUFFER=4 ERROR_INVALID=5
        ERROR_UNSUPPORTED=6 ERROR_INTERNAL=7
        PARALLEL=1 SORTED=2 REFRESH=4
        POINTS=1 SPHERES=2 AABBS=3 CENTERED_AABBS=4 OBBS=5 AFFINE_BOXES=6 MATRIX_BOXES=7
        DEPTH_ZERO_TO_ONE=0 DEPTH_NEG_ONE_TO_ONE=1 DEPTH_ONE_TO_ZERO=2 DEPTH_ONE_TO_NEG_ONE=3
        FRUSTUM_NO_NEAR=1 FRUSTUM_NO_FAR=2
        CHANGE_SET=1 CHANGE_PROPERTIES=2 CHANGE_REMOVE=3 CHANGE_CLEAR=4
        OBJECT_STATIC=1 OBJECT_HIDDEN=2 OBJECT_NEVER_CULLED=4
        CAST_SLIDING=1
        VIEW_VOLUME=0 VIEW_SPOT_LIGHT=1 VIEW_CUBE_FACE=2 VIEW_HISTORY=1
        LIST_CURRENT=0 LIST_BEGAN=1 LIST_ENDED=2";
    let mut pinned: Vec<_> = pinned.split_whitespace().filter_map(|c| c.split_once('=')).collect();
    let mut defined: Vec<_> = HEADER
        .lines()
        .filter_map(|line| line.strip_prefix("#define CULLET_")?.split_once(' '))
        .filter(|(name, _)| *name != "ABI_VERSION" && !name.contains('('))
        .collect();
    pinned.sort_unstable();
    defined.sort_unstable();
    assert_eq!(defined, pinned);
}
