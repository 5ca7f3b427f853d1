"""Save all that a release stores for a watch with topics and names.

    python -m tests.formats.record_topics FOLDER

It runs this checkout. TEST_SEARCH_URL names a disposable cluster.
"""

import gzip
import json
import os
import sys
import tempfile
from pathlib import Path

from attentionrank_worker.demo import servers
from harness.commands import Commands
from harness.owner import Owner, sample
from tests.formats.record import definition, hits

INDEX, STATE_INDEX = "recorded-topics", "recorded-topics-state"
FILE = "with_topics.json.gz"
NEWS = "Angela Merkel saw a heat pump of Siemens in Berlin."


def main(target):
    owner = Owner(url := os.environ["TEST_SEARCH_URL"])
    with servers.redis() as broker, tempfile.TemporaryDirectory() as name:
        broker.wait()
        cli, folder = (
            Commands(search_url=url, broker_url=broker.url, state_index=STATE_INDEX),
            Path(name),
        )
        (folder / "block.txt").write_text("zeppelin *")
        try:
            owner.fill(INDEX, sample(100) | {"news": {"text": NEWS, "pins": ["Politics"]}})
            with cli.worker(folder, concurrency=1):
                cli("backfill", INDEX, "--fields", "title,text", "--pin-field", "pins", "--wait")
                cli("backfill", INDEX, "--block", folder / "block.txt", "--wait")
                (folder / "examples.csv").write_text(f"id,topics\n0,{owner.topics(INDEX, '0')[0]}")
                cli("teach", INDEX, "--examples", folder / "examples.csv", "--wait")
            stored = {
                "index": definition(owner, INDEX),
                "documents": {hit["_id"]: hit["_source"] for hit in hits(owner, INDEX)[:8]},
                "records": [hit["_source"] for hit in hits(owner, STATE_INDEX)],
            }
            stored["documents"]["news"] = owner.get(INDEX, "news")["_source"]
        finally:
            owner.call("DELETE", f"/{INDEX},{STATE_INDEX}", ignore_unavailable="true")
    target.mkdir(parents=True, exist_ok=True)
    (target / FILE).write_bytes(gzip.compress(json.dumps(stored).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
