//! The mixcert command.

fn main() -> std::process::ExitCode {
    mixcert_cli::run(std::env::args_os()).into()
}
