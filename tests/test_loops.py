import io
import os
import pty
import sys
import threading
import time
from pathlib import Path

import pytest

from judges.loops import Activity, each, meanwhile, step, working
from judges_app.render import status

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
        assert processes_used() == 2
        thread = threading.Thread(target=lambda: elsewhere.append(processes_used()))
        thread.start()
        thread.join()
    assert elsewhere == [1]


def test_no_child_lives_through_a_long_loop(monkeypatch):
    monkeypatch.setattr("judges.loops._MOST_A_FORK", 30)
    with working(Activity(processes=2)):
        numbers, processes = zip(*each(busy, range(95), "Counting"), strict=True)
    assert numbers == tuple(range(95)) and len(set(processes)) > 2


def test_the_share_of_a_child_that_dies_is_done_again():
    parent = os.getpid()
    with working(Activity(processes=2)):
        found = each(lambda number: busy(number) if os.getpid() == parent else os._exit(9), range(30), "Counting")
    assert found == [(number, parent) for number in range(30)]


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


def test_a_silent_command_says_what_it_does_and_wipes_that_for_output(monkeypatch):
    monkeypatch.setattr(status, "_SILENCE_SECONDS", 0)
    screen, end = pty.openpty()
    activity = Activity()
    with io.TextIOWrapper(io.FileIO(end, "w")) as terminal, io.FileIO(screen) as seen:
        line = status.StatusLine(terminal, activity, "")
        with working(activity), step("Reading a\x1b[2J.csv"), line.shown():
            drawn = seen.read(100)
            with line.giving_way("half a line"):
                terminal.write("half a line")
                terminal.flush()
            time.sleep(0.5)
        drawn += seen.read(1000)
    assert drawn.startswith(b"\rReading a?[2J.csv (")
    assert drawn.endswith(b"   \rhalf a line")


def test_other_work_is_taken_up_only_while_children_are_busy():
    done = []
    with meanwhile(lambda: done.append("alone")):
        processes_used()
    with working(Activity(processes=2)):
        with meanwhile(lambda: done.append("short")):
            each(abs, range(30), "Counting")
        with meanwhile(lambda: done.append(time.sleep(1) or "forked")):
            processes = [process for _, process in each(busy, range(30), "Counting")]
    assert done == ["forked"] and processes.count(os.getpid()) < 15
