import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros.language.replies import calls_off, objects_meant, places_meant, things_named
from emem_ros.model.answers import Belief, PlaceStatus
from emem_ros.model.records import Place

PLACES = [
    PlaceStatus(Place(*fields))
    for fields in [
        ("kitchen", "room"),
        ("study", "room"),
        ("living room", "room"),
        ("Kitchen_Table", "surface", None, "kitchen"),
        ("counter", "surface", None, "kitchen"),
        ("top drawer", "container", None, "kitchen"),
        ("bottom drawer", "container", None, "kitchen"),
        ("desk", "surface", None, "study"),
        ("shelf 1", "surface", None, "study"),
        ("shelf 2", "surface", None, "living room"),
        ("couch", "surface", None, "living room"),
        ("coffee table", "surface", None, "living room"),
        ("玄关柜", "surface"),
        ("Bob's corner", "surface"),
    ]
]
CUPS = [
    Belief("cup-1", "cup", "fresh", 0.0, (), 0.0, "desk", "study", color="red"),
    Belief("cup-2", "cup", "fresh", 0.0, (), 0.0, "counter", "kitchen", color="blue"),
]


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("it's on the kitchen table", ["Kitchen_Table"]),
        ("DESK", ["desk"]),
        ("No, it's on the desk.", ["desk"]),
        ("on the table in the living room", ["coffee table"]),
        ("I left it on the sofa", ["couch"]),
        ("I moved it from the desk to the counter", ["counter"]),
        ("It's not on the desk, try the kitchen", ["kitchen"]),
        ("not the desk but the worktop", ["counter"]),
        ("I don't know, maybe on the desk?", ["desk"]),
        ("on the kitchen counter", ["counter"]),
        ("in the upper drawer", ["top drawer"]),
        ("in one of the drawers", ["top drawer", "bottom drawer"]),
        ("shelf 2 I think", ["shelf 2"]),
        ("the shelf in the study", ["shelf 1"]),
        ("on the desk next to the couch", ["desk"]),
        ("on the windowsill in the kitchen", ["kitchen"]),
        ("it is in Bob's corner", ["Bob's corner"]),
        ("在厨房的桌子上", ["Kitchen_Table"]),
        ("不在书桌上，在沙发上", ["couch"]),
        ("我把它从书桌拿到茶几上了", ["coffee table"]),
        ("应该在客厅吧", ["living room"]),
        ("放在玄关柜上了", ["玄关柜"]),
        ("no idea, search", []),
        ("I don't think it's on the desk", []),
        ("不知道，你找找吧", []),
        ("in the attic", []),
    ],
)
def test_places_in_peoples_words(reply, meant):
    assert [status.place.name for status in places_meant(reply, PLACES)] == meant


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("the blue one", ["cup-2"]),
        ("not the blue one", ["cup-1"]),
        ("the one on the desk", ["cup-1"]),
        ("the one in the kitchen", ["cup-2"]),
        ("the second", ["cup-2"]),
        ("1", ["cup-1"]),
        ("cup-2", ["cup-2"]),
        ("红色的那个", ["cup-1"]),
        ("either is fine", ["cup-1", "cup-2"]),
    ],
)
def test_which_of_two(reply, meant):
    assert [belief.object for belief in objects_meant(reply, CUPS, PLACES)] == meant


def test_calling_off():
    assert all(map(calls_off, ["Never mind", "I threw it away", "stop", "算了", "不用找了"]))
    assert not any(map(calls_off, ["no idea, search", "I don't know", "不知道", "on the desktop"]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.text("aeno t1,.'-%(\\\n在的不上红😀")
    | st.lists(st.sampled_from(["the", "left", "not", "在", "的", "desk", "red", ",", "of"])).map(" ".join)
)
def test_any_text_is_read_without_a_fault(reply):
    assert all(status in PLACES for status in places_meant(reply, PLACES))
    assert objects_meant(reply, CUPS, PLACES)
    assert all(things_named(reply))
