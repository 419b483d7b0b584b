/* cullet: SIMD-batched culling and collision queries. For C99 and C++11 or later.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Errors
 *   A call that can fail returns a CulletStatus, and cullet_error_message says why. A call that
 *   is refused changes no handle and writes no output, except that a short buffer gets the count
 *   that it needs. A bad shape is no error: one with a NaN, a negative radius or min > max matches
 *   nothing. No Rust panic leaves the library. Running out of memory aborts the process.
 *
 * Pointers
 *   A pointer may be null where its comment says so, or where it points to no elements. Any other
 *   null is refused. Arrays may have any alignment; the structs of this header need their own.
 *   What cannot be checked is up to the caller: a pointer leads to as many elements as the call
 *   says, and a handle has not been freed.
 *
 * Structs
 *   Start from zeros, which are the defaults. A struct that begins with `size` may grow in later
 *   releases: set that to its sizeof, as CULLET_INIT does. The others never change. A program that
 *   was compiled with an earlier header gets the defaults for the members that it lacks.
 *
 * Ownership
 *   Each cullet_*_new returns a handle that the caller owns and passes to cullet_*_free once.
 *   Handles do not depend on each other, and can be freed in any order. Input is copied and results
 *   go to the caller's buffers, so the library keeps no pointer after a call returns.
 *
 * Memory
 *   A handle keeps its memory, so that warm calls need none. It gives some back by itself once
 *   256 calls in a row have used less than a quarter of it, and waits twice as long if that turns
 *   out too early. cullet_*_shrink_to_fit gives it back at once. For a scratch, make a new one.
 *
 * Threads
 *   A handle can move between threads. Any number of calls may share one that they take as const.
 *   A call that takes it without const must be the only one using it. So many threads can query a
 *   scene while none edits it, each with a scratch, visibility or broadphase of its own.
 *   Work stays on the calling thread unless CULLET_PARALLEL or a CulletScheduler is given. The flag
 *   starts a pool of RAYON_NUM_THREADS threads, or one for each core, which lasts as long as the
 *   process: do not unload the library afterwards.
 *
 * Callbacks
 *   A callback must return: no exception, no longjmp. It must not change or free a handle that its
 *   call is using. Under CULLET_PARALLEL or a scheduler it runs on several threads at once.
 */
