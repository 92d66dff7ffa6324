"""taes_axil under cocotbext-axi's AXI4-Lite master, with random stalls on all five channels."""

import itertools
import random

import cocotb
import oracle
from cocotb.triggers import ClockCycles, RisingEdge, gather
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from host import OPS
from ports import power_up, stalls, stored_words, words

FEATURES, STATUS, IRQ_ENABLE, ERASE, KEY, KEY_LAST, LENGTH, COMMAND, IV = range(0, 0x24, 4)
DATA_IN, DATA_OUT = 0x30, 0x34
IDLE, KEY_LOADED, WANTS_INPUT, HAS_OUTPUT, REFUSED, ERROR = (1 << bit for bit in range(6))
FULL = bool(cocotb.top.INVERSE.value)
test = cocotb.test(timeout_time=2, timeout_unit="ms")


class Device:
    @classmethod
    async def start(cls, dut, stalling=0.3):
        self = cls()
        self.dut = dut
        await power_up(dut, dut.s_axil_awvalid, dut.s_axil_wvalid, dut.s_axil_arvalid)
        self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
        w, r = self.bus.write_if, self.bus.read_if
        for channel in (w.aw_channel, w.w_channel, w.b_channel, r.ar_channel, r.r_channel):
            channel.set_pause_generator(stalls(stalling))
        for side in (w, r):
            side.log.setLevel("WARNING")
        await self.until(IDLE)
        return self

    async def write(self, address, value, response=AxiResp.OKAY):
        assert (await self.bus.write(address, value.to_bytes(4, "little"))).resp == response

    async def read(self, address, response=AxiResp.OKAY):
        reply = await self.bus.read(address, 4)
        assert reply.resp == response
        return int.from_bytes(reply.data, "little")

    async def until(self, bits):
        while not (status := await self.read(STATUS)) & bits:
            pass
        return status

    async def set_key(self, key):
        *first, last = words(key if FULL else oracle.schedule(key))
        await gather(*(self.write(KEY, word) for word in first))
        await self.write(KEY_LAST, last)
        assert await self.until(IDLE) & KEY_LOADED

    async def begin(self, mode, iv, length):
        await gather(*(self.write(IV + 4 * i, word) for i, word in enumerate(words(iv))))
        await self.write(LENGTH, length)
        await self.write(COMMAND, OPS[mode])

    async def put(self, block):
        padded = block + random.randbytes(16 - len(block))
        await gather(*(self.write(DATA_IN, word) for word in words(padded)))

    async def get(self):
        block = await gather(*(self.read(DATA_OUT) for _ in range(4)))
        return b"".join(word.to_bytes(4, "little") for word in block)

    async def run(self, mode, iv, data):
        """The output's whole blocks and the final status. Reads and writes overlap on the bus."""

        async def send():
            for start in range(0, len(data), 16):
                await self.until(WANTS_INPUT)
                await self.put(data[start : start + 16])

        async def receive():
            output = b""
            while (status := await self.until(HAS_OUTPUT | IDLE)) & HAS_OUTPUT:
                output += await self.get()
            return output, status

        await self.begin(mode, iv, len(data))
        return (await gather(send(), receive()))[1]

    async def check(self, key, mode, length):
        iv, data = random.randbytes(16), random.randbytes(length)
        expected = oracle.answer(mode, key, iv, data) + bytes(-length % 16)
        assert await self.run(mode, iv, data) == (expected, IDLE | KEY_LOADED), (mode, length)


async def start_with_key(dut):
    device, key = await Device.start(dut), random.randbytes(32)
    await device.set_key(key)
    return device, key


@test
@cocotb.parametrize((("size", "stalling"), [(16, 0), (24, 0.4), (32, 0.75)]))
async def every_mode(dut, size, stalling):
    device, key = await Device.start(dut, stalling), random.randbytes(size)
    assert await device.read(FEATURES) == int(dut.LANES.value) | 0x30 * FULL
    await device.set_key(key)
    for name, way in itertools.product(("ecb", "ctr", "taes"), ("", "_inverse")[: 1 + FULL]):
        await device.check(key, name + way, 0)
        await device.check(key, name + way, 32 if name == "ecb" else random.randrange(16, 80))


@test
async def waits_for_a_reader_that_falls_behind(dut):
    device, key = await start_with_key(dut)
    data = random.randbytes(16 * 10)  # the output register, eight notes and the input register
    await device.begin("ecb", bytes(16), len(data) + 16)
    for start in range(0, len(data), 16):
        await device.until(WANTS_INPUT)
        await device.put(data[start : start + 16])
    await ClockCycles(dut.clk, 200)
    assert await device.read(STATUS) == KEY_LOADED | HAS_OUTPUT
    await device.write(DATA_IN, 0, AxiResp.SLVERR)
    for start in range(0, len(data), 16):
        await device.until(HAS_OUTPUT)
        assert await device.get() == oracle.answer("ecb", key, None, data[start : start + 16])


