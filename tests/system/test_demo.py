import os
import signal
import subprocess
import sys
from uuid import uuid4

import psutil
import pytest

from harness.owner import eventually

pytestmark = pytest.mark.slow


def start_demo(folder):
    """Returns the process, and a function that lists what it has left running."""
    mark = uuid4().hex
    # The settings for a user's own cluster must not reach the demo.
    env = {"DEMO_MARK": mark, "ATTENTIONRANK_SEARCH_URL": "no url", "PYTHONUNBUFFERED": "1"}
    demo = subprocess.Popen(
        [sys.executable, "-m", "attentionrank_worker", "demo"],
        env=os.environ | env,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    def running():
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("DEMO_MARK") == mark
        ]

    return demo, running


def test_the_demo_shows_facets_and_leaves_no_process(tmp_path):
    demo, running = start_demo(tmp_path)
    output = demo.communicate()[0]
    assert demo.returncode == 0, output
    assert "198 of 198 documents are stamped (198 tagged)" in output
    assert "heat pump" in output and "search demo --tag" in output
    assert "search demo --topic" in output
    assert "Sport and games" in output and 'search demo --in "foodstuff=' in output
    eventually(lambda: not running(), patience=10)


def test_ctrl_c_leaves_no_process(tmp_path):
    demo, running = start_demo(tmp_path)
    eventually(lambda: len(running()) >= 5)
    demo.send_signal(signal.SIGINT)
    assert "Traceback" not in demo.communicate()[0]
    eventually(lambda: not running(), patience=10)
