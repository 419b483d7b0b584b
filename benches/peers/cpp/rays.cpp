// Casting rays through Embree, singly and in packets of the CPU's native width.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "shim.h"

namespace {

// Everything that depends on the width of a packet.
#ifdef __AVX512F__
constexpr int WIDTH = 16;
using Packet = RTCRay16;
using PacketHit = RTCRayHit16;
constexpr auto intersect_packet = rtcIntersect16;
constexpr auto occlude_packet = rtcOccluded16;
#else
constexpr int WIDTH = 8;
using Packet = RTCRay8;
using PacketHit = RTCRayHit8;
constexpr auto intersect_packet = rtcIntersect8;
constexpr auto occlude_packet = rtcOccluded8;
#endif

using Floats = float __attribute__((vector_size(4 * WIDTH)));
using Ints = int32_t __attribute__((vector_size(4 * WIDTH)));

template <class Vector>
Vector load(const void* source) {
  Vector vector;
  std::memcpy(&vector, source, sizeof vector);
  return vector;
}

template <class Vector>
void store(void* target, Vector vector) {
  std::memcpy(target, &vector, sizeof vector);
}

template <class Vector>
Vector min(Vector a, Vector b) {
  return a < b ? a : b;
}

template <class Vector>
Vector max(Vector a, Vector b) {
  return a > b ? a : b;
}

// Gives the callbacks the reciprocals that Embree's own rays lack.
struct Context {
  RTCRayQueryContext base;
  // Indexed by a ray's id.
  const Ray* rays;
  // The current packet. Embree keeps each ray in its lane.
  Floats origin[3];
  Floats reciprocal[3];
};

// The distance at which the ray enters the box, or infinity.
float entry_distance(const Aabb& box, const Ray& ray) {
  const Vec3A to_min = (box.min - ray.origin) * ray.reciprocal;
  const Vec3A to_max = (box.max - ray.origin) * ray.reciprocal;
  const Vec3A near = min(to_min, to_max);
  const Vec3A far = max(to_min, to_max);
  const float entry = std::max(std::max(near[0], near[1]), std::max(near[2], 0.f));
  const float exit = std::min(std::min(far[0], far[1]), far[2]);
  return entry <= exit ? entry : INFINITY;
}

struct PacketEntry {
  // All ones for the valid rays that enter the box before they end.
  Ints enters;
  Floats distance;
};

inline PacketEntry enter_box(const Aabb& box, const Context& context, Floats end, const int* valid) {
  Floats entry = {};
  Floats exit = end;
  for (int axis = 0; axis < 3; axis++) {
    const Floats to_min = (box.min[axis] - context.origin[axis]) * context.reciprocal[axis];
    const Floats to_max = (box.max[axis] - context.origin[axis]) * context.reciprocal[axis];
    entry = max(entry, min(to_min, to_max));
    exit = min(exit, max(to_min, to_max));
  }
  return {(entry <= exit) & load<Ints>(valid), entry};
}

// The arguments of one batch's calls.
struct Cast {
  Context context{};
  RTCIntersectArguments intersect;
  RTCOccludedArguments occlude;

  Cast(const Batch& batch, RTCRayQueryFlags flags) {
    rtcInitRayQueryContext(&context.base);
    context.rays = batch.rays;
    rtcInitIntersectArguments(&intersect);
    rtcInitOccludedArguments(&occlude);
    intersect.context = occlude.context = &context.base;
    intersect.flags = occlude.flags = flags;
  }
};

// Embree reports a hit by shortening the ray.
void tally(Check& check, const Batch& batch, float end) {
  if (end < batch.max_distance) {
    check.count++;
    check.sum += batch.any_hit ? 0.f : end;
  }
}

// The index of the ray in a lane of a packet.
//
// Camera rays come in row-major tiles of 8 x 2 pixels. A narrower packet takes its columns from
// both rows, since 4 x 2 pixels are closer together than 8 x 1.
constexpr size_t ray_index(size_t packet, int lane) {
  constexpr int TILE_WIDTH = 8;
  constexpr int TILE_HEIGHT = 2;
  constexpr int COLUMNS = WIDTH / TILE_HEIGHT;
  constexpr int PACKETS_PER_TILE = TILE_WIDTH / COLUMNS;

  const size_t tile = packet / PACKETS_PER_TILE;
  const size_t column = packet % PACKETS_PER_TILE * COLUMNS + lane % COLUMNS;
  return (tile * TILE_HEIGHT + lane / COLUMNS) * TILE_WIDTH + column;
}

void fill_packet(const Batch& batch, size_t packet, PacketHit& query, Context& context) {
  Packet& rays = query.ray;
  for (int lane = 0; lane < WIDTH; lane++) {
    const size_t index = ray_index(packet, lane);
    const Ray& ray = batch.rays[index];
    rays.org_x[lane] = ray.origin[0];
    rays.org_y[lane] = ray.origin[1];
    rays.org_z[lane] = ray.origin[2];
    rays.dir_x[lane] = ray.direction[0];
    rays.dir_y[lane] = ray.direction[1];
    rays.dir_z[lane] = ray.direction[2];
    rays.id[lane] = index;
  }
  store(rays.tnear, Floats{});
  store(rays.tfar, Floats{} + batch.max_distance);
  store(rays.time, Floats{});
  store(rays.mask, ~Ints{});
  store(rays.flags, Ints{});
  store(query.hit.geomID, Ints{} + int32_t(RTC_INVALID_GEOMETRY_ID));

  const float* origin[] = {rays.org_x, rays.org_y, rays.org_z};
  const float* direction[] = {rays.dir_x, rays.dir_y, rays.dir_z};
  for (int axis = 0; axis < 3; axis++) {
    context.origin[axis] = load<Floats>(origin[axis]);
    context.reciprocal[axis] = 1.f / load<Floats>(direction[axis]);
  }
}

}  // namespace

