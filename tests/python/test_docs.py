"""The manual's snippets, run in the folder that following the tutorial leaves."""

import json
import os
import re
import shutil
import sys

import cv2
import numpy as np
import pytest

from support import BIN, ROOT, needs_module, output_of, portrait, run_python

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# The tutorial trains as it is written. Other pages get this effort, or the tutorial's model.
EFFORT = 0.02


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def commands_of(page):
    return "".join(block for block in snippets(page, "sh") if re.match("haarvest|cp", block))


def run_commands(commands, folder):
    path = f"{folder / 'bin'}:{BIN}:{os.environ['PATH']}"
    return output_of("sh", "-ec", commands, cwd=folder, env={**os.environ, "PATH": path})


def without(pattern, commands):
    return re.sub(f"(?m)^.*{pattern}.*$", "", commands)


@pytest.fixture(scope="module")
def folder(signs, tmp_path_factory):
    folder = shutil.copytree(signs, tmp_path_factory.mktemp("docs") / "demo")
    # In place of the browser, a user who presses Ctrl-C as soon as the labelling page opens.
    (folder / "bin").mkdir()
    (folder / "bin/xdg-open").write_text("#!/bin/sh\nkill -INT $PPID\n")
    (folder / "bin/xdg-open").chmod(0o755)
    run_commands(without("--to web", commands_of("docs/tutorial.md")), folder)

    run_commands(
        """rm -r photos
        haarvest convert dusk/ --to voc -o photos
        haarvest createsamples -info train/annotations.txt -vec samples.vec -num 100
        ls backgrounds/* > bg.txt
        cp -r dusk signs
        mkdir new-photos slides
        cp dusk/test/[1-3].jpg new-photos
        cp dusk/test/[1-3].jpg slides
        for name in mine signs cells cars plates; do cp second.json $name.json; done""",
        folder,
    )
    portrait().save(folder / "photo.jpg")
    clip = cv2.VideoWriter(
        str(folder / "clip.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 25, (320, 240)
    )
    for shift in range(12):
        clip.write(np.roll(np.asarray(portrait())[:, :, ::-1], shift, axis=1))
    clip.release()
    (folder / "table.csv").write_text("".join(f"{i},{i % 7},{i > 20}\n" for i in range(50)))
    return folder


def test_the_tutorials_first_model_fails_at_dusk_and_its_second_does_not(folder):
    def measured(model, pictures):
        return json.loads(run_commands(f"haarvest eval {model} {pictures} --format json", folder))

    assert measured("first.json", "colour")["map50"] > 0.95
    assert measured("first.json", "dusk")["recall"] < 0.8
    assert measured("second.json", "dusk")["recall"] > 0.8
    assert "threshold does not suit" in (folder / "report.html").read_text()
    for made in ("boxes.png", "found/1.jpg", "firmware/signs.h"):
        assert (folder / made).stat().st_size > 0


@pytest.mark.parametrize(
    "script",
    [
        script
        for page in ("README.md", "docs/tutorial.md", "docs/python.md")
        for script in snippets(page, "python")
    ],
    ids=lambda script: f"{len(script)} letters",
)
def test_python_snippets_run_and_find_something(folder, script):
    quick = script.replace(", output=", f", effort={EFFORT}, output=")
    assert run_python(f"import os; os.environ['BROWSER'] = 'true'\n{quick}", cwd=folder).strip()


def test_the_readmes_commands_run(folder):
    commands = without("--to web", commands_of("README.md"))
    run_commands(commands.replace("haarvest train ", f"haarvest train --effort {EFFORT} "), folder)
    for made in (
        "photos/haarvest-labels.json",
        "found/photo.jpg",
        "tracked.mp4",
        "hidden.mp4",
        "firmware/mine.h",
        "out/cascade.xml",
    ):
        assert (folder / made).stat().st_size > 0


@needs_module
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_web_page_is_exported(folder, page):
    (command,) = re.findall("(?m)^.*--to web.*$", commands_of(page))
    shutil.rmtree(folder / "site", ignore_errors=True)
    run_commands(command, folder)
    assert (folder / "site/haarvest.wasm").stat().st_size > 0


def test_the_recipes_run(folder, tmp_path):
    for name in ("signs", "slides", "signs.json", "cells.json", "cars.json", "plates.json"):
        (tmp_path / name).symlink_to(folder / name)
    for name in ("road.mp4", "street.mp4"):
        shutil.copy(folder / "clip.mp4", tmp_path / name)
    shutil.copytree(folder / "new-photos", tmp_path / "photos")
    run_commands(without("haarvest train", commands_of("docs/recipes.md")), tmp_path)
    assert len((tmp_path / "counts.csv").read_text().splitlines()) == 4
    assert list(tmp_path.glob("plates/*/1_1.png"))
    proposals = json.loads((tmp_path / "photos/proposals.json").read_text())
    assert [image["file_name"] for image in proposals["images"]] == ["1.jpg", "2.jpg", "3.jpg"]


@pytest.mark.parametrize(
    "page",
    ["boosting", "channels", "data", "detecting", "evaluating", "labelling", "redacting", "video"],
)
def test_a_reference_pages_commands_run(page, folder, tmp_path):
    """But for those that train a detector, which the tutorial and the README cover."""
    run_commands(
        f"""cp -r {folder}/bin {folder}/photo.jpg {folder}/clip.mp4 .
        cp -r {folder}/new-photos photos
        ln -s {folder}/dusk signs
        ln -s signs/test signs/test.json .
        for name in labelme VOC2007; do ln -s {folder}/photos $name; done
        for name in signs model new old; do cp {folder}/second.json $name.json; done
        for name in train test new; do cp {folder}/table.csv $name.csv; done
        for name in crop logo; do cp photo.jpg $name.png; done
        echo '[{{"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9], "score": 1}}]' \\
          > yolo-results.json""",
        tmp_path,
    )
    commands = without("haarvest train", commands_of(f"docs/{page}.md"))
    before = set(tmp_path.iterdir())
    run_commands(commands.replace("haarvest samples ", "haarvest samples --count 5 "), tmp_path)
    assert set(tmp_path.iterdir()) > before


def test_the_manual_names_the_packages_that_the_build_does():
    command = snippets("docs/installing.md", "sh")[0]
    assert set((ROOT / "packaging/debian-packages.txt").read_text().split()) <= set(command.split())


def test_every_link_leads_somewhere():
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                anchors = [re.sub(r"[^\w -]", "", words).replace(" ", "-") for words in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"


def test_every_option_that_the_prose_names_exists():
    commands = re.findall(r"(?m)^  (\w+) ", output_of(BIN / "haarvest", "--help"))
    helps = "".join(output_of(BIN / "haarvest", command, "--help") for command in commands)
    known = {*re.findall(r"--[\w-]+", helps), "--prefix"}  # The last is CMake's.
    for page in PAGES:
        assert set(re.findall(r"`(--[\w-]+)", page.read_text())) <= known, page.name


def test_every_source_file_that_the_manual_names_exists():
    folders = ("bench", "cli", "examples", "include", "python", "src", "tests")
    files = [str(file) for folder in folders for file in (ROOT / folder).rglob("*")]
    for page in PAGES:
        for name in re.findall(r"`([\w/-]+\.(?:cpp|py))`", page.read_text()):
            assert any(file.endswith(f"/{name}") for file in files), f"{page.name} names {name}"


def test_the_chart_shows_the_benchmarks_summary():
    script = "import chart; print(chart.chart(chart.summary_rows(open(0).read())), end='')"
    page = (ROOT / "docs/benchmarks.md").read_text()
    drawn = output_of(sys.executable, "-B", "-c", script, input=page, cwd=ROOT / "bench")
    assert drawn == (ROOT / "docs/pictures/speed.svg").read_text(), "run python3 bench/chart.py"


def test_the_c_snippet_names_the_best_sign(folder, tmp_path):
    snippet, _ = snippets("docs/embedded.md", "c")
    main = """#include <stdio.h>
        int main(void) {
          static uint8_t pixels[2 * 320 * 240];
          if (fread(pixels, sizeof pixels, 1, fopen("frame", "rb")) != 1) return 1;
          return puts(best_sign(pixels)) < 0;
        }"""
    (tmp_path / "main.c").write_text(snippet + main)
    picture = cv2.resize(cv2.imread(str(folder / "colour/test/1.jpg")), (320, 240))
    low_byte_first = cv2.cvtColor(picture, cv2.COLOR_BGR2BGR565)
    (tmp_path / "frame").write_bytes(low_byte_first[:, :, ::-1].tobytes())
    output_of(BIN / "haarvest", "export", folder / "signs.json", "-o", "signs.c", cwd=tmp_path)
    output_of("cc", "-std=c99", "-Wall", "-Werror", "main.c", "signs.c", "-o", "best", cwd=tmp_path)
    found = run_commands("haarvest detect signs.json colour/test/1.jpg --format csv", folder)
    assert f",{output_of(tmp_path / 'best', cwd=tmp_path).strip()}\n" in found


def test_the_c_snippet_counts_the_faces(folder):
    _, snippet = snippets("docs/embedded.md", "c")
    main = """#include <stdio.h>
        int main(void) {
          static uint8_t gray[320 * 240];
          return fread(gray, sizeof gray, 1, fopen("gray", "rb")) != 1 || count_faces(gray) != 2;
        }"""
    (folder / "main.c").write_text(snippet + main)
    (folder / "gray").write_bytes(portrait().convert("L").tobytes())
    output_of(BIN / "haarvest", "export", "face", "--to", "c", "-o", "face.c", cwd=folder)
    output_of("cc", "-std=c99", "-Wall", "-Werror", "main.c", "face.c", "-o", "count", cwd=folder)
    assert output_of(folder / "count", cwd=folder) == ""


def test_the_cmake_project_builds_against_the_installed_library(folder):
    output_of("cmake", "--install", BIN.parent, "--prefix", folder / "installed")
    (folder / "installed").rename(folder / "moved")
    (lists,), (source, *_) = (snippets("docs/library.md", kind) for kind in ("cmake", "cpp"))
    (folder / "CMakeLists.txt").write_text(lists)
    (folder / "main.cpp").write_text(source)
    output_of("cmake", "-B", "b", f"-DCMAKE_PREFIX_PATH={folder}/moved", cwd=folder)
    output_of("cmake", "--build", "b", cwd=folder)
    assert len(output_of(folder / "b/find_faces", cwd=folder).splitlines()) == 2
    assert "\n0,1," in output_of(
        folder / "moved/bin/haarvest", "track", "face", folder / "clip.mp4"
    )
