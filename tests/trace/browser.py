"""Drives headless Chromium over its debugging pipe."""

import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any


class Browser:
    def __init__(self, profile: Path, width: int = 1400, height: int = 860) -> None:
        self.line, theirs = socket.socketpair()
        self.line.settimeout(120)
        flags = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-background-networking",
                 "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-dev-shm-usage",
                 "--no-sandbox",  # containers lack what it needs, and only our own page is opened
                 f"--user-data-dir={profile}"]
        with theirs:
            self.process = subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&0', "sh", *flags], stdin=theirs,
                                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                            env={**os.environ, "HOME": str(profile)})
        self.received, self.sent = b"", 0
        self.news: list[Any] = []
        self.session: dict[str, str] = {}
        target = self.ask("Target.createTarget", url="about:blank")
        self.session = self.ask("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Runtime", "Network"]:
            self.ask(domain + ".enable")
        self.ask("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def close(self) -> None:
        self.line.close()
        self.process.wait(60)

    def receive(self) -> Any:
        while b"\0" not in self.received:
            more = self.line.recv(1 << 20)
            if not more:
                raise EOFError("Chromium has gone")
            self.received += more
        message, _, self.received = self.received.partition(b"\0")
        return json.loads(message)

    def ask(self, method: str, **parameters: Any) -> Any:
        self.sent += 1
        request = {"id": self.sent, "method": method, "params": parameters, **self.session}
        self.line.sendall(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.sent:
            self.news.append(message)
        return message["result"]

    def heard(self, method: str) -> list[Any]:
        return [message["params"] for message in self.news if message.get("method") == method]

    def open(self, path: Path) -> None:
        self.news.clear()
        self.ask("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.news.append(self.receive())
        self.value("page.then(parts => void Object.assign(window, {T: parts.trace, L: parts.timeline}))")

    def value(self, expression: str) -> Any:
        """Evaluates it once the next frame is drawn. T is the trace, and L the timeline."""
        reply = self.ask("Runtime.evaluate", awaitPromise=True, returnByValue=True,
                         expression=f"new Promise(requestAnimationFrame).then(() => {expression})")
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"])
        return reply["result"].get("value")

    def mouse(self, kind: str, x: float, y: float, **more: Any) -> None:
        self.ask("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def click(self, x: float, y: float) -> None:
        for kind in ["mousePressed", "mouseReleased"]:
            self.mouse(kind, x, y, button="left", clickCount=1)

    def press(self, key: str) -> None:
        self.ask("Input.dispatchKeyEvent", type="keyDown", key=key)
