import asyncio

from looper.server.gate import Gate
from looper.server.limits import REQUEST_BURST, REQUESTS_PER_S, Allowance


async def test_the_lowest_rank_goes_first_and_a_cancelled_waiter_leaks_no_place():
    gate, order = Gate(1), []

    async def wait(rank):
        async with gate.turn(lambda: rank):
            order.append(rank)

    async with gate.turn(lambda: 0):
        tasks = {rank: asyncio.create_task(wait(rank)) for rank in (5, 1, 4, 2, 3)}
        await asyncio.sleep(0)
        tasks[1].cancel()
    tasks[2].cancel()  # after it was let in, and before it has noticed
    await asyncio.wait(tasks.values())
    assert order == [3, 4, 5]


def test_an_allowance_runs_out_and_comes_back():
    allowance = Allowance(0)
    assert allowance.spend(REQUEST_BURST, 0)
    assert not allowance.spend(1, 0)
    assert allowance.spend(REQUESTS_PER_S, 1)
    assert not allowance.spend(REQUEST_BURST + 1, 1000)
