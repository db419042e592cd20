import pytest

from emem_ros.cli.main import main
from emem_ros.common.durations import DAY, HOUR
from emem_ros.io.config_file import read_config
from emem_ros.memory.memory import Memory
from emem_ros.model.validity import Validity
from emem_ros.model.view import Detection, View


@pytest.fixture
def db(tmp_path):
    validity = Validity.from_mapping({"classes": {"keys": {"period": "1 h", "pinned": True}}}, "test")
    with Memory.open(tmp_path / "home.db", validity=validity) as memory, memory.batch():
        for look in range(31):
            things = [Detection(label, place="shelf") for label in ("mug", "keys", "yes: no")]
            memory.observe(View(1767571200 + look * 8 * HOUR, things))
    return str(tmp_path / "home.db")


def test_the_table_has_configured_beside_learned_with_the_evidence(db, capsys):
    assert main(["validity", "--db", db]) == 0
    head, keys, mug, _ = (line.split() for line in capsys.readouterr().out.splitlines())
    assert head == ["class", "configured", "learned", "evidence"]
    assert (mug[:3], mug[-1]) == (["mug", "2", "hours"], "30")
    assert "pinned:" in keys


def test_the_yaml_is_a_config_with_what_was_learned_and_with_pins_kept(db, capsys, tmp_path):
    assert main(["validity", "--db", db, "--yaml"]) == 0
    (tmp_path / "learned.yaml").write_text(capsys.readouterr().out)
    validity = read_config(tmp_path / "learned.yaml").validity
    assert min(validity.period_s("mug"), validity.period_s("yes: no")) > DAY
    assert (validity.period_s("keys"), validity.period("keys").pinned) == (HOUR, True)
    assert validity.period("bed") == Validity.default().period("bed")
