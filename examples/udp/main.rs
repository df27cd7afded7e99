//! A server and a client as two processes, over UDP on loopback.
//!
//! The server flies some drones, and the client steers one of them. With no arguments this starts
//! the server, a client that is turned away for its older record type, and then the real client,
//! which checks that it ends with exactly the server's levels.

mod client;
mod protocol;
mod recorder;
mod server;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::{env, io};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: udp [--dump FILE.pwr]
       udp server
       udp client PORT [--dump FILE.pwr]
       udp old-client PORT";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result {
    match *arguments {
        [] | ["--dump", _] => run_both(arguments),
        ["server"] => server::run(),
        ["client", port] => client::run(port.parse()?, None),
        ["client", port, "--dump", path] => client::run(port.parse()?, Some(path.as_ref())),
        ["old-client", port] => client::run_old(port.parse()?),
        _ => Err(USAGE.into()),
    }
}

fn run_both(client_options: &[&str]) -> Result {
    let program = env::current_exe()?;
    let mut server = Running(Command::new(&program).arg("server").stdout(Stdio::piped()).spawn()?);
    let mut output = BufReader::new(server.0.stdout.take().ok_or("the server has no output")?);
    let mut greeting = String::new();
    output.read_line(&mut greeting)?;
    print!("{greeting}");
    let (_, port) = greeting.trim_end().rsplit_once(':').ok_or("the server named no port")?;

    let passed = Command::new(&program).args(["old-client", port]).status()?.success()
        && Command::new(&program).args(["client", port]).args(client_options).status()?.success()
        && io::copy(&mut output, &mut io::stdout()).and_then(|_| server.0.wait())?.success();
    if passed { Ok(()) } else { Err("one of the processes failed".into()) }
}

/// A process that does not outlive this one's failure.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
