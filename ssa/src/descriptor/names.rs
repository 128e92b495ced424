//! The names of types, fields, methods and packages, encoded as `internal/abi.Name`.

use super::flags;
use crate::Package;
use crate::llvm::Val;
use crate::types::{Field, Name, TypeId};

const NAME_ALIGNMENT: u64 = 2;
/// A flag that means nothing. It keeps NUL out of a name, so that the linker can merge it as a string.
const NAME_FILLER: u8 = 1 << 7;

impl<'p> Package<'p> {
    pub(super) fn plain_name(&self, text: &str) -> Val<'p> {
        self.plain_constant(&encode_name(0, &[text.as_bytes()]), NAME_ALIGNMENT)
    }

    pub(super) fn field_name(&self, field: &Field) -> Val<'p> {
        let tagged = !field.tag.is_empty();
        let bits = flags(&[(field.name.package.is_none(), 1), (tagged, 2), (field.embedded, 8)]);
        let texts = [field.name.text.as_bytes(), &field.tag];
        self.plain_constant(&encode_name(bits, &texts[..1 + usize::from(tagged)]), NAME_ALIGNMENT)
    }

    pub(super) fn type_name(&self, ty: TypeId) -> Val<'p> {
        let unqualified = self.named_part(ty).and_then(|named| named.display.split_once('.'));
        let is_exported = unqualified.is_some_and(|(_, name)| name.starts_with(char::is_uppercase));
        self.plain_constant(&encode_name(is_exported.into(), &[self.types.display(ty).as_bytes()]), NAME_ALIGNMENT)
    }

    /// `reflect.StructOf` refuses to embed a type whose methods spell out their package, so `own_package` goes unsaid.
    pub(super) fn method_name(&self, name: &Name, own_package: Option<&str>) -> Val<'p> {
        let Some(package) = name.package.as_ref().filter(|package| Some(&*package.path) != own_package) else {
            return self
                .plain_constant(&encode_name(name.package.is_none().into(), &[name.text.as_bytes()]), NAME_ALIGNMENT);
        };
        // The package path follows the name in one piece, so its distance is known.
        let mut bytes = encode_name(4, &[name.text.as_bytes()]);
        bytes.extend((bytes.len() as u32 + 4).to_le_bytes());
        bytes.extend(encode_name(0, &[package.path.as_bytes()]));
        self.plain_constant(&bytes, NAME_ALIGNMENT)
    }
}

/// A byte of flags, then each text after its length as a varint.
fn encode_name(flags: u64, texts: &[&[u8]]) -> Vec<u8> {
    let mut bytes = vec![flags as u8 | NAME_FILLER];
    for text in texts {
        llgo_abi::pctab::write::push_varint(&mut bytes, text.len() as u32);
        bytes.extend(*text);
    }
    bytes
}
