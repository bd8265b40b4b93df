#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| shimdoc::fuzz::mock_rules(text));
