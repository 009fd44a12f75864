//! One function leaks, and a busier one does not.
use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static LEAKED: AtomicUsize = AtomicUsize::new(0);

#[inline(never)]
fn tidy() -> usize {
    let names: BTreeMap<usize, String> = (0..5000).map(|key| (key, "x".repeat(key % 90))).collect();
    black_box(&names).values().map(String::len).sum()
}

#[inline(never)]
fn forget_to_free() {
    let mut numbers = vec![0u32; 10];
    for number in 0..black_box(40000) {
        numbers.push(number);
    }
    LEAKED.fetch_add(numbers.capacity() * 4, Relaxed);
    black_box(numbers).leak();
}

#[unsafe(no_mangle)]
pub extern "C" fn run(rounds: usize) -> usize {
    (0..rounds).map(|_| (tidy(), forget_to_free()).0).sum()
}

#[unsafe(no_mangle)]
pub extern "C" fn leaked_bytes() -> usize {
    LEAKED.load(Relaxed)
}
