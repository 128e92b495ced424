//! Sizes, offsets and pointer maps, as gc lays types out on 64-bit targets.

use super::{Basic, TypeId, TypeKind, Types};

/// The size of a pointer on every target.
pub const WORD: u64 = 8;

/// gc refuses larger types. Sizes stop growing here, so arithmetic on them cannot overflow.
pub const MAX_TYPE_BYTES: u64 = 1 << 50;

/// What a type's structure implies for its values.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// The length of the prefix that holds pointers.
    pub pointer_bytes: u64,
    /// Of a struct's fields.
    pub offsets: Vec<u64>,
    /// The parts of a value that lives in registers, or `None` for one that lives in memory.
    pub scalars: Option<Vec<Scalar>>,
    pub comparable: bool,
    /// Values are equal exactly when their bytes are.
    pub regular_memory: bool,
}

/// One register's worth of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub offset: u64,
    pub kind: ScalarKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    Bool,
    Int {
        bits: u32,
        signed: bool,
    },
    Uintptr,
    /// The length or capacity of a string or slice.
    Length,
    Float {
        bits: u32,
    },
    Pointer,
    /// An interface's first word, which never keeps memory alive.
    TypeWord,
}

impl ScalarKind {
    pub fn size(self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Int { bits, .. } | Self::Float { bits } => u64::from(bits / 8),
            _ => WORD,
        }
    }
}

impl Layout {
    fn of_scalars(kinds: &[ScalarKind], comparable: bool, regular_memory: bool) -> Self {
        let unit = kinds[0].size();
        let scalars = (0..).zip(kinds).map(|(index, &kind)| Scalar { offset: index * unit, kind }).collect();
        let pointer_bytes = kinds.iter().rposition(|&kind| kind == ScalarKind::Pointer).map_or(0, |at| at as u64 + 1);
        Self {
            size: unit * kinds.len() as u64,
            align: unit,
            pointer_bytes: pointer_bytes * WORD,
            offsets: Vec::new(),
            scalars: Some(scalars),
            comparable,
            regular_memory,
        }
    }

    fn of_basic(basic: Basic) -> Self {
        let float = |bits| ScalarKind::Float { bits };
        let int = |bits, signed| Self::of_scalars(&[ScalarKind::Int { bits, signed }], true, true);
        match basic {
            Basic::Bool => Self::of_scalars(&[ScalarKind::Bool], true, true),
            Basic::Int8 | Basic::Uint8 => int(8, basic == Basic::Int8),
            Basic::Int16 | Basic::Uint16 => int(16, basic == Basic::Int16),
            Basic::Int32 | Basic::Uint32 => int(32, basic == Basic::Int32),
            Basic::Int | Basic::Int64 => int(64, true),
            Basic::Uint | Basic::Uint64 => int(64, false),
            Basic::Uintptr => Self::of_scalars(&[ScalarKind::Uintptr], true, true),
            Basic::Float32 => Self::of_scalars(&[float(32)], true, false),
            Basic::Float64 => Self::of_scalars(&[float(64)], true, false),
            Basic::Complex64 => Self::of_scalars(&[float(32); 2], true, false),
            Basic::Complex128 => Self::of_scalars(&[float(64); 2], true, false),
            Basic::String => Self::of_scalars(&[ScalarKind::Pointer, ScalarKind::Length], true, false),
            Basic::UnsafePointer => Self::of_scalars(&[ScalarKind::Pointer], true, true),
        }
    }

    fn of_array(element: &Self, length: u64) -> Self {
        let size = element.size.saturating_mul(length).min(MAX_TYPE_BYTES);
        let offsets = (0..length).map(|index| index * element.size);
        Self {
            size,
            align: element.align,
            pointer_bytes: if size == 0 || element.pointer_bytes == 0 {
                0
            } else {
                size - element.size + element.pointer_bytes
            },
            offsets: Vec::new(),
            scalars: if size == 0 { Some(Vec::new()) } else { join_scalars(offsets.map(|offset| (offset, element))) },
            comparable: element.comparable,
            regular_memory: element.regular_memory || (size == 0 && element.comparable),
        }
    }

    /// `fields` pairs each layout with whether the field is blank.
    fn of_struct(fields: &[(&Self, bool)]) -> Self {
        let mut layout = Self { align: 1, comparable: true, regular_memory: true, ..Self::default() };
        let mut end = 0u64;
        for &(field, blank) in fields {
            let offset = end.next_multiple_of(field.align);
            layout.offsets.push(offset);
            layout.align = layout.align.max(field.align);
            layout.comparable &= field.comparable;
            layout.regular_memory &= field.regular_memory && offset == end && !(blank && field.size > 0);
            if field.pointer_bytes > 0 {
                layout.pointer_bytes = offset + field.pointer_bytes;
            }
            end = (offset + field.size).min(MAX_TYPE_BYTES);
        }
        // The address of a last field of size zero must stay inside the struct.
        let padding = u64::from(end > 0 && fields.last().is_some_and(|(field, _)| field.size == 0));
        layout.size = (end + padding).next_multiple_of(layout.align);
        layout.regular_memory &= layout.size == end;
        layout.scalars = join_scalars(layout.offsets.iter().zip(fields).map(|(&offset, &(field, _))| (offset, field)));
        layout
    }
}

