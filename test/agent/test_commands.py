import pytest

from emem_ros.agent.instruct import Instructor
from emem_ros.agent.settings import AgentSettings
from emem_ros.language.orders import read_command
from support.flat import Flat


def do(flat, text):
    return Instructor(flat.planner, AgentSettings()).instruct(text)


def test_it_goes_to_a_room_and_stops():
    flat = Flat()
    assert do(flat, "Go to the kitchen, please").message == "I am at the kitchen."
    kitchen = next(status.place.box for status in flat.memory.places() if status.place.name == "kitchen")
    assert kitchen.distance_xy((*flat.pose()[:2], 0.0)) == 0
    assert do(flat, "stop!").succeeded and len(flat.goals) == 1


def test_it_puts_a_thing_back_where_it_was():
    flat = Flat()
    before = flat.world.place_of("bottle")
    assert do(flat, "put the bottle on the sideboard").place == "sideboard" != before
    assert do(flat, "put the bottle back where it was").succeeded
    assert flat.world.place_of("bottle") == before


def test_it_lets_go_when_told_to():
    flat = Flat()
    assert do(flat, "let go").message == "I am holding nothing."
    assert "still holding" in do(flat, "bring me the bottle").message
    assert do(flat, "let go").message == "I let go of the bottle."


@pytest.mark.parametrize(
    "text", ["don't let go", "let go?", "do not stop", "go to the desk and bring me the cup", "where is the cup?"]
)
def test_what_is_no_command(text):
    assert (command := read_command(text)) is None or command.kind == "question"
    assert "let go of" not in do(Flat(), text).message


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("how many cups are there?", "two cups"),
        ("Can you tell me what is on the desk", "laptop"),
        ("is the desk clear?", "No"),
        ("when did you last see the bowl?", "just now"),
        ("where is the bowl usually?", "Usually"),
        ("tell me when the bowl moves", "I will tell you"),
    ],
)
def test_a_question_is_answered_without_driving(question, words):
    result = do(flat := Flat(), question)
    assert result.succeeded and words in result.message and flat.goals == []


def test_an_answer_about_my_mug_is_not_taken_for_annas():
    flat = Flat("the blue one", "the red one")
    first, again, annas = (flat.planner.find(words).object for words in ("my mug", "my mug", "Anna's mug"))
    assert first == again != annas and len(flat.person.asked) == 2
