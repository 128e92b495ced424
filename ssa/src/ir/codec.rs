//! The stored form of SSA: a version, then bincode with varints.

use serde::{Serialize, de::DeserializeOwned};

/// Opens every encoded value. The Go helper writes the same bytes; change both with the format.
pub const MAGIC: &[u8] = b"llgo-ssa 2\n";

/// Why bytes could not be decoded.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("the SSA was written in another version of the format")]
    Version,
    #[error("the SSA is damaged: {0}")]
    Damaged(#[from] bincode::error::DecodeError),
}

/// Bounds what a damaged length can make the decoder allocate.
const MAX_DECODED_BYTES: usize = 16 << 30;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = MAGIC.to_vec();
    bincode::serde::encode_into_std_write(value, &mut bytes, bincode::config::standard())
        .expect("writing to a vector cannot fail");
    bytes
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    let payload = bytes.strip_prefix(MAGIC).ok_or(DecodeError::Version)?;
    let config = bincode::config::standard().with_limit::<MAX_DECODED_BYTES>();
    Ok(bincode::serde::decode_from_slice(payload, config)?.0)
}
