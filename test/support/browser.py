"""Headless Chromium with no network, driven through its DevTools pipe."""

import base64
import contextlib
import itertools
import json
import os
import shutil
import socket
import subprocess

PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"),
    *("--window-size=1300,1000", "--remote-debugging-pipe", *(["--no-sandbox"] if os.geteuid() == 0 else [])),
]


class Tab:
    def __init__(self, pipe):
        self._pipe, self._ids, self._unread, self._session = pipe, itertools.count(1), b"", {}
        self.events = []
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self._call(f"{domain}.enable")

    def open(self, path):
        self.events.clear()
        self._call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.events.append(self._receive())

    def heard(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def value(self, expression):
        reply = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def click(self, selector, across=0.5):
        """With the mouse, at a share of the element's width."""
        element = f"document.querySelector({json.dumps(selector)})"
        box = self.value(f"{element}.scrollIntoView({{block: 'center'}}); {element}.getBoundingClientRect().toJSON()")
        at = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        for type in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=type, button="left", clickCount=1, **at)

    def screenshot(self):
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])

    def _call(self, method, **params):
        id = next(self._ids)
        self._pipe.sendall(json.dumps({"id": id, "method": method, "params": params, **self._session}).encode() + b"\0")
        while (message := self._receive()).get("id") != id:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._pipe.recv(1 << 20)
            assert chunk, "Chromium ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)


@contextlib.contextmanager
def browser(profile):
    ours, theirs = socket.socketpair()
    ours.settimeout(180)
    on_3_and_4 = ["sh", "-c", 'exec "$@" 3<&0 4<&0', "sh"]
    command = [*on_3_and_4, PROGRAM, *_FLAGS, f"--user-data-dir={profile}"]
    with subprocess.Popen(command, stdin=theirs, stderr=subprocess.DEVNULL) as process, ours:
        theirs.close()
        try:
            yield Tab(ours)
        finally:
            process.terminate()
