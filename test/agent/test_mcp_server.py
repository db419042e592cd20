import jsonschema

from emem_ros.cli.main import main
from emem_ros.memory.memory import Memory
from emem_ros.model.records import Told
from support.mcp_client import talk

QUESTIONS = {"where", "where_was", "what_is_at", "what_is_stale", "search", "where_to_put", "explain", "places"}
QUESTIONS |= {"reply", "what_changed", "is_clear", "events", "scenes", "notices"}
WRITES = {"told", "correction", "event", "place", "forget", "watch", "remove_watch"}
WRITES |= {"edit", "merge", "split", "gone", "dismiss", "remove_place", "rename_place", "undo"}


def test_a_memory_that_does_not_exist_yet_is_empty_then_written_and_asked(tmp_path):
    db = tmp_path / "new" / "home.db"

    async def conversation(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == QUESTIONS | WRITES
        for name, tool in tools.items():
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
            assert tool.description and tool.annotations.read_only_hint == (name in QUESTIONS)
        assert await call("where", label="cup") == {"objects": []}
        assert not db.exists()

        await call("place", name="drawer", kind="container", room="kitchen")
        await call("told", label="cell phone", place="desk", t="2026-01-05T09:00:00Z")
        (phone,) = (await call("where", label="Cell_Phone", t=1767603600 + 7200))["objects"]
        assert (phone["age"], phone["age_s"], phone["candidates"][0]["place"]) == ("2 hours", 7200, "desk")
        assert phone["status"] != "fresh" and 0 < phone["candidates"][0]["probability"] < 0.8
        assert (await call("where_was", label="cell phone", at="2026-01-05T08:00:00Z"))["objects"] == []
        assert (await call("what_is_at", place="desk", t="latest"))["objects"][0]["status"] == "fresh"
        assert (await call("search", text="my phone"))["objects"][0]["object"] == phone["object"]
        assert (await call("explain", label=phone["object"]))["reasons"]
        assert len((await call("what_is_stale"))["objects"]) == 1

        assert (await call("correction", label="knife", belongs_in="drawer"))["places"][0]["place"] == "drawer"
        await call("event", action="open", result="failed", target="drawer", reason="locked")
        assert "locked" in (await call("places"))["places"][0]["states"]
        assert await call("where_to_put", label="knife") == {"places": []}
        assert await call("forget", label="cell phone") == {"forgotten": [phone["object"]]}

        assert "Did you mean 'label'" in await call("where", lable="cup")
        assert "needs a label" in await call("where")
        assert "must be text" in await call("where", label=["cup"])
        assert "Did you mean 'where'" in await call("wher", label="cup")
        assert "at:" in await call("where_was", label="cup", at="teatime")
        assert "unknown action" in await call("event", action="dance", result="failed")

    talk(db, conversation)
    with Memory.open(db) as memory:
        assert memory.places()[0].place.kind == "container"


def test_it_reads_beside_a_writer_keeps_answers_short_and_can_be_read_only(tmp_path):
    with Memory.open(tmp_path / "home.db") as memory:

        async def conversation(client, call):
            assert {tool.name for tool in (await client.list_tools()).tools} == QUESTIONS
            assert "unknown tool" in await call("forget", label="cup")
            for number in range(25):
                memory.tell(Told(1767603600.0, "cup", f"shelf {number}", f"cup {number}"))
            answer = await call("where", label="cup")
            assert (len(answer["objects"]), answer["more"]) == (10, 15)

        talk(tmp_path / "home.db", conversation, "--read-only")


def test_a_file_that_is_no_memory_is_refused_at_the_start(tmp_path, capsys):
    (tmp_path / "notes.db").write_text("not a database, whatever its name says")
    assert main(["mcp", "--db", str(tmp_path / "notes.db")]) == 2
    assert "not a memory" in capsys.readouterr().err


def test_the_journal_watches_events_and_edits(tmp_path):
    async def conversation(client, _):
        async def call(tool, t, **arguments):
            return (await client.call_tool(tool, {"t": str(1_800_000_000 + t), **arguments})).structured_content

        await call("told", 0, label="pills", place="shelf")
        assert await call("watch", 1, when="leaves", subject="pills") == {"when": "leaves", "subject": "pills", "id": 1}
        await call("event", 2, action="note", result="succeeded", instance="pills-1", reason="empty")
        await call("gone", 3, instance="pills-1")
        assert [each["from_place"] for each in (await call("what_changed", 4, since="1800000001"))["changes"]] == [
            "shelf"
        ]
        assert (await call("notices", 4))["notices"][0]["sentence"] == "The pills have gone from the shelf."
        assert (await call("reply", 4, text="what is missing?"))["sentence"] == "The pills are missing."
        assert (await call("events", 4, about="pills"))["events"][0]["reason"] == "empty"
        assert (await call("is_clear", 4, place="shelf"))["probability"] < 0.5
        assert await call("scenes", 4) == {"scenes": []}

    talk(tmp_path / "home.db", conversation)
