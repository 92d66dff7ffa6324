"""taes_core against the `taes` package: what it computes, what it refuses, and when."""

import random

import cocotb
import oracle
from host import Host, Reply, beats
from ports import ROUND_LATENCY, stored_words, words

INVERSE, KEY_EXPANSION = (int(p.value) for p in (cocotb.top.INVERSE, cocotb.top.KEY_EXPANSION))
# A core that decrypts is tested mostly on that: the plain core has the same forward path.
ECB, TAES = ("ecb_inverse", "taes_inverse") if INVERSE else ("ecb", "taes")
MODES = (ECB, "ctr", TAES)
ALL_MODES = (*MODES, "ecb", "ctr_inverse", "taes") if INVERSE else MODES * 2
ZERO = bytes(16)
REFUSED = Reply(b"", refused=True)


async def start_with_key(dut, size):
    host = await Host.start(dut)
    key = random.randbytes(size)
    await host.set_key(key)
    return host, key


async def check(host, key, mode, iv, length):
    data = random.randbytes(length)
    expected = Reply(oracle.answer(mode, key, iv, data))
    assert await host.run(mode, iv, data) == expected, (mode, key.hex(), iv.hex(), length)


def random_length(mode):
    length = random.randrange(1 if "ctr" in mode else 16, 240)
    return length - length % 16 if "ecb" in mode else length


@cocotb.test
@cocotb.parametrize(stalls=[(0, 0), (0.9, 0), (0, 0.97), (0.5, 0.5)])
async def random_messages_and_changes_of_key(dut, stalls):
    """Each message and key is offered while the core is still busy with the one before."""
    host = await Host.start(dut)
    host.input_stalls, host.output_stalls = stalls
    expected = []
    for size in random.sample(oracle.KEY_SIZES, 3):
        key = random.randbytes(size)
        await host.set_key(key)
        for mode in random.sample(ALL_MODES, 6):
            iv, data = random.randbytes(16), random.randbytes(random_length(mode))
            host.queue(mode, iv, beats(data))
            expected.append(Reply(oracle.answer(mode, key, iv, data)))
        await host.flush()
    assert await host.collect() == expected


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES)
async def every_length_of_the_last_beat(dut, size):
    host, key = await start_with_key(dut, size)
    for tail in range(16):
        await check(host, key, "ctr", random.randbytes(16), tail)
        await check(host, key, TAES, random.randbytes(16), 16 + tail)
    await check(host, key, ECB, ZERO, 0)
    await check(host, key, TAES, ZERO, 0)


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES)
async def counters_wrap_and_tweaks_carry(dut, size):
    host, key = await start_with_key(dut, size)
    for ones in (1, 4, 8, 12, 15, 16):
        iv = random.randbytes(16 - ones) + b"\xff" * (ones - 1) + b"\xfe"
        await check(host, key, "ctr", iv, 56)
        for length in (24, 40, 56) if INVERSE else (56,):  # a wrap at each step of the stealing
            await check(host, key, TAES, iv, length)
    for tweak in oracle.carrying_tweaks(key):
        await check(host, key, TAES, tweak, 32)


@cocotb.test
async def an_empty_beat_may_end_a_message(dut):
    host, key = await start_with_key(dut, 16)
    iv, data = random.randbytes(16), random.randbytes(32)
    for mode in MODES:
        host.queue(mode, iv, [(d, keep, False) for d, keep, _ in beats(data)] + beats(b""))
        assert await host.collect() == [Reply(oracle.answer(mode, key, iv, data))]


@cocotb.test
async def refuses_bad_messages_and_goes_on(dut):
    host, key = await start_with_key(dut, 16)
    iv, block = random.randbytes(16), random.randbytes(16)
    assert await host.run(TAES, iv, block[:15]) == REFUSED
    assert await host.run(ECB, iv, block + b"!") == Reply(
        oracle.answer(ECB, key, iv, block), refused=True
    )
    whole = (beats(block)[0][0], 0xFFFF, False)
    for mode in MODES:
        for bad in ([(1, 0xFF, False), whole, (2, 0xFF, True)], [(1, 0xF0F, True)], [(1, 2, True)]):
            host.queue(mode, iv, [whole, *bad])
            assert await host.collect() == [Reply(oracle.answer(mode, key, iv, block), True)]
        await check(host, key, mode, iv, 32)


