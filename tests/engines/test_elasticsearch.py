"""Elasticsearch with security."""

import pytest

from tests.engines.roles import *  # noqa: F403 - its tests run on this module's engine


@pytest.fixture(scope="module")
def engine_name():
    return "elasticsearch-8"
