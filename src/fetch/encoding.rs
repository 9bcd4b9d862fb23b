//! Undoing a body's `Content-Encoding`. reqwest's own decoders know one spelling of each coding, no
//! stack of them, no raw deflate, and only a gzip body's first member.

use std::io::{self, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use reqwest::header::{CONTENT_ENCODING, HeaderMap};

pub const ACCEPTED: &str = "zstd,gzip,deflate,br";

/// Each coding of a stack may cost as much work as the limit on a body allows.
const MAX_CODINGS: usize = 5;
const GZIP_FIRST_BYTE: u8 = 0x1f;

#[derive(Clone, Copy)]
pub enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

/// The codings in the order in which they are undone. `None` if they cannot be.
pub fn codings(headers: &HeaderMap) -> Option<Vec<Coding>> {
    let values = headers.get_all(CONTENT_ENCODING).iter().filter_map(|value| value.to_str().ok());
    let mut codings = Vec::new();
    for name in values.flat_map(|value| value.split(',')).rev() {
        codings.push(match name.trim().to_ascii_lowercase().as_str() {
            "gzip" | "x-gzip" => Coding::Gzip,
            "deflate" => Coding::Deflate,
            "br" => Coding::Brotli,
            "zstd" => Coding::Zstd,
            "compress" | "x-compress" | "bzip2" | "zip" => return None,
            // Some servers put a charset, or "none", in this header.
            _ => continue,
        });
    }
    (codings.len() <= MAX_CODINGS).then_some(codings)
}

impl Coding {
    /// Appends at most `max_bytes` to `plain`, which keeps what came before an error.
    pub fn decode(self, mut body: &[u8], max_bytes: usize, plain: &mut Vec<u8>) -> io::Result<()> {
        let mut append = |decoder: &mut dyn Read| {
            decoder.take((max_bytes - plain.len()) as u64).read_to_end(plain)?;
            Ok::<_, io::Error>(plain.len() < max_bytes)
        };
        match self {
            // `MultiGzDecoder` fails on padding after the last member, which browsers ignore.
            Self::Gzip => {
                while append(&mut GzDecoder::new(&mut body))?
                    && body.first() == Some(&GZIP_FIRST_BYTE)
                {}
            }
            Self::Deflate if has_zlib_header(body) => _ = append(&mut ZlibDecoder::new(body))?,
            Self::Deflate => _ = append(&mut DeflateDecoder::new(body))?,
            Self::Brotli => _ = append(&mut brotli_decompressor::Decompressor::new(body, 8 << 10))?,
            Self::Zstd => _ = append(&mut zstd::Decoder::with_buffer(body)?)?,
        }
        Ok(())
    }
}

/// HTTP's "deflate" is zlib's format (RFC 1950), but some servers send the bare stream.
fn has_zlib_header(body: &[u8]) -> bool {
    matches!(*body, [method, flags, ..]
        if method & 0x0f == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31))
}
