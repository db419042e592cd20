"""`emem do` and the Instruct action, on the planner node as a process, with a model behind an endpoint."""

import queue
from contextlib import ExitStack

from emem_ros.action import Instruct

from support.planner_graph import Graph, memory_spec
from support.scripted_model import call, completion, http_server


def test_a_model_drives_the_robot_fails_over_to_the_planner_and_never_holds_up_the_node(tmp_path, processes, namespace):
    lines, asked = queue.Queue(), []

    def answer(body, _headers):
        asked.append(body)
        return completion(lines.get(timeout=300))

    with ExitStack() as stack:
        url = stack.enter_context(http_server(answer))
        processes.start(memory_spec(tmp_path, namespace))
        graph = Graph(stack, processes, namespace, model="scripted", endpoint=url, model_timeout_s=300.0)
        graph.until_it_reports(map="True", pose="True", memory="True", manipulation="True")
        graph.robot.speed = 20.0
        graph.until(lambda: graph.robot.show_everything() or graph.memory.where("orange"), "the first view")

        pick, put = call("pick", label="orange", place="counter"), call("put", place="kitchen table")
        for line in (call("where", label="orange"), pick, put, call("done")):
            lines.put(line)
        run = graph.emem("do", "put the orange away")
        assert run.returncode == 0, run.stdout + run.stderr
        assert "pick(orange, counter): the model chose it" in run.stdout
        assert run.stdout.endswith("I put the orange on the kitchen table.\n")
        assert graph.robot.world.place_of("orange") == "kitchen table"

        lines.put("Hmm.")
        lines.put("Hmm.")
        result = graph.start("instruct", Instruct.Goal(text="find the bowl")).result(180)
        assert (result.succeeded, result.place) == (True, "kitchen table")
        assert "no JSON" in result.fallback and "The ordinary planner took over" in result.message

        asked.clear()
        thinking = graph.start("instruct", Instruct.Goal(text="find the laptop"))
        graph.until(lambda: asked, "the model to be asked")
        assert graph.emem("robot", "find", "bowl").returncode == 0
        assert thinking.result(60).message == "A newer goal took over."
        lines.put("Too late.")
