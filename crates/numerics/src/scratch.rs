//! Storage that hot loops reuse.

/// The first `length` entries of a scratch vector, whatever they hold.
#[inline(always)]
pub fn grown<T: Copy + Default>(scratch: &mut Vec<T>, length: usize) -> &mut [T] {
    if scratch.len() < length {
        scratch.resize(length, T::default());
    }
    &mut scratch[..length]
}
