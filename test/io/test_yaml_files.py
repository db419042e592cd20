import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros import Box, InputError, Place
from emem_ros.io.config_file import Config, read_config
from emem_ros.io.places_file import places_yaml, read_places

PLACES = "places:\n  - name: desk\n    center: [2, 0, 0.73]\n    size: [1.2, 0.6, 4e-2]\n    room: office\n"


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "my.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "my.yaml"

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("change", [("", ""), ("\n", "\r\n\r\n"), ("name", "Name"), (" ", "\xa0")])
def test_places_as_people_save_them(file, change, encoding):
    text = PLACES.replace(*change)
    assert read_places(file(text, encoding)) == [
        Place("desk", "surface", Box((2, 0, 0.73), (1.2, 0.6, 0.04)), "office")
    ]


@pytest.mark.parametrize(
    "period", ["10min", "10 minutes", "10 Min", "10m", "0:10:00", "0H 10M", "0600", "6e2", "600", "600 s"]
)
def test_spellings_of_a_period(file, period):
    assert read_config(file(f"classes:\n  Cup: {period}\n")).validity.period_s("cup", "desk") == 600


@pytest.mark.parametrize(
    ("read", "text", "words"),
    [
        (read_places, PLACES.replace("center", "centre"), "Did you mean 'center'"),
        (read_places, PLACES.replace("0, 0.73", "0"), r"places\[0\].center"),
        (read_places, PLACES.replace("    size", "\tsize"), "line 4.*spaces, not tabs"),
        (read_places, PLACES + "  - name: Desk", "line 6.*on line 2 too"),
        (read_places, "- name: Shelf #1\n- name: Shelf #2", "line 2.*needs quotes"),
        (read_places, PLACES.replace("1.2,", "1200,"), "line 2.*size.*millimetres"),
        (read_config, "votes: !!int", "line 1.*!!int"),
        (read_config, "learning: !!bool perhaps", "line 1.*!!bool"),
        (read_config, "shift_m: !!float [1]", "shift_m"),
        (read_config, "classes: {cup: 1 h, Cup: 2 h}", "twice"),
        (read_config, "classes:\n  cup: 1:30", "ambiguous.*`1h 30m` or `1m 30s`"),
        (read_config, "classes:\n  cup: 6M", "ambiguous.*months"),
        (read_config, "retention_s: 1y 6M", "ambiguous"),
        (read_config, "votes: &a [*a]", "nested"),
        (read_config, "vots: 2", "Did you mean 'votes'"),
        (read_config, "votes: 0", "votes"),
        (read_config, "votes: 2\nvotes: 3", "line 2.*twice"),
        (read_config, "cup: 2 hours", "under `classes:`"),
        (read_config, "classes: {cup: soon}", "soon"),
        (read_config, "time_zone: Paris", "Europe/Paris"),
        (read_config, "[" * 1000, "nested"),
        (read_config, "a: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
)
def test_a_mistake_is_named(file, read, text, words):
    with pytest.raises(InputError, match=f"my.yaml.*{words}"):
        read(file(text))


def test_a_name_stays_as_it_is_written(file):
    names = ["010", "204", "1.50", "no", "1:30", "2026-01-05", "0x1F", "1e3"]
    places = read_places(file("".join(f"- name: {name}\n  room: 204\n" for name in names)))
    assert [(place.name, place.room) for place in places] == [(name, "204") for name in names]
    assert read_places(file(places_yaml(places))) == places


def test_switches_and_merged_mappings(file):
    config = read_config(
        file("learning: no\nclasses:\n  cup: &a {period: 1 h, pinned: Yes}\n  mug: {<<: *a, period: 2 h}")
    )
    mug = config.validity.period("mug")
    assert (config.settings.learning, mug.seconds, mug.pinned) == (False, 7200, True)


def test_aliases_that_unfold_too_far_are_refused(file):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 10)]
    with pytest.raises(InputError, match="aliases"):
        read_config(file("\n".join(["a0: &a0 [1]", *levels])))


PIECES = [
    "classes",
    "places",
    "votes",
    "cup",
    "name",
    "default",
    "10 min",
    "-1",
    ".nan",
    "2026-01-05",
    "true",
    "!!int ",
    "<<",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, ": ", ":\n  ", "\n", "- ", "[", "]", "{", "}", ", ", "&a ", "*a"])))
def test_any_text_is_read_or_refused_by_name(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text("".join(pieces))
    for read, kind in ((read_config, Config), (read_places, list)):
        try:
            assert isinstance(read(path), kind)
        except InputError as error:
            assert "any.yaml" in str(error)
