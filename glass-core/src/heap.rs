//! Fallible allocation, for memory whose size grows with the input.
//!
//! `Vec` and `HashMap` abort when the allocator refuses; these functions return `OutOfMemory`
//! instead. Small records of a fixed size use the standard containers directly.

use std::collections::HashMap;
use std::hash::Hash;

use crate::cpu::scratch;
use crate::{Error, Result, error};

/// An empty vector with room for `len` elements.
pub fn vec_with_room<T>(len: usize) -> Result<Vec<T>> {
    let (mut vec, bytes) = (Vec::new(), len.saturating_mul(size_of::<T>()));
    try_allocating(bytes, || vec.try_reserve_exact(len).ok())
        .ok_or_else(|| out_of_memory(bytes))?;
    Ok(vec)
}

/// Calls `allocate`, which asks for `bytes`. If that fails, frees the idle CPU scratch and tries
/// once more.
pub fn try_allocating<R>(bytes: usize, mut allocate: impl FnMut() -> Option<R>) -> Option<R> {
    if exceeds_the_machine(bytes) {
        return None;
    }
    allocate().or_else(|| scratch::release_idle().then(allocate)?)
}

/// `collect`, which stops at the first error.
pub fn try_collect<T>(items: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut vec = vec_with_room(items.size_hint().0)?;
    for item in items {
        reserve(&mut vec, 1)?;
        vec.push(item?);
    }
    Ok(vec)
}

/// Makes sure that `more` elements can be pushed.
#[inline]
pub fn reserve<T>(vec: &mut Vec<T>, more: usize) -> Result<()> {
    let wanted = vec
        .len()
        .saturating_add(more)
        .saturating_mul(size_of::<T>());
    vec.try_reserve(more).map_err(|_| out_of_memory(wanted))
}

/// Makes sure that one more entry can be inserted.
pub fn reserve_entry<K: Eq + Hash, V>(map: &mut HashMap<K, V>) -> Result<()> {
    let wanted = (map.len() + 1) * size_of::<(K, V)>();
    map.try_reserve(1).map_err(|_| out_of_memory(wanted))
}

/// Whether `bytes` is more than RAM and swap together. With overcommit, Linux may grant such a
/// request and then kill the process that touches it.
pub fn exceeds_the_machine(bytes: usize) -> bool {
    const WORTH_ASKING: usize = 1 << 30;
    if bytes <= WORTH_ASKING {
        return false;
    }
    let info = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let kibibytes = |key: &str| -> Option<usize> {
        let value = info.lines().find_map(|line| line.strip_prefix(key))?;
        value.split_whitespace().next()?.parse().ok()
    };
    kibibytes("MemTotal:")
        .is_some_and(|ram| bytes / 1024 > ram + kibibytes("SwapTotal:").unwrap_or(0))
}

/// The error for a refused host allocation.
pub fn out_of_memory(bytes: usize) -> Error {
    error!(
        OutOfMemory,
        "out of memory: cannot allocate {bytes} bytes on the CPU"
    )
}
