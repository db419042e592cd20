import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from threading import Event

import pytest

from emem_ros.agent.calls import Call, read_call
from emem_ros.agent.endpoint import Endpoint
from emem_ros.agent.instruct import Instructor
from emem_ros.agent.model import message
from emem_ros.agent.prompts import TOOLS
from emem_ros.agent.settings import AgentSettings
from emem_ros.common.errors import ModelError
from support.flat import Flat
from support.scripted_model import SMOL_LM, completion, http_server
from support.waiting import wait_until

MENU, ASKED = [TOOLS["done"]], [message("user", "What is the capital of France? Answer in one word.")]


def reply_of(url):
    return Endpoint(url, SMOL_LM, 600.0).reply(ASKED, MENU, Event())


@pytest.fixture
def real_server(tmp_path):
    """`transformers serve`, with a real model."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", SMOL_LM, "--dtype", "float32"]
    with (tmp_path / "server.log").open("w") as log:
        server = subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], stdout=log, stderr=log)

    def is_up():
        assert server.poll() is None, (tmp_path / "server.log").read_text()
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
            return True

    try:
        wait_until(is_up, "the server", 600)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def test_a_real_server_answers_and_a_task_is_done_with_it_or_after_it(real_server):
    reply = reply_of(real_server)
    assert "Paris" in reply.text and reply.tokens > 10
    settings = AgentSettings(SMOL_LM, real_server, model_timeout_s=600.0, model_steps=1)
    result = Instructor(Flat().planner, settings).instruct("find the orange")
    assert result.place == "counter"
    assert result.fallback.startswith(("the model's output was no good", "the model was not done", "the model gave up"))


def test_the_schema_and_the_key_are_sent_and_what_is_refused_is_not_sent_again(monkeypatch):
    monkeypatch.setenv("EMEM_API_KEY", "made-up")
    requests = []

    def answer(body, headers):
        requests.append((body, headers["Authorization"]))
        function = {"name": "done", "arguments": "{}"}
        return (
            (400, "no schemas here") if "response_format" in body else completion(tool_calls=[{"function": function}])
        )

    with http_server(answer) as url:
        endpoint = Endpoint(url, "m", 60.0)
        assert [read_call(endpoint.reply(ASKED, MENU, Event()).text, MENU) for _ in range(2)] == [Call("done")] * 2
    assert ["response_format" in body for body, _ in requests] == [True, False, False]
    assert {key for _, key in requests} == {"Bearer made-up"}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, "wrong key"), "HTTP 401: wrong key"),
        ((400, "no such model"), "HTTP 400: no such model"),
        ((302, ""), "HTTP 302"),
        ((200, "<html>"), "no chat completion"),
        ((200, {"choices": []}), "no chat completion"),
    ],
)
def test_a_server_that_fails_gives_an_error_with_the_cause(answer, cause):
    with http_server(lambda *_: answer) as url, pytest.raises(ModelError, match=cause):
        reply_of(url)


def test_a_server_that_is_not_listening():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="did not answer"):
            reply_of(f"http://127.0.0.1:{closed.getsockname()[1]}/v1")


@pytest.mark.parametrize("thoughts", [None, "<think>The user wants"])
def test_a_model_that_thinks_first_is_given_room(thoughts):
    capped = []

    def answer(body, _headers):
        capped.append("max_tokens" in body)
        if capped[-1]:
            return 200, {"choices": [{"message": {"content": thoughts}, "finish_reason": "length"}]}
        return completion('<think>Nothing is left to do.</think>\n{"tool": "done"}')

    with http_server(answer) as url:
        endpoint = Endpoint(url, "m", 60.0)
        assert [endpoint.reply(ASKED, MENU, Event()).text for _ in range(2)] == ['{"tool": "done"}'] * 2
    assert capped == [True, False, False]


def test_a_busy_server_is_asked_again_and_not_as_urllib():
    agents = []

    def answer(_body, headers):
        agents.append(headers["User-Agent"])
        return completion("done") if agents[1:] else (429, "slow down")

    with http_server(answer) as url:
        assert reply_of(url).text == "done"
    assert len(agents) == 2 and "urllib" not in agents[0]
