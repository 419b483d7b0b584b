"""Threads, signals, forks and memory."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cullet

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and fork")


@pytest.fixture
def cloud(rng):
    points = rng.uniform(-9, 9, (1000, 3))
    return cullet.Scene(points), points


def test_results_do_not_depend_on_threads(cloud, settings):
    scene, points = cloud

    def results(threads):
        settings.threads = threads
        lists, balls = scene.within(points, 2), cullet.Spheres(points, 1)
        return [*scene.nearest(points, 4), lists.ids, lists.offsets, *scene.contacts(balls)]

    for one, many in zip(results(1), results(5), strict=True):
        assert np.array_equal(one, many)


def test_threads_query_and_edit_one_scene():
    scene = cullet.Scene(np.zeros((20, 3)))

    def work(worker):
        for step in range(10):
            scene.set(np.arange(20), np.full((20, 3), worker + step / 16))
            scene.set(100 + 10 * worker + step, [99, 99, 99])
            # Half an edit would leave the twenty in two places.
            assert np.ptp(scene.nearest(np.zeros((5, 3)), k=20).distances) == 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(scene) == 20 + 40


def seconds_until_interrupted(call):
    """The signal comes from a Python thread, which runs only if the call has released the GIL."""
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    # A shell starts its background jobs with the signal ignored.
    before, start = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    return time.monotonic() - start


@posix
@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_batch(cloud, settings, threads):
    settings.threads = threads
    scene, origins = cloud[0], np.broadcast_to(np.zeros(3), (500_000_000, 3))
    assert seconds_until_interrupted(lambda: scene.cast_any(origins, [1, 2, 3])) < 5
    assert scene.nearest(cloud[1][7]).ids == 7


@posix
def test_ctrl_c_undoes_an_edit(cloud, rng, monkeypatch):
    scene, edit, ended = cloud[0], cullet._native.with_objects, threading.Event()

    def slow_edit(*arguments):
        ended.wait(30)
        return edit(*arguments)

    monkeypatch.setattr(cullet._native, "with_objects", slow_edit)
    monkeypatch.setattr(cullet._background, "LEAST_OBJECTS", 1)
    assert seconds_until_interrupted(lambda: scene.set(5000, [0, 0, 0])) < 5
    ended.set()
    scene.set(5001, [0, 0, 0])
    assert 5000 not in scene and 5001 in scene


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fork_after_threads_and_during_an_edit(cloud):
    scene, points = cloud
    wanted = scene.nearest(points, 4).ids

    def child():
        scene.set(5000, [99, 99, 99])
        assert np.array_equal(scene.nearest(points, 4).ids, wanted)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    with ThreadPoolExecutor(1) as editor:
        editor.submit(scene._edit_lock().acquire).result()
        process.start()
    process.join(60)
    assert process.exitcode == 0


@pytest.mark.parametrize("k", [10**12, 10**30])
def test_a_huge_k(cloud, k):
    with pytest.raises(MemoryError, match="max_bytes"):
        cloud[0].nearest(cloud[1], k)


def test_a_huge_broadcast(cloud):
    points = np.broadcast_to(np.zeros(3), (10**14, 3))
    for call in (cullet.Scene, cloud[0].closest, cloud[0].overlap):
        with pytest.raises(MemoryError, match="max_bytes"):
            call(points)


@pytest.mark.parametrize(
    "call",
    [
        lambda scene, points: scene.within(points, 1),
        lambda scene, points: scene.cast_all(points, [1, 0, 0]),
        lambda scene, points: scene.contacts(points),
        lambda scene, points: scene.pairs(),
    ],
)
def test_results_stop_at_the_memory_limit(settings, call):
    points = np.zeros((300, 3))
    scene = cullet.Scene.from_spheres(points, 1)
    settings.max_bytes = 50_000
    with pytest.raises(MemoryError, match="max_bytes"):
        call(scene, points)
    assert scene.within(points[0], 1).counts == 300
