import os
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from judges.errors import JudgesError
from judges.loops import Activity, each, in_background, working

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def busy(number):
    until = time.thread_time() + 0.01
    while time.thread_time() < until:
        pass
    return number, os.getpid()


def processes_used():
    numbers, processes = zip(*each(busy, range(30), "Counting"), strict=True)
    assert numbers == tuple(range(30))
    return len(set(processes))


def test_a_library_user_is_never_forked():
    assert processes_used() == 1


def test_shares_come_back_in_order_and_other_threads_do_not_fork():
    elsewhere = []
    with working(Activity(processes=2)):
        assert processes_used() > 1
        thread = threading.Thread(target=lambda: elsewhere.append(processes_used()))
        thread.start()
        thread.join()
    assert elsewhere == [1]


@pytest.mark.parametrize("size", [0, 1, 30, 95])
def test_a_block_runs_once_beside_a_loop_of_any_length(size, monkeypatch):
    monkeypatch.setattr("judges.loops._MOST_A_FORK", 30)
    with working(Activity(processes=2)), in_background(busy, range(size), "Counting") as found:
        assert processes_used() == 1
    assert [number for number, _ in found] == list(range(size))


def test_no_child_lives_through_a_long_loop(monkeypatch):
    monkeypatch.setattr("judges.loops._MOST_A_FORK", 30)
    with working(Activity(processes=2)):
        numbers, processes = zip(*each(busy, range(95), "Counting"), strict=True)
    assert numbers == tuple(range(95)) and len(set(processes)) > 2


def test_a_worker_that_dies_is_an_error_with_a_fix():
    parent = os.getpid()
    with working(Activity(processes=2)), pytest.raises(JudgesError, match="taskset"):
        each(lambda number: busy(number) if os.getpid() == parent else os._exit(9), range(30), "Counting")


ENDLESS = """
import os, time
from judges.loops import Activity, each, working

def work(number, parent=os.getpid()):
    if os.getpid() != parent:
        os.write(1, b"%d\\n" % os.getpid())
    while os.getpid() != parent or time.thread_time() < started + 0.1:
        pass

started = time.thread_time()
with working(Activity(processes=3)):
    each(work, range(100), "Counting")
"""


@pytest.mark.parametrize("sent", ["SIGKILL", "SIGTERM"])
def test_workers_end_when_their_parent_is_killed(sent):
    with subprocess.Popen([sys.executable, "-c", ENDLESS], stdout=subprocess.PIPE) as parent:
        workers = [int(parent.stdout.readline()) for _ in range(3)]
        parent.send_signal(signal.Signals[sent])
        # The pipe closes when the last process that holds it has ended.
        if not select.select([parent.stdout], [], [], 60)[0]:
            for worker in workers:
                with suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
            pytest.fail("a worker outlived its parent")
        assert parent.stdout.read() == b""


@pytest.mark.parametrize("bad", [5, 29])
def test_an_error_in_any_share_is_raised_and_leaves_no_child(bad):
    def failing(number):
        if number == bad:
            raise KeyError(number)
        return busy(number)

    children = Path(f"/proc/self/task/{threading.get_native_id()}/children")
    before = children.read_text() if children.exists() else None
    with working(Activity(processes=2)), pytest.raises(KeyError, match=str(bad)):
        each(failing, range(30), "Counting")
    assert before is None or children.read_text() == before
