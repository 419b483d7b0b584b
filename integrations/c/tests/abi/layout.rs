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
        CulletBits, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletBytes, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletCasts, 104 {
            size: 0..8, flags: 8..12, shapes: 16..72, direction: 72..88, t_max: 88..104
        }
        CulletChange, 200 {
            size: 0..8, action: 8..12, count: 16..24, ids: 24..40, shapes: 40..96, layers: 96..112,
            flags: 112..128, range: 128..144, anchor: 144..160, levels: 160..176, corners: 176..192,
            corner_count: 192..200
        }
        CulletClosest, 28 { distance: 0..4, a: 4..16, b: 16..28 }
        CulletContact, 20 { point: 0..12, depth: 12..16, id: 16..20 }
        CulletDraw, 24 { key: 0..8, level: 8..12, offset: 12..16, count: 16..20, reserved: 20..24 }
        CulletDraws, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletField, 16 { data: 0..8, stride: 8..16 }
        CulletFrustum, 48 {
            size: 0..8, matrix: 8..16, depth: 16..20, flags: 20..24, planes: 24..32,
            plane_count: 32..40, offset: 40..48
        }
        CulletGeometryEdit, 56 {
            size: 0..8, action: 8..12, first: 12..20, extent: 20..28, values: 32..48, count: 48..56
        }
        CulletGeometryInfo, 48 {
            kind: 0..4, triangles: 4..8, samples: 8..16, spacing: 16..24, bounds: 24..48
        }
        CulletHit, 8 { id: 0..4, t: 4..8 }
        CulletHits, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletIds, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletLevels, 40 { measure: 0..4, count: 4..8, ends: 8..40 }
        CulletManifold, 108 {
            ids: 0..8, normal: 8..20, count: 20..24, triangle: 24..28, contacts: 28..108
        }
        CulletManifolds, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletMesh, 72 {
            size: 0..8, flags: 8..12, vertices: 16..32, vertex_count: 32..40, triangles: 40..56,
            triangle_count: 56..64, scheduler: 64..72
        }
        CulletPair, 8 { a: 0..4, b: 4..8 }
        CulletPairOptions, 64 {
            size: 0..8, flags: 8..12, within: 12..16, limit: 16..24, separate: 24..32,
            filter: 32..40, user: 40..48, filter_version: 48..56, scheduler: 56..64
        }
        CulletPairSearch, 48 {
            size: 0..8, scene: 8..16, store: 16..24, other_scene: 24..32, other_store: 32..40,
            scratch: 40..48
        }
        CulletPairs, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletPlane, 16 { normal: 0..12, distance: 12..16 }
        CulletPoints, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletProperties, 80 {
            layers: 0..8, exists: 8..12, flags: 12..16, range: 16..24, has_anchor: 24..28,
            anchor: 28..40, levels: 40..80
        }
        CulletQuery, 112 {
            size: 0..8, scene: 8..16, store: 16..24, scratch: 24..32, flags: 32..36, layers: 40..48,
            filter: 48..56, refine: 56..64, user: 64..72, refine_distance: 72..80, geometry: 80..88,
            triangle_layers: 88..96, triangle_filter: 96..104, scheduler: 104..112
        }
        CulletRay, 28 { origin: 0..12, direction: 12..24, t_max: 24..28 }
        CulletReason, 32 {
            code: 0..4, plane_index: 4..8, plane: 8..24, value: 24..28, min_size: 28..32
        }
        CulletScheduler, 16 { schedule: 0..8, user: 8..16 }
        CulletSettings, 128 {
            size: 0..8, shape: 8..64, up: 64..72, slope: 72..80, step: 80..88, tread: 88..96,
            snap: 96..104, skin: 104..112, carry: 112..120, one_way: 120..128
        }
        CulletShape, 76 { kind: 0..4, numbers: 4..76 }
        CulletShapes, 56 { kind: 0..4, fields: 8..56 }
        CulletStance, 48 { position: 0..12, is_grounded: 12..16, ground: 16..48 }
        CulletSteps, 56 { size: 0..8, characters: 8..24, controllers: 24..40, wanted: 40..56 }
        CulletStride, 544 {
            stance: 0..48, shape: 48..124, moved: 124..136, carried: 136..148, turned: 148..152,
            crushed: 152..156, touch_count: 156..160, touches: 160..544
        }
        CulletSun, 72 {
            size: 0..8, direction: 8..20, depth: 20..24, resolution: 24..28, camera: 32..40,
            splits: 40..48, split_count: 48..56, casters: 56..64, shift: 64..72
        }
        CulletSurfaceHit, 52 {
            id: 0..4, t: 4..8, point: 8..20, normal: 20..32, triangle: 32..36, weights: 36..48,
            is_front: 48..52
        }
        CulletSurfaceHits, 24 { data: 0..8, capacity: 8..16, count: 16..24 }
        CulletTouch, 32 { id: 0..4, point: 4..16, normal: 16..28, triangle: 28..32 }
        CulletVelocity, 36 { linear: 0..12, angular: 12..24, pivot: 24..36 }
        CulletView, 152 {
            size: 0..8, kind: 8..12, flags: 12..16, frustum: 16..24, sphere: 24..32,
            direction: 32..44, half_angle: 44..48, face: 48..52, min_size: 52..56,
            min_angle: 56..60, origin: 64..72, order_from: 72..80, layers: 80..88,
            focal_length: 88..92, magnification: 92..96, hysteresis: 96..100, cascade: 100..104,
            sun: 104..112, receivers: 112..128, receiver_count: 128..136,
            occlusion_camera: 136..144, history_key: 144..152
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
        LIST_CURRENT=0 LIST_BEGAN=1 LIST_ENDED=2
        FRONT_FACES=8 CROSSINGS=16 CAPSULES=8 TRIANGLES=9 CYLINDERS=10 AFFINE_GEOMETRIES=11
        MATRIX_GEOMETRIES=12 POSED_GEOMETRIES=13 MIXED=14 GEOMETRY_HULL=1 GEOMETRY_MESH=2
        GEOMETRY_HEIGHT_FIELD=3 SHORT_INDICES=32 EDIT_VERTICES=1 EDIT_TRIANGLE_LAYERS=2
        EDIT_HEIGHTS=3 EDIT_OPEN_HOLES=4 EDIT_CLOSE_HOLES=5 EDIT_CELL_LAYERS=6 OBJECT_OCCLUDES=8
        OBJECT_NO_SHADOW=16 LEVELS_BY_DISTANCE=0 LEVELS_BY_SIZE=1 CHANGE_OCCLUDERS=5
        CHANGE_POLYGON_OCCLUDERS=6 CHANGE_REMOVE_OCCLUDERS=7 CHANGE_DETACH=8 SCENE_OBJECTS=0
        SCENE_CHUNKS=1 NO_TRIANGLE=4294967295 VIEW_CASCADE=3 VIEW_RECEIVERS=4 VIEW_OCCLUSION=2
        VIEW_LEVELS=4 VIEW_CASTERS_ONLY=8 VIEW_NON_CASTERS=16 REASON_KEPT=0 REASON_ABSENT=1
        REASON_INVALID=2 REASON_HIDDEN=3 REASON_LAYERS=4 REASON_NO_SHADOW=5
        REASON_PAST_LAST_LEVEL=6 REASON_RANGE=7 REASON_PLANE=8 REASON_SPHERE=9 REASON_SIZE=10
        REASON_OCCLUDED=11 ERROR_DAMAGED=8";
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
