//! The index through which `reflect` finds an unnamed type that the program already has.

use super::Type;
use crate::go::Pair;
use crate::{image, lock::Lock, stack::on_system_stack};
use alloc::vec::Vec;

/// Sorted on first use, which most programs never reach.
static SORTED: Lock<Option<&'static [i32]>> = Lock::new(None);

fn sort() -> &'static [i32] {
    // SAFETY: each entry is the distance to a descriptor.
    let follow = |entry: &'static i32| unsafe { &*(&raw const *entry).wrapping_byte_offset(*entry as isize).cast() };
    let mut types: Vec<&Type> = image::section!("typelinks", i32).iter().map(follow).collect();
    types.sort_unstable_by_key(|type_| type_.string());
    types.iter().map(|type_| type_.address().wrapping_sub(image::anchor()) as i32).collect::<Vec<_>>().leak()
}

/// The types' offsets from [`anchor`], in the order of their strings.
#[unsafe(export_name = "runtime.sortedTypeOffsets")]
extern "C" fn sorted_type_offsets() -> Pair<*const i32, usize> {
    let offsets = *SORTED.lock().get_or_insert_with(|| on_system_stack(sort));
    Pair(offsets.as_ptr(), offsets.len())
}

#[unsafe(export_name = "runtime.imageAnchor")]
extern "C" fn anchor() -> usize {
    image::anchor()
}
