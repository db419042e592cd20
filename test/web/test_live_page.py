import json
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

from emem_ros import Box, Detection, Memory, Place, Told, View
from emem_ros.cli.main import main
from emem_ros.web.live.access import Access
from emem_ros.web.live.server import serving
from emem_ros.web.live.site import Site
from support.browser import PROGRAM, browser
from support.home_log import HOUR, START

NOW = START + 2 * HOUR
MARKUP = "<img src=x onerror=\"document.title='run'\">"
TOKEN = "a-token-for-this-test"


@pytest.fixture
def db(tmp_path):
    with Memory.open(path := tmp_path / "home.db") as memory:
        memory.add_place(Place("desk", box=Box((0.0, 0.0, 0.7), (1.4, 0.8, 0.1))))
        memory.add_place(Place("shelf", box=Box((3.0, 2.0, 1.0), (1.0, 0.4, 0.1))))
        memory.observe(
            View(START, [Detection("cup", (0.3, 0.0, 0.8), color="red"), Detection("pills", (3.0, 2.0, 1.1))])
        )
        memory.observe(View(START + HOUR, [Detection(MARKUP, (-0.5, 0.0, 0.8))]))
    return path


def served(db, token=None):
    @contextmanager
    def writer():
        with Memory.open(db) as memory:
            yield memory, NOW

    return serving(Site(db, lambda _: NOW, writer), Access(token=token))


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if PROGRAM is None:
        pytest.skip("needs Chromium on PATH")
    with browser(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(params=[False, True], ids=["desktop", "phone"])
def page(chromium, db, request):
    with served(db) as url:
        chromium.open(url, phone=request.param)
        chromium.until_text("#panel", "cup-1")
        yield chromium
        assert chromium.heard("Runtime.exceptionThrown") == []
        urls = [each["request"]["url"] for each in chromium.heard("Network.requestWillBeSent")]
        assert [each for each in urls if not each.startswith((url, "data:", "blob:"))] == []
        chromium.open("about:blank")


def test_it_draws_in_3d_answers_words_and_shows_the_past(page):
    page.until("app.view === scene")
    assert page.value("document.documentElement.scrollWidth <= innerWidth")
    assert MARKUP.lower() in page.text("#panel") and page.value("document.title") == "Memory: home.db"
    page.type("#filter", "where is the red mugg", enter=True)
    page.until_text("#panel", "I saw it there two hours ago")
    page.click("#panel [data-with='cup-1']")
    page.until_text("#panel", "History")
    page.click("[data-do=back]")
    page.type("#filter", " ")
    page.value("slider.value = 250; slider.dispatchEvent(new Event('input'))")
    page.until("document.querySelectorAll('#panel [data-do=choose]').length == 2")


def test_a_correction_and_its_undoing(page, db):
    page.click("#panel [data-with='cup-1']")
    page.click("#panel summary")
    page.click("[data-do=rename]")
    page.type("dialog [name=name]", "Anna's mug", enter=True)
    page.until_text("#said", "cup-1 is now called Anna's mug")
    with Memory.open(db, read_only=True) as memory:
        assert memory.where("cup")[0].object == "Anna's mug"
        page.click("[data-do=undo]")
        page.until_text("#said", "Undone")
        assert memory.where("cup")[0].object == "cup-1"


def test_a_watch_is_announced_until_it_is_read(page, db):
    page.click("[data-with=Changes]")
    page.click("[data-do=watch]")
    page.type("dialog [name=words]", "the pills leave the shelf", enter=True)
    page.until_text("#panel", "When pills leave the shelf")
    with Memory.open(db) as memory:
        memory.tell(Told(NOW, "pills", "desk"))
    page.until_text("#notices", "The pills moved from the shelf to the desk.")
    page.until_text("#panel", "moved from shelf to desk")
    page.click("[data-do=readNotices]")
    assert page.text("#notices") == ""


def status_of(url, body=None, **headers):
    request = urllib.request.Request(
        url, body and json.dumps(body).encode(), {"Content-Type": "application/json", **headers}
    )
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            return response.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def test_another_site_can_neither_read_nor_write(db):
    with served(db) as url:
        gone = f"{url}api/edit/gone", {"object": "cup-1"}
        assert status_of(*gone, Origin="http://another.test") == status_of(*gone, Host="another.test") == 403
        assert status_of(f"{url}api/state", **{"Sec-Fetch-Site": "cross-site"}) == 403
        assert status_of(*gone) == 200


def test_a_token_is_needed_where_there_is_one_and_there_must_be_one_off_loopback(db, capsys, monkeypatch):
    with served(db, TOKEN) as url:
        assert status_of(f"{url}api/state") == status_of(f"{url}api/state", Authorization="Bearer wrong") == 401
        assert status_of(f"{url}api/state", Authorization=f"Bearer {TOKEN}") == 200
    monkeypatch.delenv("EMEM_WEB_TOKEN", raising=False)
    assert main(["view", "--db", str(db), "--host", "0.0.0.0"]) == 2
    assert "needs a token" in capsys.readouterr().err
