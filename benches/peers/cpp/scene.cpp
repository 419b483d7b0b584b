// Building Embree scenes, and finding their overlapping pairs.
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
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene);
  return scene;
}

void embree_recommit(RTCScene scene) {
  rtcCommitGeometry(rtcGetGeometry(scene, 0));
  rtcCommitScene(scene);
}

void embree_release(RTCScene scene) { rtcReleaseScene(scene); }

void embree_find_pairs(RTCScene scene, const Aabb* boxes, PushPair push, void* pairs) {
  PairSearch search{boxes, push, pairs};
  rtcCollide(scene, scene, keep_overlapping, &search);
}
