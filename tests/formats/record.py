"""Stop a release in the middle of a backfill, and save all that it has stored.

    python -m tests.formats.record CHECKOUT FOLDER [found|given|learnt|taught|renamed]

CHECKOUT holds the release's source, and FOLDER a profile.json that the release tuned. It uses only
the release's commands, so it serves for every release. TEST_SEARCH_URL names a disposable cluster.

`taught` has the default profile, a found tree, examples, and a retag that has yet to finish.
`renamed` has the same under the tuned profile, after its tree was handed back with a new label.
"""

import csv
import gzip
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import redis

from attentionrank_worker.demo import servers
from attentionrank_worker.demo.process import Process
from harness.owner import PUMP, Owner, eventually, sample

INDEX, STATE_INDEX = "recorded-articles", "recorded-state"
TAXONOMY = "label,synonyms,parent\nHome,,\nHeating,heat pump,Home\nBaking,bread,\nHealth,,\n"
TOPIC_FLAGS = {
    None: [],
    "found": ["--topics", "auto"],
    "given": ["--topics", "{folder}/topics.csv"],
    "learnt": ["--topics-from", "desk"],
    "taught": [],
    "renamed": [],
}
NEW_LABEL = "A label of the owner's"
EXAMPLES = ("0", "1", "108", "109")
"""Their ids. The backfill has reached the last two, and not the first two."""


def documents(topics):
    sources = sample(110)
    for source in list(sources.values())[:80] if topics == "learnt" else ():
        source["desk"] = "Warmth" if "heat" in source["text"].lower() else "Other"
    return sources


def shard_identity(owner, index):
    """The UUIDs of a one-shard index and of its history."""
    stats = owner.call("GET", f"/{index}/_stats", level="shards")["indices"][index]
    return [stats["uuid"], stats["shards"]["0"][0]["commit"]["user_data"]["history_uuid"]]


def tagged(owner):
    return sum(bool(stamp.get("snapshot")) for stamp in owner.stamps(INDEX).values())


def rename_first_root(run, file):
    run("topics", INDEX, "--output", file)
    rows = list(csv.reader(file.read_text("utf-8-sig").splitlines()))
    old_label = rows[1][0]
    with file.open("w", newline="") as stream:
        csv.writer(stream).writerows([NEW_LABEL if c == old_label else c for c in r] for r in rows)
    run("watch", INDEX, "--topics", file)


def teach(run, owner, file):
    """Each example gets one leaf, and the fit that learns from them is waited for."""

    def is_fitted():
        watch = owner.get(STATE_INDEX, f"watch:{INDEX}")["_source"]
        return watch["snapshot"]["topics"]["refit"] == watch["refit"]["number"]

    topics = [json.loads(line) for line in run("topics", INDEX, "--json").splitlines()]
    parents = {parent for topic in topics for parent in topic["parents"]}
    leaves = [topic["label"] for topic in topics if topic["label"] not in parents]
    with file.open("w", newline="") as stream:
        csv.writer(stream).writerows([("id", "topics"), *zip(EXAMPLES, leaves, strict=False)])
    run("teach", INDEX, "--examples", file)
    eventually(is_fitted)


def stop_midway(checkout, profile, topics, owner, broker, env, folder):
    program = [sys.executable, "-m", "attentionrank_worker"]

    def run(*arguments):
        return subprocess.check_output([*program, *arguments], env=env, cwd=checkout, text=True)

    has_examples = topics in ("taught", "renamed")
    (folder / "synonyms").write_text("heat pump => hp\n")
    flags = ["--fields", "title^2,text", "--top", "6", "--synonyms", folder / "synonyms"]
    flags += ["--rate", "3" if has_examples else "20"]
    flags += [] if topics == "taught" else ["--profile", profile]
    (folder / "topics.csv").write_text(TAXONOMY)
    flags += [flag.format(folder=folder) for flag in TOPIC_FLAGS[topics]]
    owner.create(INDEX)
    owner.fill(INDEX, documents(topics))
    run("backfill", INDEX, *flags)
    command = [*program, "worker", "--concurrency=1"]
    with Process("worker", command, folder / "log", env, cwd=checkout) as worker:
        eventually(lambda: tagged(owner) >= 30, 600)
        if has_examples:
            run("backfill", INDEX, "--rate", "0.5")
            if topics == "renamed":
                rename_first_root(run, folder / "topics.csv")
            teach(run, owner, folder / "examples.csv")
        # The dispatcher goes on queueing, and nobody takes its tasks.
        parent = psutil.Process(worker.pid)
        for process in (parent, *(c for c in parent.children() if c.cmdline() == parent.cmdline())):
            process.suspend()
        if has_examples:
            run("backfill", INDEX, "--rate", "20")
        owner.put(INDEX, "live", {"text": PUMP})
        eventually(lambda: len(broker.keys(f"{STATE_INDEX}:celery:{STATE_INDEX}.*")) == 2)
        worker.stop(signal.SIGKILL)


def hits(owner, index):
    owner.call("POST", f"/{index}/_refresh")
    body = {"size": 1000, "sort": ["_seq_no"], "seq_no_primary_term": True}
    found = owner.call("POST", f"/{index}/_search", body)["hits"]["hits"]
    return [{key: hit[key] for key in ("_id", "_seq_no", "_source")} for hit in found]


def definition(owner, index):
    found = owner.call("GET", f"/{index}")[index]
    settings = found["settings"]["index"]
    kept = {name: settings[name] for name in ("hidden", "auto_expand_replicas") if name in settings}
    return {"mappings": found["mappings"], "settings": kept}


def main(checkout, target, topics=None):
    url = os.environ["TEST_SEARCH_URL"]
    owner = Owner(url)
    with servers.redis() as server, tempfile.TemporaryDirectory() as folder:
        server.wait()
        broker = redis.Redis.from_url(server.url, decode_responses=True)
        env = os.environ | {
            "PYTHONPATH": os.pathsep.join(
                str(checkout / part) for part in ("", "indexer", "worker")
            ),
            "ATTENTIONRANK_SEARCH_URL": url,
            "ATTENTIONRANK_BROKER_URL": server.url,
            "ATTENTIONRANK_STATE_INDEX": STATE_INDEX,
        }
        try:
            stop_midway(checkout, target / "profile.json", topics, owner, broker, env, Path(folder))
            stored = {
                "identity": shard_identity(owner, INDEX),
                "index": definition(owner, INDEX),
                "documents": hits(owner, INDEX),
                "state_index": definition(owner, STATE_INDEX),
                "records": hits(owner, STATE_INDEX),
                "queues": {key: broker.lrange(key, 0, -1) for key in broker.keys("*:celery:rec*")},
                "queued": broker.zrange(f"{STATE_INDEX}:queued", 0, -1),
            }
        finally:
            owner.call("DELETE", f"/{INDEX},{STATE_INDEX}", ignore_unavailable="true")
    for envelopes in stored["queues"].values():  # They name the machine that sent them.
        envelopes[:] = [text.replace(f"@{os.uname().nodename}", "@host") for text in envelopes]
    name = f"mid_backfill_{topics}" if topics else "mid_backfill"
    (target / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode(), mtime=0))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:3]), *sys.argv[3:])
