#![no_main]

#[allow(dead_code)]
#[path = "../../it/properties/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|text: &str| invariants::directive(text));
