"""A notebook's progress bar reaches the command line."""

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
    with relay.relay_progress(file, "mine"), progress.track("work", 4, True) as bar:
        bar.advance()
        while "25%" not in shown and time.monotonic() < deadline:
            time.sleep(0.05)
            shown += capsys.readouterr().err
    assert "mine: work:  25%" in shown
