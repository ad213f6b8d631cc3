//! Text files that people edit.

use std::io;

/// Decodes a file as UTF-8, or as UTF-16 if it starts with that byte-order mark. The error says
/// what to do, and the caller adds the file's name.
pub fn decode_edited(bytes: &[u8]) -> io::Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let advice = "it is not valid text; save it as UTF-8";
        return Err(io::Error::new(io::ErrorKind::InvalidData, advice));
    }
    Ok(text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unicode_encoding_of_notepad_gives_the_same_text() {
        let files: [&[u8]; 4] = [
            "é€".as_bytes(),
            "\u{feff}é€".as_bytes(),
            b"\xff\xfe\xe9\x00\xac\x20",
            b"\xfe\xff\x00\xe9\x20\xac",
        ];
        assert_eq!(files.map(|file| decode_edited(file).unwrap()), ["é€"; 4]);
    }

    #[test]
    fn a_code_page_or_a_damaged_file_is_refused_with_advice() {
        let files: [&[u8]; 3] = [b"\xe9\x80", b"\xef\xbb\xbf\xe9", b"\xff\xfe\xe9\x00\xac"];
        for file in files {
            assert!(decode_edited(file).unwrap_err().to_string().ends_with("save it as UTF-8"));
        }
    }
}
