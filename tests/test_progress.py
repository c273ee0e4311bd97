import os
import subprocess
import sys

import pytest

from judges_app.render import progress

COMMAND = """
import sys
from judges_app.cli import program
from judges_app.render.progress import counting_calls
from judges_app.render.terminal import tell

def run(arguments):
    with counting_calls("[bold]a\\x1b[2J\\nb") as advance:
        advance(1200, 3000)
        input()
        tell("[red]A remark.")
        input()
    print("The result.")

program._run = run
program.main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_that_gives_way_and_keeps_text_as_text():
    screen, terminal = os.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80"}

    def shown_until(text):
        shown = b""
        while text not in shown:
            shown += os.read(screen, 1)
        return shown

    with subprocess.Popen([sys.executable, "-c", COMMAND], env=environment, **streams) as command:
        os.close(terminal)
        assert rb"[bold]a\x1b[2J b" in shown_until(b"1,200 of 3,000")
        os.write(command.stdin.fileno(), b"\n")
        assert shown_until(b"A remark.").endswith(b"\x1b[2K[red]A remark.")
        shown_until(b"1,200 of 3,000")
        assert command.communicate(b"\n")[0] == b"The result.\n"
        shown_until(b"\x1b[?25h")  # The cursor is back.
    os.close(screen)


def test_a_log_gets_a_line_now_and_then(capsys, monkeypatch):
    with progress.counting_calls("j@1") as advance:
        advance(1, 3000)
        monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
        advance(1200, 3000)
    assert capsys.readouterr() == ("", "j@1: 1,200 of 3,000 calls\n")
