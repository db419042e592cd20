from dataclasses import replace
from datetime import datetime, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros.common.errors import InputError
from emem_ros.memory.memory import Memory
from emem_ros.model.records import Correction, Place
from emem_ros.model.settings import Settings
from emem_ros.model.view import Detection, View
from emem_ros.perception.text import TextEmbedder

DAY = datetime(2026, 1, 5, tzinfo=timezone.utc).timestamp()
HOUR = 3600
NOW = DAY + 15 * HOUR + 30

THINGS = [  # name, label, place, caption
    ("red", "cup", "kitchen table", "A red ceramic mug with a cat on it, on a green tablecloth next to a spoon."),
    ("blue", "cup", "desk", "a chipped blue mug with a red handle"),
    ("phone", "cell phone", "sofa", None),
    ("remote", "remote", "茶几", None),
    ("laptop", "laptop", "desk", "The laptop is silver and has a NASA sticker."),
    ("monitor", "tv", "desk", "The image shows a black computer monitor with a keyboard in front of it."),
    ("potter", "book", "top shelf", "a Harry Potter novel"),
    ("cookery", "book", "bottom shelf", "a thick green book about Italian cooking"),
    ("milk", "bottle", "fridge", "a bottle of milk"),
    ("shampoo", "bottle", "bathtub", "a pink shampoo bottle"),
    ("scissors", "剪刀", "top drawer", "红色把手的黑色剪刀"),
    ("harmonica", "口琴", "茶几", None),
    ("orange", "orange", "kitchen table", None),
    ("pad", "mouse pad", "desk", None),
    ("warmer", "cup warmer", "top drawer", None),
    ("keys", "Car_Keys", "sofa", None),
    ("can", "can", "fridge", None),
    ("teddy", "teddy bear", "sofa", "brown, with a striped scarf"),
    ("shoe", "loafer", "hall", None),
    ("scope", "microscope", "desk", None),
]


def see(memory, hour, name, label, place, caption=None, **fields):
    memory.observe(View(DAY + hour * HOUR, [Detection(label, place=place, instance=name, caption=caption, **fields)]))


def found(memory, text, t=NOW):
    return [belief.object for belief in memory.search(text, t)]


@pytest.fixture(scope="module")
def home():
    with Memory.open() as memory:
        for place, room in {"kitchen table": "kitchen", "desk": "study", "sofa": "客厅", "茶几": "客厅"}.items():
            memory.add_place(Place(place, room=room))
        for thing in THINGS:
            see(memory, 15, *thing)
        yield memory


@pytest.fixture
def memory():
    with Memory.open() as empty:
        yield empty


ONLY = {
    "red": [
        "the ceramic mug that isn't blue",
        "cup, not the blue one",
        "不是蓝色的杯子",
        "the one with a cat",
        "the non-blue mug",
    ],
    "blue": [
        "blue mug",
        "Where did I leave my navy cup?",
        "蓝色的杯子在哪里？",
        "蓝色的那个马克杯",
        "the cup that is blue",
    ],
    "phone": [
        "PHONE",
        "has anyone seen my mobile",
        "我的手机跑哪去了",
        "cell_phone",
        "something to call with",
        "屏幕碎了的手机",
        "where did my phone vanish",
        "is the phone dirty",
        "any sign of my phone?",
    ],
    "remote": [
        "the TV remote",
        "remote control for the television",
        "帮我找一下电视遥控器",
        "遙控器在哪裡",
        "the thing that controls the tv",
    ],
    "laptop": ["my computer", "笔记本电脑", "the laptop with the NASA sticker", "labtop laptop", "silver laptop"],
    "monitor": ["the monitor", "television", "显示器", "black screen"],
    "potter": ["Harry Potter", "where's harry potter?"],
    "milk": ["milk", "牛奶在哪", "the milk bottle", "a bottle of milk"],
    "shampoo": ["洗发水", "something pink", "粉色的东西", "the pink one"],
    "scissors": ["scissors", "a pair of black scissors", "something to cut paper with", "剪子", "用来剪纸的东西"],
    "harmonica": ["口琴在哪儿", "你看到我的口琴了吗"],
    "orange": ["an orange", "oranges", "fruit", "橙子", "is there something to eat on the kitchen table?"],
    "pad": ["mouse pad", "鼠标垫"],
    "warmer": ["the cup warmer"],
    "keys": ["keys", "where are my car keys", "车钥匙", "key"],
    "can": ["can you see the can?", "can", "易拉罐"],
    "teddy": ["the brown teddy", "stuffed animal", "a toy", "毛绒玩具", "the toy with the scarf"],
    "shoe": ["my shoes", "鞋子"],
    "scope": ["microscopes", "microscop"],
}
FIRST = {
    "red": ["red mug", "红色的杯子", "红杯子", "the mug with a cat on it", "印着猫的杯子", "厨房的杯子",
            "厨房桌子上的杯子",
            "the kitchen cup", "the cup next to the orange", "the mug beside the spoon", "where is cup red?"],
    "blue": ["the chipped mug", "the cup in the office", "书桌上的杯子", "the cup near the laptop", "电脑旁边的杯子",
             "the mug with the red handle", "在书房的杯子", "on the desk, there should be a cup"],
    "potter": ["the Harry Potter book", "the novel", "the book on the upper shelf", "上层架子上的书"],
    "cookery": ["the book about cooking", "绿色的书", "the book on the bottom shelf"],
}  # fmt: skip
NOTHING = [
    "umbrella", "where is my umbrella?", "雨伞在哪里", "green mug", "绿色的杯子", "a plastic yellow cup", "keyboard",
    "spoon", "cat", "mouse", "phone charger", "手机壳", "cup holder", "wine glass", "glasses", "书签", "书包",
    "banana", "scarf", "the umbrella next to the laptop", "the umbrella on the sofa", "orange laptop",
    "something purple", "sticker", "", "   ", "?", "where is it", "the", "xyzzy", "'; DROP TABLE things; --",
    "what is in the garage?", "a white phone case", "how are you today", "key lime pie", "laptop riser", "电脑散热器",
    "the trombone on the sofa", "something to sweep with",
]  # fmt: skip


