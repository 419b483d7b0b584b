#include <cullet.h>

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
int engine_shoot(void) {
    struct { float at[3], radius; } balls[] = {{{5, 0, 0}, 1}};
    struct { float from[3], along[3]; } shots[] = {{{0, 0, 0}, {1, 0, 0}}};
    CulletShapes shapes = {CULLET_SPHERES, {CULLET_FIELD(balls, at), CULLET_FIELD(balls, radius)}};
    CulletCasts rays = {sizeof rays, 0, {CULLET_POINTS, {CULLET_FIELD(shots, from)}}, CULLET_FIELD(shots, along)};
    CulletStore *store = cullet_store_new();
    CulletQuery query = {.size = sizeof query, .store = store};
    CulletHit hit;
    int failed = cullet_store_fill(store, &shapes, 1) || cullet_cast(&query, &rays, 1, &hit, NULL);
    cullet_store_free(store);
    return failed ? -1 : (int)hit.t;
}
