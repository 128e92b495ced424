//! Values, and the places that hold them.

use crate::llvm::Val;
use crate::types::TypeId;
use smallvec::SmallVec;

/// A Go value. Later stores do not change it.
#[derive(Clone, Debug)]
pub struct Expr<'p> {
    pub ty: TypeId,
    /// Its scalars. A value in memory has instead the address of a copy that nothing writes to,
    /// or nothing at all if it is the zero value.
    pub(crate) parts: SmallVec<[Val<'p>; 3]>,
}

impl<'p> Expr<'p> {
    pub(crate) fn new(ty: TypeId, parts: impl IntoIterator<Item = Val<'p>>) -> Self {
        Self { ty, parts: parts.into_iter().collect() }
    }

    /// The same bits as another type with the same layout.
    pub fn retyped(&self, ty: TypeId) -> Self {
        Self { ty, parts: self.parts.clone() }
    }

    pub(crate) fn scalar(&self) -> Val<'p> {
        let [only] = self.split();
        only
    }

    pub(crate) fn split<const N: usize>(&self) -> [Val<'p>; N] {
        self.parts[..].try_into().expect("the operand has the wrong type")
    }

    /// The first two words of a string or slice.
    pub(crate) fn data_and_len(&self) -> [Val<'p>; 2] {
        [self.parts[0], self.parts[1]]
    }
}

/// Memory that holds a value of type `ty`. Its address is never nil.
#[derive(Clone, Copy, Debug)]
pub struct Place<'p> {
    pub ty: TypeId,
    pub(crate) address: Val<'p>,
    /// It lies in an element of a slice or a long array, so its integers are no slice's length.
    pub(crate) in_element: bool,
}

impl<'p> Place<'p> {
    pub(crate) fn new(ty: TypeId, address: Val<'p>) -> Self {
        Self { ty, address, in_element: false }
    }

    /// The address as a value of the pointer type `ty`.
    pub fn pointer(self, ty: TypeId) -> Expr<'p> {
        Expr::new(ty, [self.address])
    }
}