fn join_scalars<'a>(parts: impl Iterator<Item = (u64, &'a Layout)>) -> Option<Vec<Scalar>> {
    let mut scalars = Vec::new();
    for (offset, part) in parts {
        let moved = |scalar: &Scalar| Scalar { offset: offset + scalar.offset, ..*scalar };
        scalars.extend(part.scalars.as_ref()?.iter().map(moved));
        if scalars.len() > llgo_abi::MAX_VALUE_SCALARS {
            return None;
        }
    }
    Some(scalars)
}

impl Types {
    /// A tuple is laid out like a struct.
    pub fn layout(&self, ty: TypeId) -> &Layout {
        use ScalarKind::{Length, Pointer, TypeWord};
        let entry = self.entry(self.underlying(ty));
        entry.layout.get_or_init(|| match &entry.kind {
            TypeKind::Basic(basic) => Layout::of_basic(*basic),
            TypeKind::Pointer(_) | TypeKind::Chan(..) => Layout::of_scalars(&[Pointer], true, true),
            TypeKind::Map(..) | TypeKind::Func(_) => Layout::of_scalars(&[Pointer], false, false),
            TypeKind::Slice(_) => Layout::of_scalars(&[Pointer, Length, Length], false, false),
            TypeKind::Interface(_) => Layout::of_scalars(&[TypeWord, Pointer], true, false),
            TypeKind::Array(element, length) => Layout::of_array(self.layout(*element), *length),
            TypeKind::Struct(fields) => Layout::of_struct(
                &fields.iter().map(|field| (self.layout(field.ty), field.name.is_blank())).collect::<Vec<_>>(),
            ),
            TypeKind::Tuple(parts) => {
                Layout::of_struct(&parts.iter().map(|&part| (self.layout(part), false)).collect::<Vec<_>>())
            }
            TypeKind::Named(named) => panic!("{} has no underlying type", named.symbol),
        })
    }

    pub fn size_of(&self, ty: TypeId) -> u64 {
        self.layout(ty).size
    }

    pub fn align_of(&self, ty: TypeId) -> u64 {
        self.layout(ty).align
    }

    pub fn offset_of(&self, ty: TypeId, field: usize) -> u64 {
        self.layout(ty).offsets[field]
    }

    pub fn has_pointers(&self, ty: TypeId) -> bool {
        self.layout(ty).pointer_bytes > 0
    }

    /// Whether values are too large for registers.
    pub fn in_memory(&self, ty: TypeId) -> bool {
        self.layout(ty).scalars.is_none()
    }

    /// Whether an interface holds a value itself, and not its address.
    pub fn is_pointer_shaped(&self, ty: TypeId) -> bool {
        let layout = self.layout(ty);
        layout.size == WORD && layout.pointer_bytes == WORD
    }

    /// One bit for each word up to the last pointer, set for the pointers.
    pub fn pointer_mask(&self, ty: TypeId) -> Vec<u64> {
        let mut mask = vec![0; (self.layout(ty).pointer_bytes / WORD).div_ceil(64) as usize];
        self.mark_pointers(ty, 0, &mut mask);
        mask
    }

    fn mark_pointers(&self, ty: TypeId, offset: u64, mask: &mut [u64]) {
        if !self.has_pointers(ty) {
            return;
        }
        match &self.layout(ty).scalars {
            Some(scalars) => {
                for scalar in scalars.iter().filter(|scalar| scalar.kind == ScalarKind::Pointer) {
                    let word = (offset + scalar.offset) / WORD;
                    mask[(word / 64) as usize] |= 1 << (word % 64);
                }
            }
            None => {
                for index in 0..self.member_count(ty) {
                    let (member, member_offset) = self.member(ty, index);
                    self.mark_pointers(member, offset + member_offset, mask);
                }
            }
        }
    }
}

/// Where gc's ABI0 has a function's values: the arguments like a struct, and from the next whole word on the results like another.
pub struct StackFrame {
    pub params: Vec<u64>,
    pub results: u64,
    pub bytes: u64,
}

impl Types {
    pub fn stack_frame(&self, func_type: TypeId) -> StackFrame {
        let (signature, mut end) = (self.signature(func_type), 0u64);
        let mut place = |&param: &TypeId| {
            let start = end.next_multiple_of(self.align_of(param));
            end = start + self.size_of(param);
            start
        };
        let params = signature.params.iter().map(&mut place).collect();
        let results = end.next_multiple_of(WORD);
        StackFrame { params, results, bytes: results + self.size_of(self.tuple(&signature.results)) }
    }
}
