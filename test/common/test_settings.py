from dataclasses import dataclass

import pytest

from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, setting


@dataclass(frozen=True)
class Example(Checked):
    period_s: float = setting(2.0, "Between looks", 0.0)
    speed_m_s: float = setting(0.3, "Of the base")
    turn_rad_s: float = setting(0.8, "Of the head")
    reach_m: float = setting(1.0, "Of the arm")
    votes: int = setting(3, "Agreeing frames", 1, 10)
    labels: tuple[str, ...] = setting(("person",), "Left out")
    span: tuple[float, float] = setting((0.0, 1.0), "From and to")
    mode: str = setting("fast", "How", choices=("fast", "exact"))
    eager: bool | None = setting(None, "Whether")


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("period_s", "10 min", 600.0),
        ("period_s", "0", 0.0),
        ("speed_m_s", "0.05", 0.05),
        ("votes", 2.0, 2),
        ("labels", "cat", ("cat",)),
        ("labels", "", ()),
        ("span", ["1", 2], (1.0, 2.0)),
        ("mode", " Exact", "exact"),
        ("eager", "Yes", True),
        ("eager", "auto", None),
    ],
)
def test_values_are_taken_as_people_write_them(name, given, value):
    assert repr(getattr(Example.from_mapping({name: given}), name)) == repr(value)


@pytest.mark.parametrize(
    ("name", "given", "complaint"),
    [
        ("speed_m_s", "0.05 m", "ambiguous; write a plain number, in metres per second"),
        ("turn_rad_s", "1 s", "ambiguous"),
        ("reach_m", "80 cm", "must be a number"),
        ("labels", "cat, dog", "one name or several"),
        ("labels", {"cat": 1}, "must be text"),
        ("span", [1], "2 values"),
        ("period_s", -1, "must be from 0"),
        ("period_s", "nan", "must be a number"),
        ("votes", 10**400, "whole number"),
        ("votes", True, "whole number"),
        ("vote", 1, "Did you mean 'votes'"),
    ],
)
def test_what_is_ambiguous_or_out_of_bounds_is_refused_by_name(name, given, complaint):
    with pytest.raises(InputError, match=f"{name}.*{complaint}"):
        Example.from_mapping({name: given})
