// A C++ engine whose own threads run the library's jobs. It has every warning on.
#pragma GCC diagnostic error "-Wmissing-field-initializers"

// Some programs wrap every C header like this.
extern "C" {
#include <cullet.h>
}

#include <thread>
#include <vector>

static void schedule(void *calls, size_t count, CulletJob job, void *jobs) {
    ++*static_cast<int *>(calls);
    auto work = [=] {
        for (size_t i = 0; i < count; i++) job(jobs); // together they ask for too many
    };
    std::thread worker(work);
    work();
    worker.join();
}

int main() {
    struct Probe { float at[3]; };
    std::vector<Probe> probes(300);
    for (size_t i = 0; i < probes.size(); i++) probes[i] = {{static_cast<float>(i), 0, 0}};
    const CulletShapes points = {CULLET_POINTS, {CULLET_FIELD(probes.data(), at)}};

    int calls = 0;
    const CulletScheduler scheduler = {schedule, &calls};
    CulletStore *store = cullet_store_new();
    auto query = CULLET_INIT(CulletQuery);
    query.store = store;
    query.scheduler = &scheduler;
    uint8_t touching[300];
    bool good = !cullet_store_fill(store, &points, 200) &&
                !cullet_overlap_any(&query, &points, 300, touching);
    for (size_t i = 0; good && i < 300; i++) good = touching[i] == (i < 200);
    cullet_store_free(store);
    return good && calls == 1 ? 0 : 1;
}
