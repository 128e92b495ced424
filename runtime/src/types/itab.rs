//! Itabs made at run time, for assertions and conversions to interface types.
//!
//! One open-addressed table remembers every pair of types that was asked about, failures too.
//! Readers take no lock: a slot is written once, and a table that has been outgrown is never freed.

use super::{InterfaceMethod, Method, Name, Type, offsets};
use crate::go::{Any, GoString, export_as};
use crate::{lock::RawLock, stack::on_system_stack};
use alloc::{boxed::Box, vec::Vec};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::*};

/// `internal/abi.ITab`.
#[repr(C)]
pub struct Itab {
    interface: &'static Type,
    pub type_: &'static Type,
    hash: u32,
    /// The others follow. Zero when the type does not implement the interface.
    first_method: usize,
}

/// Its length is a power of two, and at least half of it is empty.
struct Table(&'static [AtomicPtr<Itab>]);

/// Holds what a typical server asks for without growing.
const FIRST_TABLE_LEN: usize = 1024;

static FIRST_SLOTS: [AtomicPtr<Itab>; FIRST_TABLE_LEN] = [const { AtomicPtr::new(null_mut()) }; _];
static FIRST_TABLE: Table = Table(&FIRST_SLOTS);
static TABLE: AtomicPtr<Table> = AtomicPtr::new((&raw const FIRST_TABLE).cast_mut());
static WRITER: RawLock = RawLock::new();
static USED: AtomicUsize = AtomicUsize::new(0);

impl Table {
    #[inline]
    fn current() -> &'static Self {
        // SAFETY: tables are static or leaked.
        unsafe { &*TABLE.load(Acquire) }
    }

    /// The pair's itab, or the empty slot where it belongs.
    #[inline]
    fn probe(&self, interface: &Type, type_: &Type) -> Result<&'static Itab, &AtomicPtr<Itab>> {
        // 2^64 divided by the golden ratio spreads addresses that differ in few bits.
        let mut index = (interface.address() * 5 + type_.address()).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        loop {
            // SAFETY: the length is a power of two, and a slot holds null or a leaked itab.
            let slot = unsafe { self.0.get_unchecked(index & (self.0.len() - 1)) };
            match unsafe { slot.load(Acquire).as_ref() } {
                None => return Err(slot),
                Some(itab) if itab.interface == interface && itab.type_ == type_ => return Ok(itab),
                Some(_) => index += 1,
            }
        }
    }

    fn doubled(&self) -> Self {
        let larger = Self((0..self.0.len() * 2).map(|_| AtomicPtr::default()).collect::<Vec<_>>().leak());
        for itab in self.0.iter().map(|slot| slot.load(Relaxed)) {
            // SAFETY: a slot holds null or a leaked itab.
            if let Some(Err(slot)) = unsafe { itab.as_ref() }.map(|itab| larger.probe(itab.interface, itab.type_)) {
                slot.store(itab, Relaxed);
            }
        }
        larger
    }
}

fn method_name(owner: &Type, offset: i32) -> Name {
    Name::from_offset(owner, offset).expect("every method has a name")
}

fn find_method(type_: &Type, interface: &Type, wanted: &InterfaceMethod) -> Option<&'static Method> {
    let package = |owner: &Type, name: Name| name.package_path().unwrap_or_else(|| owner.package_path());
    let wanted_name = method_name(interface, wanted.name);
    let wanted_signature = offsets::resolve(interface.address(), wanted.signature);
    type_.methods().iter().find(|method| {
        let name = method_name(type_, method.name);
        name.text() == wanted_name.text()
            && offsets::resolve(type_.address(), method.signature) == wanted_signature
            && (name.is_exported() || package(type_, name) == package(interface, wanted_name))
    })
}

fn build(interface: &'static Type, type_: &'static Type) -> *mut Itab {
    let code =
        |wanted| Some(offsets::resolve_code(type_.address(), find_method(type_, interface, wanted)?.interface_code));
    let mut words = alloc::vec![interface.address(), type_.address(), type_.hash as usize];
    match interface.interface_methods().iter().map(code).collect::<Option<Vec<_>>>() {
        // An interface without methods still needs a first word that says "implemented".
        Some(methods) if methods.is_empty() => words.push(usize::MAX),
        Some(methods) => words.extend(methods),
        None => words.push(0),
    }
    Box::leak(words.into_boxed_slice()).as_mut_ptr().cast()
}

#[cold]
#[inline(never)]
fn add(interface: &'static Type, type_: &'static Type) -> Option<&'static Itab> {
    on_system_stack(|| {
        WRITER.lock();
        let table = Table::current();
        if let Err(slot) = table.probe(interface, type_) {
            slot.store(build(interface, type_), Release);
            if (USED.fetch_add(1, Relaxed) + 1) * 2 >= table.0.len() {
                TABLE.store(Box::into_raw(Box::new(table.doubled())), Release);
            }
        }
        WRITER.unlock();
    });
    find(interface, Some(type_))
}

/// Nothing if the type is nil or lacks a method.
#[unsafe(export_name = "runtime.findItab")]
pub extern "C" fn find(interface: &'static Type, type_: Option<&'static Type>) -> Option<&'static Itab> {
    let type_ = type_?;
    match Table::current().probe(interface, type_) {
        Ok(itab) => (itab.first_method != 0).then_some(itab),
        Err(_) => add(interface, type_),
    }
}

/// The name of the first method of an interface that a type lacks.
#[unsafe(export_name = "runtime.missingMethod")]
extern "C" fn missing_method(interface: &Type, type_: &Type) -> GoString {
    on_system_stack(|| {
        let missing =
            interface.interface_methods().iter().find(|wanted| find_method(type_, interface, wanted).is_none());
        missing.map_or(GoString::EMPTY, |method| method_name(interface, method.name).text().into())
    })
}

unsafe extern "C" {
    #[link_name = "runtime.panicAssertion"]
    safe fn panic_assertion(dynamic: Option<&Type>, wanted: &Type, operand: Option<&Type>) -> !;
}

export_as!(["reflect.ifaceE2I", "internal/reflectlite.ifaceE2I"] fn(interface: &'static Type, value: Any, to: *mut [usize; 2]) {
    let itab = find(interface, value.type_).unwrap_or_else(|| panic_assertion(value.type_, interface, None));
    // SAFETY: `to` is a variable of the interface type.
    unsafe { to.write([&raw const *itab as usize, value.data as usize]) };
});
