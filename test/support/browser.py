"""Headless Chromium that reaches nothing but 127.0.0.1, driven through its DevTools pipe."""

import base64
import contextlib
import itertools
import json
import os
import shutil
import socket
import subprocess
import time

from support.waiting import wait_until

PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server", "--enable-unsafe-swiftshader"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--window-size=1300,1000", "--remote-debugging-pipe", *(["--no-sandbox"] if os.geteuid() == 0 else [])),
]


class Tab:
    def __init__(self, pipe):
        self._pipe, self._ids, self._unread, self._session = pipe, itertools.count(1), b"", {}
        self.events, self._phone = [], False
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self._call(f"{domain}.enable")

    def open(self, address, phone=False):
        """A file's path, or a URL."""
        self._load("Page.navigate", url="about:blank")
        width, height = (390, 760) if phone else (1200, 800)
        self._call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=phone)
        self._call("Emulation.setTouchEmulationEnabled", enabled=phone)
        self._phone = phone
        self._load("Page.navigate", url=address if isinstance(address, str) else address.as_uri())

    def leave_and_come_back(self):
        self._load("Page.navigate", url="about:blank")
        history = self._call("Page.getNavigationHistory")
        self._call("Page.navigateToHistoryEntry", entryId=history["entries"][history["currentIndex"] - 1]["id"])
        self.until("location.href != 'about:blank' && document.readyState == 'complete'")

    def _load(self, method, **params):
        self._call("Runtime.evaluate", expression="0")
        self.events.clear()
        self._call(method, **params)
        while not self.heard("Page.loadEventFired"):
            self.events.append(self._receive())

    def until(self, expression):
        """The first true value of an expression."""
        try:
            return wait_until(lambda: self.value(expression) or time.sleep(0.1), expression)
        except AssertionError as error:
            faults = self.heard("Runtime.exceptionThrown")
            raise AssertionError(f"{error}: {self.value('document.body.innerText')[:1500]} {faults}") from None

    def text(self, selector):
        return self.value(f"document.querySelector({json.dumps(selector)}).innerText")

    def until_text(self, selector, words):
        self.until(f"document.querySelector({json.dumps(selector)})?.innerText.includes({json.dumps(words)})")

    def each(self, selector, expression):
        """An expression of `each`, for every element."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => {expression})")

    def boxes(self, selector):
        return self.each(selector, "each.getBoundingClientRect().toJSON()")

    def type(self, selector, text, enter=False):
        """In the place of what the field held."""
        self.click(selector)
        self.value("document.activeElement.select()")
        self._call("Input.insertText", text=text)
        if enter:
            for type in ("keyDown", "keyUp"):
                self._call("Input.dispatchKeyEvent", type=type, key="Enter", text="\r", windowsVirtualKeyCode=13)

    def touch(self, *steps):
        """Each step has the (x, y) of every finger."""
        for number, fingers in enumerate(steps):
            points = [{"x": x, "y": y, "id": id} for id, (x, y) in enumerate(fingers)]
            self._call("Input.dispatchTouchEvent", type="touchMove" if number else "touchStart", touchPoints=points)
        self._call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def heard(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def value(self, expression):
        reply = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def click(self, selector, across=0.5):
        """With the mouse or a finger, at a share of the element's width, once there is such an element."""
        element = f"document.querySelector({json.dumps(selector)})"
        in_view = f"{element}?.scrollIntoView({{block: 'nearest'}}), {element}?.getBoundingClientRect().toJSON()"
        box = self.until(in_view)
        at = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        if self._phone:
            self.value("window.tapped = false; addEventListener('click', () => tapped = true, true)")
            self.touch([(at["x"], at["y"])])
            self.until("tapped")
            return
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
