//! Itabs. Each package writes those that it needs, and the linker merges them.

use crate::types::{TypeId, WORD};
use crate::{Expr, Package};

pub const ITAB_TYPE_OFFSET: u64 = 8;
pub const ITAB_METHODS_OFFSET: u64 = 24;

impl<'p> Package<'p> {
    /// The first word of an interface of type `interface` that holds a `concrete`.
    pub fn type_word(&self, interface: TypeId, concrete: TypeId) -> Expr<'p> {
        let wanted = self.types.interface_methods(interface);
        let word = if wanted.is_empty() {
            self.descriptor(concrete)
        } else {
            let symbol = format!("itab:{},{}", self.types.symbol(concrete), self.types.symbol(interface));
            let mut listed = Vec::new();
            let itab = self.shared_constant(&symbol, |data| {
                data.address(self.descriptor(interface)).address(self.descriptor(concrete));
                data.int(self.type_hash(concrete), 4).skip_to(ITAB_METHODS_OFFSET);
                let methods = self.methods(concrete);
                let mut candidates = methods.iter();
                for method in wanted {
                    let found = candidates.find(|candidate| candidate.name == method.name);
                    let found = found.unwrap_or_else(|| panic!("{symbol}: no method {}", method.name.text));
                    data.address(found.interface_function.value);
                    listed.push(found.clone());
                }
            });
            self.note_method_table(itab, ITAB_METHODS_OFFSET, WORD, &listed);
            itab
        };
        Expr::new(TypeId::UNSAFE_POINTER, [word])
    }
}
