//! Types as text: for people, as reflect prints them, and for the linker, without ambiguity.

use super::{ChanDir, Name, Signature, TypeId, TypeKind, Types};
use std::sync::Arc;

/// Longer symbols end in a hash, so that nesting cannot make them grow exponentially.
const MAX_SYMBOL_BYTES: usize = 200;

impl Types {
    /// What `reflect.Type.String` returns.
    pub fn display(&self, ty: TypeId) -> String {
        Printer { types: self, unique: false }.print(ty)
    }

    /// A name that no other type of any package has.
    pub fn symbol(&self, ty: TypeId) -> &Arc<str> {
        self.entry(ty).symbol.get_or_init(|| {
            let text = Printer { types: self, unique: true }.print(ty);
            if text.len() <= MAX_SYMBOL_BYTES {
                return text.into();
            }
            let hash = xxhash_rust::xxh3::xxh3_128(text.as_bytes());
            format!("{}#{hash:032x}", &text[..text.floor_char_boundary(MAX_SYMBOL_BYTES / 2)]).into()
        })
    }

    /// What the type's descriptor and itabs hold as its hash.
    pub fn hash(&self, ty: TypeId) -> u32 {
        (xxhash_rust::xxh3::xxh3_64(self.symbol(ty).as_bytes()) >> 32) as u32
    }
}

struct Printer<'a> {
    types: &'a Types,
    unique: bool,
}

impl Printer<'_> {
    fn part(&self, ty: TypeId) -> String {
        if self.unique { self.types.symbol(ty).to_string() } else { self.print(ty) }
    }

    fn list(&self, types: &[TypeId]) -> Vec<String> {
        types.iter().map(|&ty| self.part(ty)).collect()
    }

    fn qualified(&self, name: &Name) -> String {
        match &name.package {
            Some(package) => format!("{}.{}", if self.unique { &package.path } else { &package.name }, name.text),
            None => name.text.to_string(),
        }
    }

    fn signature(&self, signature: &Signature) -> String {
        let mut params = self.list(&signature.params);
        if let (true, Some(&last)) = (signature.variadic, signature.params.last()) {
            params[signature.params.len() - 1] = format!("...{}", self.part(self.types.elem(last)));
        }
        let params = params.join(", ");
        match self.list(&signature.results).as_slice() {
            [] => format!("({params})"),
            [result] => format!("({params}) {result}"),
            results => format!("({params}) ({})", results.join(", ")),
        }
    }

    fn print(&self, ty: TypeId) -> String {
        let braces = |keyword: &str, members: Vec<String>| match members.is_empty() {
            true => format!("{keyword} {{}}"),
            false => format!("{keyword} {{ {} }}", members.join("; ")),
        };
        match self.types.kind(ty) {
            TypeKind::Basic(basic) => basic.name().into(),
            TypeKind::Named(named) => if self.unique { &named.symbol } else { &named.display }.to_string(),
            TypeKind::Pointer(element) => format!("*{}", self.part(*element)),
            TypeKind::Slice(element) => format!("[]{}", self.part(*element)),
            TypeKind::Array(element, length) => format!("[{length}]{}", self.part(*element)),
            TypeKind::Map(key, element) => format!("map[{}]{}", self.part(*key), self.part(*element)),
            TypeKind::Chan(ChanDir::Send, element) => format!("chan<- {}", self.part(*element)),
            TypeKind::Chan(ChanDir::Receive, element) => format!("<-chan {}", self.part(*element)),
            TypeKind::Chan(ChanDir::Both, element) => match self.types.kind(*element) {
                TypeKind::Chan(ChanDir::Receive, _) => format!("chan ({})", self.part(*element)),
                _ => format!("chan {}", self.part(*element)),
            },
            TypeKind::Func(signature) => format!("func{}", self.signature(signature)),
            TypeKind::Tuple(parts) => format!("({})", self.list(parts).join(", ")),
            TypeKind::Interface(methods) => {
                let method = |method: &super::InterfaceMethod| {
                    self.qualified(&method.name) + &self.signature(self.types.signature(method.signature))
                };
                braces("interface", methods.iter().map(method).collect())
            }
            TypeKind::Struct(fields) => braces("struct", fields.iter().map(|field| self.field(field)).collect()),
        }
    }

    fn field(&self, field: &super::Field) -> String {
        let ty = self.part(field.ty);
        let name = if self.unique { self.qualified(&field.name) } else { field.name.text.to_string() };
        let own_name = ty.trim_start_matches('*').rsplit_once('.').map_or(ty.as_str(), |(_, name)| name);
        let text = match field.embedded {
            false => format!("{name} {ty}"),
            // An alias or an instance gives an embedded field a name other than its type's.
            true if self.unique || own_name != name => format!("{name} = {ty}"),
            true => ty,
        };
        if field.quoted_tag.is_empty() { text } else { format!("{text} {}", field.quoted_tag) }
    }
}