void intersect_box(const RTCIntersectFunctionNArguments* args) {
  const Aabb& box = static_cast<const Aabb*>(args->geometryUserPtr)[args->primID];
  const Context& context = *reinterpret_cast<const Context*>(args->context);
  if (args->N == 1) {
    RTCRayHit& query = *reinterpret_cast<RTCRayHit*>(args->rayhit);
    const float distance = entry_distance(box, context.rays[query.ray.id]);
    if (distance < query.ray.tfar) {
      query.ray.tfar = distance;
      query.hit.primID = args->primID;
    }
  } else {
    PacketHit& query = *reinterpret_cast<PacketHit*>(args->rayhit);
    const Floats end = load<Floats>(query.ray.tfar);
    const auto [enters, distance] = enter_box(box, context, end, args->valid);
    store(query.ray.tfar, enters < 0 ? distance : end);
    store(query.hit.primID, enters < 0 ? int32_t(args->primID) : load<Ints>(query.hit.primID));
  }
}

void occlude_box(const RTCOccludedFunctionNArguments* args) {
  const Aabb& box = static_cast<const Aabb*>(args->geometryUserPtr)[args->primID];
  const Context& context = *reinterpret_cast<const Context*>(args->context);
  if (args->N == 1) {
    RTCRay& ray = *reinterpret_cast<RTCRay*>(args->ray);
    if (entry_distance(box, context.rays[ray.id]) < ray.tfar) {
      ray.tfar = -INFINITY;
    }
  } else {
    Packet& rays = *reinterpret_cast<Packet*>(args->ray);
    const Floats end = load<Floats>(rays.tfar);
    const Ints enters = enter_box(box, context, end, args->valid).enters;
    store(rays.tfar, enters < 0 ? -INFINITY : end);
  }
}

int32_t embree_packet_width() { return WIDTH; }

Check embree_cast_singly(RTCScene scene, const Batch& batch) {
  Cast cast(batch, RTC_RAY_QUERY_FLAG_INCOHERENT);
  Check check{};
  for (unsigned index = 0; index < batch.count; index++) {
    const Ray& ray = batch.rays[index];
    RTCRayHit query;
    query.ray = {
        .org_x = ray.origin[0],
        .org_y = ray.origin[1],
        .org_z = ray.origin[2],
        .tnear = 0,
        .dir_x = ray.direction[0],
        .dir_y = ray.direction[1],
        .dir_z = ray.direction[2],
        .time = 0,
        .tfar = batch.max_distance,
        .mask = ~0u,
        .id = index,
        .flags = 0,
    };
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    if (batch.any_hit) {
      rtcOccluded1(scene, &query.ray, &cast.occlude);
    } else {
      rtcIntersect1(scene, &query, &cast.intersect);
    }
    tally(check, batch, query.ray.tfar);
  }
  return check;
}

Check embree_cast_packets(RTCScene scene, const Batch& batch) {
  Cast cast(batch, batch.coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT);
  alignas(Ints) int all_valid[WIDTH];
  store(all_valid, ~Ints{});
  Check check{};
  for (size_t packet = 0; packet < batch.count / WIDTH; packet++) {
    PacketHit query;
    fill_packet(batch, packet, query, cast.context);
    if (batch.any_hit) {
      occlude_packet(all_valid, scene, &query.ray, &cast.occlude);
    } else {
      intersect_packet(all_valid, scene, &query, &cast.intersect);
    }
    for (float end : query.ray.tfar) {
      tally(check, batch, end);
    }
  }
  return check;
}
