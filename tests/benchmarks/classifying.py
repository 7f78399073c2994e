"""What the benchmarks of the shell and SQL classifiers share."""

import statistics
import time


def milliseconds(classify, text, unreadable):
    """The median processor time. Giving up is quick, so the text must not come out under the rule `unreadable`."""
    times = []
    for _ in range(max(3, 60_000 // len(text))):
        began = time.process_time()
        losses = classify(text)
        times.append(time.process_time() - began)
    assert not any(loss.rule == unreadable for loss in losses), losses
    return statistics.median(times) * 1000
