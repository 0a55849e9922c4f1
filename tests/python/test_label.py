"""The labelling page in Chromium, and its server, which each test starts on loopback."""

import http.client
import json
import os
import re
import shutil
import subprocess

import pytest
from PIL import Image
from playwright.sync_api import expect

import haarvest
from support import BIN, ROOT, output_of

LABELS = "haarvest-labels.json"
TRAINING = 120_000


@pytest.fixture
def folder(signs, tmp_path):
    return shutil.copytree(signs / "colour/test", tmp_path / "photos")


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


def tile(page, index):
    return page.locator(f'.tile[data-index="{index}"]')


def expect_open(page, index):
    expect(page.locator("#number")).to_have_value(str(index + 1))
    expect(tile(page, index)).to_have_attribute("aria-current", "true")
    expect(tile(page, index)).to_be_in_viewport(ratio=0.99)


def expect_tiles(page, *indices):
    expect(page.locator(".caption")).to_have_text([re.compile(rf"^{i + 1}\D") for i in indices])


def choose(page, menu, value):
    page.locator(menu).focus()
    page.locator(menu).select_option(value)


def test_the_strip_shows_the_labels_and_opens_a_picture(folder, start, open_page):
    server = start(folder)
    server.label(1, "done", "a", "b")
    server.label(2, "done")
    page = open_page(server.address + "#1")
    for index, word in enumerate(["not begun", "done", "no object"]):
        expect(tile(page, index).locator(".badge")).to_have_text(word)
    expect(tile(page, 1).locator("rect")).to_have_count(2)
    expect(tile(page, 1).locator("img")).to_have_js_property("naturalWidth", 240)
    drag(page, (100, 50), (160, 130))
    tile(page, 3).click()
    expect_open(page, 3)
    expect(tile(page, 0).locator(".badge")).to_have_text("begun")
    expect(tile(page, 0).locator("rect")).to_have_attribute("width", "60")
    press(page, "PageDown")
    expect_open(page, 4)
    tile(page, 4).click()
    press(page, "b", "Enter")  # It finishes the picture, and does not press the tile again.
    expect_open(page, 0)
    assert server.ask("sheet/4")["status"] == "done"


def test_going_on_and_back_stays_within_a_filter(folder, start, open_page):
    server = start(folder, "--effort=0.02")
    cat = "<i>cat</i>"
    server.label(3, "done", cat, cat)
    server.label(5, "draft", cat)
    server.label(8, "done", cat)
    server.label(9, "done")
    server.label(11, "draft", "dog")
    server.label(17, "done", "dog", cat)
    page = open_page(server.address + "#1")
    classes, statuses = (page.locator(f"#{kind}-filter option") for kind in ("class", "status"))
    expect(classes).to_have_text(["Any class (20)", f"{cat} (4)", "dog (2)"])
    choose(page, "#class-filter", cat)
    expect_tiles(page, 3, 5, 8, 17)
    counts = ["Any status (4)", "not begun (0)", "proposed (0)", "begun (1)", "done (3)"]
    expect(statuses).to_have_text([*counts, "no object (0)"])
    choose(page, "#status-filter", "done")
    expect_tiles(page, 3, 8, 17)
    expect_open(page, 3)
    press(page, "Enter")
    expect_open(page, 8)
    press(page, "]", "2", ".")
    expect_tiles(page, 3, 17)
    expect_open(page, 17)
    expect(page.locator(".faint .tag")).to_have_text("dog")
    press(page, ".")
    expect(page.locator("#message")).to_contain_text("no later picture in this filter")
    press(page, ",")
    expect(page.locator("#number")).to_have_value("9")  # It no longer passes, but was seen.
    press(page, ",")
    expect_open(page, 3)

    press(page, "1", "F2")
    page.keyboard.type("lynx\n")
    expect(page.locator("#class-filter")).to_have_value("lynx")
    expect_tiles(page, 3, 17)
    choose(page, "#status-filter", "empty")
    expect(page.locator("#no-match")).to_be_visible()
    server.ask("class", {"from": "lynx", "name": "puma"})
    expect(classes).to_have_text(["Any class (1)", "puma (0)", "dog (0)"])
    expect_tiles(page, 9)


