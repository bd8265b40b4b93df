use std::process::ExitCode;

fn main() -> ExitCode {
    shimdoc::cli::run::main(std::env::args_os().collect()).into()
}
