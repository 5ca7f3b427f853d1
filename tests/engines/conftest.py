"""A short round on further engines. Each module starts its own."""

import os
from contextlib import ExitStack

import pytest

from harness.engines import ENGINES
from harness.engines.maven import NoMaven
from harness.owner import Owner

pytest.register_assert_rewrite("tests.engines.roles")


@pytest.fixture(scope="module")
def search(engine_name):
    """In place of the suite's server, so `idle`, `index` and `state` lead to this one."""
    with ExitStack() as stack:
        try:
            server = stack.enter_context(ENGINES[engine_name]())
        except NoMaven as reason:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(reason))
        server.wait()
        yield server


@pytest.fixture(scope="module")
def owner(search):
    return Owner(search.url)
