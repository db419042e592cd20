import pytest

from emem_ros import Correction, Detection, Event, InputError, Memory, Settings, View
from emem_ros.cli.main import main

T, HOUR, DAY = 1.8e9, 3600.0, 86400.0


def kitchen(*things, path=None, settings=None):
    memory = Memory.open(path, settings)
    memory.observe(View(T, [Detection(label, place="counter", caption=caption) for label, caption in things]))
    return memory


def note(memory, t, name, words):
    memory.record(Event(T + t, "note", "succeeded", instance=name, reason=words))


def states(memory, name, t):
    return {state.name: state.stale for state in memory.where(instance=name, t=T + t)[0].states}


def teach(memory, *pairs):
    for t, (label, place) in enumerate(pairs, start=100):
        memory.correct(Correction(T + t, label, place))


def goes(memory, name):
    return next((option.place for option in memory.where_to_put(name, T + 200)), None)


def test_any_word_is_a_state_and_ends_its_opposite():
    memory = kitchen(("apple", None))
    note(memory, 1, "apple-1", "Dirty, sliced, half eaten, owner=Anna")
    note(memory, 2, "apple-1", "clean, not half eaten, owner: Bob")
    assert set(states(memory, "apple-1", 3)) == {"sliced", "clean", "owner: bob"}
    assert set(states(memory, "apple-1", 1.5)) == {"dirty", "sliced", "half eaten", "owner: anna"}


def test_a_switch_goes_stale_first_and_a_material_never_does():
    memory = kitchen(("lamp", None))
    note(memory, 1, "lamp-1", "on, dusty, plastic")
    note(memory, 2, "lamp-1", "material: wood")
    assert states(memory, "lamp-1", 2 * HOUR) == {"on": True, "dusty": False, "material: wood": False}
    assert states(memory, "lamp-1", 9 * DAY) == {"on": True, "dusty": True, "material: wood": False}


def test_an_attribute_outlasts_the_retention_period_and_many_later_notes():
    memory = kitchen(("lamp", None), settings=Settings(retention_s=DAY))
    note(memory, 1, "lamp-1", "wooden")
    for step in range(1, 121):
        note(memory, step * 600, "lamp-1", ("off", "on")[step % 2])
    assert set(states(memory, "lamp-1", DAY)) == {"wooden", "off"}
    for day in range(1, 5):
        memory.observe(View(T + day * DAY))
    assert set(states(memory, "lamp-1", 4 * DAY)) == {"wooden", "off"}
    assert len(memory.events()) == 3


def test_a_note_of_an_object_at_a_place_says_nothing_of_the_place():
    memory = kitchen(("cup", None))
    memory.record(Event(T + 1, "note", "succeeded", "cup", target="counter", reason="full"))
    assert (states(memory, "cup-1", 2), memory.places()[0].usable) == ({"full": False}, True)
    memory.record(Event(T + 3, "note", "succeeded", target="counter", reason="full"))
    assert not memory.places()[0].usable
    memory.record(Event(T + 4, "note", "succeeded", target="counter", reason="empty"))
    assert memory.places()[0].usable


@pytest.mark.parametrize(("fields", "named"), [({"label": "cup"}, "reason"), ({"reason": "dirty"}, "label")])
def test_a_note_needs_words_and_a_subject(fields, named):
    with pytest.raises(InputError, match=f"^{named}"):
        Memory.open().record(Event(T, "note", "succeeded", **fields))


@pytest.mark.parametrize("rule", ["wooden things", "anything made of wood", "木制的东西"])
def test_a_rule_by_material_takes_it_from_words_notes_and_captions(rule):
    memory = kitchen(("spatula", "A wooden spatula."), ("bowl", None), ("fork", "A fork on a wooden table."))
    note(memory, 1, "bowl-1", "bamboo")
    teach(memory, ("knife", "drawer"), (rule, "crock"))
    asked = ("spatula", "bowl-1", "wooden spoon", "fork-1", "metal spoon")
    assert [goes(memory, name) for name in asked] == ["crock", "crock", "crock", "drawer", "drawer"]


def test_a_rule_by_a_state_is_an_exception_for_as_long_as_the_state_holds():
    memory = kitchen(("cup", None))
    teach(memory, ("dirty things", "sink"), ("cup", "cupboard"))
    note(memory, 1, "cup-1", "dirty")
    assert goes(memory, "cup-1") == "sink"
    note(memory, 2, "cup-1", "clean")
    assert goes(memory, "cup-1") == "cupboard"


def test_a_rule_by_any_noted_word():
    memory = kitchen(("vase", None), ("book", None))
    note(memory, 1, "vase-1", "fragile")
    teach(memory, ("anything fragile", "top shelf"))
    assert (goes(memory, "vase"), goes(memory, "book")) == ("top shelf", None)


def test_two_corrections_that_share_a_material_make_a_rule_and_a_third_can_break_it():
    memory = kitchen(("hammer", None), ("kettle", None), ("keys", None))
    for name in ("hammer-1", "kettle-1", "keys-1"):
        note(memory, 1, name, "metal")
    teach(memory, ("hammer", "tray"), ("kettle", "tray"))
    (option,) = memory.where_to_put("keys", T + 200)
    assert (option.place, len(option.because)) == ("tray", 2)
    memory.correct(Correction(T + 150, "steel vase", "shelf"))
    assert goes(memory, "keys") is None


def test_a_correction_for_another_material_or_state_hardly_carries_over():
    memory = kitchen()
    teach(memory, ("plate", "cupboard"), ("dirty plate", "sink"), ("metal spoon", "drawer"), ("wooden spoon", "crock"))
    asked = ("bowl", "dirty bowl", "dirty plate", "plate", "metal fork", "wooden fork")
    assert [goes(memory, name) for name in asked] == ["cupboard", "sink", "sink", "cupboard", "drawer", "crock"]


def test_the_command_notes_one_object_or_a_place(tmp_path, capsys):
    kitchen(("lamp", None), ("cup", None), ("cup", None), path=(db := tmp_path / "home.db")).close()

    def emem(*words):
        return main([*words, "--db", str(db), "--time", "latest"]), "".join(capsys.readouterr())

    assert emem("note", "lamp", "on,", "dusty") == (0, "lamp-1: on, dusty.\n")
    assert "\n  on, dusty\n" in emem("where", "lamp")[1]
    assert emem("note", "Counter", "wet") == (0, "counter: wet.\n")
    assert emem("note", "cup", "dirty") == (2, "emem: 'cup' may be cup-1, cup-2: name one\n")
    status, said = emem("note", "lanp", "off")
    assert status == 2
    assert "lamp" in said
