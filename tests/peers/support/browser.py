"""Drives one page in headless Chromium, over the DevTools protocol on a pipe."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from support.client import Json
from support.processes import Processes

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
# Chromium reads orders from descriptor 3 and answers on 4.
ON_A_PIPE = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37, "/": 191}

Point = tuple[float, float]


class Browser:
    def __init__(self, processes: Processes) -> None:
        program = shutil.which("chromium")
        assert program, "chromium is not on the PATH. Install Debian's package of that name"
        # As root, Chromium starts only without its sandbox.
        flags = [*FLAGS, "--no-sandbox"] if os.geteuid() == 0 else FLAGS
        command = [*ON_A_PIPE, program, *flags, f"--user-data-dir={processes.home / 'chromium'}"]
        self._process = processes.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._events: list[Json] = []
        self._session: Json = {}
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def open(
        self, page: Path, fragment: str = "", *, width: int = 1280, height: int = 800, scheme: str = "light"
    ) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        # A change of the fragment alone would load nothing.
        self._load("Page.navigate", url="about:blank")
        self._load("Page.navigate", url=page.as_uri() + fragment)

    def reload(self) -> None:
        self._load("Page.reload")

    def go(self, steps: int) -> None:
        """Back or forward, within the page."""
        self.evaluate(f"new Promise((done) => {{ onpopstate = () => done(); history.go({steps}); }})")

    def evaluate(self, expression: str) -> Any:
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        """What a reader sees in each matching element, once pending timers have run."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => it.innerText)"
        return [
            " ".join(text.split())
            for text in self.evaluate(f"new Promise((go) => setTimeout(go)).then(() => {found})")
        ]

    def activate(self, selector: str) -> None:
        """Focuses the first matching element and presses Enter, so only what a keyboard can use works."""
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        self.press("Enter")

    def centre(self, selector: str) -> Point:
        """Scrolls to the first matching element."""
        box = self.evaluate(
            f"{{ const it = document.querySelector({json.dumps(selector)});"
            "it.scrollIntoView({block: 'center'}); it.getBoundingClientRect().toJSON(); }"
        )
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, place: str | Point, times: int = 1) -> None:
        x, y = self.centre(place) if isinstance(place, str) else place
        for count in range(1, times + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=count)

    def drag(self, start: Point, end: Point) -> None:
        for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def choose(self, menu: str, label: str) -> None:
        self.evaluate(
            f"{{ const menu = document.querySelector({json.dumps(menu)});"
            f"[...menu.options].find((it) => it.text === {json.dumps(label)}).selected = true;"
            "menu.dispatchEvent(new Event('change', {bubbles: true})); }"
        )

    def printed_text(self) -> str:
        """Prints the page, and gives the text that it had meanwhile."""
        self.send("Emulation.setEmulatedMedia", media="print")
        self.evaluate("addEventListener('beforeprint', () => { window.printed = document.body.innerText; })")
        self.send("Page.printToPDF", pageRanges="1", transferMode="ReturnAsStream")
        self.send("Emulation.setEmulatedMedia", media="")
        return str(self.evaluate("window.printed"))

    def press(self, key: str) -> None:
        text = {"Enter": "\r", "/": "/"}.get(key, "")
        for kind in ("keyDown", "keyUp"):
            self.send(
                "Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=KEY_CODES[key]
            )

    def type(self, text: str) -> None:
        self.send("Input.insertText", text=text)

    def requests(self) -> list[str]:
        """Every URL that was asked for since the page was opened, its own included."""
        return [params["request"]["url"] for params in self._params("Network.requestWillBeSent")]

    def faults(self) -> list[Json]:
        """Uncaught exceptions and logged messages, breaches of the page's policy among them."""
        return self._params("Runtime.exceptionThrown") + self._params("Log.entryAdded")

    def send(self, method: str, **params: Any) -> Json:
        order = {"id": 1, "method": method, "params": params, **self._session}
        print(json.dumps(order), end="\0", file=self._process.stdin, flush=True)
        while "id" not in (message := self._receive()):
            self._events.append(message)
        assert "error" not in message, (method, message)
        result: Json = message["result"]
        return result

    def _load(self, method: str, **params: Any) -> None:
        self._events.clear()
        self.send(method, **params)
        while not self._params("Page.loadEventFired"):
            self._events.append(self._receive())

    def _params(self, method: str) -> list[Json]:
        return [event["params"] for event in self._events if event["method"] == method]

    def _receive(self) -> Json:
        assert self._process.stdout
        characters = []
        while (character := self._process.stdout.read(1)) != "\0":
            assert character, f"Chromium ended with status {self._process.wait()}; see its stderr"
            characters.append(character)
        message: Json = json.loads("".join(characters))
        return message
