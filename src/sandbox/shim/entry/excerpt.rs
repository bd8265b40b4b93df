//! Parts of a call's input or output for a report, without the secrets that only this process
//! knows.

use bstr::ByteSlice;

use crate::mock::{Redactor, redact};

const LONGEST_LINE: usize = 200;

pub(crate) fn masked_lines(text: &[u8]) -> Vec<String> {
    let mut redactor = Redactor::default();
    redactor.add_secrets(&redact::secrets(std::env::vars_os()));
    let masked = redactor.without_secrets(text);
    masked
        .lines()
        .map(|line| line.chars().take(LONGEST_LINE).collect())
        .collect()
}
