import json

from emem_ros.agent.settings import AgentSettings
from emem_ros.cli.main import main
from emem_ros.lab.models.experiments import VARIANTS, Case, attempt, is_right
from support.scripted_model import Scripted, call, completion, http_server


def test_a_fallback_is_a_failure_even_where_the_planner_then_succeeds(tmp_path):
    with http_server(lambda *_: completion(call("give_up"))) as url:
        command = ["bench", "models", "--model", "m", "--endpoint", url, "--episodes", "2"]
        assert main([*command, "--only", "decisions,structured", "--json", str(tmp_path / "out.json")]) == 0
    models = json.loads((tmp_path / "out.json").read_text())["models"]
    tasks, decisions = models["m"]["structured"], models["m"]["decisions"]["all"]
    assert (tasks["success"]["value"], tasks["fallback"]["value"], decisions["value"]) == (0, 1, 0)
    assert tasks["success_with_fallback"] == models["no model"]["structured"]["success"]
    assert decisions["n"] > 5


def test_the_teachers_calls_are_right_and_prose_is_wrong():
    decisions = Case.numbered(0, seed=0).decisions()
    assert {each.kind for each in decisions} >= {"write", "query", "act"}
    for each in decisions:
        assert is_right(Scripted(str(each.right[0])), AgentSettings(), each)
        assert not is_right(Scripted("I would look."), AgentSettings(), each)


def test_each_variant_changes_what_it_says_it_does():
    case, prompts = Case.numbered(2, seed=0), {}
    for name, variant in VARIANTS.items():
        model = Scripted(call("search", text=case.episode.task.thing), call("give_up"))
        attempt(case, variant, model, AgentSettings())
        prompts[name] = model.prompts[-1]
        assert ("where" in model.menus[0]) == (name != "history")
    marks = {"history": "History:", "prose": "I saw the", "stale_wording": "saw earlier", "fresh_wording": "wherever"}
    for name, mark in marks.items():
        assert [each for each, prompt in prompts.items() if mark in prompt] == [name]
    assert "%" in prompts["structured"] and "%" not in prompts["coordinates"] + prompts["prose"]
    assert prompts["history"].count("\n") > len(case.episode.history)