def test_the_strip_follows_the_folder(folder, start, open_page):
    pictures = sorted(folder.iterdir())
    for picture in pictures[4:]:
        picture.unlink()
    page = open_page(start(folder).address + "#1")
    expect_tiles(page, 0, 1, 2, 3)
    pictures[1].write_text("no picture")
    pictures[2].unlink()
    Image.new("L", (900, 3000)).save(pictures[3])
    Image.new("RGB", (1, 1)).save(folder / "new.png")
    expect_tiles(page, 0, 1, 3, 4)
    expect(page.locator("#count")).to_contain_text("0 of 4")
    expect(tile(page, 1).locator("img")).to_have_attribute("alt", "Unreadable")
    expect(tile(page, 3).locator("img")).to_have_js_property("naturalWidth", 72)
    expect(tile(page, 4).locator("img")).to_have_js_property("naturalWidth", 1)
    press(page, "PageDown")
    expect_open(page, 3)


def test_the_strip_of_a_large_folder_fetches_only_what_is_in_view(tmp_path, start, open_page):
    Image.new("RGB", (480, 360), "teal").save(tmp_path / "0.jpg")
    for number in range(1, 20_000):
        os.link(tmp_path / "0.jpg", tmp_path / f"{number}.jpg")
    page = open_page(start(tmp_path).address + "#12345")
    expect_open(page, 12344)
    page.locator("#strip").evaluate("strip => strip.scrollTop = strip.scrollHeight")
    tile(page, 19_999).click()
    expect_open(page, 19_999)
    press(page, "b")
    expect(tile(page, 19_999).locator("rect")).to_have_count(1)
    assert page.locator(".tile").count() < 20
    fetched = page.evaluate("performance.getEntriesByType('resource').map(e => e.toJSON())")
    assert 0 < sum("thumbnail" in entry["name"] for entry in fetched) < 50
    assert max(entry["decodedBodySize"] for entry in fetched) < 20_000


def test_the_list_shares_the_selection_and_edits_boxes(folder, start, open_page):
    server = start(folder)
    server.label(0, "draft", "<b>a</b>", "b", "b")
    sheet = server.ask("sheet/0")
    sheet["boxes"][1]["model_labelled"], sheet["boxes"][2]["ignored"] = 0.5, True
    server.ask("sheet/0", sheet)
    page = open_page(server.address + "#1")
    rows = page.locator("#box-list li")
    expect(rows).to_have_text(
        ["<b>a</b>40\u00d730✕", "bproposed40\u00d730✕", "bignored40\u00d730✕"]
    )
    drag(page, (30, 30), (30, 30))
    expect(rows.first).to_have_attribute("aria-current", "true")
    rows.nth(1).click()
    expect(page.locator(".selected .outline")).to_have_attribute("x", "60")
    choose(page, "#box-list select", "<b>a</b>")
    expect(page.locator(".selected .tag")).to_have_text("<b>a</b>")
    rows.first.locator(".remove").click()
    expect(rows).to_have_text(["<b>a</b>40\u00d730✕", "bignored40\u00d730✕"])
    press(page)
    assert [box["x"] for box in server.ask("sheet/0")["boxes"]] == [60, 110]
    press(page, "Control+z", "Control+z")
    assert server.ask("sheet/0")["boxes"] == sheet["boxes"]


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

    expect(page.locator("#alike")).to_be_hidden()
    (folder / server.ask("sheet/11")["name"]).rename(folder / "clip-frame-000001.jpg")
    expect(page.locator("#alike")).to_be_visible()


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


def test_the_browser_is_started_with_an_address_that_works_once(folder, open_page, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    with haarvest.label(folder, wait=False) as served:
        assert served.address.split("/")[3] not in opened[0]
        page = open_page(opened[0])
        assert page.url.startswith(served.address)
        assert page.goto(opened[0]).status == 403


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
    view = {"class": "", "status": "proposed", "current": -1, "first": 0, "count": 20}
    assert sum(len(tile["boxes"]) for tile in server.ask("strip", view)["tiles"]) == len(rows)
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
