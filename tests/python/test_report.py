"""The report of `eval` in Chromium, on results whose mistakes are known."""

import io
import json
import shutil

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from support import BIN, output_of

CAT, DOG = "cat", "</script><b>dog"
PICTURE = "<!--<img src=x>&.png"
# x, class
LABELS = [(10, CAT), (70, CAT), (130, CAT), (190, CAT), (250, DOG), (310, DOG), (370, CAT)]
# x, class, score
RESULTS = [
    (430, CAT, 0.95),  # Background.
    (10, CAT, 0.9),
    (12, CAT, 0.85),  # A duplicate.
    (250, CAT, 0.8),  # The wrong class.
    (90, CAT, 0.7),  # A loose box.
    (310, DOG, 0.65),
    (370, CAT, 0.6),
    (130, CAT, 0.3),
]


def write_set(folder, labels, size=(480, 120), side=40, names=(PICTURE,)):
    picture = Image.new("RGB", size, "gray")
    for x, _ in labels:
        ImageDraw.Draw(picture).rectangle((x, 40, x + side - 1, 39 + side), "blue")
    picture.save(folder / names[0])
    for name in names[1:]:
        shutil.copy(folder / names[0], folder / name)
    coco = {
        "images": [{"id": i, "file_name": name} for i, name in enumerate(names)],
        "categories": [{"id": 0, "name": CAT}, {"id": 1, "name": DOG}],
        "annotations": [
            {"image_id": i, "category_id": [CAT, DOG].index(name), "bbox": [x, 40, side, side]}
            for i in range(len(names))
            for x, name in labels
        ],
    }
    (folder / "set.json").write_text(json.dumps(coco))


def write_results(file, results):
    rows = [f"{PICTURE},{x},40,40,40,{score},{name}\n" for x, name, score in results]
    file.write_text("image,x,y,width,height,score,class\n" + "".join(rows))


@pytest.fixture
def evaluate(tmp_path):
    write_set(tmp_path, LABELS)
    write_results(tmp_path / "results.csv", RESULTS)
    command = [BIN / "haarvest", "eval", "--format=json"]
    return lambda *words: json.loads(output_of(*command, *words, cwd=tmp_path))


@pytest.fixture
def open_report(browser, evaluate, tmp_path):
    """Gives the page and eval's JSON. The page may neither load anything nor complain."""
    address = (tmp_path / "report.html").as_uri()
    page = browser.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))

    def opened(*words):
        figures = evaluate(*words, "--report=report.html")
        page.goto(address)
        expect(page.locator("#diagnosis")).to_be_visible()
        return page, figures

    yield opened
    page.close()
    assert not faults


@pytest.fixture
def page(open_report):
    return open_report("results.csv", "set.json", "--min-score=0.5")[0]


def expect_figures(page, figures):
    expect(page.locator("#recall")).to_have_text(f"{figures['recall']:.1%}")
    expect(page.locator("#precision")).to_have_text(f"{figures['precision']:.1%}")
    expect(page.locator("#false")).to_have_text(f"{figures['false_detections']:,}")
    for kind, error in figures["errors"].items():
        name = kind.replace("_", " ")
        expect(page.locator("#kinds")).to_contain_text(f"{name} ({error['count']:,})")
        cost = page.locator("#costs .meter", has=page.get_by_text(name, exact=True)).locator("b")
        expect(cost).to_have_text(f"{100 * error['cost']:.1f}")
    recalls = [f"{band['recall']:.1%}" for band in figures["recall_by_size"]]
    expect(page.locator("#sizes b")).to_have_text(recalls)


def expect_cases(page, *titles):
    expect(page.locator("#gallery .card > b")).to_have_text(list(titles))


def matrix_of(page):
    rows = page.locator("#matrix tr").all()[1:]
    return [[int(text or 0) for text in row.locator("td").all_text_contents()] for row in rows]


def test_the_slider_gives_what_eval_gives_at_that_threshold(page, evaluate):
    assert matrix_of(page) == [[2, 0, 2], [1, 1, 0], [1, 0, 0], [1, 0, 0], [1, 0, 0]]
    for percent in (85, 62, 0, 30):
        page.locator("#slider").fill(str(percent))
        expect_figures(page, evaluate("results.csv", "set.json", f"--min-score={percent / 100}"))
    assert matrix_of(page)[0] == [3, 0, 1]
    expect(page.locator("#classes .card", has_text=CAT)).to_contain_text("recall 60.0%")
    page.locator("#reset").click()
    expect(page.locator("#threshold")).to_have_value("0.5")
    expect(page.locator("#gallery .card")).to_have_count(6)


