//! Making, slicing, growing and copying slices.

use super::checks::Bound;
use super::{Builder, Storage};
use crate::llvm::Val;
use crate::types::TypeId;
use crate::{Expr, Place};
use llgo_abi::{Bounds, Fault, RuntimeFn};

/// The most that `make` with a constant size puts in a frame; gc's limit.
const MAX_STACK_ARRAY_BYTES: u64 = 64 << 10;
/// The frame's room for a `make` whose size is not constant. It is zeroed whole, so it stays small.
const VARIABLE_STACK_ARRAY_BYTES: u64 = 64;
/// The frame's room for the first array of a slice that starts empty; gc's.
const FIRST_ARRAY_BYTES: u64 = 32;
/// No allocation is larger than the address space.
const MAX_ALLOCATION_BYTES: u64 = 1 << 48;

impl<'p> Builder<'_, 'p> {
    pub fn make_slice(&self, ty: TypeId, length: &Expr<'p>, capacity: &Expr<'p>, storage: Storage) -> Expr<'p> {
        let (element, length, capacity) = (self.types.elem(ty), self.widen(length), self.widen(capacity));
        let size = self.types.size_of(element).max(1);
        let from_runtime =
            || [self.runtime(RuntimeFn::MakeSlice, &[self.package.allocation_layout(element), length, capacity])];
        let room = match capacity.as_int() {
            Some(known) if known <= MAX_STACK_ARRAY_BYTES / size => Some(known),
            None if storage == Storage::Stack && size <= VARIABLE_STACK_ARRAY_BYTES => {
                Some(VARIABLE_STACK_ARRAY_BYTES / size)
            }
            _ => None,
        };
        let [data] = match room {
            Some(room) => {
                let fits = self.ir.and(self.ir.at_most(length, capacity), self.ir.at_most(capacity, self.word(room)));
                self.choose(fits, None, || [self.alloc(self.types.array(element, room), storage).address], from_runtime)
            }
            None => from_runtime(),
        };
        // The runtime has refused any other length, which LLVM cannot know.
        self.assume_length(length);
        Expr::new(ty, [data, length, capacity])
    }

    fn assume_length(&self, length: Val<'p>) {
        if !length.is_constant() {
            self.assume(self.ir.less(self.word(u64::MAX), length));
        }
    }

    fn assume(&self, condition: Val<'p>) {
        let assume = self.llvm.intrinsic(&self.package.module, "llvm.assume", &[]);
        self.ir.call(assume.value_type(), assume, &[condition]);
    }

    /// `x[low:high:max]` of a string or slice, as type `ty`.
    pub fn slice(&self, ty: TypeId, x: &Expr<'p>, bounds: [Option<&Expr<'p>>; 3]) -> Expr<'p> {
        let [data, length] = x.data_and_len();
        self.slice_parts(ty, data, length, x.parts.get(2).copied(), bounds)
    }

    /// `array[low:high:max]`, as type `ty`.
    pub fn slice_array(&self, ty: TypeId, array: Place<'p>, bounds: [Option<&Expr<'p>>; 3]) -> Expr<'p> {
        self.slice_parts(ty, array.address, self.word(self.types.member_count(array.ty)), None, bounds)
    }

    fn slice_parts(
        &self,
        ty: TypeId,
        data: Val<'p>,
        length: Val<'p>,
        capacity: Option<Val<'p>>,
        bounds: [Option<&Expr<'p>>; 3],
    ) -> Expr<'p> {
        let [low, high, max] = bounds.map(|bound| bound.map(|bound| self.bound(bound)));
        let or = |bound: Option<Bound<'p>>, value| bound.unwrap_or(Bound { value, signed: true });
        let limit = capacity.unwrap_or(length);
        let by_capacity = capacity.is_some();
        let low = or(low, self.word(0));
        match (high, max) {
            (_, Some(max)) => {
                self.check_bound(if by_capacity { Bounds::Slice3Capacity } else { Bounds::Slice3Length }, max, limit);
                self.check_bound(Bounds::Slice3HighOrder, or(high, length), max.value);
            }
            (Some(high), None) => {
                // A bound that is known to be within the length then needs no check.
                if limit != length && !high.value.is_zero() {
                    self.assume(self.ir.at_most(length, limit));
                }
                self.check_bound(if by_capacity { Bounds::SliceCapacity } else { Bounds::SliceLength }, high, limit);
            }
            (None, None) => {}
        }
        let high = or(high, length).value;
        self.check_bound(if max.is_some() { Bounds::Slice3LowOrder } else { Bounds::SliceOrder }, low, high);

        let from_low = |end| if low.value.is_zero() { end } else { self.ir.sub_exact(end, low.value) };
        let mut slice = Expr::new(ty, [self.element(data, self.types.elem(ty), low.value).address, from_low(high)]);
        if !self.types.is_string(ty) {
            slice.parts.push(from_low(or(max, limit).value));
        }
        slice
    }

    /// `slice` with `added` more elements, which the caller writes, and the address of the first of them.
    fn extend(&self, slice: &Expr<'p>, added: Val<'p>) -> (Expr<'p>, Val<'p>) {
        let (element, [data, length, capacity]) = (self.types.elem(slice.ty), slice.split());
        let new_length = self.ir.add_exact(length, added);
        let grow = || {
            let layout = self.package.allocation_layout(element);
            self.runtime_pair(RuntimeFn::GrowSlice, &[data, new_length, capacity, added, layout])
        };
        let [data, capacity] =
            self.choose(self.ir.at_most(new_length, capacity), Some(true), || [data, capacity], grow);
        (Expr::new(slice.ty, [data, new_length, capacity]), self.element(data, element, length).address)
    }

    /// `append(slice, more...)`, where `more` is a slice or a string.
    pub(super) fn append(&self, slice: &Expr<'p>, more: &Expr<'p>) -> Expr<'p> {
        let [source, count] = more.data_and_len();
        let (longer, end) = self.extend(slice, count);
        self.copy_elements(self.types.elem(slice.ty), end, source, count);
        longer
    }

    /// Like [`Self::append_values`], but an empty slice gets an array in the frame unless that `is_taken`.
    pub fn append_first(&self, slice: &Expr<'p>, is_taken: Place<'p>, values: &[Expr<'p>]) -> Expr<'p> {
        let (element, [data, length, capacity]) = (self.types.elem(slice.ty), slice.split());
        let room = FIRST_ARRAY_BYTES.checked_div(self.types.size_of(element)).unwrap_or(0);
        if room < values.len() as u64 {
            return self.append_values(slice, values);
        }
        let take = || {
            self.store(is_taken, &self.package.program.bool_val(true));
            [self.alloc(self.types.array(element, room), Storage::Stack).address, self.word(room)]
        };
        let may_take = self.and_then(self.ir.is_zero(capacity), || self.ir.not(self.load(is_taken).scalar()));
        let [data, capacity] = self.choose(may_take, None, take, || [data, capacity]);
        self.append_values(&Expr::new(slice.ty, [data, length, capacity]), values)
    }

    /// `append(slice, values[0], values[1], ...)`.
    pub fn append_values(&self, slice: &Expr<'p>, values: &[Expr<'p>]) -> Expr<'p> {
        let (longer, end) = self.extend(slice, self.word(values.len() as u64));
        for (index, value) in (0..).zip(values) {
            self.store(self.element(end, self.types.elem(slice.ty), self.word(index)), value);
        }
        longer
    }

    /// Stores what an `append` made of `old`, which `place` still holds.
    pub fn store_appended(&self, place: Place<'p>, longer: &Expr<'p>, old: &Expr<'p>) {
        let whole = || {
            self.store(place, longer);
            []
        };
        let length = || {
            self.store_scalar(place, 1, longer.parts[1]);
            []
        };
        self.choose(self.ir.eq(longer.parts[2], old.parts[2]), Some(true), length, whole);
    }

    /// `append(slice, make([]T, count)...)`, without the second slice.
    pub fn append_zeros(&self, slice: &Expr<'p>, count: &Expr<'p>) -> Expr<'p> {
        let (element, count) = (self.types.elem(slice.ty), self.widen(count));
        let fail_as_make = || {
            self.runtime(RuntimeFn::MakeSlice, &[self.package.allocation_layout(element), count, count]);
            []
        };
        self.choose(self.ir.at_most(count, self.word(self.max_length(element))), Some(true), || [], fail_as_make);
        let (longer, end) = self.extend(slice, count);
        self.clear_elements(element, end, count);
        longer
    }

    fn max_length(&self, element: TypeId) -> u64 {
        MAX_ALLOCATION_BYTES.checked_div(self.types.size_of(element)).unwrap_or(i64::MAX as u64)
    }

    pub(super) fn copy(&self, to: &Expr<'p>, from: &Expr<'p>) -> Expr<'p> {
        let ([to_data, room], [from_data, length]) = (to.data_and_len(), from.data_and_len());
        let count = self.ir.select(self.ir.below(length, room), length, room);
        self.copy_elements(self.types.elem(to.ty), to_data, from_data, count);
        Self::int(count)
    }

    /// `unsafe.Slice` or `unsafe.String`, according to `ty`.
    pub(super) fn unsafe_slice(&self, ty: TypeId, pointer: &Expr<'p>, length: &Expr<'p>) -> Expr<'p> {
        let (data, length, ir) = (pointer.scalar(), self.widen(length), &self.ir);
        let (too_long, nil) = match self.types.is_string(ty) {
            true => (Fault::UnsafeStringLength, Fault::UnsafeStringNil),
            false => (Fault::UnsafeSliceLength, Fault::UnsafeSliceNil),
        };
        let size = self.types.size_of(self.types.elem(ty));
        let most = (u64::MAX / size.max(1)).min(i64::MAX as u64);
        self.check_fault(ir.at_most(length, self.word(most)), too_long);
        self.check_fault(ir.or(ir.is_nonzero(data), ir.is_zero(length)), nil);
        let room = ir.sub(self.word(0), ir.address_of(data));
        self.check_fault(ir.at_most(ir.mul_exact(length, self.word(size)), room), too_long);
        self.view_bytes(ty, &Expr::new(ty, [data, length]))
    }
}
