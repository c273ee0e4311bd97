"""Runs the real `judges review`, and drives it in headless Chromium."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from adjudication.storage import Ledger
from judges.store import open_store
from tests.support.databases import free_port

PATIENCE_MS = 90_000

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP review.example.org 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def program(*names):
    """The first of these that is installed. Without any the test is skipped, or fails under JUDGES_TEST_ALL."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or (pytest.fail if os.environ.get("JUDGES_TEST_ALL") else pytest.skip)(f"{names[0]} is not installed")


@contextmanager
def running(command, port, home):
    """Runs a program and its children for the length of the block, which starts once it listens on the port."""
    log = Path(home) / "output.log"
    with log.open("w") as output:
        environment = os.environ | {"HOME": str(home)}
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def find_browser(playwright):
    """JUDGES_TEST_BROWSER, a Chromium on the PATH, or Playwright's own."""
    names = [os.environ.get("JUDGES_TEST_BROWSER", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, [*names, playwright.chromium.executable_path])), None)


def launch_browser(playwright):
    return playwright.chromium.launch(executable_path=find_browser(playwright), args=_FLAGS)


class Server:
    """`judges review` in a process of its own, listening once this returns."""

    def __init__(self, *arguments, port=0, folder=".", database=None, names_port=True):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = Path(folder) / f"review-{self.port}.log"
        environment = os.environ | ({"JUDGES_DB": database} if database else {})
        command = [sys.executable, "-m", "judges_app", "review", *map(str, arguments)]
        command += ["--port", str(self.port)] if names_port else []
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.said = ""
        while "Ctrl+C" not in self.said:
            line = self.process.stdout.readline()
            if not line:
                raise RuntimeError(f"judges review did not start:\n{self.log.read_text()}")
            self.said = " ".join([*self.said.split(), *line.split()])

    @property
    def own_link(self):
        """The link that it printed for whoever started it."""
        return re.search(r"\S+\?invite=\S+", self.said)[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE_MS / 1000)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


class Tab:
    """One tab, used as a rater would. It keeps all that the server sent it, and every address that it asked for."""

    def __init__(self, context, url):
        self.context = context
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.received = bytearray()
        self.asked = []
        self.errors = []
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._take_in))
        self.page.on("request", lambda request: self.asked.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.card = self.page.locator(".j-card")
        self.answer = self.card.locator(".j-answer")
        self.excerpt = self.answer.locator("mark")
        self.message = self.card.locator(".j-message")
        self.page.goto(url)

    def _take_in(self, frame):
        self.received += frame.encode() if isinstance(frame, str) else frame

    def ready(self):
        """Waits until the card takes a key, and gives the key of its item: empty if it has none."""
        return self.page.wait_for_selector(".j-card[data-state=ready]").get_attribute("data-key")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def label(self, key):
        """Presses a key that moves on, waits for the next item, and gives the one that was labelled."""
        shown = self.ready()
        self.press(key)
        self.moved_on(shown)
        return shown

    def moved_on(self, shown):
        self.page.wait_for_selector(f".j-card[data-state=ready]:not([data-key='{shown}'])")

    def drag_over(self, words):
        """With the mouse, from inside the first letter to inside the last."""
        first, last = self.answer.evaluate(ENDS_OF, words)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        self.page.mouse.move(*last, steps=4)
        self.page.mouse.up()

    def open(self, title):
        self.page.get_by_role("link", name=title, exact=True).click()
        self.page.wait_for_url(re.compile(rf"/{'' if title == 'Review' else title.lower()}(\?.*)?$"))


ENDS_OF = """(box, words) => {
    const letter = (offset) => {
        const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
        while (texts.nextNode() && offset >= texts.currentNode.length) offset -= texts.currentNode.length;
        const range = new Range();
        range.setStart(texts.currentNode, offset);
        range.setEnd(texts.currentNode, offset + 1);
        return range.getBoundingClientRect();
    };
    const start = box.textContent.indexOf(words);
    const [first, last] = [letter(start), letter(start + words.length - 1)];
    return [[first.left + 1, first.top + first.height / 2], [last.right - 1, last.top + last.height / 2]];
}"""


@contextmanager
def profiles(browser, **options):
    """Gives a function that opens a URL as a new person would: with cookies of their own."""
    contexts = []

    def visit(url, **more):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | options | more))
        return Tab(contexts[-1], url)

    try:
        yield visit
    finally:
        for context in contexts:
            context.close()


_AUTOPILOT = """(most) => {
    window.given = (async () => {
        const card = document.querySelector(".j-card");
        const until = (holds) => new Promise((resolve) => {
            const watch = new MutationObserver(() => holds() && (watch.disconnect(), resolve()));
            holds() ? resolve() : watch.observe(card, { attributes: true });
        });
        const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        const given = [];
        while (given.length < most && card.dataset.key) {
            await until(() => card.dataset.state === "ready");
            const [item, key, start] = [card.dataset.key, "123"[given.length % 3], performance.now()];
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
            await until(() => card.dataset.key !== item);
            await painted();
            given.push([item, ["correct", "partial", "wrong"][key - 1], performance.now() - start]);
        }
        return given;
    })();
}"""


def label_at_once(tabs, most=10**9):
    """Every tab labels as fast as its card allows, all at the same time, until it has no item or has done `most`.

    Gives for each tab its items, its decisions, and the milliseconds from each key press to the next item's painting.
    """
    for tab in tabs:
        tab.ready()
    for tab in tabs:
        tab.page.evaluate(_AUTOPILOT, most)
    return [tab.page.evaluate("window.given") for tab in tabs]


def stored(url=None):
    """Every row of the store's labels, oldest first."""
    with open_store(url) as store, Ledger(store).reading() as labels:
        return list(labels)


def chests(number, **fields):
    """Rows of a flat run whose answers all differ."""
    return [
        {"id": f"q{n}", "question": f"What is in chest {n}?", "reference": "nine copper coins"}
        | {"answer": f"Chest {n} holds nine coppers.", "score": n % 2}
        | fields
        for n in range(number)
    ]


PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}

_SLOW_LINE = """
window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener("message", (event) => {
            if (!event.isTrusted) return;
            event.stopImmediatePropagation();
            setTimeout(() => this.dispatchEvent(new MessageEvent("message", { data: event.data })), 150);
        });
    }
    send(data) {
        const copy = data.slice();
        setTimeout(() => super.send(copy), 150);
    }
};
"""


def slowed(tab):
    """The tab, loaded again with 150 ms of delay each way."""
    tab.page.add_init_script(_SLOW_LINE)
    tab.page.reload()
    return tab


def standing():
    """The labels that count, oldest first."""
    return [label for label in {label.slot: label for label in stored()}.values() if not label.withdrawn]


def graded(number):
    """Rows that are graded on three typed scales, and have no other question."""
    axes = {"fluency": 85, "tone": 70, "wit": 55}
    return [{"id": f"q{n}", "question": f"Story {n}?", "answer": f"Tale {n}.", "axes": axes} for n in range(number)]
