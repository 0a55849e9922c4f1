"""The processor time of a first `./run demo` and a first `pip install`, beside another commit's.

Both commits' packages must be installed already. Each build has a fresh clone and no cache.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of_first(what: str, commit: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "haarvest")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        command = ["./run", "demo"]
        if what == "pip":
            subprocess.run([sys.executable, "-m", "venv", f"{folder}/venv"], check=True)
            command = [f"{folder}/venv/bin/pip", "install", "."]
        environment = {**os.environ, "CCACHE_DIR": f"{folder}/ccache"}
        before = processor_seconds()
        subprocess.run(command, cwd=clone, env=environment, check=True, capture_output=True)
        return processor_seconds() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="The one to compare HEAD with")
    commit = parser.parse_args().commit
    for what in ("demo", "pip"):
        theirs, ours = (seconds_of_first(what, chosen) for chosen in (commit, "HEAD"))
        print(f"{what}: {ours:.0f} s, against {theirs:.0f} s: {ours / theirs:.2f}", flush=True)


if __name__ == "__main__":
    main()