@test
async def no_address_shows_the_key(dut):
    device, _ = await start_with_key(dut)
    await device.write(IV, 0xDEADBEEF)
    for address in range(IRQ_ENABLE + 4, 0x40, 4):
        assert await device.read(address, AxiResp.SLVERR) == 0
    assert await device.read(STATUS) == IDLE | KEY_LOADED | ERROR


@test
async def a_bad_access_changes_nothing(dut):
    device, key = await start_with_key(dut)
    bad = [(FEATURES, 0), (STATUS, 0), (DATA_IN, 0), (DATA_OUT, 0), (0x38, 0), (0x3C, 0)]
    bad += [(COMMAND, op) for op in (3, 7, 8, 1 << 31, *(() if FULL else (4, 6)))]
    for address, value in bad:
        await device.write(address, value, AxiResp.SLVERR)
    for address in (KEY, ERASE, ERASE + 1):
        assert (await device.bus.write(address, b"\x01")).resp == AxiResp.SLVERR
    assert await device.read(STATUS) == IDLE | KEY_LOADED | ERROR

    iv, block = random.randbytes(16), random.randbytes(16)
    await device.begin("ctr", iv, 16)
    assert await device.read(STATUS) == KEY_LOADED | WANTS_INPUT
    for address in (KEY, KEY_LAST, LENGTH, COMMAND):
        await device.write(address, 0, AxiResp.SLVERR)
    assert await device.read(DATA_OUT, AxiResp.SLVERR) == 0
    await device.put(block)
    await device.until(HAS_OUTPUT)
    for address in (KEY, COMMAND):
        await device.write(address, 0, AxiResp.SLVERR)
    assert await device.get() == oracle.answer("ctr", key, iv, block)
    await device.check(key, "taes", 20)


@test
async def reports_the_cores_refusals(dut):
    device, iv, data = await Device.start(dut), bytes(16), random.randbytes(20)
    assert await device.run("ctr", iv, data) == (b"", IDLE | REFUSED)
    await device.set_key(key := random.randbytes(16))
    status = IDLE | KEY_LOADED | REFUSED
    assert await device.run("taes", iv, data[:15]) == (b"", status)
    assert await device.run("ecb", iv, data) == (oracle.answer("ecb", key, iv, data[:16]), status)
    await device.check(key, "ecb", 16)


@test
async def the_interrupt_follows_the_enabled_bits(dut):
    device, _ = await start_with_key(dut)

    async def raised_by():
        bits = 0
        for bit in (0, IDLE, KEY_LOADED, WANTS_INPUT, HAS_OUTPUT, REFUSED, ERROR):
            await device.write(IRQ_ENABLE, bit)
            assert await device.read(IRQ_ENABLE) == bit
            assert bit or not dut.irq.value
            bits |= bit * int(dut.irq.value)
        return bits

    assert await raised_by() == IDLE | KEY_LOADED
    await device.begin("ecb", bytes(16), 17)
    assert await raised_by() == KEY_LOADED | WANTS_INPUT
    await device.write(IRQ_ENABLE, HAS_OUTPUT)
    await device.put(bytes(16))
    await RisingEdge(dut.irq)
    await device.put(bytes(1))
    assert await raised_by() == KEY_LOADED | HAS_OUTPUT
    await device.get()
    await device.read(KEY, AxiResp.SLVERR)
    assert await raised_by() == IDLE | KEY_LOADED | REFUSED | ERROR


@test
async def erasing_drops_a_message_and_leaves_nothing(dut):
    device, key = await start_with_key(dut)
    iv, data = random.randbytes(16), random.randbytes(48)
    secrets = [oracle.schedule(key), iv, data, oracle.answer("ctr", key, iv, data)]
    await device.begin("ctr", iv, 100)
    await device.put(data[:16])
    await device.put(data[16:32])
    await device.write(DATA_IN, words(data)[8])
    await device.until(HAS_OUTPUT)
    await device.read(DATA_OUT)
    before = set(stored_words(dut))
    assert all(before & set(words(secret)) for secret in secrets)

    await device.write(ERASE, 0)
    assert await device.until(IDLE) == IDLE
    assert not set(stored_words(dut)) & set(words(b"".join(secrets)))
    await device.set_key(key)
    await device.check(key, "ctr", 20)
