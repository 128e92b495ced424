//! Tables from code addresses to Go functions, files and lines.
//!
//! The linker leaves one [`Entry`] per Go function between `__start_go_functab` and
//! `__stop_go_functab`, in address order. Each leads to a little-endian record with no alignment:
//!
//! - 32 bits: twice the size of the code, plus one if the fields are 32 bits wide and not 16.
//! - Fields: the counts of scopes, nil checks and names; then the scopes; then the nil checks.
//! - For each name, its 32-bit distance. It is a varint of one more than its length, the text and a NUL,
//!   so that the linker merges and drops names as C strings.
//! - Rows of varints, each for a run of code: twice its length, plus one if a new scope follows;
//!   that scope; and the change in line number.

#[cfg(any(test, feature = "write"))]
pub mod write;

const COUNT_FIELDS: usize = 3;
/// The function's name, the file's name, the calling scope and the line of the call.
const SCOPE_FIELDS: usize = 4;
/// Scopes count from 1, and this is the caller of one that was not inlined.
const OUTERMOST: u32 = 0;

/// Two addresses, each relative to its own field.
#[repr(C)]
pub struct Entry {
    code: i32,
    record: i32,
}

fn relative(field: &i32) -> usize {
    (&raw const *field as usize).wrapping_add_signed(*field as isize)
}

/// The Go function that holds `pc`. For a return address, pass the address before it.
///
/// # Safety
/// `table` must be the table of the running program.
pub unsafe fn find(table: &'static [Entry], pc: usize) -> Option<Function> {
    let after = table.partition_point(|entry| relative(&entry.code) <= pc);
    let entry = &table[after.checked_sub(1)?];
    let function = Function { entry: relative(&entry.code), record: relative(&entry.record) as *const u8 };
    (pc - function.entry < function.code_size() as usize).then_some(function)
}

/// One function's record.
#[derive(Clone, Copy)]
pub struct Function {
    /// The address of the first instruction.
    pub entry: usize,
    record: *const u8,
}

/// A call in the source. One machine frame holds several when calls were inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    pub function: &'a str,
    pub file: &'a str,
    pub line: u32,
}

impl Frame<'_> {
    pub fn is_wrapper(&self) -> bool {
        self.file == crate::WRAPPER_FILE
    }
}

impl Function {
    fn read<T>(self, offset: usize) -> T {
        // SAFETY: callers take their offsets from the counts in the record.
        unsafe { self.record.add(offset).cast::<T>().read_unaligned() }
    }

    fn code_size(self) -> u32 {
        self.read::<u32>(0) >> 1
    }

    fn is_wide(self) -> bool {
        self.read::<u32>(0) & 1 != 0
    }

    fn field_offset(self, index: usize) -> usize {
        4 + index * if self.is_wide() { 4 } else { 2 }
    }

    fn field(self, index: usize) -> u32 {
        let offset = self.field_offset(index);
        if self.is_wide() { self.read(offset) } else { self.read::<u16>(offset).into() }
    }

    /// The indices of the fields of the nil checks.
    fn nil_checks(self) -> core::ops::Range<usize> {
        let start = COUNT_FIELDS + self.field(0) as usize * SCOPE_FIELDS;
        start..start + self.field(1) as usize * 2
    }

    fn name_offset(self, index: u32) -> usize {
        self.field_offset(self.nil_checks().end) + index as usize * 4
    }

    fn name(self, index: u32) -> &'static str {
        let offset = self.name_offset(index);
        let mut reader = Varints(self.record.wrapping_add(offset).wrapping_offset(self.read::<i32>(offset) as isize));
        // SAFETY: the distance leads to a length and that much UTF-8.
        unsafe {
            let length = reader.next() as usize - 1;
            core::str::from_utf8_unchecked(core::slice::from_raw_parts(reader.0, length))
        }
    }

    /// The calls that are running at `pc`, innermost first. `pc` must lie in the function.
    pub fn frames(self, pc: usize) -> impl Iterator<Item = Frame<'static>> {
        let mut reader = Varints(self.record.wrapping_add(self.name_offset(self.field(2))));
        let offset = ((pc - self.entry) as u32).min(self.code_size() - 1);
        let (mut end, mut scope, mut line) = (0, 1, 0u32);
        while end <= offset {
            // SAFETY: the rows cover the whole function, and `offset` is inside it.
            let mut next = || unsafe { reader.next() };
            let run = next();
            end += run >> 1;
            scope = if run & 1 != 0 { next() } else { scope };
            let zigzag = next();
            line = line.wrapping_add((zigzag >> 1) ^ (zigzag & 1).wrapping_neg());
        }
        core::iter::from_fn(move || {
            (scope != OUTERMOST).then(|| {
                let at = COUNT_FIELDS + (scope as usize - 1) * SCOPE_FIELDS;
                let frame = Frame { function: self.name(self.field(at)), file: self.name(self.field(at + 1)), line };
                (scope, line) = (self.field(at + 2), self.field(at + 3));
                frame
            })
        })
    }

    /// Where to go on if the instruction at `pc` faults and stands for a nil check.
    pub fn nil_handler(self, pc: usize) -> Option<usize> {
        let address = |field| self.entry + self.field(field) as usize;
        self.nil_checks().step_by(2).find(|&at| address(at) == pc).map(|at| address(at + 1))
    }
}

struct Varints(*const u8);

impl Varints {
    /// # Safety
    /// A whole varint must follow.
    unsafe fn next(&mut self) -> u32 {
        let (mut value, mut shift) = (0, 0);
        loop {
            // SAFETY: the varint has not ended yet.
            let byte = unsafe { self.0.read() };
            self.0 = self.0.wrapping_add(1);
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value;
            }
            shift += 7;
        }
    }
}
