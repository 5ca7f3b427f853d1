import os
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from hypothesis import settings

from attentionrank import Extractor
from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.operations.lifecycle import end_watch
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import all_watches
from attentionrank_worker.demo import servers
from harness.commands import ROOT
from harness.engines import ENGINES, modules_of
from harness.owner import Owner
from tests.support.commands import QuickCommands

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.load_profile("seeded")
RUN = f"artest-{uuid4().hex[:6]}"


SLOW_FIXTURES = {"search", "broker", "keyphrase_data", "polyglot"}
LONG_FOLDERS = {"engines", "formats", "indexer", "manual", "system", "web"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests marked slow")


def pytest_configure(config):
    if config.option.quick:
        config.option.markexpr = "not slow"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    # The long files go first, so that no process is left alone with one at the end.
    items.sort(key=lambda item: item.path.parent.name not in LONG_FOLDERS)


def pytest_xdist_setupnodes(config):
    """The test processes share one OpenSearch."""
    if not (config.option.quick or {"TEST_ENGINE", "TEST_SEARCH_URL"} & os.environ.keys()):
        running = ExitStack()
        config.add_cleanup(running.close)
        server = running.enter_context(local_opensearch())
        server.wait()
        os.environ["TEST_SEARCH_URL"] = server.url


def local_opensearch():
    return servers.opensearch(os.environ.get("TEST_OPENSEARCH", servers.OPENSEARCH_VERSION))


@pytest.fixture(scope="session")
def run_name():
    """All indices of this run start with it."""
    return RUN


@pytest.fixture(scope="session")
def extractor():
    return Extractor()


@pytest.fixture(scope="session")
def keyphrase_data():
    folder = Path(os.environ.get("TEST_DATA", ROOT.parent / "shared" / "data")) / "keyphrases"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here; name their folder in TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def search():
    """A local OpenSearch, the engine that TEST_ENGINE names, or your own in TEST_SEARCH_URL."""
    if name := os.environ.get("TEST_ENGINE"):
        if name not in ENGINES:
            pytest.exit(f"TEST_ENGINE must be one of: {', '.join(ENGINES)}")
        with ENGINES[name]() as server:
            server.wait()
            yield server
    elif url := os.environ.get("TEST_SEARCH_URL"):
        yield SimpleNamespace(url=url, process=None)
        for index in Owner(url).call("GET", f"/{RUN}*/_alias", expand_wildcards="all"):
            Owner(url).call("DELETE", f"/{index}")
    else:
        with local_opensearch() as server:
            server.wait()
            yield server


@pytest.fixture(scope="session")
def broker():
    with servers.redis() as server:
        server.wait()
        yield server


@pytest.fixture(scope="session")
def owner(search):
    return Owner(search.url)


@pytest.fixture(autouse=True)
def _skip_without_modules(request):
    if marker := request.node.get_closest_marker("needs"):
        present = modules_of(request.getfixturevalue("owner"))
        if missing := set(marker.args) - present:
            pytest.skip(f"the engine lacks the module {', '.join(sorted(missing))}")


@pytest.fixture
def index(owner):
    """A name for this test's indices to start with."""
    name = f"{RUN}-{uuid4().hex[:6]}"
    yield name
    for made in owner.call("GET", f"/{name}*/_alias", expand_wildcards="all"):
        owner.call("DELETE", f"/{made}")


@pytest.fixture
def offline():
    """The command line without servers."""
    return QuickCommands()


@pytest.fixture
def idle(search, broker, index):
    """The command line, with a state index of its own and no worker."""
    return QuickCommands(search_url=search.url, broker_url=broker.url, state_index=f"{index}.state")


@pytest.fixture
def state(search, index):
    """The state index of `idle`."""
    return State(Engine(Connection(search.url)), f"{index}.state")


@pytest.fixture(scope="session")
def shared_worker(search, broker, tmp_path_factory):
    commands = QuickCommands(
        search_url=search.url, broker_url=broker.url, state_index=f"{RUN}.state"
    )
    with commands.worker(tmp_path_factory.mktemp("worker"), rigs="trace,remember") as process:
        yield SimpleNamespace(commands=commands, process=process, folder=process.log.parent)


@pytest.fixture
def shared_state(search):
    """The state index of `cli`."""
    return State(Engine(Connection(search.url)), f"{RUN}.state")


@pytest.fixture
def cli(shared_worker, shared_state, index):
    """The command line, with a worker running."""
    yield shared_worker.commands
    for watch in all_watches(shared_state):
        end_watch(shared_state, watch, forget=True)


@pytest.fixture
def no_model(idle, tmp_path):
    """The command line, with a worker that runs no model. For many documents, whatever their tags."""
    with idle.worker(tmp_path, rigs="no-model", concurrency=1):
        yield idle


@pytest.fixture
def model_runs(shared_worker):
    """Counts the texts that the shared worker has given to the model."""
    trace = shared_worker.folder / "model-runs"
    trace.touch()
    return lambda: len(trace.read_text().splitlines())
