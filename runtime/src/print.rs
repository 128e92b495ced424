//! The builtins `print` and `println`, and the text output that crash reports share with them.

use crate::go::GoString;
use crate::lock::{Lock, RawLock};
use crate::{os, stack::on_system_stack};
use core::fmt;

/// A place for text, which in Go need not be UTF-8. `write!` works on it, on the system stack only.
pub trait Output {
    fn bytes(&mut self, bytes: &[u8]);

    fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    fn write_fmt(&mut self, arguments: fmt::Arguments) {
        struct Adapter<'a, T: ?Sized>(&'a mut T);
        impl<T: Output + ?Sized> fmt::Write for Adapter<'_, T> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.text(text);
                Ok(())
            }
        }
        fmt::write(&mut Adapter(self), arguments).unwrap_or_default();
    }
}

/// Holds nearly any line, so that lines from several processes on one pipe do not mix.
const BUFFER_BYTES: usize = 512;

/// Gathers small pieces of output into fewer writes.
pub struct Buffered {
    write: fn(&[u8]),
    len: usize,
    buffer: [u8; BUFFER_BYTES],
}

impl Buffered {
    pub const fn new(write: fn(&[u8])) -> Self {
        Self { write, len: 0, buffer: [0; BUFFER_BYTES] }
    }

    pub fn flush(&mut self) {
        (self.write)(&self.buffer[..core::mem::take(&mut self.len)]);
    }

    fn pending(&self) -> &[u8] {
        &self.buffer[..self.len]
    }
}

impl Output for Buffered {
    fn bytes(&mut self, bytes: &[u8]) {
        if bytes.len() > BUFFER_BYTES - self.len {
            self.flush();
        }
        match self.buffer.get_mut(self.len..self.len + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.len += bytes.len();
            }
            None => (self.write)(bytes),
        }
    }
}

/// Prints what `strconv.FormatFloat(value, 'g', -1, bits)` gives.
pub fn float(output: &mut dyn Output, value: f64, bits: usize) {
    if !value.is_finite() {
        return output.text(if value.is_nan() {
            "NaN"
        } else if value > 0.0 {
            "+Inf"
        } else {
            "-Inf"
        });
    }
    let mut scientific = Buffered::new(|_| {});
    if bits == 32 {
        write!(scientific, "{:e}", value as f32)
    } else {
        write!(scientific, "{value:e}")
    }
    let parts = core::str::from_utf8(scientific.pending()).ok().and_then(|text| text.split_once('e'));
    let (digits, exponent) = parts.expect("a finite number has an exponent");
    match exponent.parse::<i32>().expect("an exponent is a number") {
        -4..6 if bits == 32 => write!(output, "{}", value as f32),
        -4..6 => write!(output, "{value}"),
        exponent => write!(output, "{digits}e{exponent:+03}"),
    }
}

/// `bits` is the size of the whole number.
pub fn complex(output: &mut dyn Output, real: f64, imaginary: f64, bits: usize) {
    output.text("(");
    float(output, real, bits / 2);
    if imaginary.is_nan() || imaginary.is_finite() && imaginary.is_sign_positive() {
        output.text("+");
    }
    float(output, imaginary, bits / 2);
    output.text("i)");
}

/// Held for a whole statement, in which compiled code reaches no safe point.
static STATEMENT: RawLock = RawLock::new();
static STDERR: Lock<Buffered> = Lock::new(Buffered::new(os::write_stderr));

fn with_stderr(print: impl FnOnce(&mut Buffered)) {
    on_system_stack(|| print(&mut STDERR.lock()));
}

#[unsafe(export_name = "runtime.printlock")]
extern "C" fn begin_statement() {
    STATEMENT.lock();
}

#[unsafe(export_name = "runtime.printunlock")]
extern "C" fn end_statement() {
    with_stderr(Buffered::flush);
    STATEMENT.unlock();
}

#[unsafe(export_name = "runtime.printbool")]
extern "C" fn print_bool(value: bool) {
    with_stderr(|output| write!(output, "{value}"));
}

#[unsafe(export_name = "runtime.printint")]
extern "C" fn print_int(value: i64) {
    with_stderr(|output| write!(output, "{value}"));
}

#[unsafe(export_name = "runtime.printuint")]
extern "C" fn print_uint(value: u64) {
    with_stderr(|output| write!(output, "{value}"));
}

#[unsafe(export_name = "runtime.printFloat")]
extern "C" fn print_float(value: f64, bits: usize) {
    with_stderr(|output| float(output, value, bits));
}

#[unsafe(export_name = "runtime.printComplex")]
extern "C" fn print_complex(real: f64, imaginary: f64, bits: usize) {
    with_stderr(|output| complex(output, real, imaginary, bits));
}

#[unsafe(export_name = "runtime.printstring")]
unsafe extern "C" fn print_string(text: GoString) {
    // SAFETY: the caller keeps the string alive.
    with_stderr(|output| output.bytes(unsafe { text.bytes() }));
}

#[unsafe(export_name = "runtime.printpointer")]
extern "C" fn print_pointer(pointer: *const u8) {
    with_stderr(|output| write!(output, "{:#x}", pointer as usize));
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Output for Vec<u8> {
        fn bytes(&mut self, bytes: &[u8]) {
            self.extend(bytes);
        }
    }

    fn printed(print: impl FnOnce(&mut dyn Output)) -> String {
        let mut output = Vec::new();
        print(&mut output);
        String::from_utf8(output).unwrap()
    }

    #[test]
    fn floats_read_as_in_go() {
        let cases = [
            (0.0, "0"),
            (-0.0, "-0"),
            (123456.0, "123456"),
            (1234567.0, "1.234567e+06"),
            (0.0001, "0.0001"),
            (-0.00001, "-1e-05"),
            (f64::MAX, "1.7976931348623157e+308"),
            (f64::NEG_INFINITY, "-Inf"),
        ];
        for (value, text) in cases {
            assert_eq!(printed(|output| float(output, value, 64)), text);
        }
        assert_eq!(printed(|output| complex(output, 0.1f32.into(), f64::NAN, 64)), "(0.1+NaNi)");
        assert_eq!(printed(|output| complex(output, 1.0, f64::INFINITY, 128)), "(1+Infi)");
    }
}
