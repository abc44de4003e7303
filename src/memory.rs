//! Whether so many bytes of main memory can be had.
//!
//! A failed allocation aborts the process, and a container kills it. So work whose size comes from its input asks first.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::path::Path;

use crate::pages::ask_for_huge_pages;
pub(crate) use crate::pages::zeroed;

/// Kept free for what no estimate counts: buffers, threads and the allocator's own slack. Less than this is never refused.
pub(crate) const RESERVE_BYTES: u64 = 32 << 20;

/// Some work needs more main memory than the process can have. It displays as a phrase that follows the work's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("needs {needed} bytes of main memory, and {free} bytes are free")]
pub struct Shortage {
    /// The bytes that the work needs.
    pub needed: u64,
    /// The bytes that it could have.
    pub free: u64,
}

/// Checks that the process can take `needed` bytes more than it holds now.
///
/// It counts free memory and swap and, on Linux, the limits of control groups and of `ulimit -v` and `-d`.
///
/// ```
/// assert!(gigacube::memory::check(1 << 20).is_ok());
/// assert!(gigacube::memory::check(1 << 60).is_err());
/// ```
///
/// # Errors
/// If it cannot.
pub fn check(needed: u64) -> Result<(), Shortage> {
    if needed < RESERVE_BYTES {
        return Ok(());
    }
    let root = Path::new("/");
    if room_in_process(root).is_some() {
        // A thread reserves address space when it first allocates, which must not be after the room is measured.
        rayon::broadcast(|_| drop(std::hint::black_box(Box::new(0_u8))));
    }
    let rooms = room_in_machine().into_iter().chain(room_in_groups(root)).chain(room_in_process(root));
    let free = rooms.min().unwrap_or(isize::MAX as u64).saturating_sub(RESERVE_BYTES);
    if needed <= free { Ok(()) } else { Err(Shortage { needed, free }) }
}

/// The system's allocator, which asks for huge pages for large blocks. As a program's `#[global_allocator]`, it speeds up
/// loading on Linux.
#[derive(Clone, Copy, Debug)]
pub struct HugePages;

// SAFETY: every call goes to the system's allocator as it came, and its answer comes back.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises, and the size just asked for.
        unsafe { ask_for_huge_pages(System.alloc(layout), layout.size()) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { ask_for_huge_pages(System.alloc_zeroed(layout), layout.size()) }
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        unsafe { ask_for_huge_pages(System.realloc(start, layout, bytes), bytes) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises.
        unsafe { System.dealloc(start, layout) }
    }
}

/// Checks memory that is taken in many steps, of which each may be too small to be refused.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    /// The bytes taken since the last check.
    unchecked: Cell<u64>,
}

impl Tally {
    /// As [`check`], with room for the small steps that come before the next one.
    pub fn take(&self, bytes: u64) -> Result<(), Shortage> {
        self.unchecked.set(self.unchecked.get().saturating_add(bytes));
        if self.unchecked.get() < RESERVE_BYTES { Ok(()) } else { check(self.unchecked.take()) }
    }
}

fn room_in_machine() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.available_memory() + system.free_swap()).filter(|&bytes| bytes > 0)
}

/// The number after `key` on a line of a file. There is none for `max` or `unlimited`, or if the system has no such file.
fn number_in(file: &Path, key: &str) -> Option<u64> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok())
}

/// The least room in the process's control group and those above it. Cached files give way, so they take none.
fn room_in_groups(root: &Path) -> Option<u64> {
    let memberships = std::fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let room_under = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit, taken) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max", "anon "),
            "memory" => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let room = |group: &Path| {
            let folder = root.join(mount).join(group);
            let taken = number_in(&folder.join("memory.stat"), taken).unwrap_or(0);
            Some(number_in(&folder.join(limit), "")?.saturating_sub(taken))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(room).min()
    };
    memberships.lines().filter_map(room_under).min()
}

/// The least room under the process's own limits.
fn room_in_process(root: &Path) -> Option<u64> {
    let room = |(limit, taken): (&str, &str)| {
        let limit = number_in(&root.join("proc/self/limits"), limit)?;
        let taken_kib = number_in(&root.join("proc/self/status"), taken)?;
        Some(limit.saturating_sub(taken_kib << 10))
    };
    [("Max address space", "VmSize:"), ("Max data size", "VmData:")].into_iter().filter_map(room).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn system(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        root
    }

    #[test]
    fn the_tightest_group_above_the_process_decides() {
        let unified = system(&[
            ("proc/self/cgroup", "0::/jobs/7/step\n"),
            ("sys/fs/cgroup/jobs/7/step/memory.max", "max\n"),
            ("sys/fs/cgroup/jobs/7/memory.max", "5000\n"),
            ("sys/fs/cgroup/jobs/7/memory.stat", "anon_thp 7\nanon 1000\nfile 3900\n"),
            ("sys/fs/cgroup/jobs/memory.max", "9000\n"),
        ]);
        assert_eq!(room_in_groups(unified.path()), Some(4000));
        // A container sees its own group at the mount, under the name that the host has for it.
        let container = system(&[
            ("proc/self/cgroup", "5:cpu:/\n4:memory:/docker/1f\n0::/\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "800\n"),
            ("sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 300\n"),
        ]);
        assert_eq!(room_in_groups(container.path()), Some(500));
        assert_eq!(room_in_groups(system(&[]).path()), None);
    }

    #[test]
    fn the_soft_limit_counts_less_what_is_taken() {
        let limited = system(&[
            ("proc/self/limits", "Max data size  unlimited  unlimited  bytes\nMax address space  8192  9999  bytes\n"),
            ("proc/self/status", "VmSize:\t  3 kB\nVmData:\t  1 kB\n"),
        ]);
        assert_eq!(room_in_process(limited.path()), Some(5120));
    }
}