def test_bars_cells_and_classes_filter_the_gallery(page):
    page.locator("#costs .meter", has_text="missed").click()
    expect_cases(page, "missed: cat", "missed: cat")
    expect(page.locator("#gallery .card > span")).to_have_text(["no candidate", "score only 0.3"])
    page.get_by_title(f"{DOG} → {CAT}").click()
    expect_cases(page, f"{DOG} taken for cat")
    page.locator("#narrowed").click()
    expect(page.locator("#gallery .card")).to_have_count(6)
    page.locator("#class").select_option(label=DOG)
    expect_cases(page, f"{DOG} taken for cat")
    page.get_by_role("button", name="found (1)").click()
    expect_cases(page, f"found: {DOG}")
    page.locator("#doubted").click()
    expect_cases(page, "background: cat")
    expect(page.locator("#gallery")).to_contain_text("Is a label missing?")


def test_the_viewer_shows_the_whole_picture_by_keyboard(page):
    cards = page.locator("#gallery .card")
    cards.first.press("Enter")
    expect(page.locator("#whole")).to_have_attribute("viewBox", "0 0 480 120")
    for style, count in (("label", 7), ("right", 3), ("wrong", 4)):
        expect(page.locator(f"#whole .{style}")).to_have_count(count)
    expect(page.locator("#file")).to_contain_text(PICTURE)
    for key in ("ArrowLeft", "ArrowRight", "ArrowRight", "b"):
        page.keyboard.press(key)
    expect(page.locator("#place")).to_have_text("3 of 6")
    expect(page.locator("#whole rect")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(cards.nth(2)).to_be_focused()
    expect(page.locator("img")).to_have_count(0)


def test_every_miss_of_empty_results_can_be_reached(open_report, tmp_path):
    write_set(tmp_path, LABELS, names=[f"{i}.png" for i in range(10)])
    write_results(tmp_path / "results.csv", [])
    page, figures = open_report("results.csv", "set.json")
    expect(page.locator(".advice").first).to_have_text(figures["advice"])
    expect(page.locator("#limits")).to_be_hidden()
    seen = page.locator("#gallery small").all_text_contents()
    while page.locator("#later").is_enabled():
        page.locator("#later").click()
        seen += page.locator("#gallery small").all_text_contents()
    assert sorted(seen) == [f"{i}.png" for i in range(10) for _ in LABELS]


def test_a_set_without_objects_shows_its_false_detections(open_report, tmp_path):
    write_set(tmp_path, [])
    page, _ = open_report("results.csv", "set.json")
    expect(page.locator("#gallery .card")).to_have_count(len(RESULTS))
    expect(page.locator("#diagnosis")).not_to_contain_text("NaN")


def test_a_tiny_object_in_a_large_picture_stays_sharp(open_report, tmp_path):
    write_set(tmp_path, [(3001, CAT)], size=(6000, 4000), side=4, names=["large.png"])
    write_results(tmp_path / "results.csv", [])
    page, _ = open_report("results.csv", "set.json")
    page.locator("#gallery .card").click()
    page.keyboard.press("b")
    shot = Image.open(io.BytesIO(page.locator("#near").screenshot())).convert("L")
    # The view has 48 pixels, so these lie one pixel inside and outside the object's edge.
    inside, outside = (shot.getpixel((shot.width * x // 48, shot.height // 2)) for x in (25, 27))
    assert inside < 50 and outside > 110
    assert (tmp_path / "report.html").stat().st_size < 200_000


def test_a_haar_models_scores_get_a_slider_of_their_own(open_report, evaluate, photo, tmp_path):
    shutil.copy(photo, tmp_path)
    (tmp_path / "faces.txt").write_text("photo.png 2 38 48 104 104 150 10 40 40\n")
    page, figures = open_report("face", "faces.txt")
    expect_figures(page, figures)
    page.locator("#slider").press("End")
    threshold = page.locator("#threshold").input_value()
    assert float(threshold) > max(1, figures["threshold"])
    expect(page.locator("#kinds")).to_contain_text("background (0)")
    page.locator("#threshold").fill("0")
    page.locator("#threshold").press("Enter")
    expect_figures(page, evaluate("face", "faces.txt", "--min-score=0"))


def test_a_comparison_diagnoses_each_detector(open_report, tmp_path):
    write_results(tmp_path / "other.csv", [(250, DOG, 0.9), (10, CAT, 0.9)])
    page, figures = open_report("results.csv", "set.json", "--compare=other.csv")
    expect_figures(page, figures[0])
    page.get_by_role("button", name="found by another").click()
    expect_cases(page, f"missed: {DOG}")
    page.locator("#detector").select_option("other.csv")
    expect_figures(page, figures[1])
    expect_cases(page, "missed: cat", f"missed: {DOG}", "missed: cat")


def test_the_page_says_where_it_has_to_cut(open_report, tmp_path):
    write_results(tmp_path / "results.csv", [(430, CAT, i) for i in range(1, 200_011)])
    page, _ = open_report("results.csv", "set.json")
    expect(page.locator("#limits")).to_contain_text("false candidates that score up to 10,")
    expect(page.locator("#false")).to_have_text("200,000")
