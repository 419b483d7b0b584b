// Building Embree scenes, and searching them for nearby triangles and overlapping pairs.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "shim.h"

namespace {

int64_t bytes_in_use = 0;

RTCDevice create_device() {
  RTCDevice device = rtcNewDevice("threads=1");
  if (!device) {
    std::fprintf(stderr, "error: cannot start Embree: code %d\n", rtcGetDeviceError(nullptr));
    std::exit(1);
  }
  auto meter = [](void*, ssize_t bytes, bool) {
    bytes_in_use += bytes;
    return true;
  };
  rtcSetDeviceMemoryMonitorFunction(device, meter, nullptr);
  return device;
}

RTCDevice device() {
  static RTCDevice device = create_device();
  return device;
}

RTCGeometry sphere_geometry(const void* spheres, size_t count) {
  RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_SPHERE_POINT);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, spheres, 0,
                             sizeof(Sphere), count);
  return geometry;
}

void box_bounds(const RTCBoundsFunctionArguments* args) {
  static_assert(sizeof(RTCBounds) == sizeof(Aabb));
  const Aabb* boxes = static_cast<const Aabb*>(args->geometryUserPtr);
  std::memcpy(args->bounds_o, &boxes[args->primID], sizeof(Aabb));
}

// Embree has no box primitive.
RTCGeometry box_geometry(const void* boxes, size_t count) {
  RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, count);
  rtcSetGeometryUserData(geometry, const_cast<void*>(boxes));
  rtcSetGeometryBoundsFunction(geometry, box_bounds, nullptr);
  rtcSetGeometryIntersectFunction(geometry, intersect_box);
  rtcSetGeometryOccludedFunction(geometry, occlude_box);
  return geometry;
}

RTCScene robust_scene(RTCBuildQuality quality) {
  RTCScene scene = rtcNewScene(device());
  rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
  rtcSetSceneBuildQuality(scene, quality);
  return scene;
}

// Hands the geometry over to the scene.
void attach(RTCScene scene, RTCGeometry geometry) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
}

bool overlaps(const Aabb& a, const Aabb& b) {
  bool overlapping = true;
  for (int axis = 0; axis < 3; axis++) {
    overlapping &= (a.min[axis] <= b.max[axis]) & (b.min[axis] <= a.max[axis]);
  }
  return overlapping;
}

struct PairSearch {
  const Aabb* boxes;
  PushPair push;
  void* pairs;
};

// rtcCollide reports candidates, each in both orders.
void keep_overlapping(void* user, RTCCollision* candidates, unsigned count) {
  const PairSearch& search = *static_cast<PairSearch*>(user);
  for (unsigned index = 0; index < count; index++) {
    const unsigned a = candidates[index].primID0;
    const unsigned b = candidates[index].primID1;
    if (a < b && overlaps(search.boxes[a], search.boxes[b])) {
      search.push(search.pairs, a, b);
    }
  }
}

}  // namespace

int64_t embree_bytes_in_use() { return bytes_in_use; }

RTCScene embree_build(const void* shapes, size_t count, bool are_spheres, RTCBuildQuality quality) {
  RTCScene scene = rtcNewScene(device());
  // A geometry's own quality counts only in a dynamic scene of low quality.
  if (quality != RTC_BUILD_QUALITY_MEDIUM) {
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
  }
  RTCGeometry geometry = are_spheres ? sphere_geometry(shapes, count) : box_geometry(shapes, count);
  rtcSetGeometryBuildQuality(geometry, quality);
  attach(scene, geometry);
  rtcCommitScene(scene);
  return scene;
}

RTCScene embree_build_mesh(const Vec3A* vertices, size_t vertex_count, const uint32_t* triangles,
                           size_t triangle_count, RTCBuildQuality quality) {
  RTCScene scene = robust_scene(quality);
  RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices, 0,
                             sizeof(Vec3A), vertex_count);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles, 0,
                             3 * sizeof(uint32_t), triangle_count);
  rtcSetGeometryBuildQuality(geometry, quality);
  attach(scene, geometry);
  rtcCommitScene(scene);
  return scene;
}

RTCScene embree_build_instances(RTCScene mesh, const float (*matrices)[16], size_t count) {
  RTCScene scene = robust_scene(RTC_BUILD_QUALITY_MEDIUM);
  for (size_t index = 0; index < count; index++) {
    RTCGeometry instance = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, mesh);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, matrices[index]);
    attach(scene, instance);
  }
  rtcCommitScene(scene);
  return scene;
}

void embree_recommit(RTCScene scene) {
  rtcCommitGeometry(rtcGetGeometry(scene, 0));
  rtcCommitScene(scene);
}

void embree_release(RTCScene scene) { rtcReleaseScene(scene); }

void embree_search_around(RTCScene scene, float x, float y, float z, RTCPointQueryFunction visit,
                          void* context) {
  RTCPointQuery query{.x = x, .y = y, .z = z, .time = 0, .radius = INFINITY};
  RTCPointQueryContext instances;
  rtcInitPointQueryContext(&instances);
  rtcPointQuery(scene, &query, &instances, visit, context);
}

void embree_find_pairs(RTCScene scene, const Aabb* boxes, PushPair push, void* pairs) {
  PairSearch search{boxes, push, pairs};
  rtcCollide(scene, scene, keep_overlapping, &search);
}
