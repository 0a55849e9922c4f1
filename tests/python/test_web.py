"""`export --to web`: its page in Chromium, from a server on loopback, and its module in Node."""

import base64
import csv
import functools
import gzip
import http.server
import json
import shutil
import subprocess
import sys
import threading

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import haarvest
from support import BIN, HAS_MODULE, ROOT, needs_module, output_of

SIGNS = ROOT / "tests/data/v2-channels.json"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs node")


def export(model, folder):
    output_of(BIN / "haarvest", "export", model, "--to", "web", "-o", folder)
    return folder


def refusal(model, folder):
    command = [BIN / "haarvest", "export", model, "--to", "web", "-o", folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    return done.stderr


def detect(model, picture, *options):
    lines = output_of(BIN / "haarvest", "detect", model, picture, "--format=csv", *options)
    return list(csv.DictReader(lines.splitlines()))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture(scope="module")
def scene(signs, tmp_path_factory):
    """A scene of three objects, as a PNG, which every decoder reads alike."""
    coco = json.loads((signs / "colour/test.json").read_text())
    owners = [box["image_id"] for box in coco["annotations"]]
    name = next(image["file_name"] for image in coco["images"] if owners.count(image["id"]) == 3)
    path = tmp_path_factory.mktemp("scene") / "scene.png"
    Image.open(signs / "colour" / name).save(path)
    return path


@pytest.fixture(scope="module")
def browser(scene):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    clip = scene.with_suffix(".y4m")
    output_of("ffmpeg", "-loop", 1, "-i", scene, "-frames:v", 3, "-pix_fmt", "yuv420p", clip)
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={clip}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=camera)


class PlainHandler(http.server.SimpleHTTPRequestHandler):
    """Like many old servers, it does not know WebAssembly's type."""

    def guess_type(self, path):
        return "application/octet-stream" if path.endswith(".wasm") else super().guess_type(path)


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a model's page, which must raise no error and ask only for its own files."""
    handler = functools.partial(PlainHandler, directory=tmp_path)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    address = f"http://127.0.0.1:{server.server_port}/my%20site/"
    context = browser.new_context()
    errors, requests = [], []

    def opened(model):
        export(model, tmp_path / "my site")
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append((request.method, request.url)))
        page.goto(address)
        expect(page.locator("#status")).to_have_text("The model is ready.")
        return page

    yield opened
    context.close()
    server.shutdown()
    server.server_close()
    assert not errors
    files = ["", *contents(tmp_path / "my site")]
    assert set(requests) <= {("GET", address + name) for name in files}


def drop(page, file):
    transfer = page.evaluate_handle(
        """([text, name]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], name));
          return transfer;
        }""",
        [base64.b64encode(file.read_bytes()).decode(), file.name],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})


def listed(page):
    rows = page.evaluate(
        "[...objects.rows].map((row) => [...row.cells].map((cell) => cell.textContent))"
    )
    return [(name, int(x), int(y), size) for name, _, x, y, size in rows]


def as_listed(rows):
    times = "\N{MULTIPLICATION SIGN}"
    return [
        (
            row.get("class", "Object"),
            int(row["x"]),
            int(row["y"]),
            row["width"] + times + row["height"],
        )
        for row in rows
    ]


@pytest.mark.skipif(HAS_MODULE, reason="this build has the module")
def test_a_build_without_the_module_says_how_to_get_it(tmp_path):
    assert "./run web" in refusal("face", tmp_path / "site")
    with pytest.raises(haarvest.Error, match="install Emscripten"):
        haarvest.load("face").export(tmp_path / "site", "web")
    assert not (tmp_path / "site").exists()


@needs_module
def test_python_writes_the_command_lines_folder(tmp_path):
    haarvest.load("face").export(tmp_path / "face", "web")
    assert contents(tmp_path / "face") == contents(export("face", tmp_path / "site"))


@needs_module
def test_the_module_is_small(tmp_path):
    files = contents(export("face", tmp_path))
    assert len(gzip.compress(files["haarvest.wasm"] + files["haarvest.js"])) < 300_000


@needs_module
def test_an_export_replaces_only_what_the_last_one_left(tmp_path, tmp_path_factory):
    site = export("face", tmp_path / "site")
    (site / "notes.txt").write_text("mine")
    export(SIGNS, site)
    saved = tmp_path_factory.mktemp("saved") / "signs.json"
    output_of(BIN / "haarvest", "export", SIGNS, "-o", saved)
    assert (site / "model.json").read_bytes() == saved.read_bytes()
    assert (site / "notes.txt").read_text() == "mine"

    (site / "page.css").write_text("body { color: red; }")
    before = contents(site)
    assert "1 file that haarvest did not write, or that changed since: page.css" in refusal(
        "face", site
    )
    assert contents(site) == before

    for name in ("index.html", "model.json"):
        (tmp_path / name).write_text("mine")
    assert "index.html, model.json" in refusal("face", tmp_path)
    assert "is a file" in refusal("face", tmp_path / "index.html")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["index.html", "model.json", "site"]
    assert (tmp_path / "index.html").read_text() == "mine"