def cases(table):
    return [(text, name) for name, texts in table.items() for text in texts]


@pytest.mark.parametrize(("text", "name"), cases(ONLY))
def test_words_find_the_one_object_that_fits(home, text, name):
    assert found(home, text) == [name]


@pytest.mark.parametrize(("text", "name"), cases(FIRST))
def test_the_best_match_comes_first(home, text, name):
    first, *rest = home.search(text, NOW)
    assert first.object == name
    assert all(0 < other.match < first.match <= 1 for other in rest)


@pytest.mark.parametrize("text", NOTHING)
def test_no_good_match_gives_an_empty_answer(home, text):
    assert found(home, text) == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("what is on the couch?", {"phone", "keys", "teddy"}),
        ("list everything that you observed on the sofa", {"phone", "keys", "teddy"}),
        ("沙发上有什么", {"phone", "keys", "teddy"}),
        ("things on the coffee table", {"remote", "harmonica"}),
        ("what's in the living room", {"phone", "keys", "teddy", "remote", "harmonica"}),
        ("what is next to the remote", {"harmonica"}),
    ],
)
def test_with_no_noun_the_place_is_the_question(home, text, names):
    assert set(found(home, text)) == names


@pytest.mark.parametrize("text", ["my keys and my phone", "钥匙和手机在哪", "the phone or the keys"])
def test_several_things_are_asked_for_at_once(home, text):
    assert set(found(home, text)) == {"keys", "phone"}


def test_a_simulators_glued_labels_are_words(memory):
    for label in ("RemoteControl", "TissueBox", "ButterKnife"):
        see(memory, 15, label, label, "desk")
    assert [found(memory, text) for text in ("遥控器", "tissues", "butter")] == [["RemoteControl"], ["TissueBox"], []]


def test_a_caption_narrows_what_a_thing_is_and_tells_what_it_holds(memory):
    see(memory, 15, "ball", "sports ball", "hall", "an orange basketball")
    see(memory, 15, "vase", "vase", "desk", "a glass vase with yellow tulips")
    see(memory, 15, "cup", "cup", "desk", "a cup with a strawberry on it")
    asked = ("basketball", "football", "the flowers", "strawberry")
    assert [found(memory, text) for text in asked] == [["ball"], [], ["vase"], []]


def test_wording_is_a_hint_and_never_evidence(memory):
    see(memory, 9, "mug", "cup", "desk")
    memory.add_place(Place("sofa"))
    honest = memory.where("cup", NOW)
    notes = {}
    for text in ("the cup you just saw", "the cup that is on the sofa now", "现在在沙发上的杯子", "你刚才看到的杯子"):
        (belief,) = memory.search(text, NOW)
        assert [replace(belief, match=None, note=None)] == honest
        notes[text] = belief.note
    assert "6 hours ago" in notes["the cup you just saw"] and "6 hours ago" in notes["你刚才看到的杯子"]
    assert "'sofa', but it was last seen at 'desk'" in notes["the cup that is on the sofa now"]
    assert memory.where("cup", NOW) == honest


def test_a_place_that_agrees_with_the_last_sighting_is_no_conflict(memory):
    see(memory, 15, "mug", "cup", "desk")
    assert memory.search("the cup on the desk", NOW)[0].note is None


def test_an_unknown_colour_is_said_to_be_unknown_and_ranks_after_a_known_one(memory):
    see(memory, 15, "plain", "mug", "desk")
    see(memory, 15, "measured", "cup", "desk", color="green")
    see(memory, 15, "other", "red mug", "desk")
    first, second = memory.search("green mug", NOW)
    assert (first.object, first.note, second.object) == ("measured", None, "plain")
    assert "'green'" in second.note


def test_nearness_is_measured_where_positions_are_known(memory):
    for name, label, x in (("far", "cup", 3.0), ("close", "cup", 0.3), ("laptop", "laptop", 0.0)):
        see(memory, 15, name, label, "desk", position=(x, 0.0, 0.8))
    assert found(memory, "the cup next to the laptop") == ["close", "far"]


