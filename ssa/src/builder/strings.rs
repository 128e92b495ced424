//! Strings. A result that does not escape is offered a buffer in the frame.

use super::{Builder, Storage};
use crate::Expr;
use crate::llvm::Val;
use crate::types::{TypeId, WORD};
use llgo_abi::{RuntimeFn, STRING_BUFFER_BYTES};

impl<'p> Builder<'_, 'p> {
    fn string_buffer(&self, storage: Storage) -> Val<'p> {
        match storage {
            Storage::Heap => self.llvm.null(),
            Storage::Stack => self.frame_slot(STRING_BUFFER_BYTES as u64, WORD),
        }
    }

    /// Joins two or more strings with one allocation. The result may be one of them.
    pub fn concat(&self, strings: &[Expr<'p>], storage: Storage) -> Expr<'p> {
        let buffer = self.string_buffer(storage);
        let parts = if let [x, y] = strings {
            self.runtime_pair(RuntimeFn::Concat2, &[&[buffer], &x.parts[..], &y.parts[..]].concat())
        } else {
            let count = strings.len() as u64;
            let array = self.alloca(self.types.array(TypeId::STRING, count));
            strings.iter().enumerate().for_each(|(index, string)| self.store(self.field_addr(array, index), string));
            self.runtime_pair(RuntimeFn::Concat, &[buffer, array.address, self.word(count)])
        };
        Expr::new(strings[0].ty, parts)
    }

    /// A byte slice as a string or the reverse, without a copy. Nothing may write to the bytes meanwhile.
    pub fn view_bytes(&self, ty: TypeId, x: &Expr<'p>) -> Expr<'p> {
        let [data, length] = x.data_and_len();
        Expr::new(ty, [data, length, length].into_iter().take(if self.types.is_string(ty) { 2 } else { 3 }))
    }

    pub(super) fn convert_string(&self, ty: TypeId, x: &Expr<'p>, storage: Storage) -> Expr<'p> {
        let types = self.types;
        if types.is_string(ty) && types.is_string(x.ty) {
            return x.retyped(ty);
        }
        let buffer = self.string_buffer(storage);
        if types.integer(x.ty).is_some() {
            return Expr::new(ty, self.runtime_pair(RuntimeFn::RuneToString, &[buffer, self.widen(x)]));
        }
        let [data, length] = x.data_and_len();
        let of_bytes = types.size_of(types.elem(if types.is_string(ty) { x.ty } else { ty })) == 1;
        match (types.is_string(ty), of_bytes) {
            (true, true) => Expr::new(ty, [self.runtime(RuntimeFn::BytesToString, &[buffer, data, length]), length]),
            (true, false) => Expr::new(ty, self.runtime_pair(RuntimeFn::RunesToString, &[buffer, data, length])),
            (false, true) if length.is_constant() => {
                // As under gc, the bytes of a constant get an array of just their size.
                let copy = self.make_slice(ty, &Self::int(length), &Self::int(length), storage);
                self.copy_elements(TypeId::UINT8, copy.parts[0], data, length);
                copy
            }
            (false, true) => {
                let [copy, capacity] = self.runtime_pair(RuntimeFn::StringToBytes, &[buffer, data, length]);
                Expr::new(ty, [copy, length, capacity])
            }
            (false, false) => {
                let [runes, count] = self.runtime_pair(RuntimeFn::StringToRunes, &[data, length]);
                Expr::new(ty, [runes, count, count])
            }
        }
    }

    /// One step of a range over a string, whose position is kept at `cursor`.
    pub(super) fn next_rune(&self, string: &Expr<'p>, cursor: Val<'p>) -> [Expr<'p>; 3] {
        let [data, length] = string.split();
        let index = self.ir.load(self.llvm.int(64), cursor);
        let more = self.ir.below(index, length);
        let decode = || {
            let byte = self.widen(&self.borrow(self.element(data, TypeId::UINT8, index)));
            let ascii = || [byte, self.ir.add_exact(index, self.word(1))];
            let other = || self.runtime_pair(RuntimeFn::DecodeRune, &[data, length, index]);
            let [rune, next] = self.choose(self.ir.below(byte, self.word(0x80)), Some(true), ascii, other);
            self.ir.store(cursor, next);
            [rune]
        };
        let [rune] = self.choose(more, None, decode, || [self.word(0)]);
        [Self::bool(more), Self::int(index), Expr::new(TypeId::INT32, [self.ir.resize(rune, 32, false)])]
    }
}
