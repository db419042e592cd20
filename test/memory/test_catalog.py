import pytest

from emem_ros import Memory
from emem_ros.common.errors import InputError
from emem_ros.io.config_file import read_config
from emem_ros.model.catalog import ClassCatalog, Shape, shipped_entries
from emem_ros.model.validity import Validity

LAB = {
    "catalog": {
        "Beaker": {"kind": "glass", "count": 40, "size m": [0.03, 0.4]},
        "flask": {"kind": "beaker", "period": "5 min", "transparent": False},
        "paper_cup": {"count": 100},
        "cup": {"room": "Kitchen"},
    },
    "classes": {"glass": "10 min"},
}


def test_every_shipped_class_names_only_listed_classes():
    assert ClassCatalog().extended(shipped_entries())["sofa"] == ClassCatalog.default()["sofa"]


def test_a_label_inherits_from_its_kind_and_an_unlisted_one_from_its_last_words():
    catalog = ClassCatalog.default()
    assert catalog["Red coffee_cup"] == catalog["cup"]
    assert (catalog["mug"].name, catalog["mug"].shape, catalog["mug"].count) == ("mug", Shape.ROUND, 8)
    assert (catalog["dog"].agent, catalog["hot dog"].agent) == (True, False)
    assert (catalog["Sextant"].name, catalog["sextant"].count, catalog["sextant"].size_m) == ("sextant", 2, None)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("coffee cup", "vase", True),
        ("fridge", "refrigerator", True),
        ("monitor", "laptop", True),
        ("desk", "bed", True),
        ("sextant", "Sextant", True),
        ("sextant", "compass", False),
        ("cup", "book", False),
        ("chair", "dining table", False),
    ],
)
def test_confusion_goes_both_ways(a, b, expected):
    assert ClassCatalog.default().confusable(a, b) is ClassCatalog.default().confusable(b, a) is expected


def test_a_user_adds_classes_and_overrides_fields():
    validity = Validity.from_mapping(LAB)
    catalog = validity.catalog
    assert (catalog["small beaker"].size_m, catalog["beaker"].transparent) == ((0.03, 0.4), True)
    assert (catalog["flask"].count, catalog["flask"].transparent) == (40, False)
    assert (catalog["paper cup"].count, catalog["paper cup"].shape) == (100, Shape.ROUND)
    assert (catalog["mug"].room, ClassCatalog.default()["mug"].room) == ("kitchen", None)
    assert (validity.period_s("beaker"), validity.period_s("flask")) == (600, 300)
    assert catalog.confusable("flask", "bottle")


def test_classes_from_a_config_file_are_stored_with_the_memory(tmp_path):
    (tmp_path / "lab.yaml").write_text("catalog:\n  beaker: {kind: glass, size_m: [0.03, 0.4], period: 5 min}\n")
    given = read_config(tmp_path / "lab.yaml").validity
    Memory.open(tmp_path / "m.db", validity=given).close()
    with Memory.open(tmp_path / "m.db") as memory:
        assert memory.validity == given
        assert memory.validity.catalog["beaker"].size_m == (0.03, 0.4)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"beaker": {"kind": "glas"}}, "beaker: kind: .*'glas'.*glass"),
        ({"beaker": {"confused_with": ["cupp"]}}, "beaker: confused_with: .*'cupp'"),
        ({"beaker": "glass"}, "beaker: expected fields such as"),
        ({"beaker": {"colour": "red"}}, "beaker: .*'colour'"),
        ({"beaker": {"shape": "cone"}}, "beaker: shape: .*round"),
        ({"beaker": {"size_m": [0.4, 0.1]}}, r"size_m: expected \[least, greatest\]"),
        ({"beaker": {"count": 0}}, "count: expected a number above 0"),
        ({"beaker": {"agent": "maybe"}}, "agent: expected true or false"),
        ({"beaker": {"period": "soon"}}, "beaker: period: "),
        ({"cup": {"kind": "mug"}}, "cup: its kinds never end: cup, mug, cup"),
        (["beaker"], "expected lines of"),
    ],
)
def test_a_bad_entry_is_named(entries, message):
    with pytest.raises(InputError, match=f"mine.yaml: catalog: .*{message}"):
        Validity.from_mapping({"catalog": entries}, "mine.yaml")
