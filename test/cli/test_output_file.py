import pytest

from emem_ros.cli.main import main
from emem_ros.memory.memory import Memory


@pytest.mark.parametrize("name", ["other.db", "other.html", "notes.txt"])
@pytest.mark.parametrize(
    "command",
    ["report --db home.db -o", "evaluate log.jsonl -o", "bench --json", "bench models --json"],
)
def test_no_command_writes_over_a_memory_or_a_file_of_another_kind(tmp_path, monkeypatch, capsys, command, name):
    monkeypatch.chdir(tmp_path)
    for store in ("home.db", "other.db", "other.html"):
        Memory.open(store).close()
    (tmp_path / "log.jsonl").touch()
    (tmp_path / "notes.txt").write_text("mine")
    before = (tmp_path / name).read_bytes()
    assert main([*command.split(), name]) == 2
    assert "name another file" in capsys.readouterr().err
    assert (tmp_path / name).read_bytes() == before


def test_a_report_replaces_an_earlier_one(tmp_path):
    Memory.open(tmp_path / "home.db").close()
    assert [main(["report", "--db", str(tmp_path / "home.db"), "-o", str(tmp_path / "page")]) for _ in "12"] == [0, 0]
