"""What a call may use."""

import contextlib
import operator
import os
import sys
from pathlib import Path

from . import _native


def _default_threads() -> int:
    # Dask, Ray and joblib set this in their workers.
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdecimal() and int(wanted) > 0 else _native.cores()


def _memory() -> int:
    """The bytes that this process can have, or 16 GiB if the system does not say."""
    limits = []
    if sys.platform != "win32":
        import resource

        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
        with contextlib.suppress(OSError, ValueError):
            limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
        for name in ("memory.max", "memory/memory.limit_in_bytes"):
            with contextlib.suppress(OSError, ValueError):
                limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min((limit for limit in limits if 0 < limit < 2**62), default=2**34)


class Settings:
    """The limits of every call in this process. Assign to them.

    Attributes:
        threads: The most threads that a call uses. At first `OMP_NUM_THREADS` if that is set,
            or else all cores. Results do not depend on it.
        max_bytes: The most memory that a call may take for its result. Beyond it the call raises
            `MemoryError`. At first half of the machine's or the container's memory.
    """

    __slots__ = ("max_bytes", "threads")
    threads: int
    max_bytes: int

    def __init__(self) -> None:
        self.threads = _default_threads()
        self.max_bytes = _memory() // 2

    def __setattr__(self, name: str, value: int) -> None:
        if not 1 <= operator.index(value) <= sys.maxsize:
            raise ValueError(f"{name} must be from 1 to {sys.maxsize}, not {value}")
        super().__setattr__(name, operator.index(value))

    def __repr__(self) -> str:
        return f"Settings(threads={self.threads}, max_bytes={self.max_bytes})"


settings = Settings()


def check_memory(needed: int) -> None:
    """Refuses in advance what the system would grant at first, and then kill the process for."""
    if needed > settings.max_bytes:
        raise MemoryError(
            f"the result needs {needed} bytes, and the limit is {settings.max_bytes}: "
            "ask for less at a time, or raise cullet.settings.max_bytes"
        )
