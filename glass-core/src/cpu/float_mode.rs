//! A thread's floating-point mode: how it rounds, and whether it flushes subnormals to zero.
//!
//! A new thread inherits the mode of the one that started it, so a pool's threads may be in any.

use registers::{DEFAULT, Word, read, write};

/// Runs `work` in the default mode, and then puts the thread's own back, on unwinding too.
///
/// Reading the mode takes 7 ns on a Zen 5, as long as a whole small call, so only jobs that are
/// shared among threads pay for it. The compiler may move arithmetic across a change of mode, but not
/// out of a call through `dyn` in a function that is not inlined.
#[inline(never)]
pub fn in_default(work: &dyn Fn()) {
    struct Restore(Word);

    impl Drop for Restore {
        fn drop(&mut self) {
            write(self.0);
        }
    }

    let own = read();
    let _restore = (own & registers::MODE != DEFAULT).then(|| {
        write(own & !registers::MODE | DEFAULT);
        Restore(own)
    });
    std::hint::black_box(work)();
}

#[cfg(target_arch = "x86_64")]
mod registers {
    use std::arch::asm;

    pub type Word = u32;
    /// MXCSR without its record of past exceptions.
    pub const MODE: Word = 0xffc0;
    /// Every exception is masked.
    pub const DEFAULT: Word = 0x1f80;

    pub fn read() -> Word {
        let mut word: Word = 0;
        // SAFETY: it stores four bytes at the address.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: the word is one that the thread had, or the mode that Rust assumes.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod registers {
    use std::arch::asm;

    pub type Word = u64;
    /// All of FPCR: past exceptions are in another register.
    pub const MODE: Word = !0;
    pub const DEFAULT: Word = 0;

    pub fn read() -> Word {
        let word;
        // SAFETY: any thread may read the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: the word is one that the thread had, or the mode that Rust assumes.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack)) };
    }
}

/// Elsewhere the mode is taken to be the default.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod registers {
    pub type Word = u8;
    pub const MODE: Word = !0;
    pub const DEFAULT: Word = 0;

    pub fn read() -> Word {
        DEFAULT
    }

    pub fn write(_: Word) {}
}
