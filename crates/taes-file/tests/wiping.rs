//! No memory that a `Reader` or a `Writer` frees still holds plaintext.

#![allow(unsafe_code)] // Only an allocator sees memory at the moment when it is freed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::io::{BufRead, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use taes_file::sealed::{Reader, Secret, Writer};

const WORDS: [u8; 16] = *b"attack at dawn! ";
/// Two chunks and a short one, outside the heap.
static MESSAGE: [[u8; 16]; 2100] = [WORDS; 2100];
static LEAKS: AtomicUsize = AtomicUsize::new(0);

/// Counts the freed blocks that hold `WORDS`. The default `realloc` frees too, so a buffer that grows is caught.
struct Inspector;

// SAFETY: the system's allocator does the work, with the caller's own arguments.
unsafe impl GlobalAlloc for Inspector {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block is still allocated, and `alloc` gave each byte a value. `black_box` hides any padding
        // that was written since.
        let bytes = unsafe { std::slice::from_raw_parts(black_box(block), layout.size()) };
        if bytes.windows(WORDS.len()).any(|window| window == WORDS) {
            LEAKS.fetch_add(1, Ordering::Relaxed);
        }
        // SAFETY: `alloc` had this block from the system, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Inspector = Inspector;

fn leaks(work: impl FnOnce()) -> usize {
    work();
    LEAKS.swap(0, Ordering::Relaxed)
}

/// One test, because the count is the whole process's.
#[test]
fn freed_memory_holds_no_plaintext() {
    let message = MESSAGE.as_flattened();
    assert_eq!(
        leaks(|| drop(black_box(message.to_vec()))),
        1,
        "the control"
    );

    let secret = Secret::key(&[7; 32]).unwrap();
    let written = |output| {
        let mut writer = Writer::new(output, &secret).unwrap();
        message
            .chunks(100)
            .try_for_each(|piece| writer.write_all(piece))
            .map(|()| writer)
    };
    let roomy = || Cursor::new(vec![0; 2 * message.len()].into_boxed_slice());
    let mut file = Vec::new();
    let finished = || {
        let output = written(roomy()).unwrap().finish().unwrap();
        file = output.get_ref()[..output.position() as usize].to_vec();
    };
    assert_eq!(leaks(finished), 0, "a finished writer");
    assert_eq!(
        leaks(|| drop(written(roomy()).unwrap())),
        0,
        "a dropped writer"
    );
    let cramped = Cursor::new(Box::from([0; 100]));
    assert_eq!(
        leaks(|| drop(written(cramped).unwrap_err())),
        0,
        "a failed writer"
    );

    let open = |file| Reader::new(Cursor::new(file), &secret).unwrap();
    let begun = || assert_eq!(open(&file[..]).fill_buf().unwrap()[..16], WORDS);
    assert_eq!(leaks(begun), 0, "a reader in its first chunk");
    let at_end = || {
        let mut reader = open(&file);
        reader.read_exact(&mut [0]).unwrap();
        reader.seek(SeekFrom::End(0)).unwrap();
    };
    assert_eq!(
        leaks(at_end),
        0,
        "a reader whose short chunk lies over a full one"
    );
    let failed = || drop(open(&file[..20_000]).skip_until(0).unwrap_err());
    assert_eq!(leaks(failed), 0, "a failed reader");
}
