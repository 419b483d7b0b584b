import numpy as np
import pytest

import cullet


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(params=[(0, 0, 0), (512_345.678, 5_412_345.678, 321.5)], ids=["near", "utm"])
def offset(request):
    """Where a test's objects lie. Its brute force works around zero."""
    return np.array(request.param, dtype=float)


@pytest.fixture(autouse=True)
def settings():
    """Three threads on any machine, and whatever a test sets is undone."""
    before = cullet.settings.max_bytes
    cullet.settings.threads = 3
    yield cullet.settings
    cullet.settings.max_bytes = before
