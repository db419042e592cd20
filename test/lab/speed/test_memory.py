import re
import sys

from emem_ros.cli.main import main


def test_the_memorys_sections_run_and_its_counts_are_as_promised(capsys, caplog):
    sections = [f"memory_{name}" for name in ("scale", "crowd", "questions", "rival", "ram", "start", "year")]
    assert main(["bench-speed", *sections, "--quick"]) == 0
    said = capsys.readouterr().out
    assert len(re.findall(r"2,000 objects against 1,000: [\d.]+ times .*at most 2", said)) == 5
    assert len(re.findall(r"of 40 like cups against 4: [\d.]+ times .*at most 15", said)) == 2
    assert re.search(r"the store at its largest in 8 days with 5 MB .*at most 3: met", said)
    assert re.search(r"its RAM at the most: .*at most 500: met", said)
    assert re.search(r"sent again unchanged: .*of [1-9].* were sent.*: met", said)
    assert len(re.findall(r"emem (--help|where).* loads: .*: met", said)) == 2
    assert "pip install emem" in caplog.text


def test_a_python_without_the_rival_is_told_how_to_get_it(capsys):
    assert main(["bench-speed", "memory_rival", "--quick", "--rival", sys.executable]) == 2
    assert re.search(r"No module named 'emem'.*pip install emem", capsys.readouterr().err)
