//! Huge pages for long vectors. Faults on small pages take longer than most of the work that fills them.

/// An empty vector with room for `count` values, on huge pages if it is long and the system has them.
pub(crate) fn with_capacity<T>(count: usize) -> Vec<T> {
    let mut values = Vec::with_capacity(count);
    // SAFETY: the vector holds those bytes.
    unsafe { ask_for_huge_pages(values.spare_capacity_mut().as_mut_ptr().cast(), count * size_of::<T>()) };
    values
}

/// `len` zeros likewise, for all cores to fill. No page is touched yet.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Vec<T> {
    let mut values: Vec<T> = bytemuck::zeroed_vec(len);
    // SAFETY: the vector holds those bytes.
    unsafe { ask_for_huge_pages(values.as_mut_ptr().cast(), size_of_val(&values[..])) };
    values
}

/// Gives back `start`, which is null or must be followed by so many `bytes` of one allocation.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(crate) unsafe fn ask_for_huge_pages(start: *mut u8, bytes: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if bytes >= 8 << 20 && !start.is_null() {
        // Whole small pages, so that a mapping is not split, which would keep it from growing in place.
        let lead = start.addr() % 4096;
        // SAFETY: the pages are mapped, since the allocation reaches into each, and the advice changes no byte.
        unsafe { libc::madvise(start.wrapping_sub(lead).cast(), lead + bytes, libc::MADV_HUGEPAGE) };
    }
    start
}
