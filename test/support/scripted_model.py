"""Stand-ins for a language model, for what a real one cannot be made to do on cue."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from emem_ros.agent.model import Reply

SMOL_LM = "HuggingFaceTB/SmolLM2-135M-Instruct"


def call(tool, **arguments):
    return json.dumps({"tool": tool, **arguments})


class Scripted:
    """Says its lines in turn, and the last one for ever. A line may be a function of the `abandoned` event."""

    def __init__(self, *lines):
        self.lines, self.prompts, self.menus = list(lines), [], []

    def reply(self, messages, menu, abandoned):
        self.prompts.append("\n".join(said["content"] for said in messages))
        self.menus.append({tool.name for tool in menu})
        line = self.lines.pop(0) if len(self.lines) > 1 else self.lines[0]
        return Reply(line(abandoned) if callable(line) else line)


def completion(content=None, **more):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content, **more}}]}


@contextmanager
def http_server(answer):
    """Yields a URL on loopback. `answer(body, headers)` returns a status, and JSON or text."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, content = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers)
            self.send_response(status)
            self.send_header("Location", "/moved")
            self.end_headers()
            self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
