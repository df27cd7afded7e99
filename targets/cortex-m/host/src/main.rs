//! Cargo's runner for the firmware: `posewire-firmware-host MACHINE ELF`.
//!
//! It runs the program under QEMU, prints its decoded log and exits with its result. For the
//! tracker it is also the other end of the serial line.

mod line;
mod receiver;

use std::io::Read;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use defmt_decoder::{DecodeError, Table};

const TIME_LIMIT: Duration = Duration::from_secs(300);

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [machine, elf] = &arguments[..] else { bail!("usage: posewire-firmware-host MACHINE ELF") };
    let image = fs::read(elf).with_context(|| format!("cannot read {elf}"))?;
    let table = Table::parse(&image)?.with_context(|| format!("{elf} has no defmt table"))?;

    let mut command = Command::new("qemu-system-arm");
    command.args(["-machine", machine, "-kernel", elf, "-display", "none", "-monitor", "none"]);
    command.args(["-semihosting-config", "enable=on,target=native"]);
    if machine == "microbit" {
        // The chip's larger variant, for the tests that hold both ends of a link.
        command.args(["-global", "nrf51-soc.sram-size=32768"]);
    }
    let folder = tempfile::tempdir()?;
    let socket = folder.path().join("serial");
    let listener = UnixListener::bind(&socket)?;
    let is_tracker = Path::new(elf).ends_with("tracker");
    if is_tracker {
        command.args(["-serial", &format!("unix:{}", socket.display())]);
    } else {
        // One instruction to a nanosecond, which lets a program count them.
        command.args(["-serial", "null", "-icount", "shift=0"]);
    }
    let mut qemu =
        command.stdout(Stdio::piped()).spawn().context("cannot start qemu-system-arm")?;
    let log = qemu.stdout.take().context("QEMU has no output")?;

    let log = thread::spawn(move || print_log(&table, log));
    let line = is_tracker.then(|| thread::spawn(move || receiver::check(listener.accept()?.0)));
    let status = wait(&mut qemu, || line.as_ref().is_some_and(|line| line.is_finished()))?;
    log.join().expect("the log's thread panicked")?;
    if let Some(line) = line {
        // If QEMU ended before it connected, this ends the wait for it.
        drop(UnixStream::connect(&socket));
        println!("{}", line.join().expect("the serial line's thread panicked")?);
    }
    ensure!(status.success(), "the firmware failed ({status})");
    Ok(())
}

/// Waits for QEMU, and stops it at the time limit or soon after nobody listens to it any more.
fn wait(qemu: &mut Child, has_hung_up: impl Fn() -> bool) -> Result<ExitStatus> {
    let mut deadline = Instant::now() + TIME_LIMIT;
    while Instant::now() < deadline {
        if let Some(status) = qemu.try_wait()? {
            return Ok(status);
        }
        if has_hung_up() {
            deadline = deadline.min(Instant::now() + Duration::from_secs(5));
        }
        thread::sleep(Duration::from_millis(20));
    }
    eprintln!("stopping QEMU, which has not ended");
    qemu.kill()?;
    Ok(qemu.wait()?)
}

fn print_log(table: &Table, mut log: impl Read) -> Result<()> {
    let (mut decoder, mut bytes) = (table.new_stream_decoder(), [0; 256]);
    while let len @ 1.. = log.read(&mut bytes)? {
        decoder.received(&bytes[..len]);
        loop {
            match decoder.decode() {
                Ok(entry) => println!("{}", entry.display(false)),
                Err(DecodeError::UnexpectedEof) => break,
                Err(DecodeError::Malformed) => bail!("the log is malformed"),
            }
        }
    }
    Ok(())
}
