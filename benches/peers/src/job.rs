//! The work that every contender is given.

use std::ptr;
use std::slice;

/// As `MANY` in `c/job.h`.
const MANY: usize = 16;

/// As `enum mode` in `c/job.h`. `Key` and `GcmKey` replace the key of a context.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mode {
    Gcm,
    Xts,
    Ctr,
    Cbc,
    Taes,
    Key,
    GcmKey,
    ManyCbc,
    ManyCfb,
    ManyOfb,
    ManyCmac,
}

impl Mode {
    /// How many messages one call takes.
    pub fn messages(self) -> usize {
        match self {
            Self::ManyCbc | Self::ManyCfb | Self::ManyOfb | Self::ManyCmac => MANY,
            _ => 1,
        }
    }
}

/// A row of the table.
#[derive(Clone, Copy, PartialEq)]
pub struct Work {
    pub mode: Mode,
    pub decrypt: bool,
}

impl Work {
    pub fn of(mode: Mode) -> impl Iterator<Item = Self> {
        let both = matches!(mode, Mode::Gcm | Mode::Xts | Mode::Cbc | Mode::Taes);
        (0..=u8::from(both)).map(move |i| Self {
            mode,
            decrypt: i == 1,
        })
    }

    pub fn is_setup(self) -> bool {
        matches!(self.mode, Mode::Key | Mode::GcmKey)
    }

    pub fn name(self) -> String {
        let way = if self.decrypt { "de" } else { "en" };
        match self.mode {
            Mode::Gcm => format!("GCM {way}cryption"),
            Mode::Xts => format!("XTS {way}cryption"),
            Mode::Cbc => format!("CBC {way}cryption"),
            Mode::Taes => format!("T-AES {way}cryption"),
            Mode::Ctr => "CTR".into(),
            Mode::Key => "A key".into(),
            Mode::GcmKey => "A GCM key".into(),
            Mode::ManyCbc => format!("CBC encryption of {MANY} messages"),
            Mode::ManyCfb => format!("CFB encryption of {MANY} messages"),
            Mode::ManyOfb => format!("OFB of {MANY} messages"),
            Mode::ManyCmac => format!("CMAC of {MANY} messages"),
        }
    }
}

/// The parameters of one job.
#[derive(Clone, Copy)]
pub struct Case {
    pub work: Work,
    pub bits: usize,
    pub size: usize,
    pub in_place: bool,
}

/// As `struct job` in `c/job.h`, which explains the fields.
#[repr(C)]
pub struct Job {
    pub mode: Mode,
    pub decrypt: bool,
    key: [u8; 64],
    key_len: usize,
    pub iv: [u8; 16],
    aad: [u8; 64],
    aad_len: usize,
    pub tags: [[u8; 16]; 2],
    // Both point to `total` bytes that are never freed: the same bytes, or disjoint ones.
    input: *mut u8,
    output: *mut u8,
    pub len: usize,
}

impl Job {
    /// The buffers start `offset` bytes into a page.
    pub fn new(case: Case, aad_len: usize, offset: usize) -> Self {
        let Work { mode, decrypt } = case.work;
        // ipsec-mb's CFB takes only whole blocks.
        let whole = matches!(mode, Mode::Cbc | Mode::ManyCbc | Mode::ManyCfb);
        let len = case.size & if whole { !15 } else { !0 };
        let buffer = || {
            let start = vec![0_u8; mode.messages() * len + 4096 + offset]
                .leak()
                .as_mut_ptr();
            start.wrapping_add(start.align_offset(4096) + offset)
        };
        let input = buffer();
        let mut job = Self {
            mode,
            decrypt,
            key: std::array::from_fn(|_| fastrand::u8(..)),
            key_len: case.bits / 8,
            iv: fastrand::u128(..).to_le_bytes(),
            aad: std::array::from_fn(|_| fastrand::u8(..)),
            aad_len,
            tags: [[0; 16]; 2],
            input,
            output: if case.in_place { input } else { buffer() },
            len,
        };
        job.reset();
        job
    }

    /// Puts the same message into the input each time, with its tags if it is to be decrypted.
    pub fn reset(&mut self) {
        self.output().fill(0);
        // SAFETY: it has `total` bytes, and `self` is borrowed for as long as this view is.
        let input = unsafe { slice::from_raw_parts_mut(self.input, self.total()) };
        fastrand::Rng::with_seed(1).fill(input);
        self.tags = [[0; 16]; 2];
        if (self.mode, self.decrypt) == (Mode::Gcm, true) {
            // Decrypting in place twice gives the first text again. So with a tag for each text,
            // every call gets an authentic message, and nothing has to be copied.
            let gcm = taes::mode::Gcm::new(taes::Aes::new(self.key(0)).unwrap());
            let tags = [(); 2].map(|()| gcm.encrypt(&self.iv[..12], self.aad(), &mut *input));
            self.tags = [1, usize::from(!self.in_place())].map(|i| tags[i].unwrap());
        }
    }

    /// The bytes of all its messages.
    pub fn total(&self) -> usize {
        self.mode.messages() * self.len
    }

    pub fn in_place(&self) -> bool {
        ptr::eq(self.input, self.output)
    }

    pub fn key(&self, index: usize) -> &[u8] {
        &self.key[index * self.key_len..][..self.key_len]
    }

    pub fn aad(&self) -> &[u8] {
        &self.aad[..self.aad_len]
    }

    pub fn output(&mut self) -> &mut [u8] {
        // SAFETY: it has `total` bytes, and `self` is borrowed for as long as this view is.
        unsafe { slice::from_raw_parts_mut(self.output, self.total()) }
    }
}