def test_big_and_small_are_measured_where_sizes_are_known(memory):
    for name, side_m in (("middling", 0.15), ("big", 0.3), ("small", 0.1)):
        see(memory, 15, name, "bowl", "desk", position=(10 * side_m, 0.0, 0.8), size=(side_m,) * 3)
    assert found(memory, "the large bowl") == found(memory, "小碗")[::-1] == ["big", "middling", "small"]


def test_an_object_is_found_by_its_name(memory):
    memory.observe(View(NOW, [Detection("cell phone", place="desk"), Detection("cell phone", place="sofa")]))
    for belief in memory.where("cell phone"):
        assert found(memory, f"where is {belief.object}?") == [belief.object]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("where was the red mug this morning?", "kitchen table"),
        ("red mug this morning", "kitchen table"),
        ("今天早上红色的杯子在哪里？", "kitchen table"),
        ("红色杯子今天上午在哪", "kitchen table"),
        ("where did you see the mug at 9?", "kitchen table"),
        ("where was the mug 2 hours ago", "desk"),
        ("两个小时前杯子在哪儿", "desk"),
        ("where was my mug yesterday", "sink"),
        ("昨晚杯子在哪", "sink"),
        ("where is the mug you saw this morning?", "sofa"),
        ("the mug I used yesterday", "sofa"),
        ("今天早上看到的杯子在哪里", "sofa"),
        ("where was the mug before lunch", "kitchen table"),
        ("where was the mug at 2026-01-05T13:45:00+02:00?", "shelf"),
        ("where was the mug before?", "desk"),
        ("杯子原来在哪里", "desk"),
        ("where was the mug that you saw earlier", "sofa"),
        ("what was on the shelf this morning", "shelf"),
        ("what did you see in the last hour", "sofa"),
        ("the mug at 25:99", "sofa"),
        ("where will the mug be tomorrow", "sofa"),
    ],
)
def test_a_time_in_the_words_asks_for_the_belief_of_then(memory, text, place):
    for hour, at in ((-4, "sink"), (8, "kitchen table"), (11.5, "shelf"), (12.5, "desk"), (15, "sofa")):
        see(memory, hour, "mug", "cup", at, "a red mug")
    assert memory.search(text, NOW)[0].candidates[0].place == place


@pytest.mark.parametrize(
    "text", ["the cup that was in the sink this morning", "今天早上在水槽里的杯子", "the cup from the sink"]
)
def test_where_it_was_picks_the_object_out_and_the_answer_is_where_it_is(memory, text):
    for hour, name, place in (
        (8, "washed", "sink"),
        (8, "other", "desk"),
        (14, "washed", "shelf"),
        (15, "other", "desk"),
    ):
        see(memory, hour, name, "cup", place)
    first, second = memory.search(text, NOW)
    assert (first.object, first.place) == ("washed", "shelf") and second.match < first.match
    assert (first.note is None) == ("from" not in text)


def test_an_object_that_was_not_known_then_is_not_found_then(home):
    assert found(home, "where was the phone yesterday?") == []


def test_the_morning_is_the_homes_own():
    with Memory.open(settings=Settings(time_zone="Asia/Shanghai")) as memory:
        see(memory, 1, "mug", "cup", "desk")  # 09:00 there
        see(memory, 7, "mug", "cup", "sofa")
        (belief,) = memory.search("where was the cup this morning", NOW)
    assert belief.place == "desk" and "09:00" in belief.note


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"的在上不杯红点前,'-", "cup", "red", "not", "on", "and", "at", "9", "99:", "of",
                                "ago"])
                | st.text(max_size=4), max_size=8))  # fmt: skip
def test_any_text_gives_ranked_beliefs(home, words):
    matches = [belief.match for belief in home.search(" ".join(words), NOW)]
    assert matches == sorted(matches, reverse=True) and all(0 < match <= 1 for match in matches)


def test_a_text_that_is_too_long_is_refused(home):
    with pytest.raises(InputError, match="at most 2000 characters"):
        home.search("cup " * 501)


def test_without_its_model_the_memory_answers_from_the_lists_and_says_so(memory, tmp_path, caplog):
    see(memory, 15, "mug", "cup", "desk")
    memory.correct(Correction(DAY, "knife", "drawer"))
    memory.embedder = TextEmbedder(str(tmp_path / "absent"))
    assert (found(memory, "gizmo"), found(memory, "mug")) == ([], ["mug"])
    assert [len(memory.where_to_put(label)) for label in ("gizmo", "fork")] == [0, 1]
    assert caplog.text.count("no such folder") == 1


class Unwanted:
    name = "unwanted"

    def embed(self, texts):
        raise AssertionError(f"the structure settles this, yet {texts[:3]} went to the model")


def test_the_model_is_left_alone_where_structure_settles_the_question(memory):
    see(memory, 15, "mug", "cup", "desk", "a red mug")
    see(memory, 15, "phone", "cell phone", "sofa")
    memory.embedder = Unwanted()
    asked = ("红色的杯子", "green mug", "umbrella", "the phone that grandma gave me")
    assert [found(memory, text) for text in asked] == [["mug"], [], [], ["phone"]]
