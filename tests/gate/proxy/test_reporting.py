import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from gate.proxy.forward import in_agents_turn


def test_one_agents_slow_results_leave_a_thread_for_another_agent():
    other_is_done, waited = threading.Event(), []

    async def report():
        slow = [in_agents_turn(1, lambda: waited.append(other_is_done.wait(30))) for _ in range(4)]
        await asyncio.gather(*slow, in_agents_turn(2, other_is_done.set))

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, report()).result()

    assert waited == [True] * 4