@needs_module
def test_a_dropped_picture_gets_the_command_lines_boxes(open_page, scene):
    page = open_page(SIGNS)
    drop(page, scene)
    expect(page.locator(".box")).to_have_count(3)
    rows = detect(SIGNS, scene)
    assert listed(page) == as_listed(rows)
    picture, best = (
        page.locator("#picture").bounding_box(),
        page.locator(".box").last.bounding_box(),
    )
    for axis in "xy":
        place = (best[axis] - picture[axis]) * 480 / picture["width"]
        assert place == pytest.approx(int(rows[0][axis]), abs=1)

    page.locator("#threshold").press("End")
    expect(page.locator(".box")).to_have_count(0)
    page.locator("#threshold").press("Home")
    assert listed(page) == as_listed(detect(SIGNS, scene, "--min-score=0"))
    page.select_option("#side", "320")
    expect(page.locator("#status")).to_contain_text("320\N{MULTIPLICATION SIGN}240")

    drop(page, SIGNS)
    expect(page.locator("#problem")).to_contain_text("v2-channels.json is not a picture")


@needs_module
@pytest.mark.parametrize(
    "model", ["face", "face-any-pose", "frontalface_alt2", "lbpcascade_frontalface"]
)
def test_a_chosen_picture_is_turned_upright_for_any_model(open_page, photo, tmp_path, model):
    turned, exif = tmp_path / "turned.png", Image.Exif()
    exif[0x0112] = 6
    Image.open(photo).rotate(90, expand=True).save(turned, exif=exif)
    page = open_page(model)
    page.set_input_files("#file", turned)
    expect(page.locator("#status")).to_contain_text("Searched")
    assert listed(page) == as_listed(detect(model, photo)) != []


@needs_module
def test_the_camera_is_searched_and_tracked_until_it_is_stopped(open_page, scene):
    page = open_page(SIGNS)
    page.context.grant_permissions([])
    page.click("#camera")
    expect(page.locator("#problem")).to_contain_text("The camera could not be started")

    page.context.grant_permissions(["camera"])
    page.evaluate("""() => {
      const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
      navigator.mediaDevices.getUserMedia = async (wish) => (window.stream = await open(wish));
    }""")
    page.click("#camera")
    expect(page.locator(".box")).to_have_count(3, timeout=30_000)
    truth = sorted(as_listed(detect(SIGNS, scene)))
    for (name, x, y, _), (true_name, true_x, true_y, _) in zip(
        sorted(listed(page)), truth, strict=True
    ):
        assert name == true_name and abs(x - true_x) + abs(y - true_y) < 10
    page.check("#track")
    expect(page.locator("#boxes")).to_contain_text("#3 ")
    page.click("text=Stop the camera")
    assert page.evaluate("stream.active") is False


@needs_module
def test_names_stay_text(open_page, scene, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "</script>&amp;", "стоп {{name}}"]
    model = tmp_path / "<b>&{{name}}.json"
    model.write_text(json.dumps({**json.loads(SIGNS.read_text()), "classes": names}))
    page = open_page(model)
    drop(page, scene)
    expect(page.locator(".box")).to_have_count(3)
    expect(page.locator("h1")).to_have_text(model.stem)
    expect(page.locator(".name")).to_have_text(names)
    assert {name for name, *_ in listed(page)} <= set(names)
    assert page.locator("img").count() == 0


@needs_module
def test_a_page_opened_as_a_file_says_how_to_serve_it(browser, tmp_path):
    page = browser.new_page()
    page.goto((export("face", tmp_path) / "index.html").as_uri())
    expect(page.get_by_text("python3 -m http.server")).to_be_visible()
    page.close()


@needs_module
@needs_node
def test_node_and_c_give_the_same_scores_to_the_last_bit(signs, tmp_path):
    node = ["node", ROOT / "examples/node/detect.mjs", export(SIGNS, tmp_path) / "haarvest.js"]
    output_of(sys.executable, ROOT / "tests/same_boxes.py", BIN, signs, *node)


@needs_module
@needs_node
def test_the_module_takes_options_tracks_and_refuses_bad_input(scene, tmp_path):
    (tmp_path / "rgba").write_bytes(Image.open(scene).convert("RGBA").tobytes())
    shutil.copy(ROOT / "tests/web/module_test.mjs", export(SIGNS, tmp_path))
    assert output_of("node", "module_test.mjs", cwd=tmp_path) == "The module works.\n"
