"""Fetch the zips that the engines' makers publish, with the machine's own Maven."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from zipfile import ZipFile

from filelock import FileLock

from attentionrank_worker.demo.packages import packages_folder


class NoMaven(Exception):
    pass


def unpacked(artifact):
    """The folder that holds the zip GROUP:NAME:VERSION, fetched on first use."""
    folder = packages_folder() / "-".join(["maven", *artifact.split(":")[1:]])
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _unzip(_download(artifact, Path(scratch)), Path(scratch) / "unpacked")
                (Path(scratch) / "unpacked").rename(folder)
    return folder


def _download(artifact, folder):
    if not shutil.which("mvn"):
        raise NoMaven(f"Maven is needed to fetch {artifact}; put mvn on the path")
    goal = ["dependency:copy", f"-Dartifact={artifact}:zip", f"-DoutputDirectory={folder}"]
    run = subprocess.run(["mvn", "-q", "-B", *goal], cwd=folder, capture_output=True, text=True)
    if run.returncode:
        raise RuntimeError(f"Maven cannot fetch {artifact}:\n{run.stdout[-2000:]}{run.stderr}")
    return next(folder.glob("*.zip"))


def _unzip(archive, folder):
    with ZipFile(archive) as opened:
        opened.extractall(folder)
    # A zip's modes are lost, and the server may run as another user.
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
