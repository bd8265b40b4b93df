#![no_main]

// The expected lines come before the first byte 0xff, which is in no text, and the output after it.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (expected, rest) = bytes.split_at(bytes.iter().take_while(|byte| **byte != 0xff).count());
    let output = rest.get(1..).unwrap_or_default();
    shimdoc::fuzz::pattern(&String::from_utf8_lossy(expected), output);
});
