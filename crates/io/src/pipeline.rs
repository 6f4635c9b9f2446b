//! Runs the three steps of a pass over a file side by side.

use rayon::prelude::*;

use crate::Result;

/// An item and its results take a few megabytes, which should be a small part of the memory.
const MEMORY_PER_ITEM: u64 = 64 << 20;

/// Takes `items` in turn, does `work` on them in parallel, and gives the results to `consume` in
/// order on the calling thread. A few items for each thread are in memory at a time.
pub(crate) fn run<T: Send, U: Send>(
    memory: Option<u64>,
    items: &mut (dyn Iterator<Item = Result<T>> + Send),
    work: &(dyn Fn(T) -> Result<U> + Sync),
    consume: &mut dyn FnMut(U) -> Result<()>,
) -> Result<()> {
    let affordable = memory.unwrap_or(u64::MAX) / MEMORY_PER_ITEM;
    let round = (4 * rayon::current_num_threads()).min(affordable.clamp(2, 64) as usize);
    let mut taken: Vec<T> = items.take(round).collect::<Result<_>>()?;
    let mut worked: Vec<Result<U>> = Vec::new();
    while !(taken.is_empty() && worked.is_empty()) {
        let (to_work, to_consume) = (std::mem::take(&mut taken), std::mem::take(&mut worked));
        let mut next = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = items.take(round).collect());
            scope.spawn(|_| worked = to_work.into_par_iter().with_max_len(1).map(work).collect());
            to_consume.into_iter().try_for_each(|result| consume(result?))
        })?;
        taken = next?;
    }
    Ok(())
}
