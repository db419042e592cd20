import pytest

from emem_ros.language.orders import Order, read_order, things_named
from emem_ros.model.answers import PlaceStatus
from emem_ros.model.records import Place


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("put the fork away", Order("put_away", "fork")),
        ("Please, put away my red cup!", Order("put_away", "red cup")),
        ("put it back", Order("put_away")),
        ("put the cup on the desk away", Order("put_away", "cup on the desk")),
        ("Put the fork away in the left drawer.", Order("put_away", "fork", "left drawer")),
        ("put the cup on the desk", Order("fetch", "cup", "desk")),
        ("Could you bring me the cup you just saw?", Order("fetch", "cup you just saw")),
        ("bring the cup that is on the sofa now", Order("fetch", "cup that is on the sofa now")),
        ("take the bowl to the kitchen", Order("fetch", "bowl", "kitchen")),
        ("give the remote to me", Order("fetch", "remote")),
        ("find my keys and bring them here", Order("fetch", "keys")),
        ("Where’s my phone?", Order("find", "phone")),
        ("go and look for the salt and pepper", Order("find", "salt and pepper")),
        ("have a look around", Order("look_around")),
        ("survey the home", Order("survey")),
        ("The cup is on the desk now.", Order("told", "cup", "desk")),
        ("I've moved the cup to the desk", Order("told", "cup", "desk")),
        ("forks go in the drawer", Order("correction", "forks", "drawer")),
        ("请把叉子收起来", Order("put_away", "叉子")),
        ("把遥控器拿来。", Order("fetch", "遥控器")),
        ("把杯子放到桌子上", Order("fetch", "杯子", "桌子上")),
        ("我的手机在哪里？", Order("find", "手机")),
    ],
)
def test_plain_orders(text, order):
    assert read_order(text) == order


@pytest.mark.parametrize(
    "text",
    [
        "",
        "nice weather today",
        "don't put the fork away",
        "put the fork away and bring me the cup",
        "find the cup, then put it away",
        "what is on the desk?",
        "the cup is on the desk?",
        "the cup is not on the desk",
        "I'd like the jar wherever it is now on the bench",
        "杯子不在桌子上",
    ],
)
def test_what_is_not_one_plain_task_is_not_guessed_at(text):
    assert read_order(text) is None


def test_things_are_named_by_their_labels_and_places_are_not_things():
    places = [PlaceStatus(Place("coffee table")), PlaceStatus(Place("left drawer", "container"))]
    assert things_named("forks go in the left drawer", {"fork", "cup"}, places) == ["fork"]
    assert things_named("take the red cup to the coffee table", {"cup"}, places) == ["cup", "red cup"]
    assert things_named("harmonica", {"cup"}, places) == ["harmonica"]
    assert things_named("the brown jar wherever it is now", {"jar"}, places) == ["jar", "brown jar"]
