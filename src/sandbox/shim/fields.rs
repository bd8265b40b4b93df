//! Lists of byte strings as `LENGTH:BYTES` fields and a newline, so that any argument survives.

pub(crate) fn encode<F: AsRef<[u8]>>(fields: impl IntoIterator<Item = F>) -> Vec<u8> {
    let mut record = Vec::new();
    for field in fields {
        record.extend(format!("{}:", field.as_ref().len()).bytes());
        record.extend(field.as_ref());
    }
    record.push(b'\n');
    record
}

/// The first record and what follows it, if the record is whole.
pub(crate) fn decode(mut bytes: &[u8]) -> Option<(Vec<&[u8]>, &[u8])> {
    let mut fields = Vec::new();
    loop {
        if let Some(rest) = bytes.strip_prefix(b"\n") {
            return Some((fields, rest));
        }
        let colon = memchr::memchr(b':', bytes)?;
        let length = str::from_utf8(&bytes[..colon]).ok()?.parse().ok()?;
        let (field, rest) = bytes[colon + 1..].split_at_checked(length)?;
        fields.push(field);
        bytes = rest;
    }
}

pub(crate) fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).into_owned()
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn any_bytes_survive_and_a_cut_record_is_refused() {
        let fields = [&b""[..], b"\n", b"3:a\0\xff"];
        let record = encode(fields);
        assert_eq!(decode(&record), Some((fields.to_vec(), &b""[..])));
        assert!((0..record.len()).all(|length| decode(&record[..length]).is_none()));
    }
}
