//! The `posewire` command.

fn main() -> std::process::ExitCode {
    posewire_cli::main()
}
