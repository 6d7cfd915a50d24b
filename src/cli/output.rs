//! Where results, progress and complaints go.
//!
//! For a person, a number with an accuracy is printed as a [`Figure`](crate::numeric::Figure).

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use crate::progress::Monitor;
use crate::{Error, Result};

pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(super) const HEADING: Style = Style::new().bold();

/// Work shorter than this shows no progress.
const QUIET: Duration = Duration::from_secs(1);

/// What every command shares.
pub struct Context {
    pub json: bool,
    pub seed: u64,
    /// Draws only on a terminal, and only once it has a message or a tick.
    spinner: Arc<ProgressBar>,
}

impl Context {
    pub(super) fn new(json: bool, seed: u64) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        let spinner = Arc::new(
            ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner())),
        );
        if !spinner.is_hidden() {
            let ticking = Arc::downgrade(&spinner);
            std::thread::spawn(move || {
                std::thread::sleep(QUIET);
                if let Some(spinner) = ticking.upgrade() {
                    spinner.enable_steady_tick(Duration::from_millis(120));
                }
            });
        }
        Self { json, seed, spinner }
    }

    /// A monitor that shows progress beside the spinner.
    pub(super) fn monitor(&self) -> Monitor {
        if self.spinner.is_hidden() {
            return Monitor::new().with_heartbeat();
        }
        let (start, spinner) = (Instant::now(), Arc::downgrade(&self.spinner));
        Monitor::new().on_progress(move |line| {
            if let Some(spinner) = spinner.upgrade().filter(|_| start.elapsed() > QUIET) {
                spinner.set_message(line.to_string());
            }
        })
    }

    /// Writes to standard output, and says whether anyone still reads it.
    pub(super) fn write(&self, write: impl FnOnce() -> io::Result<()>) -> Result<bool> {
        let shown = !self.spinner.is_hidden() && self.spinner.elapsed() > QUIET;
        match if shown { self.spinner.suspend(write) } else { write() } {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            written => written
                .map(|()| true)
                .map_err(|error| Error::Invalid(format!("cannot write the output: {error}"))),
        }
    }

    /// Prints text for a person, unless JSON was asked for. Colour survives only on a terminal.
    pub(super) fn say(&self, text: &str) -> Result<()> {
        if self.json { Ok(()) } else { self.write(|| writeln!(anstream::stdout(), "{text}")).map(drop) }
    }

    /// Prints a result in the form that was asked for.
    pub fn print(&self, result: &impl Serialize, text: &str) -> Result<()> {
        match self.json {
            true => self.write(|| writeln!(io::stdout(), "{:#}", json!(result))).map(drop),
            false => self.say(text),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
    }
}

pub(super) fn complain(error: &Error) {
    // A sampler's own standard error is quoted line by line; any other cause is one line, whatever was typed.
    let text = error.to_string();
    let text = if matches!(error, Error::Sampler(_)) { text } else { text.replace(char::is_control, " ") };
    let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {text}");
}

/// Labelled lines, with the values in one column. Those without a value are left out.
pub(super) fn fields<'a>(lines: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let lines: Vec<_> = lines.into_iter().filter_map(|(label, value)| Some((label, value?))).collect();
    let width = lines.iter().map(|line| line.0.chars().count()).max().unwrap_or(0);
    lines.iter().map(|(label, value)| format!("{label:width$}  {value}")).collect::<Vec<_>>().join("\n")
}

/// The width of each column of `rows`.
pub(super) fn widths(rows: &[Vec<String>]) -> Vec<usize> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    (0..rows.first().map_or(0, Vec::len)).map(width).collect()
}

/// One row in columns of the given widths.
pub(super) fn aligned(row: &[String], widths: &[usize]) -> String {
    let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
    cells.collect::<String>().trim_end().to_string()
}
