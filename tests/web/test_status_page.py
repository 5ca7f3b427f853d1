"""The Status page when something is wrong: it names the cause and the cure."""

import pytest
from playwright.sync_api import expect

from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.operations.lifecycle import set_paused
from attentionrank_worker.demo import servers
from harness.owner import BREAD, PUMP
from harness.proxy import Proxy
from tests.support.site import serving
from tests.support.steps import Steps, watch


class FailingOnBread(Steps):
    def extract(self, documents):
        failed, tagged = (
            DocumentResult("failed", reason="crashed"),
            DocumentResult("tagged", ["tag"]),
        )
        return [failed if BREAD in str(document.texts) else tagged for document in documents]


@pytest.fixture
def one_failed(owner, state, index):
    owner.fill(index, {"pump": {"text": PUMP}, "<b>bread": {"text": BREAD}})
    watch(state, index, backfill=True)
    FailingOnBread(state, index).run_all()
    owner.call("POST", f"/{index}/_refresh")


def test_a_failed_document_no_worker_and_a_pause(one_failed, open_page, own_web, state, index):
    page = open_page(own_web, "/status")
    main = page.locator("main")
    expect(main).to_contain_text("needs attention")
    expect(main).to_contain_text("No worker is running. Start one: attentionrank worker")
    expect(main).to_contain_text("killed or hung a worker four times. Give the worker more memory")
    expect(main).to_contain_text(f"attentionrank retag {index} --failed")
    expect(page.get_by_role("link", name="<b>bread")).to_be_visible()
    expect(main).not_to_contain_text("Paused")

    set_paused(state, index, True)
    expect(main).to_contain_text(
        f"Paused. Go on with: attentionrank resume {index}", timeout=20_000
    )
    page.get_by_role("link", name="1 failed").click()
    expect(page.locator("main")).to_contain_text("sourdough")
    expect(page.locator("main")).not_to_contain_text("heat pump")


def test_redis_goes_down_and_comes_back(one_failed, open_page, idle):
    with servers.redis() as redis:
        redis.wait()
        with serving(**idle.settings | {"broker_url": redis.url}) as web:
            main = open_page(web, "/status").locator("main")
            expect(main).to_contain_text("2 of 2")
            redis.process.stop()
            expect(main).to_contain_text("Cannot reach the broker", timeout=20_000)
            expect(main).to_contain_text("Start Redis")
            assert web.get("/status").status_code == 503
            assert web.get("/", params={"query": "pump"}).status_code == 200
            redis.process.start()
            expect(main).to_contain_text("2 of 2", timeout=20_000)


def test_the_cluster_is_down(open_page, idle, search):
    with Proxy(search.url) as stopped:
        with_password = stopped.url.replace("//", "//me:s3cret@")
    with serving(**idle.settings | {"search_url": with_password}) as web:
        page = open_page(web, "/status")
        expect(page.get_by_role("alert")).to_contain_text(
            f"Cannot reach the cluster at {stopped.url}"
        )
        assert web.get("/status").status_code == 503
        assert "s3cret" not in page.content()
