"""The planner's `Human` over ROS: a latched question, its plain text for speech nodes, and the answer service."""

from __future__ import annotations

import threading
import uuid
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String

from emem_ros import msg
from emem_ros.action import Ask
from emem_ros.nodes.ros.conversions import now_s, to_stamp
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.planning.human import Question
from emem_ros.planning.job import Outcome
from emem_ros.srv import Answer

_LONGEST_TEXT = 2000
_LONGEST_WAIT_S = 86400.0


class OpenQuestion:
    """A job that a person finishes."""

    def __init__(self, question_server: QuestionServer, message: Any):
        self.message = message
        self.outcome: Outcome | None = None
        self._question_server = question_server

    def poll(self) -> Outcome | None:
        return self.outcome

    def cancel(self) -> None:
        self._question_server.close(self, Outcome(False, "nobody answered"))


class QuestionServer:
    """One question is open at a time; a new one closes the last. Other nodes ask through the `emem/ask` action."""

    def __init__(self, node: Node, default_timeout_s: float):
        self._node, self._default_timeout_s = node, default_timeout_s
        self._lock = threading.RLock()
        self._open: OpenQuestion | None = None
        self._questions = node.create_publisher(msg.Question, "emem/question", LATCHED)
        self._texts = node.create_publisher(String, "emem/question_text", 10)
        node.create_service(Answer, "emem/answer", self._on_answer)
        self._server = ActionServer(
            node, Ask, "emem/ask", self._on_ask, cancel_callback=lambda _: CancelResponse.ACCEPT
        )

    def ask(self, question: Question) -> OpenQuestion:
        now = now_s(self._node)
        message = msg.Question(
            id=f"q-{uuid.uuid4().hex[:6]}",
            open=True,
            kind=question.kind,
            text=question.text,
            label=question.label,
            object=question.object,
            options=list(question.options),
            stamp=to_stamp(now),
            deadline=to_stamp(now + question.timeout_s),
        )
        with self._lock:
            if self._open:
                self._open.cancel()
            self._open = OpenQuestion(self, message)
            self._questions.publish(message)
            self._texts.publish(String(data=question.text))
            return self._open

    def close(self, question: OpenQuestion, outcome: Outcome) -> None:
        with self._lock:
            if question is self._open:
                self._open, question.outcome, question.message.open = None, outcome, False
                self._questions.publish(question.message)

    def _on_answer(self, request: Any, response: Any) -> Any:
        with self._lock:
            question = self._open
            if question is None:
                response.message = "no question is open"
            elif request.id not in ("", question.message.id):
                response.message = f"question {request.id[:40]!r} is not open; {question.message.id} is"
            elif not request.text.strip() or len(request.text) > _LONGEST_TEXT:
                response.message = f"an answer has from 1 to {_LONGEST_TEXT} characters"
            else:
                self.close(question, Outcome(True, reply=request.text.strip()))
                response.accepted = True
        return response

    async def _on_ask(self, handle: Any) -> Any:
        text, wanted_s = handle.request.text[:_LONGEST_TEXT], handle.request.timeout_s
        timeout_s = min(wanted_s, _LONGEST_WAIT_S) if wanted_s > 0 else self._default_timeout_s
        question, ended = self.ask(Question("help", text, timeout_s=timeout_s)), Future(executor=self._node.executor)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        began = steady.now()

        def watch() -> None:
            if handle.is_cancel_requested or (steady.now() - began).nanoseconds > timeout_s * 1e9:
                question.cancel()
            if question.outcome and not ended.done():
                ended.set_result(question.outcome)

        timer = self._node.create_timer(0.1, watch, clock=steady)
        outcome = await ended
        self._node.destroy_timer(timer)
        handle.canceled() if handle.is_cancel_requested else handle.succeed()
        return Ask.Result(answered=outcome.succeeded, reply=outcome.reply)
