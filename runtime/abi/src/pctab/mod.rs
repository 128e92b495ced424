//! Tables from code addresses to Go functions, files and lines.
//!
//! The linker leaves one [`Entry`] per Go function between `__start_go_functab` and
//! `__stop_go_functab`, in address order. Each leads to a record of little-endian words:
//! a header, the scopes, the nil checks, and then rows of varints. A row gives the length of a
//! run of code, its scope, and the change in line number.

#[cfg(any(test, feature = "write"))]
pub mod write;

const HEADER_WORDS: usize = 4;
const SCOPE_WORDS: usize = 4;
/// The `caller` of a scope that was not inlined.
const OUTERMOST: u32 = u32::MAX;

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
    let function = Function { entry: relative(&entry.code), record: relative(&entry.record) as *const u32 };
    (pc - function.entry < function.word(1) as usize).then_some(function)
}

/// One function's record.
#[derive(Clone, Copy)]
pub struct Function {
    /// The address of the first instruction.
    pub entry: usize,
    record: *const u32,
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
    fn word(self, index: usize) -> u32 {
        // SAFETY: callers take their indices from the counts in the record's header.
        unsafe { self.record.add(index).read() }
    }

    fn nil_checks_start(self) -> usize {
        HEADER_WORDS + self.word(2) as usize * SCOPE_WORDS
    }

    fn string(self, offset: u32) -> &'static str {
        // SAFETY: the first word leads to the package's pool of UTF-8 strings, each after its length.
        unsafe {
            let pool = self.record.cast::<u8>().offset(self.word(0) as i32 as isize);
            let mut reader = Varints(pool.add(offset as usize));
            let length = reader.next() as usize;
            core::str::from_utf8_unchecked(core::slice::from_raw_parts(reader.0, length))
        }
    }

    /// The calls that are running at `pc`, innermost first. `pc` must lie in the function.
    pub fn frames(self, pc: usize) -> impl Iterator<Item = Frame<'static>> {
        let rows = self.nil_checks_start() + self.word(3) as usize * 2;
        let mut reader = Varints(self.record.wrapping_add(rows).cast());
        let offset = (pc - self.entry).min(self.word(1) as usize - 1) as u32;
        let (mut end, mut scope, mut line) = (0, 0, 0u32);
        while end <= offset {
            // SAFETY: the rows cover the whole function, and `offset` is inside it.
            let (length, row_scope, zigzag) = unsafe { (reader.next(), reader.next(), reader.next()) };
            end += length;
            scope = row_scope;
            line = line.wrapping_add((zigzag >> 1) ^ (zigzag & 1).wrapping_neg());
        }
        core::iter::from_fn(move || {
            (scope != OUTERMOST).then(|| {
                let at = HEADER_WORDS + scope as usize * SCOPE_WORDS;
                let frame = Frame { function: self.string(self.word(at)), file: self.string(self.word(at + 1)), line };
                (scope, line) = (self.word(at + 2), self.word(at + 3));
                frame
            })
        })
    }

    /// Where to go on if the instruction at `pc` faults and stands for a nil check.
    pub fn nil_handler(self, pc: usize) -> Option<usize> {
        (0..self.word(3) as usize)
            .map(|check| self.nil_checks_start() + check * 2)
            .find(|&at| self.entry + self.word(at) as usize == pc)
            .map(|at| self.entry + self.word(at + 1) as usize)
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
