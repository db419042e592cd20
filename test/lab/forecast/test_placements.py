import numpy as np
import pytest

from emem_ros.common.errors import InputError
from emem_ros.lab.forecast.placements import read_placements


def test_a_file_as_a_spreadsheet_saves_it_is_read(tmp_path):
    path = tmp_path / "home.csv"
    rows = ["T, Object ,Place", "2026-01-12 09:00,Mug,sink", "", "2026-01-05T09:00Z,mug,Desk", "1767603600,vase,desk"]
    path.write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    home = read_placements(path)
    assert (home.objects, home.places, home.movers, len(home.days)) == (["mug", "vase"], ["desk", "sink"], [0], 8)
    assert home.places_at(np.array([0, 1768208399, 1768208400])).tolist() == [[0, 0], [0, 0], [1, 0]]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
@pytest.mark.parametrize("above", ["", "Where things were\n\n", "sep=;\n"])
def test_delimiters_titles_and_blank_rows(tmp_path, delimiter, above):
    rows = ["t,object,place", "1767603600,mug,desk", ",,", "t,object,place", '1768208400,mug,"sink"', ""]
    (tmp_path / "home.csv").write_text(above + "\n".join(rows).replace(",", delimiter))
    home = read_placements(tmp_path / "home.csv")
    assert (home.objects, home.places, home.moves[0][0].tolist()) == (
        ["mug"],
        ["desk", "sink"],
        [1767603600, 1768208400],
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "must name the columns"),
        (b"t,object,place\n", "needs an object that moves"),
        (b"t,object,place\n1767603600,mug\n", "line 2: needs a time"),
        (b"Title\nt,object,place\n1.7676E+09,mug,desk\n", "line 3: t: a spreadsheet"),
        (b"t,object,place\n1767603600,mug,desk, left\n", "needs quotes"),
        (b"t,object,place\n46027.375,mug,desk\n46040,mug,sink\n", "day numbers"),
        (b"t,object,place\nnoon,mug,desk\n", "line 2: t"),
        (b"t,object,place\n1767603600,caf\xe9,desk\n", "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "home.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_placements(tmp_path / "home.csv")
