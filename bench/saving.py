"""Times the labelling page's start and its saves, on YOLO sets of 200 and 20,000 pictures."""

import shutil
import statistics
import subprocess
import time
from pathlib import Path

from common import HAARVEST, arguments
from labelling import User

SAVES = 100


def make_set(folder: Path, count: int) -> None:
    """Its pictures have no objects yet, so that no training runs beside the saves."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    picture = folder / "0.jpg"
    words = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=s=640x480", "-frames:v", "1"]
    subprocess.run([*words, str(picture)], check=True)
    for number in range(count):
        if number > 0:
            (folder / f"{number}.jpg").hardlink_to(picture)
        (folder / f"{number}.txt").touch()


def main() -> None:
    folder = arguments(__doc__).parse_args().work / "saving"
    box = {"y": 10, "width": 40, "height": 40, "name": "a", "ignored": True}
    for count in (200, 20_000):
        make_set(folder, count)
        start = time.perf_counter()
        words = [str(HAARVEST), "label", str(folder), "--no-browser"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout is not None
            user = User(server.stdout.readline().strip(), {})
            started = time.perf_counter() - start
            seconds = []
            for index in range(SAVES):
                start = time.perf_counter()
                sheet = user.ask(f"sheet/{index}")
                user.ask(f"sheet/{index}", {**sheet, "boxes": [{**box, "x": index}]})
                seconds.append(time.perf_counter() - start)
                time.sleep(0.05)
            server.terminate()
        print(
            f"{count} pictures: starts in {started:.2f} s; opening and saving one takes "
            f"{1000 * statistics.median(seconds):.1f} ms, and at most {1000 * max(seconds):.1f} ms"
        )


if __name__ == "__main__":
    main()
