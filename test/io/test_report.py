import io
import json
import re

import pytest
from PIL import Image

from emem_ros.cli.main import main
from emem_ros.memory.memory import Memory
from support.browser import PROGRAM, browser
from support.home_log import HOUR, HomeLog, emem, seen
from support.solids import CUP, TABLE

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><b>{{data}} <!-- & 杯"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    home = HomeLog(tmp_path_factory.mktemp("home"))
    home.place("table", center=TABLE.center, size=TABLE.size)
    home.place(MARKUP, center=[4, 0, 0.4], size=[1, 1, 0.1])
    home.view(seen("cell phone", "table", position=[1.5, 0.5, 0.76]))
    home.frames([("cup", CUP)], [TABLE])
    home.t += 48 * HOUR
    home.add("view", source=MARKUP, detections=[seen(MARKUP, MARKUP, instance=MARKUP, caption=MARKUP)])
    home.frames([], [TABLE], count=5)
    home.run("report", "-o", home.folder / "report.html")
    return home


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if PROGRAM is None:
        pytest.skip("needs Chromium on PATH")
    with browser(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def page(chromium, log):
    chromium.open(log.folder / "report.html")
    yield chromium
    assert chromium.heard("Runtime.exceptionThrown", "Log.entryAdded") == []
    urls = [each["request"]["url"] for each in chromium.heard("Network.requestWillBeSent")]
    assert [url for url in urls if not url.startswith("data:")] == [(log.folder / "report.html").as_uri()]


def dots(page):
    return dict(page.each("circle.dot[data-object]", "[each.dataset.object, each.classList[1]]"))


def test_the_page_holds_the_memory_as_data_that_no_text_can_leave(log):
    html = (log.folder / "report.html").read_text("utf-8")
    assert html.count("</script>") == 2 and "<img" not in html
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])
    objects = {each["name"]: each for each in data["objects"]}
    assert objects[MARKUP]["caption"] == MARKUP and objects[MARKUP]["beliefs"][0] is None
    statuses = [belief["status"] for belief in objects["cup-1"]["beliefs"] if belief]
    assert (statuses[0], statuses[-1]) == ("fresh", "missing")
    assert data["scenes"][0]["picture"].startswith("data:image/jpeg")


def test_the_slider_shows_the_map_as_it_was(page):
    assert dots(page)["cup-1"] == "missing" and dots(page)[MARKUP] == "fresh"
    drawn = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    assert (0, 0x87, 0x5A) in {color for _, color in drawn.getcolors(1 << 24)}  # the colour of `fresh`
    page.click("#slider", across=0.0)
    assert dots(page) == {"cell phone-1": "fresh"}
    page.click("#slider", across=0.7)
    assert dots(page)["cell phone-1"] == "stale" and "earlier" in page.text("#moment")


def test_a_click_shows_an_objects_pictures_and_history(page):
    page.click("circle[data-object='cup-1']")
    text = page.text("#panel")
    assert text.startswith("cup-1") and "gone" in text and "seen" in text
    assert len(page.boxes("#panel img")) == 1


def test_the_filter_knows_synonyms_and_places_and_the_map_follows(page):
    for words, expected in (("mug", {"cup-1"}), ("table", {"cell phone-1", "cup-1"}), ("zebra", set())):
        page.type("#filter", words)
        assert set(dots(page)) == expected


def test_after_the_browsers_back_the_present_is_shown_as_the_present(page):
    page.click("#slider", across=0.0)
    page.leave_and_come_back()
    assert ("earlier" in page.text("#moment")) == ("cup-1" not in dots(page))


def test_markup_in_labels_places_and_captions_stays_text(page):
    page.click("circle.fresh")
    assert page.each("#panel q", "each.textContent")[0] == MARKUP
    assert page.value("document.title") == "Memory report: home.db"
    assert page.value("document.querySelectorAll('img:not([src^=data])').length") == 0


def test_an_empty_memory_gives_a_page_that_says_so(chromium, tmp_path):
    Memory.open(tmp_path / "empty.db").close()
    emem("report", "--db", tmp_path / "empty.db", "-o", tmp_path / "empty.html")
    chromium.open(tmp_path / "empty.html")
    assert "holds no objects" in chromium.value("document.body.innerText")
    assert chromium.heard("Runtime.exceptionThrown") == []


def test_the_memory_itself_is_never_overwritten(log, capsys):
    assert main(["report", "--db", str(log.db), "-o", str(log.db)]) == 2
    assert "is the memory itself" in capsys.readouterr().err
