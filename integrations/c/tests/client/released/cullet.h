// The declarations of the earlier headers, which never change. RELEASE chooses the ABI version.
#ifndef CULLET_H
#define CULLET_H
#include <stddef.h>
#include <stdint.h>
#define CULLET_FIELD(array, member) {&(array)->member, sizeof *(array)}
#define CULLET_ARRAY(array) {(array), sizeof *(array)}
#define CULLET_ABI_VERSION RELEASE
#define CULLET_PARALLEL 1
#define CULLET_SORTED 2
#define CULLET_REFRESH 4
#define CULLET_POINTS 1
#define CULLET_SPHERES 2
#define CULLET_AABBS 3
#define CULLET_CENTERED_AABBS 4
#define CULLET_OBBS 5
#define CULLET_AFFINE_BOXES 6
#define CULLET_MATRIX_BOXES 7
#define CULLET_DEPTH_ZERO_TO_ONE 0
#define CULLET_DEPTH_NEG_ONE_TO_ONE 1
#define CULLET_DEPTH_ONE_TO_ZERO 2
#define CULLET_DEPTH_ONE_TO_NEG_ONE 3
#define CULLET_FRUSTUM_NO_NEAR 1
#define CULLET_FRUSTUM_NO_FAR 2
#define CULLET_CHANGE_SET 1
#define CULLET_CHANGE_PROPERTIES 2
#define CULLET_CHANGE_REMOVE 3
#define CULLET_CHANGE_CLEAR 4
#define CULLET_OBJECT_STATIC 1
#define CULLET_OBJECT_HIDDEN 2
#define CULLET_OBJECT_NEVER_CULLED 4
#define CULLET_CAST_SLIDING 1
#define CULLET_VIEW_VOLUME 0
#define CULLET_VIEW_SPOT_LIGHT 1
#define CULLET_VIEW_CUBE_FACE 2
#define CULLET_VIEW_HISTORY 1
#define CULLET_LIST_CURRENT 0
#define CULLET_LIST_BEGAN 1
#define CULLET_LIST_ENDED 2
typedef struct CulletBroadphase CulletBroadphase;
typedef struct CulletScene CulletScene;
typedef struct CulletScratch CulletScratch;
typedef struct CulletStore CulletStore;
typedef struct CulletVisibility CulletVisibility;
typedef int32_t CulletStatus;
typedef struct CulletField {
    const void *data;
    size_t stride;
} CulletField;
typedef struct CulletShapes {
    uint32_t kind;
    struct CulletField fields[3];
} CulletShapes;
typedef struct CulletChange {
    size_t size;
    uint32_t action;
    size_t count;
    struct CulletField ids;
    struct CulletShapes shapes;
    struct CulletField layers;
    struct CulletField flags;
    struct CulletField range;
#if RELEASE >= 2
    struct CulletField anchor;
#endif
} CulletChange;
typedef int32_t (*CulletFilter)(void *user, uint32_t id);
typedef struct CulletRay {
    float origin[3];
    float direction[3];
    float t_max;
} CulletRay;
typedef float (*CulletRefine)(void *user, uint32_t id, const struct CulletRay *ray);
#if RELEASE >= 2
typedef float (*CulletRefineDistance)(void *user, uint32_t id, const float *point);
#endif
typedef struct CulletQuery {
    size_t size;
    const struct CulletScene *scene;
    const struct CulletStore *store;
    struct CulletScratch *scratch;
    uint32_t flags;
    const uint64_t *layers;
    CulletFilter filter;
    CulletRefine refine;
    void *user;
#if RELEASE >= 2
    CulletRefineDistance refine_distance;
#endif
} CulletQuery;
typedef struct CulletPlane {
    float normal[3];
    float distance;
} CulletPlane;
typedef struct CulletFrustum {
    size_t size;
    const float *matrix;
    uint32_t depth;
    uint32_t flags;
    const struct CulletPlane *planes;
    size_t plane_count;
} CulletFrustum;
typedef struct CulletIds {
    uint32_t *data;
    size_t capacity;
    size_t count;
} CulletIds;
typedef struct CulletHit {
    uint32_t id;
    float t;
} CulletHit;
typedef struct CulletHits {
    struct CulletHit *data;
    size_t capacity;
    size_t count;
} CulletHits;
typedef struct CulletCasts {
    size_t size;
    uint32_t flags;
    struct CulletShapes shapes;
    struct CulletField direction;
    struct CulletField t_max;
} CulletCasts;
typedef struct CulletView {
    size_t size;
    uint32_t kind;
    uint32_t flags;
    const struct CulletFrustum *frustum;
    const float *sphere;
    float direction[3];
    float half_angle;
    uint32_t face;
    float min_size;
    float min_angle;
    const float *origin;
    const float *order_from;
    const uint64_t *layers;
} CulletView;
typedef int32_t (*CulletPairFilter)(void *user, uint32_t a, uint32_t b);
typedef struct CulletPairOptions {
    size_t size;
    uint32_t flags;
    float within;
    size_t limit;
    const uint64_t *separate;
    CulletPairFilter filter;
    void *user;
#if RELEASE >= 2
    uint64_t filter_version;
#endif
} CulletPairOptions;
typedef struct CulletPair {
    uint32_t a;
    uint32_t b;
} CulletPair;
typedef struct CulletPairs {
    struct CulletPair *data;
    size_t capacity;
    size_t count;
} CulletPairs;
#define CULLET_OK 0
#define CULLET_ERROR_NULL 1
#define CULLET_ERROR_STRIDE 2
#define CULLET_ERROR_TOO_MANY 3
#define CULLET_ERROR_SHORT_BUFFER 4
#define CULLET_ERROR_INVALID 5
#define CULLET_ERROR_UNSUPPORTED 6
#define CULLET_ERROR_INTERNAL 7
#ifdef __cplusplus
extern "C" {
#endif // __cplusplus
uint32_t cullet_abi_version(void);
const char *cullet_error_message(void);
struct CulletStore *cullet_store_new(void);
void cullet_store_free(struct CulletStore *store);
#if RELEASE >= 2
CulletStatus cullet_store_shrink_to_fit(struct CulletStore *store);
#endif
CulletStatus cullet_store_fill(struct CulletStore *store,
                               const struct CulletShapes *shapes,
                               size_t count);
struct CulletScene *cullet_scene_new(void);
void cullet_scene_free(struct CulletScene *scene);
#if RELEASE >= 2
CulletStatus cullet_scene_shrink_to_fit(struct CulletScene *scene);
#endif
CulletStatus cullet_scene_count(const struct CulletScene *scene, size_t *count);
CulletStatus cullet_scene_edit(struct CulletScene *scene,
                               const struct CulletChange *changes,
                               size_t count,
                               uint32_t flags);
CulletStatus cullet_scene_move_all(struct CulletScene *scene,
                                   const struct CulletShapes *shapes,
                                   size_t count,
                                   uint32_t flags);
struct CulletScratch *cullet_scratch_new(void);
void cullet_scratch_free(struct CulletScratch *scratch);
CulletStatus cullet_cull(const struct CulletQuery *query,
                         const struct CulletFrustum *frustum,
                         struct CulletIds *ids);
CulletStatus cullet_overlap(const struct CulletQuery *query,
                            const struct CulletShapes *shapes,
                            size_t count,
                            struct CulletIds *ids,
                            size_t *ends);
CulletStatus cullet_nearest(const struct CulletQuery *query,
                            struct CulletField points,
                            size_t count,
                            size_t most,
                            float within,
                            struct CulletHits *hits,
                            size_t *ends);
CulletStatus cullet_invalid(const struct CulletQuery *query, struct CulletIds *ids);
CulletStatus cullet_cast(const struct CulletQuery *query,
                         const struct CulletCasts *casts,
                         size_t count,
                         struct CulletHit *hits,
                         float *normals);
CulletStatus cullet_cast_any(const struct CulletQuery *query,
                             const struct CulletCasts *casts,
                             size_t count,
                             uint8_t *blocked);
CulletStatus cullet_cast_all(const struct CulletQuery *query,
                             const struct CulletCasts *casts,
                             size_t count,
                             struct CulletHits *hits,
                             size_t *ends);
struct CulletVisibility *cullet_visibility_new(void);
void cullet_visibility_free(struct CulletVisibility *visibility);
#if RELEASE >= 2
CulletStatus cullet_visibility_shrink_to_fit(struct CulletVisibility *visibility);
#endif
CulletStatus cullet_visibility_update(struct CulletVisibility *visibility,
                                      const struct CulletScene *scene,
                                      const struct CulletView *views,
                                      size_t count,
                                      uint32_t flags);
CulletStatus cullet_visibility_read(const struct CulletVisibility *visibility,
                                    size_t view,
                                    uint32_t list,
                                    struct CulletIds *ids);
CulletStatus cullet_visibility_changed(const struct CulletVisibility *visibility,
                                       size_t view,
                                       uint8_t *changed);
struct CulletBroadphase *cullet_broadphase_new(void);
void cullet_broadphase_free(struct CulletBroadphase *broadphase);
#if RELEASE >= 2
CulletStatus cullet_broadphase_shrink_to_fit(struct CulletBroadphase *broadphase);
#endif
CulletStatus cullet_broadphase_update(struct CulletBroadphase *broadphase,
                                      const struct CulletScene *scene,
                                      const struct CulletPairOptions *options);
CulletStatus cullet_broadphase_read(struct CulletBroadphase *broadphase,
                                    uint32_t list,
                                    struct CulletPairs *pairs);
#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
#endif  /* CULLET_H */
