// A C++ engine whose own threads share a scene.
#include <memory>
#include <thread>
#include <vector>

#include "world.h"

int main() {
    std::vector<Body> storage(COUNT);
    Body *bodies = storage.data();
    std::unique_ptr<CulletScene, void (*)(CulletScene *)> scene(cullet_scene_new(),
                                                                cullet_scene_free);
    const CulletShapes boxes{CULLET_CENTERED_AABBS,
                             {CULLET_FIELD(bodies, at), CULLET_FIELD(bodies, half)}};
    const CulletChange add{sizeof add, CULLET_CHANGE_SET, COUNT, {}, boxes};
    place(bodies, 0);
    OK(cullet_scene_edit(scene.get(), &add, 1, 0));
    place(bodies, 1);
    OK(cullet_scene_move_all(scene.get(), &boxes, COUNT, 0));

    auto cull = [&](std::vector<uint32_t> *seen) {
        const CulletQuery query{sizeof query, scene.get(), nullptr, nullptr, CULLET_SORTED};
        const CulletFrustum frustum{sizeof frustum, CAMERA};
        CulletIds ids{};
        CHECK(cullet_cull(&query, &frustum, &ids) == CULLET_ERROR_SHORT_BUFFER);
        seen->resize(ids.count);
        ids = {seen->data(), seen->size(), 0};
        OK(cullet_cull(&query, &frustum, &ids));
    };
    std::vector<uint32_t> here, there;
    std::thread worker(cull, &there);
    cull(&here);
    worker.join();
    CHECK(here == there);
    show("threads", here.data(), here.size());
}
