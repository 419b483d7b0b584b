/* cullet: SIMD-batched culling, ray, overlap and pair queries. For C99 and C++11 or later.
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
 *   releases: set that to its sizeof. The others never change. A program that was compiled with
 *   an earlier header gets the defaults for the members that it lacks.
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
 *   Work stays on the calling thread unless CULLET_PARALLEL is given. That starts a pool of
 *   RAYON_NUM_THREADS threads, or one for each core, which lasts as long as the process: do not
 *   unload the library afterwards.
 *
 * Callbacks
 *   A callback must return: no exception, no longjmp. It must not change or free a handle that its
 *   call is using. Under CULLET_PARALLEL it runs on several threads at once.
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

// Grows with each release that adds to this header. Nothing is ever changed or taken away.
#define CULLET_ABI_VERSION 2

// Shares large work with the library's thread pool. The results and their order are the same.
#define CULLET_PARALLEL 1

// Lists ids in ascending order, and hits by `t` with ties by id. Otherwise a store lists by id,
// and a scene in an order that depends only on the edits made to it.
#define CULLET_SORTED 2

// Makes a broadphase ask its filter about every pair again, as a new `filter_version` does.
#define CULLET_REFRESH 4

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

// Adds objects, or gives those that exist new shapes of any kind. Their properties stay.
#define CULLET_CHANGE_SET 1

// Replaces all properties of objects. Those that are omitted get their defaults.
#define CULLET_CHANGE_PROPERTIES 2

// Removes objects.
#define CULLET_CHANGE_REMOVE 3

// Removes every object, and keeps the memory.
#define CULLET_CHANGE_CLEAR 4

// Two static objects are never paired. They can still be moved.
#define CULLET_OBJECT_STATIC 1

// No view sees the object. Other queries find it as usual.
#define CULLET_OBJECT_HIDDEN 2

// Views see the object wherever it is and however small. Layers and range still apply.
#define CULLET_OBJECT_NEVER_CULLED 4

// A sweep ignores contacts that it starts in and leaves or slides along, as a character's does on
// the floor. Not for rays. With `refine`, the callback is offered all that the sweep touches, also
// what it leaves or slides along, and so its own test must be a sliding one.
#define CULLET_CAST_SLIDING 1

// Sees what touches `frustum`, `sphere`, or both where both are given.
#define CULLET_VIEW_VOLUME 0

// Sees what a spot light reaches. It needs `sphere`, `direction` and `half_angle`.
#define CULLET_VIEW_SPOT_LIGHT 1

// Sees one face of a point light's cube map. It needs `sphere` and `face`.
#define CULLET_VIEW_CUBE_FACE 2

// Compares with the view at the same index in the update before: what entered and left it, and
// whether it changed.
#define CULLET_VIEW_HISTORY 1

// What a view sees, or the pairs that there are, as of the last update.
#define CULLET_LIST_CURRENT 0

// What entered the view in the last update, or the pairs that began.
#define CULLET_LIST_BEGAN 1

// What left the view in the last update, or the pairs that ended. Removed objects count.
#define CULLET_LIST_ENDED 2

// The pairs of a scene's objects that overlap, and those that began and ended.
typedef struct CulletBroadphase CulletBroadphase;

// Up to 2^27 shapes of any kinds under the caller's own ids, in a tree that keeps itself in shape.
// A query's cost follows its result, not the number of objects.
typedef struct CulletScene CulletScene;

// Working memory for queries. With one, a serial query allocates nothing once it is warm.
typedef struct CulletScratch CulletScratch;

// A flat store: shapes of one kind, whose ids are their indices. Filling it is little more than a
// copy, and a query looks at every object, so it suits objects that all move every frame.
typedef struct CulletStore CulletStore;

// The results of a frame's views, and their memory of the frame before.
typedef struct CulletVisibility CulletVisibility;

// `CULLET_OK` or a `CULLET_ERROR_*`. Later releases may add errors.
typedef int32_t CulletStatus;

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
    // `CULLET_POINTS`, `CULLET_SPHERES` or one of the kinds of box.
    uint32_t kind;
    // The fields that the kind lists, in that order. The rest are ignored.
    struct CulletField fields[3];
} CulletShapes;

// One action on `count` objects. Setting the properties of an absent id, or removing it, does
// nothing.
typedef struct CulletChange {
    // `sizeof(CulletChange)`.
    size_t size;
    // One of `CULLET_CHANGE_*`. It ignores the members that it has no use for.
    uint32_t action;
    // The number of objects.
    size_t count;
    // `uint32_t`: any ids of the caller's choice. Optional: without it they count from zero.
    struct CulletField ids;
    // For `CULLET_CHANGE_SET`.
    struct CulletShapes shapes;
    // For `CULLET_CHANGE_PROPERTIES`, optional. `uint64_t`: a bit for each layer. The default is 1.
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
} CulletChange;

// Returns whether a query may find the object `id`. A rejected object hides nothing.
typedef int32_t (*CulletFilter)(void *user, uint32_t id);

// The points `origin + t * direction` for `t` from 0 to `t_max`.
typedef struct CulletRay {
    // The point at `t = 0`.
    float origin[3];
    // It need not be of unit length.
    float direction[3];
    // It may be infinite.
    float t_max;
} CulletRay;

// Tests the real mesh inside the object `id`. `ray` is the ray, or the path of a sweep's centre,
// and ends at the closest hit so far. Returns the `t` of the hit, or a negative number for a miss.
// NaN and a `t` past the ray's end are misses too, and one before the shape's own is raised to that.
typedef float (*CulletRefine)(void *user, uint32_t id, const struct CulletRay *ray);

// Measures from `point`, which is three floats, to the real mesh inside the object `id`. Returns
// the distance, or a negative number or NaN to leave the object out. A distance below the shape's
// own is raised to that.
typedef float (*CulletRefineDistance)(void *user, uint32_t id, const float *point);

// What a query searches, and how. Give either `scene` or `store`. All else is optional.
//
// So that no shape answers for its mesh unnoticed, a call gives `CULLET_ERROR_INVALID` if the
// query has `refine` or `refine_distance`, and the call can use neither. Casts use the first and
// `cullet_nearest` the second. For `cullet_cull` and `cullet_overlap`, test meshes in `filter`.
typedef struct CulletQuery {
    // `sizeof(CulletQuery)`.
    size_t size;
    // The scene to search.
    const struct CulletScene *scene;
    // The store to search.
    const struct CulletStore *store;
    // Used by one call at a time. Without it, each call allocates.
    struct CulletScratch *scratch;
    // Any of `CULLET_PARALLEL` and `CULLET_SORTED`.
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
} CulletQuery;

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
} CulletFrustum;

// A buffer for ids.
typedef struct CulletIds {
    // May be null if `capacity` is zero.
    uint32_t *data;
    // How many fit.
    size_t capacity;
    // Set to how many there are, also under `CULLET_ERROR_SHORT_BUFFER`.
    size_t count;
} CulletIds;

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
    // Where they start: points for rays, and spheres or axis-aligned boxes for sweeps.
    struct CulletShapes shapes;
    // `float[3]`, of any length.
    struct CulletField direction;
    // `float`, optional. The default is infinity for a ray, and 1 for a sweep.
    struct CulletField t_max;
} CulletCasts;

// A camera or a light. It sees the objects that touch its volume, are not hidden, and pass its
// filters. Pointers that its kind does not need may be null.
typedef struct CulletView {
    // `sizeof(CulletView)`.
    size_t size;
    // `CULLET_VIEW_VOLUME`, `CULLET_VIEW_SPOT_LIGHT` or `CULLET_VIEW_CUBE_FACE`.
    uint32_t kind;
    // Zero or `CULLET_VIEW_HISTORY`.
    uint32_t flags;
    // The volume of a camera, a cascade or a portal.
    const struct CulletFrustum *frustum;
    // Four floats: a centre and a radius, or a light's position and range.
    const float *sphere;
    // A spot light's axis.
    float direction[3];
    // From a spot light's axis to the side of its cone, in radians.
    float half_angle;
    // 0 to 5 for +x, -x, +y, -y, +z, -z.
    uint32_t face;
    // Drops objects whose bounds have a shorter diagonal.
    float min_size;
    // Drops objects whose diagonal is less than this times their distance from `origin`.
    float min_angle;
    // Three floats: where ranges and `min_angle` are measured from. Without it both are ignored.
    const float *origin;
    // Three floats: lists the objects front to back from here.
    const float *order_from;
    // Sees only objects on one of the layers in this mask.
    const uint64_t *layers;
} CulletView;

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
    // Optional: 64 masks, each of the layers that one layer does not meet. Either of two layers can
    // rule out the other. Two objects are paired while any of their layers meet.
    const uint64_t *separate;
    // Optional: keeps only the pairs that it accepts.
    CulletPairFilter filter;
    // Passed to `filter`.
    void *user;
    // Any number but zero promises that `filter` gives the same answers for as long as the number
    // stays the same. An update then need only ask about the pairs of objects that changed. So
    // change the number with the answers, also when you replace `filter` or `user`.
    uint64_t filter_version;
} CulletPairOptions;

// Two objects that touch.
typedef struct CulletPair {
    // The lower id.
    uint32_t a;
    // The higher id.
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

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's `CULLET_ABI_VERSION`. It serves any program whose own is no greater.
uint32_t cullet_abi_version(void);

// Why the last call that failed on this thread did so, or an empty string. The text belongs to the
// library, and lasts until the thread's next failure or its end.
const char *cullet_error_message(void);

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

// An empty scene. Never null.
struct CulletScene *cullet_scene_new(void);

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

// Gives each object the shape whose index is its id, and keeps its properties. When nearly all
// move, this is faster than `CULLET_CHANGE_SET`. Every id in the scene must be less than `count`.
// `flags` is zero or `CULLET_PARALLEL`.
CulletStatus cullet_scene_move_all(struct CulletScene *scene,
                                   const struct CulletShapes *shapes,
                                   size_t count,
                                   uint32_t flags);

// Empty working memory. Never null.
struct CulletScratch *cullet_scratch_new(void);

// Frees working memory. Null is ignored.
void cullet_scratch_free(struct CulletScratch *scratch);

// Finds the objects that lie wholly behind none of the frustum's planes.
CulletStatus cullet_cull(const struct CulletQuery *query,
                         const struct CulletFrustum *frustum,
                         struct CulletIds *ids);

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

// Lists the objects whose shapes are bad and so match nothing, in ascending order. The query's
// flags, layers and callbacks have no effect.
CulletStatus cullet_invalid(const struct CulletQuery *query, struct CulletIds *ids);

// Finds the first object that each of `count` casts touches. A tie goes to the lowest id.
// But for a sliding sweep without `refine`, a face comes before an edge that is met at the same
// moment, within rounding. So a seam between floor tiles is no wall.
//
// `hits` gets `count` hits. A miss has a `t` of -1 and the id `UINT32_MAX`. `normals` may be null,
// or gets `3 * count` floats: the unit normal of the shape that was hit, and zeros for a miss.
// With `refine` it is still the shape's normal, where the cast first touches that, and not the
// mesh's.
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

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CULLET_H */
