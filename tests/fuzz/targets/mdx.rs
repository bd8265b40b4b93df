#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| shimdoc::fuzz::mdx(text));
