"""A notebook's progress bar reaches the command line."""

import os
import pty
import sys
import termios
import time

from blocknorm.core import progress
from blocknorm.notebook import output
from blocknorm.reports import relay


def test_a_bar_is_relayed_though_tqdm_is_turned_off(tmp_path, monkeypatch, capsys):
    file = tmp_path / "bar.txt"
    monkeypatch.setenv(output.PROGRESS_VARIABLE, str(file))
    monkeypatch.setattr(progress, "_destination", {"disable": True})
    monkeypatch.setattr(relay, "LOG_PAUSE", 0.05)
    output.share_progress()

    shown = ""
    deadline = time.monotonic() + 30
    bars = relay.Relay()
    with bars.watch("mine", file), progress.track("work", 4, True) as bar:
        bar.advance()
        while "25%" not in shown and time.monotonic() < deadline:
            time.sleep(0.05)
            bars.show()
            shown += capsys.readouterr().err
    assert "mine: work:  25%" in shown


def test_on_a_terminal_each_bar_has_a_line_that_fits(tmp_path, monkeypatch):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 31))
    bars = relay.Relay()
    with open(terminal, "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        with bars.watch("a", tmp_path / "a"), bars.watch("b", tmp_path / "b"):
            (tmp_path / "a").write_text("1234567890")
            (tmp_path / "b").write_text("12")
            bars.show()
        bars.erase()
        print("end", file=stream, flush=True)
        shown = ""
        while "end" not in shown:
            shown += os.read(screen, 1000).decode()
    os.close(screen)
    erase = f"\r{relay.ERASE_BELOW}"
    assert shown.startswith(f"{erase}{'a':24} 12345\r\n{'b':24} 12{relay.UP}\r{erase}")
