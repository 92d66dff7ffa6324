"""A host for taes_core. In every cycle it also checks the rules that hold for all output."""

import random
from collections import deque
from dataclasses import dataclass

import oracle
from cocotb.triggers import RisingEdge
from ports import bus, power_up, words

OPS = {"ecb": 0, "ctr": 1, "taes": 2, "clear": 3}
OPS |= {f"{mode}_inverse": 4 | OPS[mode] for mode in ("ecb", "ctr", "taes")}
PATIENCE = 2000  # cycles without a transfer before the core counts as hung


@dataclass
class Reply:
    data: bytes
    refused: bool = False


def beats(data):
    """(tdata, tkeep, tlast) for each beat of a message, with junk in the unused bytes."""
    pieces = [data[i : i + 16] for i in range(0, len(data), 16)] or [b""]
    return [
        (bus(piece + random.randbytes(16 - len(piece))), 2 ** len(piece) - 1, i == len(pieces) - 1)
        for i, piece in enumerate(pieces)
    ]


class Source:
    """The sending side of a valid/ready channel. It drives junk while it has nothing to offer."""

    def __init__(self, valid, ready, *payload):
        self.valid, self.ready, self.payload = valid, ready, payload
        self.queue = deque()
        self.shown = None  # what the payload holds: "item", "junk", or None if that is stale

    def drive(self, stalls):
        if self.shown == "item":
            return
        offers = bool(self.queue) and random.random() >= stalls
        if offers or self.shown is None:
            values = self.queue[0] if offers else [random.getrandbits(len(s)) for s in self.payload]
            for signal, value in zip(self.payload, values, strict=True):
                signal.value = value
            self.valid.value = offers
            self.shown = "item" if offers else "junk"

    def transferred(self):
        if self.shown != "item" or not self.ready.value:
            return False
        self.queue.popleft()
        self.shown = None
        return True


class Host:
    def __init__(self, dut):
        self.dut = dut
        self.lanes = int(dut.LANES.value)
        self.input_stalls = self.output_stalls = 0
        self.cycle = 0
        self.forget()

    @classmethod
    async def start(cls, dut):
        host = cls(dut)
        for source in host.sources:
            source.drive(0)
        await power_up(dut, dut.m_axis_tready)
        return host

    def forget(self):
        d = self.dut
        self.key = Source(d.s_key_tvalid, d.s_key_tready, d.s_key_tdata, d.s_key_tlast)
        self.commands = Source(d.cmd_valid, d.cmd_ready, d.cmd_op, d.cmd_iv)
        self.data = Source(
            d.s_axis_tvalid, d.s_axis_tready, d.s_axis_tdata, d.s_axis_tkeep, d.s_axis_tlast
        )
        self.sources = (self.key, self.commands, self.data)
        self.replies, self.received, self.owed, self.stalled = [], b"", 0, None
        self.in_cycles, self.out_cycles, self.last_transfer = [], [], self.cycle

    async def tick(self):
        for source in self.sources:
            source.drive(self.input_stalls)
        ready = random.random() >= self.output_stalls
        self.dut.m_axis_tready.value = ready
        await RisingEdge(self.dut.clk)
        self.cycle += 1
        for source in self.sources:
            if source.transferred():
                self.last_transfer = self.cycle
                if source is self.data:
                    self.in_cycles.append(self.cycle)
        self.receive(ready)
        assert self.cycle - self.last_transfer < PATIENCE, "the core hangs"

    def receive(self, ready):
        d = self.dut
        signals = (d.m_axis_tvalid, d.m_axis_tdata, d.m_axis_tkeep, d.m_axis_tlast, d.m_axis_tuser)
        valid, data, keep, last, refused = beat = [int(signal.value) for signal in signals]
        assert self.stalled in (None, beat), "a stalled beat changed"
        self.stalled = beat if valid and not ready else None
        if not valid:
            assert not any(beat), "something shows on an idle output"
        elif ready:
            length = keep.bit_length()
            assert keep == 2**length - 1 and (last or (length == 16 and not refused))
            assert data >> 8 * length == 0, "something shows in an unused byte"
            assert self.owed, "a beat that nobody asked for"
            self.received += data.to_bytes(length, "little")
            self.out_cycles.append(self.cycle)
            self.last_transfer = self.cycle
            if last:
                self.replies.append(Reply(self.received, bool(refused)))
                self.received = b""
                self.owed -= 1

    async def wait(self, cycles):
        for _ in range(cycles):
            await self.tick()

    async def flush(self):
        """Until the core has taken all that is queued. It may still be working."""
        while any(source.queue for source in self.sources):
            await self.tick()

    async def load(self, schedule):
        all_words = words(schedule)
        self.key.queue += [(word, i == len(all_words) - 1) for i, word in enumerate(all_words)]
        await self.flush()

    async def set_key(self, key):
        """Loads the key itself if the core can expand it, or else its schedule."""
        await self.load(key if self.dut.KEY_EXPANSION.value else oracle.schedule(key))

    async def settle(self):
        """Skips to the end of a key's loading, faster than a cycle at a time."""
        await self.tick()
        await RisingEdge(self.dut.cmd_ready)

    async def clear(self):
        self.commands.queue.append((OPS["clear"], 0))
        await self.flush()

    def queue(self, mode, iv, message_beats):
        self.commands.queue.append((OPS[mode], bus(iv)))
        self.data.queue += message_beats
        self.owed += 1

    async def collect(self):
        """The replies to all the messages queued since the last call."""
        while self.owed:
            await self.tick()
        replies, self.replies = self.replies, []
        return replies

    async def run(self, mode, iv, data):
        self.in_cycles, self.out_cycles = [], []
        self.queue(mode, iv, beats(data))
        (reply,) = await self.collect()
        return reply

    async def reset(self):
        """One cycle of reset, with whatever was on offer still on offer."""
        self.dut.rst.value = 1
        await RisingEdge(self.dut.clk)
        self.dut.rst.value = 0
        self.forget()
