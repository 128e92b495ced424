//! The 32-bit references from a descriptor to names, other types and code.
//!
//! In a descriptor from the compiler they are distances from that descriptor. In one that `reflect`
//! made, which lies on the heap, they are ids that count down from -2.

use super::{Kind, Type};
use crate::go::export_as;
use crate::{fatal::fatal, heap, lock::Lock, stack::on_system_stack};
use alloc::{collections::BTreeMap, vec, vec::Vec};

/// Stands for something that the linker left out because nothing could reach it.
const UNREACHABLE: i32 = -1;
const FIRST_ID: i32 = -2;
/// Each block is one root of the collector, so few programs have more than one.
const BLOCK_LEN: usize = 1024;

struct Registry {
    ids: BTreeMap<usize, i32>,
    /// The addresses in order of id. Being here keeps them alive.
    blocks: Vec<&'static mut [usize]>,
}

static REGISTRY: Lock<Registry> = Lock::new(Registry { ids: BTreeMap::new(), blocks: Vec::new() });

/// The address that `offset` stands for in the descriptor or name at `base`, or zero for none.
#[inline]
pub fn resolve(base: usize, offset: i32) -> usize {
    match offset {
        0 | UNREACHABLE => 0,
        _ if !heap::contains(base) => base.wrapping_add_signed(offset as isize),
        id => registered(id),
    }
}

/// Like [`resolve`], for a name. `reflect` resolves the method names of `T` against `*T` too, so the compiler makes their distances odd.
#[inline]
pub fn resolve_name(owner: &Type, offset: i32) -> usize {
    if offset & 1 == 0 || heap::contains(owner.address()) {
        return resolve(owner.address(), offset);
    }
    resolve(if owner.kind() == Kind::Pointer { owner.element() } else { owner }.address(), offset - 1)
}

#[cold]
fn registered(id: i32) -> usize {
    let index = FIRST_ID.wrapping_sub(id) as usize;
    let address = REGISTRY.lock().blocks.get(index / BLOCK_LEN).map_or(0, |block| block[index % BLOCK_LEN]);
    if address == 0 { fatal("runtime: unknown offset in a type made by reflect") } else { address }
}

/// Like [`resolve`], for a method's code.
pub fn resolve_code(base: usize, offset: i32) -> usize {
    extern "C" fn unreachable_method() -> ! {
        fatal("unreachable method called. linker bug?")
    }
    match resolve(base, offset) {
        0 => unreachable_method as *const () as usize,
        code => code,
    }
}

#[unsafe(export_name = "reflect.addReflectOff")]
extern "C" fn register(address: usize) -> i32 {
    on_system_stack(|| {
        let Registry { ids, blocks } = &mut *REGISTRY.lock();
        let index = ids.len();
        *ids.entry(address).or_insert_with(|| {
            if index.is_multiple_of(BLOCK_LEN) {
                let block = vec![0; BLOCK_LEN].leak();
                heap::add_root(block.as_ptr().cast(), size_of_val(block));
                blocks.push(block);
            }
            blocks[index / BLOCK_LEN][index % BLOCK_LEN] = address;
            FIRST_ID - index as i32
        })
    })
}

export_as!(["reflect.resolveNameOff", "internal/reflectlite.resolveNameOff"] fn(owner: &Type, offset: i32) -> usize {
    resolve_name(owner, offset)
});

export_as!(["reflect.resolveTypeOff", "internal/reflectlite.resolveTypeOff"] fn(base: usize, offset: i32) -> usize {
    resolve(base, offset)
});

export_as!(["reflect.resolveTextOff"] fn(base: usize, offset: i32) -> usize { resolve_code(base, offset) });
