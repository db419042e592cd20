import json
from html.parser import HTMLParser

import pytest

from emem_ros.cli.main import main
from emem_ros.io.config_file import Config
from emem_ros.io.log import read_log
from emem_ros.lab.forecast.evaluation import evaluate


def view(hour, label="cup", **fields):
    return {"type": "view", "t": 1767571200 + hour * 3600, "detections": [{"label": label, **fields}]}


def log_of(folder, *lines):
    (folder / "log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder / "log.jsonl"


def scored(folder, *lines):
    return evaluate(read_log(log_of(folder, *lines)), Config(), [])


def test_a_forecast_is_made_before_the_sighting_that_scores_it_whatever_the_order_of_lines(tmp_path):
    query = {"type": "query", "t": 0, "ask": "where", "label": "cup"}
    lines = [view(hour, instance="mine", place=place) for hour, place in ((3, "sink"), (0, "desk"), (2, "desk"))]
    stayed, moved = scored(tmp_path, lines[0], query, *lines[1:])
    assert (stayed.age_s, stayed.stayed, stayed.error_m) == (7200, True, None)
    assert stayed.mark == pytest.approx((0.8, True, 0.04), abs=0.005)
    assert (moved.age_s, moved.stayed, moved.mark.right) == (3600, False, False)


def test_with_no_places_a_guess_is_judged_by_its_distance(tmp_path):
    near, far = scored(tmp_path, *(view(hour, position=[x, 0, 1]) for hour, x in ((0, 1.0), (0.1, 1.04), (0.2, 1.84))))
    assert (near.mark.right, near.error_m) == (True, pytest.approx(0.04))
    assert (far.mark.right, far.error_m) == (False, pytest.approx(0.8))


def test_the_page_is_self_contained_and_labels_stay_text(tmp_path, capsys):
    label, page = "<img src=x onerror=alert(1)>", tmp_path / "page.html"
    log = log_of(tmp_path, *(view(hour, label, place="desk", position=[1, 0, 1]) for hour in (0, 1, 5)))
    assert main(["evaluate", str(log), "-o", str(page)]) == 0
    assert "forecasts 2, first guess right 100.0%" in capsys.readouterr().out
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(page.read_text(encoding="utf-8"))
    assert tags.count("svg") == 6
    assert label in texts
    assert not {"img", "script", "src", "href"} & set(tags)


def test_a_log_with_nothing_to_score_says_so(tmp_path, capsys):
    assert main(["evaluate", str(log_of(tmp_path)), "-o", str(tmp_path / "page.html")]) == 0
    assert "no forecast to score" in capsys.readouterr().out


def test_a_bad_line_is_named_and_the_log_is_never_overwritten(tmp_path, capsys):
    log = log_of(tmp_path, view(0), {"type": "vue"})
    assert main(["evaluate", str(log), "-o", str(tmp_path / "page.html")]) == 2
    assert "line 2" in capsys.readouterr().err
    assert main(["evaluate", str(log), "-o", str(log)]) == 2
    assert "one of the inputs" in capsys.readouterr().err