@cocotb.test
async def refuses_to_work_without_a_whole_schedule(dut):
    host = await Host.start(dut)
    assert await host.run("ctr", ZERO, bytes(40)) == REFUSED
    key = random.randbytes(16)
    for length in (
        1,
        *((3, 5, 7, 9) if KEY_EXPANSION else (4, 6, 8)),
        40,
        43,
        45,
        48,
        56,
        61,
        64,
        68,
        108,
    ):
        await host.set_key(key)
        await check(host, key, ECB, ZERO, 16)
        assert dut.key_loaded.value
        await host.load(random.randbytes(4 * length))
        assert await host.run(random.choice(MODES), ZERO, bytes(32)) == REFUSED
        assert not dut.key_loaded.value


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES)
async def takes_a_schedule_whether_or_not_it_can_expand(dut, size):
    host, key = await Host.start(dut), random.randbytes(size)
    await host.load(oracle.schedule(key))
    await check(host, key, TAES, random.randbytes(16), 40)


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES)
async def loads_a_key_in_the_stated_time(dut, size):
    host = await Host.start(dut)
    await host.wait(65)
    start = host.cycle
    await host.set_key(random.randbytes(size))
    while not dut.cmd_ready.value:
        await host.tick()
    assert host.cycle - 1 - start == ({16: 115, 24: 105, 32: 130}[size] if KEY_EXPANSION else 64)


@cocotb.test
async def a_reset_wipes_a_key_that_is_being_loaded(dut):
    host, key = await start_with_key(dut, 32)
    await host.wait(3)
    schedule = set(words(oracle.schedule(key)))
    assert set(stored_words(dut)) & schedule
    await host.reset()
    await host.wait(65)
    assert not dut.key_loaded.value and not set(stored_words(dut)) & schedule


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES)
async def reset_in_mid_stream(dut, size):
    host = await Host.start(dut)
    host.output_stalls = 0.7
    for mode in MODES:
        key = random.randbytes(size)
        await host.set_key(key)
        await check(host, key, mode, random.randbytes(16), random_length(mode))
        host.queue(mode, random.randbytes(16), beats(random.randbytes(1600)))
        await host.wait(random.randrange(120, 200))
        await host.reset()
        assert await host.run(mode, ZERO, bytes(32)) == REFUSED
    await host.set_key(key)
    await check(host, key, mode, random.randbytes(16), random_length(mode))


@cocotb.test
@cocotb.parametrize(how=("clear", "reset", "shorter key"))
async def leaves_no_key_or_data_behind(dut, how):
    host, key = await start_with_key(dut, 32)
    data = random.randbytes(160)
    keystream = oracle.answer("ctr", key, ZERO, bytes(160))
    await host.run("ctr", ZERO, data)
    schedule = set(words(oracle.schedule(key)))
    before = set(stored_words(dut))
    assert schedule <= before and before & set(words(data)) and before & set(words(keystream))

    if how == "shorter key":
        await host.set_key(random.randbytes(16))
    else:
        await (host.clear() if how == "clear" else host.reset())
    await host.wait(116 if KEY_EXPANSION and how == "shorter key" else 65)
    assert dut.cmd_ready.value and bool(dut.key_loaded.value) == (how == "shorter key")
    assert not set(stored_words(dut)) & (schedule | set(words(data + keystream)))


@cocotb.test
@cocotb.parametrize(mode=MODES)
async def a_reset_wipes_a_stalled_message(dut, mode):
    host, key = await start_with_key(dut, 32)
    data, iv = random.randbytes(1600), random.randbytes(16)
    output = oracle.answer(mode, key, iv, data)
    host.output_stalls = 1
    host.queue(mode, iv, beats(data))
    await host.wait(400)
    assert set(stored_words(dut)) & set(words(output))

    await host.reset()
    await host.wait(65)
    assert not set(stored_words(dut)) & set(words(oracle.schedule(key) + data + output))


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES)
async def timing_depends_on_no_secret(dut, size):
    host = await Host.start(dut)
    latency = (size // 4 + 6) * ROUND_LATENCY[host.lanes] + 3
    timings = set()
    for make in (bytes, lambda n: b"\xff" * n, random.randbytes):
        await host.wait(65)
        start = host.cycle
        await host.set_key(make(size))
        for mode in MODES:
            await host.run(mode, make(16), make(16))
            assert host.out_cycles[0] - host.in_cycles[0] == latency
        await host.run(TAES, make(16), make(100))
        timings.add(tuple(c - start for c in host.in_cycles + host.out_cycles))
    assert len(timings) == 1


@cocotb.test
@cocotb.parametrize(size=oracle.KEY_SIZES, mode=MODES)
async def keeps_the_pipeline_full(dut, size, mode):
    host, key = await start_with_key(dut, size)
    await check(host, key, mode, random.randbytes(16), 16 * 24)
    assert host.out_cycles[18] - host.out_cycles[6] == 12 * (size // 4 + 6) * 4 // host.lanes
