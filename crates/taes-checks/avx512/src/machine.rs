//! The little that the check needs of a machine: a serial port, a heap and a way to stop.

use core::alloc::{GlobalAlloc, Layout};
use core::arch::{asm, global_asm};
use core::fmt::{self, Write};
use core::panic::PanicInfo;
use core::ptr;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

global_asm!(include_str!("boot.s"), options(att_syntax, raw));

const COM1: u16 = 0x3f8;
const BOCHS_SHUTDOWN: u16 = 0x8900;

fn write_port(port: u16, byte: u8) {
    // SAFETY: this runs in ring 0, and neither device touches memory.
    unsafe { asm!("out dx, al", in("dx") port, in("al") byte, options(nomem, nostack)) };
}

fn read_port(port: u16) -> u8 {
    let byte;
    // SAFETY: as for `write_port`.
    unsafe { asm!("in al, dx", in("dx") port, out("al") byte, options(nomem, nostack)) };
    byte
}

struct Serial;

impl Write for Serial {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // Eight bits to a character.
        write_port(COM1 + 3, 3);
        for byte in text.bytes() {
            write_port(COM1, byte);
            while read_port(COM1 + 5) & 0x40 == 0 {}
        }
        Ok(())
    }
}

/// Prints the outcome and turns the machine off.
pub fn stop(outcome: fmt::Arguments) -> ! {
    let _ = writeln!(Serial, "{outcome}");
    loop {
        for &byte in b"Shutdown" {
            write_port(BOCHS_SHUTDOWN, byte);
        }
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    stop(format_args!("FAILED: {info}"))
}

/// Hands out the RAM above the stack in order, and starts again whenever all of it is free.
struct Heap {
    used: AtomicUsize,
    live: AtomicUsize,
}

const HEAP: core::ops::Range<usize> = 16 << 20..32 << 20;

#[global_allocator]
static ALLOCATOR: Heap = Heap {
    used: AtomicUsize::new(0),
    live: AtomicUsize::new(0),
};

// SAFETY: there is one thread, nothing else uses that RAM, and no live block is handed out again.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = (HEAP.start + self.used.load(Relaxed)).next_multiple_of(layout.align());
        if start + layout.size() > HEAP.end {
            return ptr::null_mut();
        }
        self.used.store(start + layout.size() - HEAP.start, Relaxed);
        self.live.fetch_add(1, Relaxed);
        ptr::with_exposed_provenance_mut(start)
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {
        if self.live.fetch_sub(1, Relaxed) == 1 {
            self.used.store(0, Relaxed);
        }
    }
}
