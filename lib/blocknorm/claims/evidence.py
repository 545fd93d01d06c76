"""From trials to the `measured` and `interval` of a claim, as in `check(..., **frequency(events))`.

Each function takes one or more samples, one for each point of the claim, and shares the false-alarm rate among them.
"""

from typing import Any

import numpy as np

from blocknorm.simulation.intervals import mean_interval, median_interval

FALSE_ALARM = 1e-5  # the chance that a claim's interval may miss


def frequency(*samples: Any) -> dict[str, Any]:
    """How often an event happened; or the mean of any values in [0, 1]."""
    intervals = [mean_interval(sample, FALSE_ALARM / len(samples)) for sample in samples]
    return {"measured": [np.mean(sample) for sample in samples], "interval": intervals}


def median(*samples: Any) -> dict[str, Any]:
    """The median, whatever the distribution."""
    intervals = [median_interval(sample, FALSE_ALARM / len(samples)) for sample in samples]
    return {"measured": [np.median(sample) for sample in samples], "interval": intervals}


def exponent(first: Any, last: Any, factor: float) -> dict[str, Any]:
    """The power law that takes the median of a positive quantity from `first` to `last` as a size grows by `factor`."""
    found = median(first, last)
    (before, after), ends = np.log(found["measured"]), np.log(np.clip(found["interval"], 1e-300, None))
    return {"measured": (after - before) / np.log(factor), "interval": (ends[1] - ends[0, ::-1]) / np.log(factor)}
