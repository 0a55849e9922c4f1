"""Follows the tutorial, and draws the manual's pictures from what it makes.

Needs `./run test` to have built everything, and Debian's chromium and python3-skimage. The portrait
is that package's photograph of Eileen Collins, by NASA, which is in the public domain.
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from urllib.request import urlopen

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

HERE = Path(__file__).resolve().parent
PORTRAIT = Path("/usr/lib/python3/dist-packages/skimage/data/astronaut.png")
LABELLED = 12


def run(commands: str) -> None:
    subprocess.run(["sh", "-ec", commands], check=True)


def save(name: str, *files: str | Path, height: int | None = None) -> None:
    """The pictures side by side, each brought to `height` or to that of the first."""
    gap = 8
    pictures = [Image.open(file).convert("RGB") for file in files]
    height = height or pictures[0].height
    widths = [picture.width * height // picture.height for picture in pictures]
    row = Image.new("RGB", (sum(widths) + gap * (len(widths) - 1), height), "white")
    for i, picture in enumerate(pictures):
        row.paste(picture.resize((widths[i], height)), (sum(widths[:i]) + gap * i, 0))
    row.save(HERE / f"{name}.jpg", quality=75, optimize=True)


def give_true_labels(address: str) -> None:
    coco = json.loads(Path("colour/train.json").read_text())
    classes = {category["id"]: category["name"] for category in coco["categories"]}
    numbers = {Path(image["file_name"]).name: image["id"] for image in coco["images"]}
    for index in range(LABELLED):
        sheet = json.load(urlopen(f"{address}sheet/{index}"))
        boxes = [
            dict(zip(("x", "y", "width", "height"), box["bbox"], strict=True))
            | {"name": classes[box["category_id"]], "ignored": False}
            for box in coco["annotations"]
            if box["image_id"] == numbers[sheet["name"]]
        ]
        done = json.dumps(sheet | {"status": "done", "boxes": boxes})
        urlopen(f"{address}sheet/{index}", done.encode()).close()


def draw_labelling(page: Page) -> None:
    run("cp -r colour/train photos")
    command = ["haarvest", "label", "photos/", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(iter(server.stdout or [])).strip()
            give_true_labels(address)
            page.goto(f"{address}#{LABELLED + 2}")
            expect(page.locator("#learner")).to_contain_text("It proposes", timeout=120_000)
            expect(page.locator(".proposed").first).to_be_visible()
            page.screenshot(path="labelling.png")
        finally:
            server.kill()
    save("labelling", "labelling.png", height=560)


def draw_all(page: Page) -> None:
    run("haarvest practice .")
    draw_labelling(page)
    tutorial = (HERE.parent / "tutorial.md").read_text()
    run("".join(re.findall(r"^haarvest (?:check|train|detect|eval) .*\n", tutorial, re.M)))

    Image.open("boxes.png").crop((0, 180, 1183, 357)).save("some-boxes.png")
    save("boxes", "some-boxes.png", height=140)
    page.set_viewport_size({"width": 1180, "height": 1320})
    page.goto(Path("report.html").resolve().as_uri())
    page.screenshot(path="report.png")
    save("report", "report.png", height=1060)
    for model in ("first", "second"):
        run(f"haarvest detect {model}.json dusk/test/2.jpg --draw {model}")
    save("improved", "first/2.jpg", "second/2.jpg")
    run(f"haarvest detect face {PORTRAIT} --draw found")
    save("result", "found/6.jpg", f"found/{PORTRAIT.name}")


def main() -> None:
    os.environ["PATH"] = f"{HERE.parents[1] / 'build/bin'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.chdir(folder)
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        draw_all(browser.new_page(viewport={"width": 1180, "height": 700}))


if __name__ == "__main__":
    main()
