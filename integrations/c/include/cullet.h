/* cullet: SIMD-batched culling and collision queries. For C99 and C++11 or later.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Errors
 *   A call that can fail returns a CulletStatus, and cullet_error_message says why. A call that
 *   is refused changes no handle and writes no output, except that a short buffer gets the count
 *   that it needs. A bad shape is no error: one with a NaN, a negative radius or min > max matches
 *   nothing. No Rust panic leaves the library. Running out of memory aborts the process.
 *
 * Pointers
 *   A pointer may be null where its comment says so, or where it points to no elements. Any other
 *   null is refused. Arrays may have any alignment; the structs of this header need their own.
 *   What cannot be checked is up to the caller: a pointer leads to as many elements as the call
 *   says, and a handle has not been freed.
 *
 * Structs
 *   Start from zeros, which are the defaults. A struct that begins with `size` may grow in later
 *   releases: set that to its sizeof, as CULLET_INIT does. The others never change. A program that
 *   was compiled with an earlier header gets the defaults for the members that it lacks.
 *
 * Ownership
 *   Each cullet_*_new returns a handle that the caller owns and passes to cullet_*_free once.
 *   Handles do not depend on each other, and can be freed in any order. Input is copied and results
 *   go to the caller's buffers, so the library keeps no pointer after a call returns.
 *
 * Memory
 *   A handle keeps its memory, so that warm calls need none. It gives some back by itself once
 *   256 calls in a row have used less than a quarter of it, and waits twice as long if that turns
 *   out too early. cullet_*_shrink_to_fit gives it back at once. For a scratch, make a new one.
 *
 * Threads
 *   A handle can move between threads. Any number of calls may share one that they take as const.
 *   A call that takes it without const must be the only one using it. So many threads can query a
 *   scene while none edits it, each with a scratch, visibility or broadphase of its own.
 *   Work stays on the calling thread unless CULLET_PARALLEL or a CulletScheduler is given. The flag
 *   starts a pool of RAYON_NUM_THREADS threads, or one for each core, which lasts as long as the
 *   process: do not unload the library afterwards.
 *
 * Callbacks
 *   A callback must return: no exception, no longjmp. It must not change or free a handle that its
 *   call is using. Under CULLET_PARALLEL or a scheduler it runs on several threads at once.
 */

#ifndef CULLET_H
#define CULLET_H

/* Generated from the Rust sources: `CULLET_BLESS=1 cargo test --test header`. */

#include <stddef.h>
#include <stdint.h>

// An initialiser for a `CulletField`: one member of each struct in `array`.
#define CULLET_FIELD(array, member) {&(array)->member, sizeof *(array)}

// An initialiser for a `CulletField`: each element of `array`.
#define CULLET_ARRAY(array) {(array), sizeof *(array)}

// An initialiser for a struct that begins with `size`: that size, and the defaults.
#ifdef __cplusplus
extern "C++" {
template <typename Struct> inline Struct cullet_init() {
    Struct value = Struct();
    value.size = sizeof value;
    return value;
}
}
#define CULLET_INIT(Struct) cullet_init<Struct>()
#else
#define CULLET_INIT(Struct) {.size = sizeof(Struct)}
#endif

// Grows with each release that adds to this header. Nothing is ever changed or taken away.
#define CULLET_ABI_VERSION 3

// Shares large work with the library's thread pool. The results and their order are the same.
#define CULLET_PARALLEL 1

// Lists ids in ascending order, and hits by `t` with ties by id. Otherwise a store lists by id,
// and a scene in an order that depends only on the edits made to it.
#define CULLET_SORTED 2

// Makes a broadphase ask its filter about every pair again, as a new `filter_version` does.
#define CULLET_REFRESH 4

// Makes a query meet only the fronts of a mesh's triangles.
#define CULLET_FRONT_FACES 8

// Makes `cullet_cast_all` and `cullet_cast_surface_all` list a mesh at every `t` at which a ray
// meets it, and not only the first. The hits are sorted. Not for sweeps.
#define CULLET_CROSSINGS 16

// Points. Fields: position `float[3]`.
#define CULLET_POINTS 1

// Spheres. Fields: centre `float[3]`, radius `float`.
#define CULLET_SPHERES 2

// Axis-aligned boxes. Fields: min `float[3]`, max `float[3]`.
#define CULLET_AABBS 3

// Axis-aligned boxes. Fields: centre `float[3]`, half size `float[3]`.
#define CULLET_CENTERED_AABBS 4

// Oriented boxes. Fields: centre `float[3]`, half size `float[3]`, and a quaternion `float[4]` in
// the order x, y, z, w.
#define CULLET_OBBS 5

// Local boxes under affine transforms. Fields: min `float[3]`, max `float[3]`, and `float[12]`:
// the x, y and z axes and the translation.
#define CULLET_AFFINE_BOXES 6

// Local boxes under matrices. Fields: min `float[3]`, max `float[3]`, and `float[16]` with the
// translation in elements 12 to 14. Elements 3, 7, 11 and 15 are ignored.
#define CULLET_MATRIX_BOXES 7

// The points near a segment. Fields: one end `float[3]`, the other `float[3]`, radius `float`.
#define CULLET_CAPSULES 8

// Triangles, which are met from both sides. Fields: three corners, each `float[3]`.
#define CULLET_TRIANGLES 9

// Cylinders. Fields: centre `float[3]`, axis `float[3]`, and `float[2]`: half height and radius.
#define CULLET_CYLINDERS 10

// Hulls, meshes and height fields under affine transforms. Fields: `const CulletGeometry *`, and
// an optional `float[12]` as for `CULLET_AFFINE_BOXES`.
#define CULLET_AFFINE_GEOMETRIES 11

// The same under matrices. Fields: `const CulletGeometry *`, and `float[16]` as for
// `CULLET_MATRIX_BOXES`.
#define CULLET_MATRIX_GEOMETRIES 12

// The same, turned and moved. Fields: `const CulletGeometry *`, position `float[3]`, and a
// quaternion as for `CULLET_OBBS`.
#define CULLET_POSED_GEOMETRIES 13

// Shapes that each have their own kind. Fields: `CulletShape`, and `const CulletGeometry *`, which
// is read only for those that need one, and is optional if none does.
#define CULLET_MIXED 14

// The convex solid around some points.
#define CULLET_GEOMETRY_HULL 1

// A surface of triangles, which has no thickness.
#define CULLET_GEOMETRY_MESH 2

// A surface whose triangles follow from a grid of heights.
#define CULLET_GEOMETRY_HEIGHT_FIELD 3

// A mesh's triangles are `uint16_t[3]`.
#define CULLET_SHORT_INDICES 32

// Moves a mesh's vertices. Values: `float[3]` for each vertex that it was built from.
#define CULLET_EDIT_VERTICES 1

// Sets the layers of a mesh's triangles, which start as 1. Values: `uint32_t` for each triangle.
#define CULLET_EDIT_TRIANGLE_LAYERS 2

// Sets a region of a height field's samples. Values: `float` for each, row by row.
#define CULLET_EDIT_HEIGHTS 3

// Takes the triangles out of a region of a height field's cells. It takes no values.
#define CULLET_EDIT_OPEN_HOLES 4

// Puts them back. It takes no values.
#define CULLET_EDIT_CLOSE_HOLES 5

// Sets the layers of a region of a height field's cells. Values: one `uint32_t` for them all.
#define CULLET_EDIT_CELL_LAYERS 6

// The depth range of Direct3D, Metal, Vulkan and WebGPU.
#define CULLET_DEPTH_ZERO_TO_ONE 0

// The depth range of OpenGL.
#define CULLET_DEPTH_NEG_ONE_TO_ONE 1

// Reversed depth.
#define CULLET_DEPTH_ONE_TO_ZERO 2

// Reversed depth in OpenGL's range.
#define CULLET_DEPTH_ONE_TO_NEG_ONE 3

// Leaves out a matrix's near plane, as a shadow cascade needs.
#define CULLET_FRUSTUM_NO_NEAR 1

// Leaves out a matrix's far plane.
#define CULLET_FRUSTUM_NO_FAR 2

