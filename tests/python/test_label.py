"""The labelling page in Chromium, and its server, which each test starts on loopback."""

import http.client
import json
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from support import BIN, ROOT, output_of

LABELS = "haarvest-labels.json"
TRAINING = 120_000


class Server:
    def __init__(self, folder, *options):
        command = [BIN / "haarvest", "label", folder, "--port=0", "--no-browser", *options]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().strip()
        self.url = urlsplit(self.address)

    def request(self, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.url.hostname, self.url.port)
        path = path if path.startswith("/") else self.url.path + path
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, text, headers or {})
        response = connection.getresponse()
        return response.status, response.read()

    def ask(self, path, body=None):
        status, text = self.request(path, body)
        assert status == 200, text
        return json.loads(text)

    def kill(self):
        with self.process:
            self.process.kill()


@pytest.fixture
def start():
    servers = []
    yield lambda *words: servers.append(Server(*words)) or servers[-1]
    for server in servers:
        server.kill()


@pytest.fixture
def folder(signs, tmp_path):
    return shutil.copytree(signs / "colour/test", tmp_path / "photos")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    context = browser.new_context()
    errors = []

    def opened(address):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        expect(page.locator("#saved")).to_have_text("Saved")
        return page

    yield opened
    context.close()
    assert not errors


def true_boxes(signs):
    coco = json.loads((signs / "colour/test.json").read_text())
    return {
        image["file_name"].removeprefix("test/"): [
            box["bbox"] for box in coco["annotations"] if box["image_id"] == image["id"]
        ]
        for image in coco["images"]
    }


def drag(page, start, end):
    area = page.locator("#picture").bounding_box()
    for (x, y), press in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(area["x"] + x * area["width"] / 480, area["y"] + y * area["height"] / 360)
        press()
    expect(page.locator("#saved")).to_have_text("Saved")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#saved")).to_have_text("Saved")


def saved(folder):
    return json.loads((folder / LABELS).read_text())


def edges(sheet):
    return [[box[key] for key in ("x", "y", "width", "height")] for box in sheet["boxes"]]


def test_boxes_are_drawn_edited_and_kept_through_a_kill(folder, start, open_page):
    server = start(folder)
    page = open_page(server.address + "#1")
    press(page, "c")
    page.keyboard.type("<b>sign</b>\n")
    expect(page.locator("#classes .name")).to_have_text("<b>sign</b>")
    drag(page, (100, 50), (160, 130))
    drag(page, (130, 90), (150, 100))
    drag(page, (180, 140), (200, 150))
    assert edges(server.ask("sheet/0")) == [[120, 60, 80, 90]]
    press(page, "Alt+ArrowLeft", "Alt+Shift+ArrowDown", "b", "i", "b", "Delete")
    press(page, "Control+z", "Control+y")
    assert [box["ignored"] for box in server.ask("sheet/0")["boxes"]] == [False, True]
    assert saved(folder)["images"] == []  # It is only begun, so it is no background.

    server.kill()
    expect(page.locator("#message")).to_contain_text("has stopped")
    page = open_page(start(folder).address)
    page.reload()
    expect(page.locator(".tag")).to_have_text(["<b>sign</b>", "ignored"])
    press(page, "Enter")
    expect(page.locator("#count")).to_contain_text("1 of 20")
    press(page, "n")
    expect(page.locator("#count")).to_contain_text("2 of 20")
    boxes = saved(folder)["annotations"]
    assert (boxes[0]["bbox"], [box["iscrowd"] for box in boxes]) == ([119, 60, 80, 91], [0, 1])


def test_a_click_selects_the_smallest_box_and_only_a_selected_one_is_dragged(
    folder, start, open_page
):
    server = start(folder)
    page = open_page(server.address + "#1")
    drag(page, (150, 150), (180, 180))
    drag(page, (100, 100), (300, 300))
    drag(page, (165, 165), (165, 165))
    press(page, "Delete")
    assert edges(server.ask("sheet/0")) == [[100, 100, 200, 200]]
    drag(page, (300, 150), (350, 200))
    assert edges(server.ask("sheet/0")) == [[100, 100, 200, 200], [300, 150, 50, 50]]


def test_two_tabs_keep_both_their_boxes(folder, start, open_page):
    server = start(folder)
    first, second = open_page(server.address + "#1"), open_page(server.address + "#1")
    drag(first, (10, 10), (50, 50))
    drag(second, (200, 200), (240, 260))
    expect(second.locator("#message")).to_contain_text("another tab")
    assert edges(server.ask("sheet/0")) == [[10, 10, 40, 40], [200, 200, 40, 60]]


