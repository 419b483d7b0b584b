// The interface that src/contenders/embree/ calls. The structs mirror its `repr(C)` types.
#pragma once

#include <embree4/rtcore.h>

#include <cstddef>
#include <cstdint>

// Three floats and one of padding, as in glam's Vec3A.
using Vec3A = float __attribute__((vector_size(16)));

struct Aabb {
  Vec3A min, max;
};

struct Sphere {
  float x, y, z, radius;
};

struct Ray {
  Vec3A origin, direction, reciprocal;
};

struct Batch {
  const Ray* rays;
  size_t count;
  float max_distance;
  bool any_hit;
  bool coherent;
};

struct Check {
  uint64_t count;
  double sum;
};

using PushPair = void (*)(void* pairs, uint32_t a, uint32_t b);

// The callbacks that make boxes a user geometry. They work only under the two casts below.
void intersect_box(const RTCIntersectFunctionNArguments* args);
void occlude_box(const RTCOccludedFunctionNArguments* args);

extern "C" {

int64_t embree_bytes_in_use();

// The rays in a packet: 16 with AVX-512, otherwise 8.
int32_t embree_packet_width();

// `shapes` is an array of Sphere or of Aabb, which must outlive the scene.
RTCScene embree_build(const void* shapes, size_t count, bool are_spheres, RTCBuildQuality quality);
// Both arrays must outlive the scene.
RTCScene embree_build_mesh(const Vec3A* vertices, size_t vertex_count, const uint32_t* triangles,
                           size_t triangle_count, RTCBuildQuality quality);
// Each matrix is 4 x 4, column by column.
RTCScene embree_build_instances(RTCScene mesh, const float (*matrices)[16], size_t count);
void embree_recommit(RTCScene scene);
void embree_release(RTCScene scene);

Check embree_cast_singly(RTCScene scene, const Batch& batch);

// The number of rays must be a multiple of 16.
Check embree_cast_packets(RTCScene scene, const Batch& batch);

// A point query whose radius starts out infinite.
void embree_search_around(RTCScene scene, float x, float y, float z, RTCPointQueryFunction visit,
                          void* context);

// `boxes` are those that the scene was built from.
void embree_find_pairs(RTCScene scene, const Aabb* boxes, PushPair push, void* pairs);
}
