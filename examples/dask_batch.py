"""Detects in many pictures on a Dask cluster: dask_batch.py MODEL PICTURE... [--scheduler ADDRESS]

Without a scheduler it starts two local worker processes. Workers must have haarvest installed, and
see the pictures under the same paths.
"""

import argparse
import csv
import sys
from collections.abc import Sequence

from dask.distributed import Client

import haarvest


def detect_one(path: str, model: haarvest.Model) -> list[haarvest.Detection]:
    return model.detect(path, threads=1)  # The cluster already uses every core.


def detect_all(
    client: Client, model: haarvest.Model, paths: Sequence[str]
) -> list[list[haarvest.Detection]]:
    """The model is pickled and sent to each worker once."""
    shared = client.scatter(model, broadcast=True)
    return list(client.gather(client.map(detect_one, paths, model=shared)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("pictures", nargs="+")
    parser.add_argument("--scheduler")
    args = parser.parse_args()
    model = haarvest.load(args.model)
    local = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(args.scheduler) if args.scheduler else Client(**local) as client:
        results = detect_all(client, model, args.pictures)
    table = csv.writer(sys.stdout)
    table.writerow(["image", "x", "y", "width", "height", "score"])
    for path, found in zip(args.pictures, results, strict=True):
        table.writerows([path, *detection.box, detection.score] for detection in found)


if __name__ == "__main__":
    main()
