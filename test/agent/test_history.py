import json

import pytest
from PIL import Image

from emem_ros import Memory, Pose
from emem_ros.cli.main import main
from emem_ros.perception.captioner import SMALLEST_MODEL
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World
from support.home_log import START, emem
from support.scripted_model import completion, http_server


@pytest.fixture
def history(tmp_path):
    shot = Renderer(World()).render(Pose.looking_at((4.5, 4.3, 1.2), (4.5, 5.2, 0.85)), camera_intrinsics())
    Image.fromarray(shot.color).save(tmp_path / "desk.png")
    steps = [
        {"action": "navigate", "place": "desk", "room": "study", "image": "desk.png"},
        {"action": "Toggle On", "object": "laptop"},
        {"action": "open", "place": "top drawer", "success": False, "feedback": "The drawer is locked."},
        {"heard": "Thanks. Spoons go in the cupboard."},
    ]
    (tmp_path / "raw.jsonl").write_text("".join(json.dumps({"t": START + t, **s}) + "\n" for t, s in enumerate(steps)))
    return tmp_path / "raw.jsonl"


def test_smolvlm_writes_all_three_memories(history):
    emem("remember", history, "--model", SMALLEST_MODEL, "--db", db := history.with_name("home.db"))
    with Memory.open(db) as memory:
        [laptop], [scene] = memory.where("laptop"), memory.scenes()
        assert (laptop.place, laptop.room, [state.name for state in laptop.states]) == ("desk", "study", ["on"])
        assert (
            "laptop" in scene.caption and scene.room == "study" and laptop.object in [b.object for b in scene.objects]
        )
        assert [status.place.name for status in memory.places() if not status.usable] == ["top drawer"]
        assert memory.where_to_put("fork")[0].place == "cupboard"


def test_an_endpoint_gets_the_picture_and_one_with_a_person_is_not_kept(history):
    sent = []

    def answer(body, _headers):
        sent.extend(body["messages"][0]["content"])
        return completion("A man sits beside a red mug and two books on a wooden table.")

    with http_server(answer) as url:
        emem("remember", history, "--endpoint", url, "--model", "any", "--db", db := history.with_name("home.db"))
    assert sent[0]["image_url"]["url"].startswith("data:image/jpeg;base64,")
    with Memory.open(db) as memory:
        assert [(b.color, b.place) for b in memory.search("mug")] == [("red", "desk")]
        assert memory.count() == 2 and memory.scenes() == []


def test_a_bad_step_is_named_before_anything_is_written(history, capsys):
    history.write_text(history.read_text() + '{"t": 5, "image": "lost.png"}\n')
    assert main(["remember", str(history), "--db", str(history.with_name("home.db"))]) == 2
    assert "line 5: image: there is no file" in capsys.readouterr().err and not history.with_name("home.db").exists()
