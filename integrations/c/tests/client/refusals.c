// Misuse gets its code, and changes nothing.
#include "world.h"

#define REFUSED(why, call) CHECK((call) == CULLET_ERROR_##why && *cullet_error_message())

int main(void) {
    static Body bodies[COUNT];
    place(bodies, 0);
    CHECK(cullet_abi_version() == CULLET_ABI_VERSION);
    CulletScene *scene = cullet_scene_new();
    const CulletShapes points = {CULLET_POINTS, {CULLET_FIELD(bodies, at)}};
    const CulletChange add = {sizeof add, CULLET_CHANGE_SET, COUNT, {0}, points};
    OK(cullet_scene_edit(scene, &add, 1, 0));

    CulletChange changes[] = {{sizeof add, CULLET_CHANGE_CLEAR}, add};
#define EDIT(why, member, value) \
    (changes[1] = add, changes[1].member = (value), \
     CHECK(cullet_scene_edit(scene, changes, 2, 0) == CULLET_ERROR_##why))
    EDIT(NULL, shapes.fields[0].data, NULL);
    EDIT(STRIDE, shapes.fields[0].stride, 11);
    EDIT(TOO_MANY, shapes.fields[0].stride, SIZE_MAX / 2);
    EDIT(TOO_MANY, count, SIZE_MAX);
    EDIT(INVALID, size, 0);
    EDIT(UNSUPPORTED, shapes.kind, 99);
    EDIT(UNSUPPORTED, action, 99);
    REFUSED(NULL, cullet_scene_edit(NULL, changes, 1, 0));
    REFUSED(NULL, cullet_scene_edit(scene, NULL, 1, 0));
    REFUSED(TOO_MANY, cullet_scene_edit(scene, changes, SIZE_MAX, 0));
    REFUSED(UNSUPPORTED, cullet_scene_edit(scene, changes, 1, 64));
    REFUSED(INVALID, cullet_scene_move_all(scene, &points, COUNT - 1, 0));
    size_t count;
    OK(cullet_scene_count(scene, &count));
    CHECK(count == COUNT);

    struct { CulletQuery query; size_t more; } later = {{sizeof later, scene}, 0};
    uint32_t one = 12345;
    size_t ends[2] = {777, 777};
    CulletIds ids = {&one, 1, 0};
    REFUSED(SHORT_BUFFER, cullet_overlap(&later.query, &points, 2, &ids, ends));
    CHECK(ids.count >= 2 && one == 12345 && ends[0] == 777);
    REFUSED(NULL, cullet_overlap(&later.query, &points, 2, NULL, ends));
    REFUSED(NULL, cullet_cull(&later.query, NULL, &ids));
    const float zeros[16] = {0};
    const CulletFrustum flat = {sizeof flat, zeros};
    REFUSED(INVALID, cullet_cull(&later.query, &flat, &ids));
    OK(cullet_invalid(&later.query, &ids));
    later.more = 1;
    REFUSED(UNSUPPORTED, cullet_invalid(&later.query, &ids));
    cullet_scene_free(scene);
    cullet_scene_free(NULL);
}
