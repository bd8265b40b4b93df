use std::process::ExitCode;

fn main() -> ExitCode {
    shimdoc::app::main(std::env::args_os().collect()).into()
}
