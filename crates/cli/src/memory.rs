//! How much memory a run may take.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::address_space;

/// The memory that this process can still get.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    /// How much there is.
    pub bytes: u64,
    /// What sets the limit, as the words before the amount in a message.
    pub source: &'static str,
}

/// The least of what the machine, the process's control group and `ulimit` leave; `None` if unknown.
pub fn room() -> Option<Room> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(pid.as_slice()), false, wanted);
    let process = pid.and_then(|pid| system.process(pid));

    let on_machine = Some(system.available_memory() + system.free_swap()).filter(|&bytes| bytes > 0);
    // The process's limits are the least over its group and that group's ancestors. A container may
    // hide the group's path, and show the group as the root.
    let group = process.and_then(Process::cgroup_limits).or_else(|| system.cgroup_limits());
    // A group's count of used memory includes file cache, which gives way; its own pages do not.
    let in_group = group.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let unmapped = address_space::room(process.map_or(0, Process::virtual_memory));
    let limits = [(on_machine, "the machine has"), (in_group, "the job or container has"), (unmapped, "ulimit leaves")];
    limits.into_iter().filter_map(|(bytes, source)| Some(Room { bytes: bytes?, source })).min_by_key(|room| room.bytes)
}

/// The bytes of [`room`].
pub fn available() -> Option<u64> {
    room().map(|room| room.bytes)
}
