"""Fetch server programs from conda-forge; no conda needs to be installed."""

import asyncio
import os
import shutil
import stat
import sys
from pathlib import Path

from filelock import FileLock

from attentionrank.cache import cache_folder
from attentionrank_worker.errors import WorkerError


def install(*specs: str) -> Path:
    """The folder that holds these packages, fetched on first use."""
    prefix = packages_folder() / "-".join(spec.replace("=", "-") for spec in specs)
    with FileLock(f"{prefix}.lock"):
        if not (prefix / ".complete").exists():
            print(f"Fetching {', '.join(specs)} from conda-forge…", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            umask = os.umask(0o022)
            try:
                asyncio.run(_fetch(list(specs), prefix))
            finally:
                os.umask(umask)
            (prefix / ".complete").touch()
    return prefix


def packages_folder() -> Path:
    # OpenSearch refuses to run as root, and the user that it then runs as cannot enter root's home.
    home = Path("/var/cache/attentionrank") if os.geteuid() == 0 else cache_folder() / "servers"
    home.mkdir(parents=True, exist_ok=True)
    if os.geteuid() == 0:
        home.chmod(home.stat().st_mode | stat.S_IROTH | stat.S_IXOTH)
    return home


async def _fetch(specs: list[str], prefix: Path) -> None:
    try:
        import rattler
    except ImportError as error:
        raise WorkerError("Local servers need py-rattler. Install the `demo` extra.") from error
    try:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=False)
    except Exception as error:  # rattler's errors share no base.
        raise WorkerError(
            f"Cannot fetch {', '.join(specs)} from conda-forge ({type(error).__name__}). "
            "Check the network, or use docker-compose.yml."
        ) from error
