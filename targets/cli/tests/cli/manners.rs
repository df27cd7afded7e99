//! How the command behaves in a shell.

use std::fs::{self, File};
use std::process::Stdio;

use crate::sandbox::{Sandbox, ferries};

#[test]
fn help_has_examples_and_shells_get_completions() {
    let sandbox = Sandbox::new();
    for command in ["", "replay", "inspect", "bench", "completions"] {
        assert!(sandbox.run(&format!("{command} --help")).contains("Example"));
    }
    assert!(sandbox.run("completions bash").contains("--report"));
}

#[test]
fn a_pipe_gets_no_colour_and_no_progress() {
    let output = Sandbox::new().command("replay in.csv").output().unwrap();
    assert!(
        !output.stdout.contains(&0x1B) && output.stdout.len() > 100 && output.stderr.is_empty()
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let sandbox = Sandbox::new();
    for words in
        ["replay in.csv", "replay in.csv --json", "replay in.csv --out -", "completions zsh"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(words).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{words}: {output:?}");
    }
}

#[test]
fn standard_input_is_read_like_a_file() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("replay - --out -");
    let output = command.stdin(File::open(sandbox.path("in.bvh")).unwrap()).output().unwrap();
    assert_eq!(output.stdout, sandbox.run("replay in.bvh --out -").as_bytes());
}

#[test]
fn an_output_never_takes_the_place_of_the_input_or_of_another() {
    let sandbox = Sandbox::new();
    fs::hard_link(sandbox.path("in.csv"), sandbox.path("linked.csv")).unwrap();
    for option in ["--out in.csv", "--dump ./in.csv", "--report linked.csv"] {
        sandbox.fails(&format!("replay in.csv {option}"), "it is the input");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("in.csv", sandbox.path("soft.csv")).unwrap();
        sandbox.fails("replay soft.csv --out in.csv", "it is the input");
    }
    sandbox.fails("inspect in.csv --out in.csv", "it is the input");
    sandbox.fails("replay in.csv --out a --report ./a", "another output");
    assert_eq!(sandbox.text("in.csv"), ferries());
}

#[test]
fn a_failure_names_the_file_and_leaves_outputs_as_they_were() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", "precious");
    sandbox.write("bad.csv", ferries().replace("\n3,7,0,180.0000", "\n3,7,0,north"));
    sandbox
        .fails("replay bad.csv --out old.csv --dump new.pwr", "bad.csv: line 19: x is \"north\"");
    sandbox.fails("replay in.csv --out old.csv --budget 1", "--budget");
    sandbox.fails("replay absent.csv --out new.csv", "absent.csv");
    sandbox.fails(
        "replay in.csv --out old.csv --report absent/new.html",
        "cannot write absent/new.html",
    );
    sandbox.fails("replay in.csv --out absent/", "it names no file");
    assert_eq!(sandbox.text("old.csv"), "precious");
}

#[test]
fn a_bad_value_names_its_option_and_gives_status_2() {
    for option in [
        "--loss -0.1",
        "--loss 10%",
        "--lag -1",
        "--budget 0",
        "--position-bits 33",
        "--range 5:5",
        "--range inf",
        "--precision 3",
        "--precision 257x8",
        "--slots 257",
        "--tip-error -1",
        "--jitter nan",
    ] {
        let output = Sandbox::new().command(&format!("replay {option}")).output().unwrap();
        let name = option.split(' ').next().unwrap();
        let is_named = String::from_utf8_lossy(&output.stderr).contains(name);
        assert!(output.status.code() == Some(2) && is_named, "{output:?}");
    }
}

#[test]
fn a_file_beyond_the_size_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("huge.csv")).unwrap().set_len((1 << 30) + 1).unwrap();
    sandbox.fails("replay huge.csv", "limit of 1 GiB");
}

#[test]
fn bench_times_every_job() {
    let summary = Sandbox::new().json("bench --entities 9");
    let (jobs, fastest) =
        (summary["jobs"].as_array().unwrap(), summary["backend"].as_str().unwrap());
    assert!(jobs.iter().all(|job| job["us_per_1000_entities"][fastest].as_f64() > Some(0.0)));
    assert!(jobs.len() > 10 && jobs[0]["us_per_1000_entities"]["scalar"].is_f64());
}
