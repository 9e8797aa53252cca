"""Drive Mozilla's Firefox through WebDriver BiDi. Playwright sends commands that the ESR release lacks."""

import json
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

from .jupyter import DEFAULT_VIEWPORT, STARTUP_TIMEOUT_SECONDS, find_free_port, is_port_open

PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}  # no host name can be reached
CONTROL, ENTER, ARROW_DOWN, BACKSPACE = "\ue009", "\ue007", "\ue015", "\ue003"


def wait_until(condition, description, timeout_seconds):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout_seconds} s for {description}.")
        time.sleep(0.05)


@contextmanager
def launch_firefox():
    """Yield the page of a headless Firefox with a new profile. Raises OSError if it does not start."""
    executable, port = shutil.which("firefox-esr") or "firefox", find_free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
        Path(profile, "user.js").write_text("".join(lines))
        command = [executable, "--headless", "--no-remote", "--profile", profile, f"--remote-debugging-port={port}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                wait_until(lambda: is_port_open(port), f"Firefox on port {port}", STARTUP_TIMEOUT_SECONDS)
                with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, open_timeout=60) as socket:
                    yield FirefoxPage(socket)
            finally:
                process.terminate()


class FirefoxPage:
    """The methods of Playwright's page that `Notebook` needs, and real mouse and key input."""

    def __init__(self, socket):
        self.socket, self.command_ids = socket, count()
        self.send_command("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
        self.context_id = self.send_command("browsingContext.create", type="tab")["context"]
        self.send_command("browsingContext.setViewport", context=self.context_id, viewport=DEFAULT_VIEWPORT)

    def send_command(self, method, **parameters):
        self.socket.send(json.dumps({"id": next(self.command_ids), "method": method, "params": parameters}))
        reply = json.loads(self.socket.recv(STARTUP_TIMEOUT_SECONDS))  # no event is subscribed to
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.send_command("browsingContext.navigate", context=self.context_id, url=url, wait="complete")

    def evaluate(self, expression, argument=None):
        script = f"""(async () => {{
            const value = (0, eval)({json.dumps(expression)});
            return JSON.stringify((await (typeof value === "function" ? value({json.dumps(argument)}) : value)) ?? null);
        }})()"""
        target = {"context": self.context_id}
        reply = self.send_command("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def wait_for_function(self, expression, timeout=30_000):
        wait_until(lambda: self.evaluate(f"!!({expression})"), expression, timeout / 1000)

    def wait_for_selector(self, selector):
        self.wait_for_function(f"document.querySelector({json.dumps(selector)})")

    def evaluate_on(self, selector, function):
        self.wait_for_selector(selector)
        return self.evaluate(f"selector => ({function})(document.querySelector(selector))", selector)

    def create_pointer_move(self, selector):
        box = self.evaluate_on(selector, "e => (e.scrollIntoView({ block: 'nearest' }), e.getBoundingClientRect())")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        return {"type": "pointerMove", "x": x, "y": y, "duration": 50}

    def perform_actions(self, device, actions):
        sources = [{"type": device, "id": device, "actions": actions}]
        self.send_command("input.performActions", context=self.context_id, actions=sources)

    def click(self, selector, click_count=1):
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.perform_actions("pointer", [self.create_pointer_move(selector), *press * click_count])

    def drag_element(self, source, target):
        self.perform_actions("pointer", [self.create_pointer_move(source), {"type": "pointerDown", "button": 0}])
        self.perform_actions("pointer", [self.create_pointer_move(target), {"type": "pointerUp", "button": 0}])

    def press_keys(self, *chords):
        """Each chord is a string of keys that are held together."""
        for chord in chords:
            actions = [{"type": "keyDown", "value": key} for key in chord]
            self.perform_actions("key", actions + [{"type": "keyUp", "value": key} for key in reversed(chord)])