// Two static objects are never paired. They can still be moved.
#define CULLET_OBJECT_STATIC 1

// No view sees the object. Other queries find it as usual.
#define CULLET_OBJECT_HIDDEN 2

// Views see the object wherever it is and however small. Layers and range still apply.
#define CULLET_OBJECT_NEVER_CULLED 4

// The object's shape is solid, and hides what is behind it from views that ask for occlusion.
#define CULLET_OBJECT_OCCLUDES 8

// The views of lights and cascades do not see the object.
#define CULLET_OBJECT_NO_SHADOW 16

// Each level shows until the object's bounds are that far from the view's origin. The ends rise.
#define CULLET_LEVELS_BY_DISTANCE 0

// Each level shows while the diagonal of the bounds is larger on the screen. The ends fall.
#define CULLET_LEVELS_BY_SIZE 1

// Adds objects, or gives those that exist new shapes of any kind. Their properties stay.
#define CULLET_CHANGE_SET 1

// Replaces all properties of objects. Those that are omitted get their defaults.
#define CULLET_CHANGE_PROPERTIES 2

// Removes objects.
#define CULLET_CHANGE_REMOVE 3

// Removes every object and chunk, and keeps the memory.
#define CULLET_CHANGE_CLEAR 4

// Makes objects hide what their `shapes` do, in place of their own. Give those in the world, where
// the objects are now, and inside what is drawn. An occluder follows an oriented box or a geometry
// through any transform, and other shapes from place to place. While its object has another kind
// or size, it hides nothing.
#define CULLET_CHANGE_OCCLUDERS 5

// The same with flat, convex polygons, which are given by `corners`.
#define CULLET_CHANGE_POLYGON_OCCLUDERS 6

// Takes away the occluders of objects.
#define CULLET_CHANGE_REMOVE_OCCLUDERS 7

// Removes the objects of the chunks whose keys are in `ids`, wherever they have moved.
#define CULLET_CHANGE_DETACH 8

// The ids of a scene's objects.
#define CULLET_SCENE_OBJECTS 0

// The keys of the chunks that are attached to a scene.
#define CULLET_SCENE_CHUNKS 1

// A sweep ignores contacts that it starts in and leaves or slides along, as a character's does on
// the floor. Not for rays. With `refine`, the callback is offered all that the sweep touches, also
// what it leaves or slides along, and so its own test must be a sliding one.
#define CULLET_CAST_SLIDING 1

// In place of a triangle's index, where no mesh was met.
#define CULLET_NO_TRIANGLE 4294967295

// Sees what touches `frustum`, `sphere`, or both where both are given.
#define CULLET_VIEW_VOLUME 0

// Sees what a spot light reaches. It needs `sphere`, `direction` and `half_angle`.
#define CULLET_VIEW_SPOT_LIGHT 1

// Sees one face of a point light's cube map. It needs `sphere` and `face`.
#define CULLET_VIEW_CUBE_FACE 2

// Sees what casts a shadow in one map of a sun. It needs `sun` and `cascade`. Unless it is given
// an `origin`, it has the camera's eye, and so chooses the camera's levels of detail.
#define CULLET_VIEW_CASCADE 3

// Sees what casts a shadow on the box around `receivers`, in light that travels along `direction`.
#define CULLET_VIEW_RECEIVERS 4

// Compares with the view at the same index in the update before: what entered and left it, and
// whether it changed.
#define CULLET_VIEW_HISTORY 1

// Also drops what is hidden behind a scene's occluders. Nothing that can be seen is lost. A volume
// that is not from a matrix needs `occlusion_camera`.
#define CULLET_VIEW_OCCLUSION 2

// Notes the level of detail of each object, for `cullet_visibility_levels` and for draws.
#define CULLET_VIEW_LEVELS 4

// Leaves out objects with `CULLET_OBJECT_NO_SHADOW`, as lights and cascades do by default.
#define CULLET_VIEW_CASTERS_ONLY 8

// Makes a light or a cascade see those objects too.
#define CULLET_VIEW_NON_CASTERS 16

// What a view sees, or the pairs that there are, as of the last update.
#define CULLET_LIST_CURRENT 0

// What entered the view in the last update, or the pairs that began.
#define CULLET_LIST_BEGAN 1

// What left the view in the last update, or the pairs that ended. Removed objects count.
#define CULLET_LIST_ENDED 2

// The view sees the object.
#define CULLET_REASON_KEPT 0

// There is no object under the id.
#define CULLET_REASON_ABSENT 1

// Its shape is bad.
#define CULLET_REASON_INVALID 2

// It has `CULLET_OBJECT_HIDDEN`.
#define CULLET_REASON_HIDDEN 3

// It is on none of the view's layers.
#define CULLET_REASON_LAYERS 4

// It casts no shadow, and the view is for those that do.
#define CULLET_REASON_NO_SHADOW 5

// It is past its last level of detail.
#define CULLET_REASON_PAST_LAST_LEVEL 6

// It is not in its range.
#define CULLET_REASON_RANGE 7

// It lies wholly behind a plane.
#define CULLET_REASON_PLANE 8

// It does not touch the view's sphere.
#define CULLET_REASON_SPHERE 9

// It is too small.
#define CULLET_REASON_SIZE 10

// It is behind occluders.
#define CULLET_REASON_OCCLUDED 11

// The pairs of a scene's objects that overlap, and those that began and ended.
typedef struct CulletBroadphase CulletBroadphase;

// Where a player or a creature is, and what it stands on.
typedef struct CulletCharacter CulletCharacter;

// Walks characters of one convex shape. It holds only settings, so any number can share it.
typedef struct CulletController CulletController;

// A hull, a mesh or a height field. Build it once, and place it any number of times with
// `CULLET_AFFINE_GEOMETRIES` or its like. What is placed shares the data, and keeps it as it was
// when the handle is changed or freed. To show a change, set the objects again.
typedef struct CulletGeometry CulletGeometry;

// Up to 2^27 shapes of any kinds under the caller's own ids, in a tree that keeps itself in shape.
// A query's cost follows its result, not the number of objects.
typedef struct CulletScene CulletScene;

// Working memory for queries. With one, a serial query allocates nothing once it is warm.
typedef struct CulletScratch CulletScratch;

// A flat store: shapes of one kind, whose ids are their indices. Filling it is little more than a
// copy, and a query looks at every object, so it suits objects that all move every frame.
// It holds points, spheres, boxes or capsules.
typedef struct CulletStore CulletStore;

// The results of a frame's views, and their memory of the frame before.
typedef struct CulletVisibility CulletVisibility;

// `CULLET_OK` or a `CULLET_ERROR_*`. Later releases may add errors.
typedef int32_t CulletStatus;

// What a geometry is.
typedef struct CulletGeometryInfo {
    // One of `CULLET_GEOMETRY_*`.
    uint32_t kind;
    // The number of triangles, with those of a height field's holes. Zero for a hull.
    uint32_t triangles;
    // A height field's columns and rows of samples.
    uint32_t samples[2];
    // The distance between those columns, and between the rows.
    float spacing[2];
    // The min and the max of a box that holds it.
    float bounds[6];
} CulletGeometryInfo;

