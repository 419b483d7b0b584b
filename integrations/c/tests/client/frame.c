// Two frames of a C engine.
#include "world.h"

static Body bodies[COUNT];
static uint32_t id_data[ROOM];
static CulletHit hit_data[ROOM];
static CulletPair pair_data[ROOM];
static CulletIds ids = {id_data, ROOM, 0};
static CulletHits hits = {hit_data, ROOM, 0};
static CulletPairs pairs = {pair_data, ROOM, 0};
static const CulletFrustum frustum = {.size = sizeof frustum, .matrix = CAMERA};
static const CulletShapes points = {CULLET_POINTS, {CULLET_FIELD(bodies, at)}};
static const CulletShapes balls = {
    CULLET_SPHERES, {CULLET_FIELD(bodies, at), CULLET_FIELD(bodies, radius)}};
static const CulletShapes boxes = {
    CULLET_OBBS,
    {CULLET_FIELD(bodies, at), CULLET_FIELD(bodies, half), CULLET_FIELD(bodies, turn)}};

static int32_t other_than(void *user, uint32_t id) { return id % *(uint32_t *)user != 0; }

static void ask(CulletQuery query) {
    size_t ends[8];
    float normals[24];
    uint32_t three = 3;
    query.filter = other_than;
    query.user = &three;
    OK(cullet_cull(&query, &frustum, &ids));
    show("cull", id_data, ids.count);
    OK(cullet_overlap(&query, &boxes, 8, &ids, ends));
    show("overlap", id_data + ends[0], ends[7] - ends[0]);
    OK(cullet_nearest(&query, points.fields[0], 8, 4, 9, &hits, NULL));
    show("nearest", hit_data, 2 * hits.count);
    for (int sweep = 0; sweep < 2; sweep++) {
        CulletCasts casts = {sizeof casts, 0, sweep ? balls : points, CULLET_FIELD(bodies, half)};
        OK(cullet_cast(&query, &casts, 8, hit_data, normals));
        show("first", hit_data, 16);
        show("normals", normals, 24);
        uint8_t blocked[8];
        OK(cullet_cast_any(&query, &casts, 8, blocked));
        for (int i = 0; i < 8; i++) CHECK(blocked[i] == (hit_data[i].t >= 0));
        OK(cullet_cast_all(&query, &casts, 8, &hits, NULL));
        show("all", hit_data, 2 * hits.count);
    }
}

int main(void) {
    CulletStore *store = cullet_store_new();
    CulletScene *scene = cullet_scene_new();
    CulletScratch *scratch = cullet_scratch_new();
    CulletVisibility *visibility = cullet_visibility_new();
    CulletBroadphase *broadphase = cullet_broadphase_new();
    const float lamp[4] = {0, 0, 0, 20};
    const uint64_t odd = 2, separate[64] = {1};
    const size_t size = sizeof(CulletChange);
    const CulletField id = CULLET_FIELD(bodies, id);
    const CulletChange changes[] = {
        {size, CULLET_CHANGE_SET, COUNT, id, balls},
        {size, CULLET_CHANGE_PROPERTIES, COUNT, id, .layers = CULLET_FIELD(bodies, layers)},
        {size, CULLET_CHANGE_REMOVE, 5, id}};
    const CulletView views[] = {
        {sizeof *views, CULLET_VIEW_VOLUME, CULLET_VIEW_HISTORY, &frustum, .layers = &odd},
        {sizeof *views, CULLET_VIEW_SPOT_LIGHT, CULLET_VIEW_HISTORY, NULL, lamp, {0, 1, 0}, 1},
        {sizeof *views, CULLET_VIEW_CUBE_FACE, CULLET_VIEW_HISTORY, NULL, lamp, .face = 3}};
    const CulletPairOptions options = {sizeof options, .within = 0.5f, .separate = separate};

    for (uint32_t frame = 0; frame < 2; frame++) {
        uint32_t flags = frame ? CULLET_PARALLEL : 0;
        place(bodies, frame);
        OK(cullet_store_fill(store, frame ? &boxes : &balls, COUNT));
        OK(cullet_scene_edit(scene, changes, 3, flags));
        ask((CulletQuery){sizeof(CulletQuery), .store = store, .flags = flags | CULLET_SORTED});
        ask((CulletQuery){sizeof(CulletQuery), scene, NULL, scratch, flags | CULLET_SORTED, &odd});
        OK(cullet_visibility_update(visibility, scene, views, 3, flags));
        OK(cullet_broadphase_update(broadphase, scene, &options));
        for (uint32_t list = CULLET_LIST_CURRENT; list <= CULLET_LIST_ENDED; list++) {
            for (size_t view = 0; view < 3; view++) {
                OK(cullet_visibility_read(visibility, view, list, &ids));
                show("view", id_data, ids.count);
            }
            OK(cullet_broadphase_read(broadphase, list, &pairs));
            show("pairs", pair_data, 2 * pairs.count);
        }
    }
    cullet_scene_free(scene);
    cullet_store_free(store);
    cullet_scratch_free(scratch);
    cullet_visibility_free(visibility);
    cullet_broadphase_free(broadphase);
}
