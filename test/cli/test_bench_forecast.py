from emem_ros.cli.main import main


def test_a_placements_file_gives_the_table_and_both_plots(tmp_path, capsys):
    rows = [f"{1767571200 + hour * 3600},mug,{'desk' if hour % 24 == 9 else 'sink'}" for hour in range(1, 144, 8)]
    (tmp_path / "$my$ home.csv").write_text("\n".join(["t,object,place", *rows]))
    options = ["--only", "baselines", "--patrols", "6", "--seeds", "1", "--plots", str(tmp_path / "plots")]
    assert main(["bench-forecast", str(tmp_path / "$my$ home.csv"), *options]) == 0
    output = capsys.readouterr().out
    assert all(f"| {method} | 0." in output for method in ("emem_ros", "FreMEn", "persistence filter"))
    assert len(list((tmp_path / "plots").glob("forecast_*.png"))) == 2


def test_a_bad_count_is_refused_at_once(capsys):
    assert main(["bench-forecast", "--patrols", "4", "0"]) == 2
    assert "--patrols must be from 1" in capsys.readouterr().err
