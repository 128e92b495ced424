//! The sizes to which requests are rounded. They are gc's, because programs see them through `cap`.

/// Larger objects get whole pages.
pub const MAX_SMALL_BYTES: usize = 32 << 10;
pub const PAGE_BYTES: usize = 8 << 10;
/// The word before an array with pointers, which says where they are.
pub const HEADER_BYTES: usize = 8;
/// gc has no header up to this size, so our slots add one to gc's size. Above it, the size includes one.
pub const MAX_BYTES_BESIDE_HEADER: usize = 512;

pub const SIZES: [u16; 67] = [
    8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352, 384, 416, 448, 480,
    512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048, 2304, 2688, 3072, 3200, 3456, 4096, 4864,
    5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728, 10240, 10880, 12288, 13568, 14336, 16384, 18432, 19072, 20480,
    21760, 24576, 27264, 28672, 32768,
];

static INDEX_BY_WORDS: [u8; MAX_SMALL_BYTES / 8 + 1] = {
    let mut table = [0; MAX_SMALL_BYTES / 8 + 1];
    let (mut words, mut index) = (0, 0);
    while words < table.len() {
        if words * 8 > SIZES[index] as usize {
            index += 1;
        }
        table[words] = index as u8;
        words += 1;
    }
    table
};

/// The index of the first of [`SIZES`] that holds `bytes`, which is at most [`MAX_SMALL_BYTES`].
#[inline]
pub fn index(bytes: usize) -> usize {
    INDEX_BY_WORDS[bytes.div_ceil(8)].into()
}

/// That index and its size.
#[inline(always)]
pub fn lookup(bytes: usize) -> (usize, usize) {
    let index = index(bytes);
    // SAFETY: the table holds only indices of sizes.
    (index, usize::from(unsafe { *SIZES.get_unchecked(index) }))
}

/// How much of its size class an object loses to a header.
#[inline]
fn header_within(bytes: usize, has_pointers: bool) -> usize {
    if has_pointers && bytes > MAX_BYTES_BESIDE_HEADER { HEADER_BYTES } else { 0 }
}

/// The bytes that gc gives to a request for `bytes`, above zero. Asking us for that many wastes nothing.
#[inline]
pub fn rounded_size(bytes: usize, has_pointers: bool) -> usize {
    if bytes > MAX_SMALL_BYTES - HEADER_BYTES {
        return bytes.checked_next_multiple_of(PAGE_BYTES).unwrap_or(bytes);
    }
    let header = header_within(bytes, has_pointers);
    lookup(bytes + header).1 - header
}