def test_it_proposes_boxes_and_trains_the_final_model(signs, folder, start, open_page):
    server = start(folder, "--effort=0.05", "--mirror")
    truth = true_boxes(signs)
    for index in range(8):
        sheet = server.ask(f"sheet/{index}")
        boxes = [
            dict(zip(("x", "y", "width", "height"), box, strict=True), name="sign", ignored=False)
            for box in truth[sheet["name"]]
        ]
        server.ask(f"sheet/{index}", {**sheet, "status": "done", "boxes": boxes})
    page = open_page(server.address + "#12")
    expect(page.locator("#learner")).to_contain_text("It proposes", timeout=TRAINING)
    expect(page.locator(".proposed").first).to_be_visible()
    assert all(0 < box["model_labelled"] <= 1 for box in server.ask("sheet/11")["boxes"])
    press(page, "Enter")
    expect(page.locator("#count")).to_contain_text("9 of 20")
    expect(page.locator("#precision")).to_contain_text("%")
    accepted = server.ask("sheet/11")["boxes"]
    assert accepted and not any("model_labelled" in box for box in accepted)

    press(page, "t")
    expect(page.locator("#ending")).to_contain_text("haarvest-model.json", timeout=TRAINING)
    expect(open_page(server.address).locator("#ending")).to_be_visible()
    assert any("haarvest-model.json" in line for line in server.process.stderr)
    found = output_of(BIN / "haarvest", "detect", folder / "haarvest-model.json", folder / "1.jpg")
    assert found.count("sign") >= len(truth["1.jpg"])
    checked = subprocess.run(
        [BIN / "haarvest", "check", "--positives", folder / LABELS], capture_output=True, text=True
    )
    assert checked.returncode == 0 and "took 9 pictures" in checked.stderr


def test_it_refuses_strangers_and_serves_nothing_else(folder, start):
    (folder / "secret.txt").write_text("secret")
    server = start(folder)
    assert server.url.hostname == "127.0.0.1"
    assert server.request("picture/0")[1].startswith(b"\xff\xd8")
    for path in ("/", "/state", f"/{'0' * 32}/state"):
        assert server.request(path)[0] == 403
    for headers in ({"Host": f"example.test:{server.url.port}"}, {"Origin": "http://example.test"}):
        assert server.request("class", {"name": "x"}, headers)[0] == 403
    for path in ("secret.txt", "../secret.txt", "picture/../secret.txt", "picture/20", LABELS):
        assert server.request(path)[0] == 404
    for path in ("/", server.url.path + "class"):
        connection = http.client.HTTPConnection(server.url.hostname, server.url.port)
        with pytest.raises(OSError):  # It hangs up, rather than read on.
            connection.request("POST", path, (b" " * 2**20 for _ in range(200)))
    assert server.ask("state")["classes"] == []
    second = subprocess.run([BIN / "haarvest", "label", folder, "--no-browser"], timeout=60)
    assert second.returncode == 1


@pytest.mark.parametrize("label_format", ["coco", "yolo", "voc"])
def test_saved_proposals_are_taken_up_and_left_unharmed(folder, tmp_path, start, label_format):
    model = ROOT / "tests/data/v2-channels.json"
    output = folder / "labels.json" if label_format == "coco" else tmp_path / "set"
    command = [BIN / "haarvest", "detect", model, folder, "--format=csv", "--save-labels", output]
    rows = output_of(*command, "--label-format", label_format).splitlines()[1:]
    assert subprocess.run([*command, "--label-format", label_format]).returncode == 2
    home = folder if label_format == "coco" else output
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    server = start(home)
    assert server.ask("state")["done"] == 0
    sheets = [server.ask(f"sheet/{index}") for index in range(20)]
    assert all("model_labelled" in box for sheet in sheets for box in sheet["boxes"])
    assert sorted(box for sheet in sheets for box in edges(sheet)) == sorted(
        [int(cell) for cell in row.split(",")[1:5]] for row in rows
    )
    assert all(path.read_bytes() == content for path, content in before.items())


@pytest.mark.parametrize("name", ["regions.json", "photos/regions.json"])
def test_redact_hides_what_was_reviewed_and_the_saved_regions_of_the_rest(start, tmp_path, name):
    photos, regions, out = tmp_path / "photos", tmp_path / name, tmp_path / "out"
    photos.mkdir()
    for number in range(2):
        Image.new("L", (80, 60), 100 + number).save(photos / f"{number}.png")
    redact = [BIN / "haarvest", "redact", "--style=fill", "-o", out]
    output_of(*redact, "face", photos, "--save-labels", regions)
    coco = json.loads(regions.read_text())
    box = {"category_id": coco["categories"][0]["id"], "bbox": [5, 5, 10, 10], "score": 0.5}
    coco["annotations"] = [{**box, "id": i["id"], "image_id": i["id"]} for i in coco["images"]]
    regions.write_text(json.dumps(coco))

    server = start(regions)
    sheet = server.ask("sheet/0")
    [proposal] = sheet["boxes"]
    assert proposal.pop("model_labelled") == 0.5
    server.ask("sheet/0", {**sheet, "status": "done", "boxes": [{**proposal, "width": 30}]})
    output_of(*redact, photos, "--regions", regions)
    assert [Image.open(out / f"{n}.png").convert("L").histogram()[0] for n in (0, 1)] == [300, 100]
