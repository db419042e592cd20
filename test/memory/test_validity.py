import pytest

from emem_ros.common.durations import DAY, HOUR, MONTH
from emem_ros.common.errors import InputError
from emem_ros.model.validity import Period, Validity

MINE = {
    "default": "1 day",
    "classes": {"Cell_Phone": "5 min", "keys": {"period": "2h", "pinned": True}, "cup": {"pinned": True}},
    "places": {"Attic": "6 months", "table": {"cup": "20 min", "default": "1 hour"}, "safe": {"period": "1y"}},
}


def test_a_phone_holds_for_minutes_and_a_refrigerator_for_months():
    validity = Validity.default()
    assert validity.period_s("cell phone") < HOUR
    assert validity.period_s("refrigerator") > 2 * MONTH


def test_an_unlisted_label_takes_the_period_of_its_last_words_or_the_default():
    validity = Validity.default()
    assert validity.period_s("Red coffee_mug") == validity.period_s("mug")
    assert validity.period("sextant") == validity.fallback


def test_the_most_specific_period_wins():
    validity = Validity.from_mapping(MINE, "mine.yaml")
    assert validity.period_s("cell phone") == 300
    assert validity.period_s("sextant") == DAY
    assert validity.period_s("cup", "attic") == 6 * MONTH
    assert (validity.period_s("cup", "table"), validity.period_s("book", "table")) == (1200, HOUR)
    assert validity.period("cup", "desk") == Period(Validity.default().period_s("cup"), pinned=True)


def test_settings_survive_being_written_and_read():
    validity = Validity.from_mapping(MINE, "mine.yaml")
    assert Validity.from_mapping(validity.to_mapping(), "again") == validity


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"clases": {}}, "Did you mean 'classes'"),
        ({"classes": {"cup": {"perod": "1h"}}}, "classes: cup: unknown key 'perod'. Did you mean 'period'"),
        ({"classes": {"cup": "soon"}}, "classes: cup: 'soon' is not a duration"),
        ({"classes": ["cup"]}, "expected lines of `name: value`"),
        ({"classes": {"cup": {"pinned": "maybe"}}}, "true or false"),
        ({"places": {"desk": {"pinned": True}}}, "`period` is missing"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(mapping, message):
    with pytest.raises(InputError, match=r"^mine\.yaml") as error:
        Validity.from_mapping(mapping, "mine.yaml")
    assert message in str(error.value)
