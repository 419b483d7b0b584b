// The objects and the transcript that `examples/expected.rs` mirrors.
#include <cullet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) ((holds) ? (void)0 : \
    (fprintf(stderr, "line %d: %s\n", __LINE__, cullet_error_message()), exit(1)))
#define OK(call) CHECK((call) == CULLET_OK)

// A build for an earlier header only has to be accepted, which a few objects show.
#ifdef RELEASE
enum { COUNT = 16, ROOM = 1000 };
#else
enum { COUNT = 300, ROOM = 20000 };
#endif

// Packed, so that members fall at every alignment.
#pragma pack(push, 1)
typedef struct {
    char tag;
    uint32_t id;
    float at[3], radius, half[3], turn[4];
    uint64_t layers;
} Body;
#pragma pack(pop)

static const float CAMERA[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, -1, 0};

static inline void place(Body *bodies, uint32_t frame) {
    for (uint32_t i = 0; i < COUNT; i++) {
        Body body = {0, 7 * i, {0}, (float)(1 + i % 3), {1, 2, 3}, {1, 2, 3, (float)i},
                     1u << i % 2};
        for (uint32_t k = 0; k < 3; k++)
            body.at[k] = (float)((i * i * (k + 3) + i * 17 + frame * (i % 5)) % (41 + 2 * k)) - 20;
        bodies[i] = body;
    }
}

// Prints the number of 32-bit words and their hash.
static inline void show(const char *label, const void *data, size_t words) {
    uint32_t hash = 0, word;
    for (size_t i = 0; i < words; i++) {
        memcpy(&word, (const char *)data + 4 * i, 4);
        hash = hash * 31 + word;
    }
    printf("%s %zu %u\n", label, words, (unsigned)hash);
}
