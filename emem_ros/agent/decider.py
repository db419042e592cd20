"""Gets one checked call from a model, in time, or says why the ordinary planner has to take over."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import TypeVar

from emem_ros.agent.calls import Call, Menu, read_call
from emem_ros.agent.model import Message, Model, Reply, message
from emem_ros.agent.prompts import plain
from emem_ros.agent.settings import AgentSettings
from emem_ros.common.errors import EmemError, InputError

T = TypeVar("T")
_POLL_S = 0.05
_LONGEST_ECHO = 200


class Fallback(Exception):
    """The model cannot go on. The message completes `because ...`."""


def in_background(work: Callable[[], T]) -> Future[T]:
    """On a daemon thread, so that a model that never answers cannot keep the process alive."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="model", daemon=True).start()
    return future


def awaited(future: Future[T], what: str, timeout_s: float, check: Callable[[], None]) -> T:
    """Waits by the wall clock, as a simulator's may stand still. `check` raises once the task is cancelled."""
    deadline_s = time.monotonic() + timeout_s
    while not wait([future], min(_POLL_S, timeout_s)).done:
        check()
        if time.monotonic() > deadline_s:
            raise Fallback(f"the model did not {what} within {timeout_s:g} seconds")
    if (error := future.exception()) is not None:
        cause = str(error) if isinstance(error, EmemError) else repr(error)
        raise Fallback(f"the model did not {what} ({plain(cause, 300)})")
    return future.result()


class Decider:
    """One instruction's use of a model."""

    def __init__(self, model: Model, settings: AgentSettings) -> None:
        self._model, self._settings = model, settings
        self._decisions = 0

    def decide(
        self, messages: Sequence[Message], menu: Menu, check: Callable[[], None], vet: Callable[[Call], None]
    ) -> Call:
        """`vet` raises `InputError` for a call that fits the schema and makes no sense. A model gets one more try."""
        if self._decisions >= self._settings.model_steps:
            raise Fallback(f"the model was not done after {self._decisions} decisions")
        self._decisions += 1
        for _ in range(2):
            text = self._reply(messages, menu, check).text
            try:
                vet(call := read_call(text, menu))
                return call
            except InputError as error:
                fault = plain(str(error), 300)
            complaint = f"Error: {fault}\nReply with one call in JSON to: {', '.join(tool.name for tool in menu)}"
            messages = [*messages, message("assistant", plain(text, _LONGEST_ECHO) or "?"), message("user", complaint)]
        raise Fallback(f"the model's output was no good twice ({fault})")

    def _reply(self, messages: Sequence[Message], menu: Menu, check: Callable[[], None]) -> Reply:
        check()
        abandoned, asked = threading.Event(), list(messages)
        try:
            future = in_background(lambda: self._model.reply(asked, menu, abandoned))
            return awaited(future, "answer", self._settings.model_timeout_s, check)
        finally:
            abandoned.set()
