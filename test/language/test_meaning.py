"""Words that no list has, with the real text model."""

import pytest

from emem_ros.language.similarity import listed_as
from emem_ros.memory.memory import Memory
from emem_ros.model.records import Correction
from emem_ros.model.view import Detection, View
from emem_ros.perception.text import TextEmbedder
from support.household_kinds import HELD_OUT, measure


@pytest.fixture(scope="module")
def memory():
    things = [
        ("scope", "microscope", None),
        ("scales", "望远镜", None),
        ("speaker", "speaker", None),
        ("cracked", "cup", "a cup with a broken rim"),
        ("flowers", "cup", "a cup decorated with hearts"),
        ("bowl", "bowl", None),
        ("camera", "camera", None),
        ("keys", "keys", None),
    ]
    detections = [Detection(label, place="desk", instance=name, caption=caption) for name, label, caption in things]
    with Memory.open(embedder=TextEmbedder()) as opened:
        opened.observe(View(0.0, detections))
        yield opened


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("显微镜在哪里", "scope"),
        ("where is the telescope", "scales"),
        ("破损的杯子", "cracked"),
        ("有爱心的杯子", "flowers"),
        ("something to take pictures with", "camera"),
    ],
)
def test_an_unlisted_word_finds_its_meaning(memory, text, first):
    best, *rest = memory.search(text)
    assert best.object == first and all(other.match < best.match for other in rest)


@pytest.mark.parametrize(
    "text", ["umbrella", "giraffe", "gauze", "陀螺", "灭火器", "xyzzy", "quantum physics", "麦克风", "keyhole"]
)
def test_an_unlisted_word_for_something_else_finds_nothing(memory, text):
    assert memory.search(text) == []


def test_a_rule_carries_over_to_unlisted_words(memory):
    for label, place in {"apple": "fruit bowl", "pear": "fruit bowl", "aspirin": "cabinet", "knife": "drawer"}.items():
        memory.correct(Correction(0.0, label, place))
    expected = {"荔枝": ["fruit bowl"], "抗生素": ["cabinet"], "paracetamol": ["cabinet"], "centrifuge": [], "陀螺": []}
    assert not any(map(listed_as, expected))
    assert {label: [option.place for option in memory.where_to_put(label)] for label in expected} == expected


def test_the_model_adds_recall_on_held_out_words(memory):
    without, with_model = (measure(embedder, HELD_OUT, homes=8)["all"] for embedder in (None, memory.embedder))
    assert with_model["recall"] > without["recall"] and with_model["precision"] > 0.6
