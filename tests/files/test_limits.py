"""A small packed file cannot fill the memory, and a long one is streamed."""

import gzip
import json
import subprocess
import sys
import tracemalloc

import pytest

from attentionrank.files.records import Columns
from attentionrank_worker.cli.inputs import spooled_records

MEGABYTE = 1_000_000
READ_UNDER_A_CAP = """
import resource, sys
from collections import deque
from pathlib import Path
from attentionrank.errors import InputError
from attentionrank.files.documents import read_documents
from attentionrank.files.lists import read_phrases
from attentionrank.files.records import Columns

pages = int(Path("/proc/self/statm").read_text().split()[0])
cap = pages * resource.getpagesize() + 500_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        print(read_phrases(path) if path.name.startswith("list") else deque(read_documents([path], Columns()), 1)[0])
    except InputError as error:
        print(error)
"""
# Each file's start, what is then repeated for 2 GB, and the message.
HUGE = {
    "array-of-one.json": (b'[{"text": "', b"a", "characters"),
    "array-of-numbers.json": (b"[", b"0,", "in a row are bad"),
    "array-nested.json": (b'[{"text": [', b"{},", "values"),
    "line-nested.jsonl": (b"{}\n[" + b"{}," * 6_000_000 + b"{}]\n", b"{}\n", "in a row are bad"),
    "array-deep.json": (b"[", b"[", "deep"),
    "bad-first-line.jsonl": (b'{"text": \n', b"{}\n", "in a row are bad"),
    "line.jsonl": (b'{"text": "a"}\n{"text": "', b"a", "characters"),
    "line.txt": (b"", b"word ", "characters"),
    "cell.csv": (b'id,text\n1,"', b"word ", "characters"),
    "cell-of-lines.csv": (b'id,text\n1,"', b"a\n", "lines"),
    "columns.csv": (b"text" + b",c" * 100_000 + b"\n", b"a,", "columns"),
    "mail.eml": (b"Subject: a\n\n", b"word ", "bytes"),
    "list.txt": (b"", b"word\n", "characters"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.slow
def test_a_huge_file_is_refused_under_a_cap_on_memory(tmp_path):
    for name, (start, repeated, _) in HUGE.items():
        block = gzip.compress(repeated * (MEGABYTE // len(repeated)))
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(start) + block * 2000)
    run = subprocess.run(
        [sys.executable, "-c", READ_UNDER_A_CAP, tmp_path], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    for path, line in zip(sorted(tmp_path.iterdir()), run.stdout.splitlines(), strict=True):
        assert HUGE[path.stem][2] in line.partition(path.name)[2], line


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_number_of_records(tmp_path, name):
    def peak(count):
        text = "A heat pump warms the house. " * 70
        rows = [json.dumps({"text": text})] * count
        forms = {
            "a.jsonl": "\n".join(rows),
            "a.json": f"[{','.join(rows)}]",
            "a.csv": "text" + f"\n{text}" * count,
        }
        (tmp_path / name).write_text(forms[name])
        tracemalloc.start()
        with spooled_records([tmp_path / name], Columns()) as records:
            assert sum(1 for _ in records.readable()) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    few = peak(1_200)
    assert peak(3_600) < few + MEGABYTE
