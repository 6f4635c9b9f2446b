//! Running under `ulimit -v` or `ulimit -d`, which count memory that is reserved but never used.

/// What glibc reserves for each malloc arena but the first. By default every thread gets one.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
const ARENA_BYTES: u64 = 64 << 20;

/// A thread's stack, and as much again for its small buffers.
const THREAD_BYTES: u64 = 4 << 20;

/// The arenas may take one part in this many, and so may the spare capacity of lists.
const PARTS: u64 = 8;

/// The most bytes that the process may map, if that is limited.
#[cfg(unix)]
pub fn limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};

    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

/// The most bytes that the process may map, if that is limited.
#[cfg(not(unix))]
pub fn limit() -> Option<u64> {
    None
}

/// Keeps malloc's arenas to their part of the limit. Call it before any thread starts.
pub fn restrict_arenas() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(limit) = limit() {
        let arenas = i32::try_from(1 + limit / PARTS / ARENA_BYTES).unwrap_or(i32::MAX);
        // SAFETY: this only sets a number in the allocator, which no other thread uses yet.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas) };
    }
}

/// How many workers fit in half the limit beside the main thread, if there is a limit.
pub fn most_threads() -> Option<usize> {
    let threads = limit()? / 2 / (THREAD_BYTES + product_bytes());
    Some(usize::try_from(threads).unwrap_or(usize::MAX).saturating_sub(1).max(1))
}

/// The bytes that a run can plan for, once `mapped` are taken by the program, its stacks and its arenas.
pub fn room(mapped: u64) -> Option<u64> {
    let limit = limit()?;
    let threads = 1 + rayon::current_num_threads() as u64;
    // A method without matrix products can run where not even one thread's buffer would fit.
    let products = (threads * product_bytes()).min(limit / 2);
    let unmapped = limit.saturating_sub(mapped + products);
    Some(unmapped - unmapped / PARTS)
}

/// What faer reserves in a thread at its first matrix product: twice the last-level cache of all cores.
fn product_bytes() -> u64 {
    let cores = sysinfo::System::physical_core_count().unwrap_or(1) as u64;
    2 * cores * cache_per_processor().unwrap_or(2 << 20)
}

fn cache_per_processor() -> Option<u64> {
    let read = |name| std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index3/{name}")).ok();
    let kibibytes: u64 = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
    let sharers: u32 =
        read("shared_cpu_map")?.chars().filter_map(|digit| digit.to_digit(16)).map(u32::count_ones).sum();
    (kibibytes << 10).checked_div(sharers.into())
}
