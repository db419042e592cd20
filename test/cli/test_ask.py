import json

import pytest

from emem_ros.cli.main import main
from support.home_log import HOUR, HomeLog, best, seen


@pytest.fixture
def log(tmp_path):
    home = HomeLog(tmp_path)
    home.view(seen("cup", "desk", instance="mine", caption="a red mug"), seen("cup", "sink", caption="a blue mug"))
    home.t += 6 * HOUR
    home.view(seen("cup", "sofa", instance="mine"))
    return home


@pytest.mark.parametrize("text", ["where was the red mug this morning?", "今天早上红色的杯子在哪里？"])
def test_a_question_about_the_morning_gets_the_mornings_belief(log, text):
    first, place, *rest = log.run("ask", text).splitlines()
    assert first.startswith("mine (red cup)") and place.endswith("desk")
    assert "As believed at 2026-01-05 09:00" in rest[-2]


def test_unquoted_words_and_json_give_what_the_logs_search_gives(log):
    answer = json.loads(log.run("ask", "the", "red", "mug", "--json"))["objects"]
    assert answer == log.ask("search", text="the red mug") and best(answer) == "sofa"


def test_no_good_match_is_said_so(log):
    assert log.run("ask", "the green mug") == "I know of no green mug.\n"


def test_a_memory_that_is_not_there_is_named_and_not_created(tmp_path, capsys):
    assert main(["ask", "cup", "--db", str(tmp_path / "none.db")]) == 2
    assert "none.db" in capsys.readouterr().err and not list(tmp_path.iterdir())
