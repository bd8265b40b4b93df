//! Cargo's build script, which only says how to link.
#![allow(clippy::print_stdout)]

fn main() {
    let target = |part: &str| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    // The binary starts for every run, spy and machine, and the loader would patch some 30,000
    // addresses each time.
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=packaging/link.rs");
}