// A buffer for points, which are three floats each.
typedef struct CulletPoints {
    // May be null if `capacity` is zero.
    float *data;
    // How many points fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletPoints;

// One value for each of a call's objects, where the engine already has it: a member of its
// structs, or a plain array. See `CULLET_FIELD` and `CULLET_ARRAY`. A call takes at most
// `UINT32_MAX` objects. Where a field is optional, leave both members zero to omit it.
typedef struct CulletField {
    // The first object's value, at any alignment.
    const void *data;
    // The bytes from one object's value to the next. At least the size of a value.
    size_t stride;
} CulletField;

// Shapes of one kind. The call says how many.
typedef struct CulletShapes {
    // One of the kinds from `CULLET_POINTS` to `CULLET_MIXED`.
    uint32_t kind;
    // The fields that the kind lists, in that order. The rest are ignored.
    struct CulletField fields[3];
} CulletShapes;

// Runs one of `jobs` that has not been started, if any is left.
typedef void (*CulletJob)(void *jobs);

// Has `job(jobs)` called `count` times, on any threads, and returns once those calls have. Jobs
// that it leaves are then run on the calling thread.
typedef void (*CulletSchedule)(void *user, size_t count, CulletJob job, void *jobs);

// An engine's own job system, to give in place of `CULLET_PARALLEL`. The results are the same. A
// call may ask it several times, or not at all if there is little to do.
typedef struct CulletScheduler {
    // Hands out the jobs.
    CulletSchedule schedule;
    // Passed to `schedule`.
    void *user;
} CulletScheduler;

// What a mesh is built from. Its triangles need not be welded, and may be degenerate.
typedef struct CulletMesh {
    // `sizeof(CulletMesh)`.
    size_t size;
    // Any of `CULLET_PARALLEL` and `CULLET_SHORT_INDICES`.
    uint32_t flags;
    // `float[3]`, all finite.
    struct CulletField vertices;
    // The number of vertices.
    size_t vertex_count;
    // `uint32_t[3]`: indices of vertices, anticlockwise as seen from the front.
    struct CulletField triangles;
    // At most 2^26.
    size_t triangle_count;
    // Optional.
    const struct CulletScheduler *scheduler;
} CulletMesh;

// A change to a mesh or a height field.
typedef struct CulletGeometryEdit {
    // `sizeof(CulletGeometryEdit)`.
    size_t size;
    // One of `CULLET_EDIT_*`.
    uint32_t action;
    // For a height field: the column and the row where the region starts.
    uint32_t first[2];
    // For a height field: the region's columns and rows.
    uint32_t extent[2];
    // What the action lists.
    struct CulletField values;
    // The number of values.
    size_t count;
} CulletGeometryEdit;

// The points with `dot(normal, p) == distance`. For `ax + by + cz + d = 0`, `distance` is `-d`.
typedef struct CulletPlane {
    // Points into the volume. It need not be of unit length.
    float normal[3];
    // In multiples of the normal's length.
    float distance;
} CulletPlane;

// A convex volume. Give either `matrix` or `planes`.
typedef struct CulletFrustum {
    // `sizeof(CulletFrustum)`.
    size_t size;
    // The 16 numbers of a view-projection matrix, with the translation in elements 12 to 14, as
    // GLM and DirectXMath both store it. Any projection serves, also an infinite one.
    const float *matrix;
    // The matrix's `CULLET_DEPTH_*`.
    uint32_t depth;
    // Any of `CULLET_FRUSTUM_*`.
    uint32_t flags;
    // The planes of a portal or any other convex volume.
    const struct CulletPlane *planes;
    // At most 32.
    size_t plane_count;
    // Optional, three floats: moves the volume. Far from the origin, give a matrix without the
    // camera's position and that position here, to keep it exact.
    const float *offset;
} CulletFrustum;

// The points `origin + t * direction` for `t` from 0 to `t_max`.
typedef struct CulletRay {
    // The point at `t = 0`.
    float origin[3];
    // It need not be of unit length.
    float direction[3];
    // It may be infinite.
    float t_max;
} CulletRay;

// One action on `count` objects. Only `CULLET_CHANGE_SET` does anything with an absent id.
typedef struct CulletChange {
    // `sizeof(CulletChange)`.
    size_t size;
    // One of `CULLET_CHANGE_*`. It refuses the members that it has no use for, except that the
    // first four actions do not read those before `levels`.
    uint32_t action;
    // The number of objects.
    size_t count;
    // `uint32_t`: any ids of the caller's choice. Optional: without it they count from zero.
    struct CulletField ids;
    // For `CULLET_CHANGE_SET` and `CULLET_CHANGE_OCCLUDERS`.
    struct CulletShapes shapes;
    // For `CULLET_CHANGE_PROPERTIES`, optional. `uint64_t`: a bit for each layer. The default is
    // 1.
    struct CulletField layers;
    // For `CULLET_CHANGE_PROPERTIES`, optional. `uint32_t`: any of `CULLET_OBJECT_*`.
    struct CulletField flags;
    // For `CULLET_CHANGE_PROPERTIES`, optional. `float[2]`: views see the object from the first
    // distance to their origin up to, but not at, the second. The default is any distance.
    // That is measured to the anchor, or else to the centre of the bounds. Along an axis on which
    // the bounds are infinite, it is measured to their nearest point. `cullet_cull` has no origin,
    // and ignores ranges.
    struct CulletField range;
    // For `CULLET_CHANGE_PROPERTIES`, optional. `float[3]`: the point of the world to which the
    // range is measured. Levels of detail that share one switch at the same moment, whatever their
    // bounds. It does not follow the shape. A NaN counts as no distance along its axis.
    struct CulletField anchor;
    // For `CULLET_CHANGE_PROPERTIES`, optional. `CulletLevels`.
    struct CulletField levels;
    // For `CULLET_CHANGE_POLYGON_OCCLUDERS`. `float[3]`: `corner_count` for each object in turn.
    struct CulletField corners;
    // The corners of each polygon: 3 to 64.
    size_t corner_count;
} CulletChange;

// Returns whether a query may find the object `id`. A rejected object hides nothing.
typedef int32_t (*CulletFilter)(void *user, uint32_t id);

// Tests the real mesh inside the object `id`. `ray` is the ray, or the path of a sweep's centre,
// and ends at the closest hit so far. Returns the `t` of the hit, or a negative number for a miss.
// NaN and a `t` past the ray's end are misses too, and one before the shape's own is raised to
// that.
typedef float (*CulletRefine)(void *user, uint32_t id, const struct CulletRay *ray);

// Measures from `point`, which is three floats, to the real mesh inside the object `id`. Returns
// the distance, or a negative number or NaN to leave the object out. A distance below the shape's
// own is raised to that.
typedef float (*CulletRefineDistance)(void *user, uint32_t id, const float *point);

// Returns whether a query may meet a triangle of the object `id`. For a ray, `weights` is three
// floats: those of the corners where it meets the triangle, for a cut-out. Otherwise it is null.
typedef int32_t (*CulletTriangleFilter)(void *user,
                                        uint32_t id,
                                        uint32_t triangle,
                                        const float *weights);

// What a query searches, and how. Give one of `scene`, `store` and `geometry`. All else is
// optional. Calls that cull or get whole objects refuse the options for triangles.
//
// So that no shape answers for its mesh unnoticed, a call gives `CULLET_ERROR_INVALID` if the
// query has `refine` or `refine_distance`, and the call can use neither. Casts that give no
// surface use the first, and `cullet_nearest` the second. For other calls, test meshes in
// `filter`.
typedef struct CulletQuery {
    // `sizeof(CulletQuery)`.
    size_t size;
    // The scene to search.
    const struct CulletScene *scene;
    // The store to search.
    const struct CulletStore *store;
    // Used by one call at a time. Without it, each call allocates.
    struct CulletScratch *scratch;
    // Any of `CULLET_PARALLEL`, `CULLET_SORTED`, `CULLET_FRONT_FACES` and `CULLET_CROSSINGS`.
    uint32_t flags;
    // Finds only objects on one of the layers in this mask. A store's are all on the mask 1.
    const uint64_t *layers;
    // Finds only objects that it accepts.
    CulletFilter filter;
    // Lets rays and sweeps test meshes.
    CulletRefine refine;
    // Passed to each callback.
    void *user;
    // Lets `cullet_nearest` measure to meshes.
    CulletRefineDistance refine_distance;
    // The mesh or the height field to search. Its objects are its triangles, under their indices.
    const struct CulletGeometry *geometry;
    // Meets only triangles on one of the layers in this mask.
    const uint32_t *triangle_layers;
    // Meets only triangles that it accepts.
    CulletTriangleFilter triangle_filter;
    // Shares large work with the engine's job system.
    const struct CulletScheduler *scheduler;
} CulletQuery;

// One shape, as the library gives it and `CULLET_MIXED` takes it.
typedef struct CulletShape {
    // `CULLET_SPHERES`, `CULLET_AABBS`, `CULLET_AFFINE_BOXES`, `CULLET_CAPSULES`,
    // `CULLET_TRIANGLES`, `CULLET_CYLINDERS` or `CULLET_AFFINE_GEOMETRIES`. Zero if there is none.
    uint32_t kind;
    // The floats of that kind's fields, end to end.
    float numbers[18];
} CulletShape;

// Where an object's levels of detail end. Level 0 is the finest. Past the last, no view sees it.
typedef struct CulletLevels {
    // One of `CULLET_LEVELS_*`.
    uint32_t measure;
    // At most 8. Zero stands for one level at any distance.
    uint32_t count;
    // The end of each level.
    float ends[8];
} CulletLevels;

// What `CULLET_CHANGE_PROPERTIES` has given an object.
typedef struct CulletProperties {
    // A bit for each layer.
    uint64_t layers;
    // 1, or 0 if there is no such object. All else is then zero too.
    uint32_t exists;
    // Any of `CULLET_OBJECT_*`.
    uint32_t flags;
    // The distances between which views see it.
    float range[2];
    // 1 if it has an anchor, or else 0.
    uint32_t has_anchor;
    // Where its range is measured to.
    float anchor[3];
    // Its levels of detail.
    struct CulletLevels levels;
} CulletProperties;

// A buffer for ids.
typedef struct CulletIds {
    // May be null if `capacity` is zero.
    uint32_t *data;
    // How many fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletIds;

// A buffer for a set of ids. Id `i` is bit `i % 64` of word `i / 64`. Words past `count` are not
// written, and stand for zeros. It suits dense ids, for the words reach to the highest.
typedef struct CulletBits {
    // May be null if `capacity` is zero.
    uint64_t *data;
    // How many words fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletBits;

// An object that a ray or a sweep met, or that is near a point.
typedef struct CulletHit {
    // The object.
    uint32_t id;
    // The `t` of the first contact, or the distance from the point.
    float t;
} CulletHit;

// A buffer for hits.
typedef struct CulletHits {
    // May be null if `capacity` is zero.
    struct CulletHit *data;
    // How many fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletHits;

// Rays or sweeps: shapes that move by `t * direction`. One that starts in contact hits at `t = 0`.
typedef struct CulletCasts {
    // `sizeof(CulletCasts)`.
    size_t size;
    // Zero or `CULLET_CAST_SLIDING`.
    uint32_t flags;
    // Where they start: `CULLET_POINTS` for rays, and any other kind for sweeps.
    struct CulletShapes shapes;
    // `float[3]`, of any length.
    struct CulletField direction;
    // `float`, optional. The default is infinity for a ray, and 1 for a sweep.
    struct CulletField t_max;
} CulletCasts;

// Where a surface was met. A miss has a `t` of -1 and the id `UINT32_MAX`.
typedef struct CulletSurfaceHit {
    // The object.
    uint32_t id;
    // The `t` of the first contact, or the distance.
    float t;
    // On the object's surface. A ray that starts inside gives its origin.
    float point[3];
    // Of unit length, out of the object. On a mesh it is on the side that was met.
    float normal[3];
    // The triangle's index, or `CULLET_NO_TRIANGLE`.
    uint32_t triangle;
    // Of the triangle's corners, which give the point.
    float weights[3];
    // 1 if the triangle was met from the front, or else 0.
    uint32_t is_front;
} CulletSurfaceHit;

// A buffer for hits with their points and normals.
typedef struct CulletSurfaceHits {
    // May be null if `capacity` is zero.
    struct CulletSurfaceHit *data;
    // How many fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletSurfaceHits;

// Two objects that touch.
typedef struct CulletPair {
    // The lower id, or between two containers the id in the first.
    uint32_t a;
    // The other id.
    uint32_t b;
} CulletPair;

// A buffer for pairs.
typedef struct CulletPairs {
    // May be null if `capacity` is zero.
    struct CulletPair *data;
    // How many fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletPairs;

// One point of a manifold.
typedef struct CulletContact {
    // Midway between the two surfaces.
    float point[3];
    // How far the shapes overlap here, along the normal. It is negative across a gap.
    float depth;
    // Stays the same while the same features touch, so a solver finds last step's impulse by it.
    uint32_t id;
} CulletContact;

// How two shapes touch. A mesh has one for each way that it faces there, and at most 16.
typedef struct CulletManifold {
    // The two objects. From `cullet_contacts` both are the one that was found.
    uint32_t ids[2];
    // Of unit length, from the second shape to the first.
    float normal[3];
    // The number of contacts: 1 to 4.
    uint32_t count;
    // The triangle with the deepest point, or `CULLET_NO_TRIANGLE`.
    uint32_t triangle;
    // Those past `count` are zero.
    struct CulletContact contacts[4];
} CulletManifold;

// A buffer for manifolds.
typedef struct CulletManifolds {
    // May be null if `capacity` is zero.
    struct CulletManifold *data;
    // How many fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletManifolds;

// Where two objects are nearest to each other.
typedef struct CulletClosest {
    // Zero if they overlap, and -1 if one is absent, filtered out or invalid.
    float distance;
    // On the first object.
    float a[3];
    // On the second object.
    float b[3];
} CulletClosest;

// How a shape moves while `t` goes from 0 to 1, so in one step. Zeros are at rest.
typedef struct CulletVelocity {
    // How far the pivot moves.
    float linear[3];
    // The axis that it turns about, anticlockwise, times the angle in radians.
    float angular[3];
    // A point of that axis at `t = 0`, such as the centre of mass.
    float pivot[3];
} CulletVelocity;

// Writes how the object `id` moves to `velocity`, which starts as zeros.
typedef void (*CulletVelocityOf)(void *user, uint32_t id, struct CulletVelocity *velocity);

// How characters walk. Each pointer may be null, for its default.
typedef struct CulletSettings {
    // `sizeof(CulletSettings)`.
    size_t size;
    // One convex shape, around the character's position.
    struct CulletShapes shape;
    // Three floats: which way is up. The default is +y.
    const float *up;
    // The steepest ground, in radians. The default is 45 degrees.
    const float *slope;
    // The highest step that it climbs. The default is 15% of its height.
    const float *step;
    // How deep a step must be. The default is an eighth of its width.
    const float *tread;
    // How far it goes down to stay on the ground. The default is the step, or 15% of its height if
    // that is more.
    const float *snap;
    // The gap that it keeps. The default is 1% of its width or height, whichever is less.
    const float *skin;
    // How far its ground may carry it in one step. The default is ten times its height or width,
    // whichever is more.
    const float *carry;
    // The layers of platforms that stop it only from above.
    uint64_t one_way;
} CulletSettings;

// Where a character met an object.
typedef struct CulletTouch {
    // The object.
    uint32_t id;
    // On the object's surface.
    float point[3];
    // Of unit length, towards the character.
    float normal[3];
    // The triangle's index, or `CULLET_NO_TRIANGLE`.
    uint32_t triangle;
} CulletTouch;

// Where a character is.
typedef struct CulletStance {
    // Where its shape has its origin.
    float position[3];
    // 1 if it stands on something, or else 0.
    uint32_t is_grounded;
    // What it stands on, or else zeros.
    struct CulletTouch ground;
} CulletStance;

// Who moves, and where to.
typedef struct CulletSteps {
    // `sizeof(CulletSteps)`.
    size_t size;
    // `CulletCharacter *`, each at most once.
    struct CulletField characters;
    // `const CulletController *`.
    struct CulletField controllers;
    // `float[3]`: how far each should go, gravity and jumps included. One that is not finite
    // counts as zero.
    struct CulletField wanted;
} CulletSteps;

// What happened to a character in one step.
typedef struct CulletStride {
    // Where it is now.
    struct CulletStance stance;
    // Its shape there. If it has an id, set that object to this, with `CULLET_MIXED`.
    struct CulletShape shape;
    // How far it went by itself, climbing, snapping and being pushed included.
    float moved[3];
    // How far its ground carried it first.
    float carried[3];
    // How far its ground turned under it, in radians, anticlockwise about up.
    float turned;
    // How deep it is left in something that it could not get out of, or zero.
    float crushed;
    // The number of touches.
    uint32_t touch_count;
    // What it ran into or came within two skins of, in that order.
    struct CulletTouch touches[12];
} CulletStride;

// A light whose rays are parallel, and the slices of a camera that its shadow maps cover.
typedef struct CulletSun {
    // `sizeof(CulletSun)`.
    size_t size;
    // The way that the light travels.
    float direction[3];
    // The `CULLET_DEPTH_*` of the maps' matrices.
    uint32_t depth;
    // The texels a side of a square map, at least 16. It then moves by whole texels, so that
    // shadows do not shimmer. With zero it fits its slice tightly.
    uint32_t resolution;
    // It needs a matrix.
    const struct CulletFrustum *camera;
    // Rising distances along the camera's axis. A cascade lies between each and the next.
    const float *splits;
    // At least 2.
    size_t split_count;
    // Six floats, such as `cullet_scene_bounds` gives: the near planes lie in front of that box.
    // If it is null, empty or infinite, render with depth clamping.
    const float *casters;
    // Optional, three doubles: `cullet_scene_total_shift`, which keeps the texels in their places.
    const double *shift;
} CulletSun;

// A camera or a light. It sees the objects that touch its volume, are not hidden, and pass its
// filters. Pointers that its kind does not need may be null.
typedef struct CulletView {
    // `sizeof(CulletView)`.
    size_t size;
    // One of the kinds from `CULLET_VIEW_VOLUME` to `CULLET_VIEW_RECEIVERS`.
    uint32_t kind;
    // Any of the flags from `CULLET_VIEW_HISTORY` to `CULLET_VIEW_NON_CASTERS`.
    uint32_t flags;
    // The volume of a camera, a cascade or a portal.
    const struct CulletFrustum *frustum;
    // Four floats: a centre and a radius, or a light's position and range.
    const float *sphere;
    // A spot light's axis, or the way that light travels to `receivers`.
    float direction[3];
    // From a spot light's axis to the side of its cone, in radians.
    float half_angle;
    // 0 to 5 for +x, -x, +y, -y, +z, -z.
    uint32_t face;
    // Drops objects whose bounds have a shorter diagonal.
    float min_size;
    // Drops objects whose diagonal is less than this times their distance from `origin`.
    float min_angle;
    // Three floats: where ranges, levels and `min_angle` are measured from. Without it no distance
    // counts.
    const float *origin;
    // Three floats: lists the objects front to back from here.
    const float *order_from;
    // Sees only objects on one of the layers in this mask.
    const uint64_t *layers;
    // For levels by size on a perspective screen `h` pixels high: `h / (2 * tan(vertical_fov /
    // 2))`. It needs an origin. Zero stands for 1, so that sizes are angles.
    float focal_length;
    // In its place on an orthographic screen: how large a unit of length is there.
    float magnification;
    // From 0 to 1: an object keeps its level until it is past that level's end by this share.
    // Above zero it implies `CULLET_VIEW_LEVELS` and `CULLET_VIEW_HISTORY`.
    float hysteresis;
    // Which of the sun's cascades.
    uint32_t cascade;
    // For `CULLET_VIEW_CASCADE`.
    const struct CulletSun *sun;
    // For `CULLET_VIEW_RECEIVERS`. `float[3]`, such as the eight corners of a slice.
    struct CulletField receivers;
    // The number of receivers.
    size_t receiver_count;
    // With `CULLET_VIEW_OCCLUSION`: the camera, from a matrix, that looks into the volume.
    const struct CulletFrustum *occlusion_camera;
    // Makes history follow this key from update to update, at whatever index the view is. It
    // implies `CULLET_VIEW_HISTORY`.
    const uint64_t *history_key;
} CulletView;

// A buffer for bytes.
typedef struct CulletBytes {
    // May be null if `capacity` is zero.
    uint8_t *data;
    // How many fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletBytes;

// Returns what the object `id` is drawn with, such as its mesh and its material.
typedef uint64_t (*CulletKeyOf)(void *user, uint32_t id);

// The objects of one key and level.
typedef struct CulletDraw {
    // The caller's key.
    uint64_t key;
    // Zero unless the view has `CULLET_VIEW_LEVELS`.
    uint32_t level;
    // Where the objects start among the ids.
    uint32_t offset;
    // How many there are: at least one.
    uint32_t count;
    // Zero.
    uint32_t reserved;
} CulletDraw;

// A buffer for draws.
typedef struct CulletDraws {
    // May be null if `capacity` is zero.
    struct CulletDraw *data;
    // How many fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletDraws;

// Why a view does or does not see an object. Members that do not apply are zero.
typedef struct CulletReason {
    // The lowest `CULLET_REASON_*` that applies.
    uint32_t code;
    // The plane's place among the volume's.
    uint32_t plane_index;
    // The plane's normal and distance.
    float plane[4];
    // The distance that is out of range, or the diagonal that is too short.
    float value;
    // The shortest diagonal that is seen there.
    float min_size;
} CulletReason;

// Returns whether the objects `a < b` may be paired. Every update asks about every overlapping
// pair, so the answers may change at any time. That takes a search of the whole scene, which
// `filter_version` saves.
typedef int32_t (*CulletPairFilter)(void *user, uint32_t a, uint32_t b);

// Which pairs are wanted. By default all are, except those of two static objects and those with an
// object that is on no layer.
typedef struct CulletPairOptions {
    // `sizeof(CulletPairOptions)`.
    size_t size;
    // Any of `CULLET_PARALLEL` and `CULLET_REFRESH`.
    uint32_t flags;
    // Also pairs objects that are no farther apart than this.
    float within;
    // The most pairs to store, up to 2^30. Zero stands for 2^25. A broadphase holds up to 62 bytes
    // for each, which is 1.8 GiB for 2^25. `CULLET_PARALLEL` adds up to 24 bytes for each.
    size_t limit;
    // Optional: 64 masks, each of the layers that one layer does not meet. Either of two layers
    // can rule out the other. Two objects are paired while any of their layers meet.
    const uint64_t *separate;
    // Optional: keeps only the pairs that it accepts.
    CulletPairFilter filter;
    // Passed to `filter`.
    void *user;
    // Any number but zero promises that `filter` gives the same answers for as long as the number
    // stays the same. An update then need only ask about the pairs of objects that changed. So
    // change the number with the answers, also when you replace `filter` or `user`.
    uint64_t filter_version;
    // Optional: shares large work with the engine's job system.
    const struct CulletScheduler *scheduler;
} CulletPairOptions;

// Where to look for pairs. Give `scene` or `store`. With one of the others too, the pairs are
// those between the two, and `a` is the id in the first, also for a filter.
typedef struct CulletPairSearch {
    // `sizeof(CulletPairSearch)`.
    size_t size;
    // The first container.
    const struct CulletScene *scene;
    // The first container. Its objects are all on the mask 1, and none is static.
    const struct CulletStore *store;
    // The second container.
    const struct CulletScene *other_scene;
    // The second container.
    const struct CulletStore *other_store;
    // Used by one call at a time. Without it, each call allocates.
    struct CulletScratch *scratch;
} CulletPairSearch;

// Takes one pair, and returns whether to go on.
typedef int32_t (*CulletPairVisitor)(void *user, uint32_t a, uint32_t b);

// The call succeeded.
#define CULLET_OK 0

// A pointer that is needed is null.
#define CULLET_ERROR_NULL 1

// A stride is less than the size of its element.
#define CULLET_ERROR_STRIDE 2

// A count passes a limit, or an array would not fit in the address space.
#define CULLET_ERROR_TOO_MANY 3

// The results do not fit in the buffer. Its `count` says how many there are.
#define CULLET_ERROR_SHORT_BUFFER 4

// A value makes no sense, such as a matrix with a NaN or a struct without its `size`.
#define CULLET_ERROR_INVALID 5

// A flag, a kind or a field is unknown to this release of the library.
#define CULLET_ERROR_UNSUPPORTED 6

// A bug in the library. A handle that the call was changing gives this error until it is freed.
#define CULLET_ERROR_INTERNAL 7

// Saved bytes are cut short, have been changed, or are not of the kind that the call loads.
#define CULLET_ERROR_DAMAGED 8

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's `CULLET_ABI_VERSION`. It serves any program whose own is no greater.
uint32_t cullet_abi_version(void);

// Why the last call that failed on this thread did so, or an empty string. The text belongs to the
// library, and lasts until the thread's next failure or its end.
const char *cullet_error_message(void);

// A geometry that is yet to be built or loaded. Never null.
struct CulletGeometry *cullet_geometry_new(void);

// Frees a geometry. Null is ignored.
void cullet_geometry_free(struct CulletGeometry *geometry);

// Makes `geometry` share the hull, the mesh or the height field of the object `id`, such as one in
// a scene that was loaded.
CulletStatus cullet_geometry_from_object(struct CulletGeometry *geometry,
                                         const struct CulletScene *scene,
                                         uint32_t id);

// Describes a geometry.
CulletStatus cullet_geometry_info(const struct CulletGeometry *geometry,
                                  struct CulletGeometryInfo *info);

// Copies the corners of a hull. For the triangles of other geometries, use `cullet_get`.
CulletStatus cullet_hull_vertices(const struct CulletGeometry *geometry,
                                  struct CulletPoints *points);

// Measures from each of `count` finite points (`float[3]`) to the one shape in `mesh`, which must
// be a closed mesh. `distances` gets `count` floats, which are negative inside.
CulletStatus cullet_signed_distance(const struct CulletShapes *mesh,
                                    struct CulletField points,
                                    size_t count,
                                    float *distances);

// Makes `geometry` the hull of `count` finite points (`float[3]`). It may be flat, and has at most
// 4,096 corners. A few dozen is usual.
CulletStatus cullet_hull_build(struct CulletGeometry *geometry,
                               struct CulletField points,
                               size_t count);

// Makes `geometry` a mesh.
CulletStatus cullet_mesh_build(struct CulletGeometry *geometry, const struct CulletMesh *mesh);

// Makes `geometry` a height field of 2 to 16,385 samples a side. `heights` has a `float` for each,
// row by row. The one in column `x` and row `z` lies at `x * x_spacing` and `z * z_spacing`. The
// cell after it has the triangle `2 * (z * (columns - 1) + x)`, and the next.
CulletStatus cullet_height_field_build(struct CulletGeometry *geometry,
                                       struct CulletField heights,
                                       size_t columns,
                                       size_t rows,
                                       float x_spacing,
                                       float z_spacing);

// Changes a mesh or a height field. That is faster than building it anew.
CulletStatus cullet_geometry_edit(struct CulletGeometry *geometry,
                                  const struct CulletGeometryEdit *edit);

// Writes the ray under each of `count` positions (`float[2]`) to `rays`, for picking. They count
// from the top left corner of a viewport of `width` by `height`, with clip-space y pointing up. A
// ray has a unit direction, and runs from the near plane to the far one. `camera` needs a matrix,
// and no flags.
CulletStatus cullet_pick_rays(const struct CulletFrustum *camera,
                              float width,
                              float height,
                              struct CulletField positions,
                              size_t count,
                              struct CulletRay *rays);

// An empty store. Never null.
struct CulletStore *cullet_store_new(void);

// Frees a store. Null is ignored.
void cullet_store_free(struct CulletStore *store);

// Gives back all memory that the objects do not need.
CulletStatus cullet_store_shrink_to_fit(struct CulletStore *store);

// Replaces all objects with `count` shapes. The memory is reused while their kind stays the same.
CulletStatus cullet_store_fill(struct CulletStore *store,
                               const struct CulletShapes *shapes,
                               size_t count);

// Replaces the object under each of `count` ids (`uint32_t`), in order. An id that equals the
// number of objects adds one. Unless the store is empty, the shapes must be of its sort: spheres,
// points and axis-aligned boxes, other boxes, or capsules.
CulletStatus cullet_store_set(struct CulletStore *store,
                              struct CulletField ids,
                              const struct CulletShapes *shapes,
                              size_t count);

// Removes the object under each of `count` ids (`uint32_t`), in order. Each time the last object
// takes its place, and its id.
CulletStatus cullet_store_remove(struct CulletStore *store, struct CulletField ids, size_t count);

// Writes the number of objects to `count`.
CulletStatus cullet_store_count(const struct CulletStore *store, size_t *count);

// An empty scene. Never null.
struct CulletScene *cullet_scene_new(void);

// An empty scene with room for so many objects, up to its limit. That spares a frame the copy that
// growing takes. Never null.
struct CulletScene *cullet_scene_new_with_capacity(size_t objects);

// Frees a scene. Null is ignored.
void cullet_scene_free(struct CulletScene *scene);

// Gives back all memory that the objects do not need. Like an edit, it can change the order of
// results.
CulletStatus cullet_scene_shrink_to_fit(struct CulletScene *scene);

// Writes the number of objects to `count`.
CulletStatus cullet_scene_count(const struct CulletScene *scene, size_t *count);

// Makes `count` changes in order and commits them together, usually once a frame. If one is
// refused, none is made. Room that they free is not counted towards the limit on objects until
// the next call. `flags` is zero or `CULLET_PARALLEL`.
CulletStatus cullet_scene_edit(struct CulletScene *scene,
                               const struct CulletChange *changes,
                               size_t count,
                               uint32_t flags);

// `cullet_scene_edit` with a `scheduler`, which may be null.
CulletStatus cullet_scene_edit_with(struct CulletScene *scene,
                                    const struct CulletChange *changes,
                                    size_t count,
                                    uint32_t flags,
                                    const struct CulletScheduler *scheduler);

// Gives each object the shape whose index is its id, and keeps its properties. When nearly all
// move, this is faster than `CULLET_CHANGE_SET`. Every id in the scene must be less than `count`.
// `flags` is zero or `CULLET_PARALLEL`.
CulletStatus cullet_scene_move_all(struct CulletScene *scene,
                                   const struct CulletShapes *shapes,
                                   size_t count,
                                   uint32_t flags);

// `cullet_scene_move_all` with a `scheduler`, which may be null.
CulletStatus cullet_scene_move_all_with(struct CulletScene *scene,
                                        const struct CulletShapes *shapes,
                                        size_t count,
                                        uint32_t flags,
                                        const struct CulletScheduler *scheduler);

// Copies the objects of another scene into `scene`, moved by `offset` (three floats), as the chunk
// under `key`. It replaces any that was there, and `CULLET_CHANGE_DETACH` takes it out. The
// objects keep their ids, properties and occluders, and an id that is in use is refused. `flags`
// and `scheduler` are as for `cullet_scene_edit_with`.
CulletStatus cullet_scene_attach(struct CulletScene *scene,
                                 uint32_t key,
                                 const struct CulletScene *chunk,
                                 const float *offset,
                                 uint32_t flags,
                                 const struct CulletScheduler *scheduler);

// Moves every object, with its anchor and its occluder, by `offset` (three floats). Nothing is
// rebuilt. Still objects remember what rounding left out, so shifts do not wear them down.
CulletStatus cullet_scene_shift(struct CulletScene *scene, const float *offset);

// Writes three doubles to `total`: the sum of all shifts.
CulletStatus cullet_scene_total_shift(const struct CulletScene *scene, double *total);

// Empty working memory. Never null.
struct CulletScratch *cullet_scratch_new(void);

// Frees working memory. Null is ignored.
void cullet_scratch_free(struct CulletScratch *scratch);

// Writes the shape under each of `count` ids (`uint32_t`) to `shapes`. One that is absent, or that
// the query's layers or filter leave out, has the kind zero.
CulletStatus cullet_get(const struct CulletQuery *query,
                        struct CulletField ids,
                        size_t count,
                        struct CulletShape *shapes);

// Writes those of the object under each of `count` ids (`uint32_t`) to `properties`.
CulletStatus cullet_scene_properties(const struct CulletScene *scene,
                                     struct CulletField ids,
                                     size_t count,
                                     struct CulletProperties *properties);

// Copies one `CULLET_SCENE_*` list, in an order that depends only on the edits made.
CulletStatus cullet_scene_read(const struct CulletScene *scene,
                               uint32_t list,
                               struct CulletIds *ids);

// Writes six floats to `bounds`: the min and the max of the box around all valid objects. If there
// are none, the min lies above the max.
CulletStatus cullet_scene_bounds(const struct CulletScene *scene, float *bounds);

// Finds the objects that lie wholly behind none of the frustum's planes.
CulletStatus cullet_cull(const struct CulletQuery *query,
                         const struct CulletFrustum *frustum,
                         struct CulletIds *ids);

// `cullet_cull` into a bitset. `inside` may be null, or gets those that lie wholly within the
// frustum. The others in `kept` cross it.
CulletStatus cullet_cull_bits(const struct CulletQuery *query,
                              const struct CulletFrustum *frustum,
                              struct CulletBits *kept,
                              struct CulletBits *inside);

// `cullet_overlap` for the one shape in `shape`, into a bitset.
CulletStatus cullet_overlap_bits(const struct CulletQuery *query,
                                 const struct CulletShapes *shape,
                                 struct CulletBits *bits);

// Finds whether each of `count` shapes overlaps anything, which is faster than finding what.
// `touching` gets `count` bytes, each 0 or 1.
CulletStatus cullet_overlap_any(const struct CulletQuery *query,
                                const struct CulletShapes *shapes,
                                size_t count,
                                uint8_t *touching);

// Finds the objects that overlap each of `count` shapes. Touching counts.
//
// The lists go to `ids` end to end. `ends` may be null, or gets `count` indices: list `i` stops
// before `ends[i]`, where the next one starts.
CulletStatus cullet_overlap(const struct CulletQuery *query,
                            const struct CulletShapes *shapes,
                            size_t count,
                            struct CulletIds *ids,
                            size_t *ends);

// Finds up to `most` objects for each of `count` points (`float[3]`): the nearest among those no
// farther than `within`, which may be infinite. They come nearest first with ties by id, and `t`
// is the distance to the solid, or what `refine_distance` makes of it. `ends` is as for
// `cullet_overlap`.
CulletStatus cullet_nearest(const struct CulletQuery *query,
                            struct CulletField points,
                            size_t count,
                            size_t most,
                            float within,
                            struct CulletHits *hits,
                            size_t *ends);

// `cullet_nearest` for each of `count` shapes of any kind. Only `CULLET_POINTS` can use
// `refine_distance`.
CulletStatus cullet_nearest_to_shapes(const struct CulletQuery *query,
                                      const struct CulletShapes *shapes,
                                      size_t count,
                                      size_t most,
                                      float within,
                                      struct CulletHits *hits,
                                      size_t *ends);

// Lists the objects whose shapes are bad and so match nothing, in ascending order. The query's
// order, threads, layers and callbacks for objects have no effect.
CulletStatus cullet_invalid(const struct CulletQuery *query, struct CulletIds *ids);

// Finds the first object that each of `count` casts touches. A tie goes to the lowest id.
// But for a sliding sweep without `refine`, a face comes before an edge that is met at the same
// moment, within rounding. So a seam between floor tiles is no wall.
//
// `hits` gets `count` hits. A miss has a `t` of -1 and the id `UINT32_MAX`. `normals` may be null,
// or gets `3 * count` floats: the unit normal of the shape that was hit, and zeros for a miss.
// With `refine` it is still the shape's normal, where the cast first touches that, and not the
// mesh's. There is none with both `refine` and options for triangles.
CulletStatus cullet_cast(const struct CulletQuery *query,
                         const struct CulletCasts *casts,
                         size_t count,
                         struct CulletHit *hits,
                         float *normals);

// Finds whether each of `count` casts touches anything, which is faster than finding what.
// `blocked` gets `count` bytes, each 0 or 1.
CulletStatus cullet_cast_any(const struct CulletQuery *query,
                             const struct CulletCasts *casts,
                             size_t count,
                             uint8_t *blocked);

// Finds every object that each of `count` casts touches, at an edge or a face alike. `ends` is as
// for `cullet_overlap`.
CulletStatus cullet_cast_all(const struct CulletQuery *query,
                             const struct CulletCasts *casts,
                             size_t count,
                             struct CulletHits *hits,
                             size_t *ends);

// `cullet_cast`, with the point, the normal and the triangle of each of the `count` hits.
CulletStatus cullet_cast_surface(const struct CulletQuery *query,
                                 const struct CulletCasts *casts,
                                 size_t count,
                                 struct CulletSurfaceHit *hits);

// `cullet_cast_all`, with the point, the normal and the triangle of each hit.
CulletStatus cullet_cast_surface_all(const struct CulletQuery *query,
                                     const struct CulletCasts *casts,
                                     size_t count,
                                     struct CulletSurfaceHits *hits,
                                     size_t *ends);

// Finds the closest point of the nearest object to each of `count` shapes, among those no farther
// than `within`, which may be infinite. The normal points from there at the shape. `hits` gets
// `count` hits.
CulletStatus cullet_nearest_surface(const struct CulletQuery *query,
                                    const struct CulletShapes *shapes,
                                    size_t count,
                                    float within,
                                    struct CulletSurfaceHit *hits);

// Keeps those of `count` pairs (`CulletPair`) whose objects overlap, in their order. A pair with
// an absent or filtered id is dropped.
CulletStatus cullet_filter_pairs(const struct CulletQuery *query,
                                 struct CulletField pairs,
                                 size_t count,
                                 struct CulletPairs *kept);

// Finds how each of `count` shapes touches the objects within `margin` of it. The normals point at
// the shape. `ends` is as for `cullet_overlap`.
CulletStatus cullet_contacts(const struct CulletQuery *query,
                             const struct CulletShapes *shapes,
                             size_t count,
                             float margin,
                             struct CulletManifolds *manifolds,
                             size_t *ends);

// Finds the manifolds of those of `count` pairs (`CulletPair`) that are within `margin`, in their
// order. The normals point at a pair's first object. A pair with an absent or filtered id has
// none, and neither have two meshes.
CulletStatus cullet_contacts_of(const struct CulletQuery *query,
                                struct CulletField pairs,
                                size_t count,
                                float margin,
                                struct CulletManifolds *manifolds);

// Writes the distance and the closest points of each of `count` pairs (`CulletPair`) to `closest`.
CulletStatus cullet_closest_of(const struct CulletQuery *query,
                               struct CulletField pairs,
                               size_t count,
                               struct CulletClosest *closest);

// Finds when each of `count` pairs (`CulletPair`) first touches, which is never too late, also if
// they turn. `velocity_of` gets the query's `user`. `impacts` gets `count` hits, each on the
// pair's second object.
CulletStatus cullet_impacts_of(const struct CulletQuery *query,
                               struct CulletField pairs,
                               size_t count,
                               CulletVelocityOf velocity_of,
                               struct CulletSurfaceHit *impacts);

// Writes `6 * count` floats to `bounds`: the min and the max of a box around each shape. With the
// optional `velocities` (`CulletVelocity`) a box holds its shape all along its way, so the pairs
// of those boxes are the candidates for `cullet_impacts_of`.
CulletStatus cullet_bounds(const struct CulletShapes *shapes,
                           struct CulletField velocities,
                           size_t count,
                           float *bounds);

// A controller that is yet to be set. Never null.
struct CulletController *cullet_controller_new(void);

// Frees a controller. Null is ignored.
void cullet_controller_free(struct CulletController *controller);

// Replaces all settings. One that makes no sense is refused by name.
CulletStatus cullet_controller_set(struct CulletController *controller,
                                   const struct CulletSettings *settings);

// A character at the origin. Never null.
struct CulletCharacter *cullet_character_new(void);

// Frees a character. Null is ignored.
void cullet_character_free(struct CulletCharacter *character);

// Puts a character at `position` (three floats), through whatever lies between. It finds its
// ground in its next step. `id` may be null, or names its own object: it passes through that, and
// other characters run into it.
CulletStatus cullet_character_place(struct CulletCharacter *character,
                                    const float *position,
                                    const uint32_t *id);

// Takes a character along with `cullet_scene_shift`. It keeps its ground.
CulletStatus cullet_character_shift(struct CulletCharacter *character, const float *offset);

// Lets a character fall through the one-way platform that it stands on.
CulletStatus cullet_character_drop_through(struct CulletCharacter *character);

// Writes where a character is to `stance`.
CulletStatus cullet_character_read(const struct CulletCharacter *character,
                                   struct CulletStance *stance);

// Moves `count` characters through what the query finds: one player, or a whole crowd. Each rides
// its ground, slides along walls and climbs steps. Those whose ids the query can find block each
// other. `strides` may be null, or gets `count` strides.
CulletStatus cullet_step(const struct CulletQuery *query,
                         const struct CulletSteps *steps,
                         size_t count,
                         struct CulletStride *strides);

// Writes 16 floats to `matrices` for each of the `split_count - 1` cascades: from the world to its
// map's clip space, with the translation in elements 12 to 14. `CULLET_VIEW_CASCADE` finds what to
// render with one.
CulletStatus cullet_cascade_matrices(const struct CulletSun *sun, float *matrices);

// A visibility without views. Never null.
struct CulletVisibility *cullet_visibility_new(void);

// Frees a visibility. Null is ignored.
void cullet_visibility_free(struct CulletVisibility *visibility);

// Gives back all memory that the results and their history do not need.
CulletStatus cullet_visibility_shrink_to_fit(struct CulletVisibility *visibility);

// Finds what each of `count` views sees in `scene`. `flags` is zero or `CULLET_PARALLEL`.
CulletStatus cullet_visibility_update(struct CulletVisibility *visibility,
                                      const struct CulletScene *scene,
                                      const struct CulletView *views,
                                      size_t count,
                                      uint32_t flags);

// `cullet_visibility_update` with a query: on a store or a geometry, with a filter, sorted, or on
// a scheduler. Occlusion needs a scene.
CulletStatus cullet_cull_views(const struct CulletQuery *query,
                               const struct CulletView *views,
                               size_t count,
                               struct CulletVisibility *visibility);

// Copies one `CULLET_LIST_*` of the view with the index `view`. Those other than the current one
// need `CULLET_VIEW_HISTORY`, and are in ascending order.
CulletStatus cullet_visibility_read(const struct CulletVisibility *visibility,
                                    size_t view,
                                    uint32_t list,
                                    struct CulletIds *ids);

// Writes 0 to `changed` if a picture from this view, such as a shadow map, is still good, and 1
// otherwise. It needs `CULLET_VIEW_HISTORY`.
CulletStatus cullet_visibility_changed(const struct CulletVisibility *visibility,
                                       size_t view,
                                       uint8_t *changed);

// Copies the level of detail of each object that a view sees, in the order of their ids in
// `CULLET_LIST_CURRENT`. It needs `CULLET_VIEW_LEVELS`.
CulletStatus cullet_visibility_levels(const struct CulletVisibility *visibility,
                                      size_t view,
                                      struct CulletBytes *levels);

// Writes the set of objects that at least one of `count` views sees, from the index `first` on.
CulletStatus cullet_visibility_bits(const struct CulletVisibility *visibility,
                                    size_t first,
                                    size_t count,
                                    struct CulletBits *bits);

// Groups what a view sees by key and level. `draws` gets the groups in ascending order, and `ids`
// their objects, each group in the view's order. `key_of` gets `user`, and must not use the
// visibility. If it is null, every key is zero.
CulletStatus cullet_visibility_draws(struct CulletVisibility *visibility,
                                     size_t view,
                                     CulletKeyOf key_of,
                                     void *user,
                                     struct CulletDraws *draws,
                                     struct CulletIds *ids);

// Writes why `view` does or does not see each of `count` ids (`uint32_t`) to `reasons`. Where that
// comes down to occlusion, each takes as long as the view does.
CulletStatus cullet_explain(const struct CulletScene *scene,
                            const struct CulletView *view,
                            struct CulletField ids,
                            size_t count,
                            struct CulletReason *reasons);

// A broadphase without pairs. Never null.
struct CulletBroadphase *cullet_broadphase_new(void);

// Frees a broadphase. Null is ignored.
void cullet_broadphase_free(struct CulletBroadphase *broadphase);

// Gives back all memory that the pairs and their events do not need.
CulletStatus cullet_broadphase_shrink_to_fit(struct CulletBroadphase *broadphase);

// Catches up with `scene`, after any number of edits. `options` may be null.
//
// If there are more pairs than the limit, this gives `CULLET_ERROR_TOO_MANY` and empties the lists
// of those that began and ended. The pairs stay, so the next success reports all that has changed.
CulletStatus cullet_broadphase_update(struct CulletBroadphase *broadphase,
                                      const struct CulletScene *scene,
                                      const struct CulletPairOptions *options);

// Copies one `CULLET_LIST_*`. Each pair appears once, in an order that depends only on the calls
// made. The handle is not const, because what began and ended may be worked out only now.
CulletStatus cullet_broadphase_read(struct CulletBroadphase *broadphase,
                                    uint32_t list,
                                    struct CulletPairs *pairs);

// Finds all pairs in one call, for objects that all change each frame. Each appears once, judged
// on the true shapes. More than the limit give `CULLET_ERROR_TOO_MANY`. `options` may be null.
CulletStatus cullet_find_pairs(const struct CulletPairSearch *search,
                               const struct CulletPairOptions *options,
                               struct CulletPairs *pairs);

// Calls `visitor` with `user` and each of those pairs, on this thread, until it returns zero.
// Nothing is stored, so there is no limit.
CulletStatus cullet_visit_pairs(const struct CulletPairSearch *search,
                                const struct CulletPairOptions *options,
                                CulletPairVisitor visitor,
                                void *user);

// Makes `to` a copy of `from`, which goes on exactly as that would. They share all that has not
// changed, so keep one for each tick, and copy it back to roll back. Once warm, it allocates
// nothing.
CulletStatus cullet_scene_copy(struct CulletScene *to, const struct CulletScene *from);

// Makes `to` a copy of `from`. Restored with its scene, it gives the same pairs and events again,
// in the same order.
CulletStatus cullet_broadphase_copy(struct CulletBroadphase *to,
                                    const struct CulletBroadphase *from);

// Makes `to` a copy of `from`, with its results and their history.
CulletStatus cullet_visibility_copy(struct CulletVisibility *to,
                                    const struct CulletVisibility *from);

// Makes `to` a copy of `from`. They share their data until one is changed.
CulletStatus cullet_geometry_copy(struct CulletGeometry *to, const struct CulletGeometry *from);

// Makes `to` a copy of `from`, which goes on exactly as that would.
CulletStatus cullet_character_copy(struct CulletCharacter *to, const struct CulletCharacter *from);

// Saves all that a scene has, with each geometry once. The same calls give the same bytes on every
// processor, and every later release loads them. Finding their count takes as long as saving.
CulletStatus cullet_scene_save(const struct CulletScene *scene, struct CulletBytes *bytes);

// Replaces a scene with a saved one, which goes on as a copy would. The bytes need not be trusted.
// Those from a later release give `CULLET_ERROR_UNSUPPORTED`, and other bad ones
// `CULLET_ERROR_DAMAGED`.
CulletStatus cullet_scene_load(struct CulletScene *scene, const void *data, size_t size);

// As `cullet_scene_save`, for a hull, a mesh or a height field.
CulletStatus cullet_geometry_save(const struct CulletGeometry *geometry, struct CulletBytes *bytes);

// As `cullet_scene_load`, for a hull, a mesh or a height field.
CulletStatus cullet_geometry_load(struct CulletGeometry *geometry, const void *data, size_t size);

// As `cullet_scene_save`, for a broadphase.
CulletStatus cullet_broadphase_save(const struct CulletBroadphase *broadphase,
                                    struct CulletBytes *bytes);

// As `cullet_scene_load`. Loaded with its scene, a broadphase goes on as the saved one would.
CulletStatus cullet_broadphase_load(struct CulletBroadphase *broadphase,
                                    const void *data,
                                    size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CULLET_H */
