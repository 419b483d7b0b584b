"""Letting Ctrl-C through a step that the library cannot stop halfway."""

import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Work on fewer objects is over too soon to be worth a thread.
LEAST_OBJECTS = 50_000


def interruptibly(objects: int, work: Callable[[], T]) -> T:
    """Returns `work()`, which must change nothing: after a signal it runs on, and is discarded."""
    if objects < LEAST_OBJECTS or threading.current_thread() is not threading.main_thread():
        return work()
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, name="cullet", daemon=True)
    try:
        thread.start()
    except RuntimeError:
        return work()
    # Without a timeout, Windows would not deliver the signal.
    while thread.is_alive():
        thread.join(0.1)
    if errors:
        raise errors.pop()
    return results.pop()
