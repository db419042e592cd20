import pytest

from emem_ros import Correction, Detection, Memory, Place, TextEmbedder, View
from emem_ros.cli.main import main
from support.home_log import HOUR, START, emem

DAY = 24 * HOUR
TODAY = START + 10 * DAY  # at 09:00
NOW = TODAY + 6 * HOUR
ROOMS = {"kitchen table": "kitchen", "counter": "kitchen", "desk": "study", "sofa": "living room", "sideboard": "hall"}
USUAL = {
    "red": ("cup", "kitchen table", "red"),
    "blue": ("cup", "desk", "blue"),
    "keys": ("keys", "sideboard", None),
    "remote": ("remote", "sofa", None),
    "laptop": ("laptop", "desk", None),
    "bowl": ("bowl", "counter", None),
    "wallet": ("wallet", "sideboard", None),
}


def patrol(memory, t, things):
    detections = [
        Detection(label, place=place, color=color, instance=name) for name, (label, place, color) in things.items()
    ]
    memory.observe(View(t, detections, inspected=list(ROOMS)))


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with Memory.open(path := tmp_path_factory.mktemp("family") / "home.db") as memory:
        for place, room in ROOMS.items():
            memory.add_place(Place(place, room=room))
        for day in range(11):
            patrol(memory, START + day * DAY - 6 * HOUR, USUAL)
        today = {name: each for name, each in USUAL.items() if name != "wallet"}
        patrol(memory, TODAY + 4 * HOUR, today | {"keys": ("keys", "sofa", None), "book": ("book", "desk", None)})
        memory.correct(Correction(TODAY, "bowl", "cupboard"))
    return path


@pytest.fixture(scope="module")
def home(db):
    with Memory.open(db, read_only=True, embedder=TextEmbedder()) as memory:
        yield memory


CHOSEN = {
    "blue": [
        "which mug is not in the kitchen",
        "the cup that isn't on the kitchen table",
        "wher is the bule mug",
        "Où est la tasse bleue ?",
    ],
    "wallet": [
        "what is missing",
        "Has anything gone missing?",
        "what can't you find?",
        "what disappeared from the hall",
        "waht is misisng",
        "Qu'est-ce qui manque ?",
        "Was fehlt?",
    ],
    "keys": [
        "kyes",
        "where are my kesy",
        "Où sont mes clés ?",
        "¿Dónde están mis llaves?",
        "Wo sind meine Schlüssel?",
        "Где мои ключи?",
        "鍵はどこですか",
    ],
    "book": ["what is new", "has anything turned up on the desk?"],
    "keys wallet": ["what moved", "what has been moved today?", "did anything move since lunch"],
    "book keys wallet": [
        "what changed since this morning",
        "anything different today?",
        "Qu'est-ce qui a changé depuis ce matin ?",
    ],
    "blue red": ["how many cups are there", "count the mugs", "Combien de tasses y a-t-il ?"],
    "red": ["how many cups are in the kitchen?", "cups outside the study"],
    "blue book": ["what is on the desk apart from the laptop"],
    "blue book laptop": ["Was liegt auf dem Schreibtisch?", "what's on the dsek"],
    "bowl keys": ["what is out of place?"],
    "": ["what moved yesterday", "how many forks do we have", "Où est mon parapluie ?", "which cups are missing"],
}


@pytest.mark.parametrize(("text", "names"), [(text, names) for names, texts in CHOSEN.items() for text in texts])
def test_the_objects_that_a_question_chooses(home, text, names):
    reply = home.reply(text, NOW)
    assert (sorted(belief.object for belief in reply.objects), reply.understood) == (names.split(), True)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("where is the laptop", "On the desk. I saw it there two hours ago."),
        ("where do I usually leave my keys", "Usually on the sideboard. Right now, probably on the sofa."),
        ("how many cups are there", "I know of two cups."),
        ("what is missing", "The wallet is missing."),
        ("have my keys moved?", "The keys moved from the sideboard to the sofa."),
        ("has the laptop moved today?", "No. On the desk. I saw it there two hours ago."),
        ("is the sofa clear?", "No: the remote and the keys are there."),
        ("where does the bowl go", "It goes in the cupboard."),
        ("where is my umbrella", "I know of no umbrella."),
        ("what colour is the cup on the desk", "It is blue."),
    ],
)
def test_the_sentence_to_say_aloud(home, text, sentence):
    assert home.reply(text, NOW).sentence == sentence


def test_like_things_at_one_place_are_said_together():
    memory = Memory.open()
    patrol(memory, NOW, {"a": ("cup", "desk", "red"), "b": ("cup", "desk", "red"), "c": ("cup", "sofa", "red")})
    said = memory.reply("where is the cup", NOW).sentence
    assert said == "I know of three. Two red cups are on the desk and the red cup is on the sofa."


def test_the_usual_place_comes_first_though_it_is_elsewhere_today(home):
    assert home.search("where are my keys normally?", NOW)[0].candidates[0].place == "sideboard"


@pytest.mark.parametrize("text", ["", "asdf qwer", "sing me a song", "how are you", "Quel temps fait-il ?"])
def test_what_it_cannot_read_it_says(home, text):
    reply = home.reply(text, NOW)
    assert (reply.understood, reply.objects) == (False, ()) and reply.sentence.startswith("I did not understand")


def test_tell_takes_a_description_catches_a_slip_and_hears_a_denial(db, tmp_path, capsys):
    emem("backup", copy := tmp_path / "copy.db", "--db", db)
    options = "--db", str(copy), "--time", str(NOW)
    assert emem("tell", "red mug", "sideboard", *options).startswith("red (red cup): fresh")
    assert main(["tell", "wallet", "kitchen tabel", *options]) == 2
    assert "did you mean 'kitchen table'" in capsys.readouterr().err
    assert emem("tell", "bowl", "not there", *options) == "bowl is no longer where it was last seen.\n"
    with Memory.open(copy) as memory:
        assert (memory.count(), len(memory.places())) == (8, 10)
