//! What the user reads: messages, tables and progress.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) const HEADING: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();

/// Where a summary goes: standard output, unless a file does. Both drop colour in a pipe.
pub(crate) fn summary(is_stdout_taken: bool) -> Box<dyn Write> {
    if is_stdout_taken { Box::new(anstream::stderr()) } else { Box::new(anstream::stdout()) }
}

pub(crate) fn error(message: impl Display) {
    tell("error", AnsiColor::Red, &message);
}

fn tell(kind: &str, colour: AnsiColor, message: &dyn Display) {
    let style = colour.on_default().bold();
    // With standard error closed there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "{style}{kind}:{style:#} {}", plain(&message.to_string()));
}

/// Whether the reader of a pipe has left, as `head` does.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Spells out the characters with which a name could steer a terminal or reorder a line.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Prints one JSON object in which nothing can steer a terminal.
pub(crate) fn print_json(to: &mut dyn Write, value: &impl serde::Serialize) -> anyhow::Result<()> {
    let escape = |c: char| match c {
        _ if c != '\n' && steers(c) => format!("\\u{:04x}", c as u32),
        _ => c.into(),
    };
    let json: String = serde_json::to_string_pretty(value)?.chars().map(escape).collect();
    Ok(writeln!(to, "{json}")?)
}

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// `1 tick`, `2,000 ticks`.
pub(crate) fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A bar on standard error, if that is a terminal and the work turns out to be long.
pub(crate) struct Progress {
    started: Instant,
    total: u64,
    unit: &'static str,
    bar: Option<ProgressBar>,
}

impl Progress {
    const PATIENCE: Duration = Duration::from_millis(300);

    pub(crate) fn new(total: u64, unit: &'static str) -> Self {
        Self { started: Instant::now(), total, unit, bar: None }
    }

    pub(crate) fn set(&mut self, done: u64) {
        if self.bar.is_none() && self.started.elapsed() > Self::PATIENCE {
            let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(self.total).with_style(style).with_message(self.unit);
            self.bar = Some(bar.with_finish(ProgressFinish::AndClear));
        }
        if let Some(bar) = &self.bar {
            bar.set_position(done.min(self.total));
        }
    }
}

/// One labelled line of a summary.
pub(crate) fn line(to: &mut dyn Write, label: &str, text: impl Display) -> io::Result<()> {
    writeln!(to, "  {FAINT}{label:<15}{FAINT:#} {text}")
}

/// Told as they come, and kept for the JSON and the report.
#[derive(Debug, Default, serde::Serialize)]
pub(crate) struct Warnings(Vec<String>);

impl Warnings {
    pub(crate) fn add(&mut self, warning: impl Display) {
        tell("warning", AnsiColor::Yellow, &warning);
        self.0.push(warning.to_string());
    }

    pub(crate) fn add_all(&mut self, warnings: impl IntoIterator<Item: Display>) {
        warnings.into_iter().for_each(|warning| self.add(warning));
    }
}
