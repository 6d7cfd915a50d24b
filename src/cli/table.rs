//! Tables that are printed a row at a time, so that an interrupted run keeps the rows so far.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde_json::Value;

use super::output::Context;
use super::signals::{guarded, lock};
use crate::Result;

/// Lines of text under a heading, or the JSON object `{"rows": […], "complete": …}`.
///
/// Nothing is printed before the first row. JSON is closed whatever ends the table, an error or Ctrl-C too,
/// and then has `"complete": false`.
pub(super) struct Table<'a> {
    context: &'a Context,
    heading: String,
    /// Whether a row is out and the table not yet closed. Whoever writes holds the lock.
    is_open: Arc<Mutex<bool>>,
}

/// The cells of `row` at `columns`, which are places in it such as `lower` or `interval/0`.
pub(super) fn csv_line(columns: &[&str], row: &Value) -> String {
    let cell = |name: &&str| match row.pointer(&format!("/{name}")) {
        None | Some(Value::Null) => String::new(),
        // Every text is ours, and none holds a quotation mark.
        Some(Value::String(text)) if text.contains(',') => format!("\"{text}\""),
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
    };
    columns.iter().map(cell).collect::<Vec<_>>().join(",")
}

fn close_json(is_open: &mut bool, complete: bool) -> io::Result<()> {
    match std::mem::take(is_open) {
        true => writeln!(io::stdout(), "\n  ],\n  \"complete\": {complete}\n}}"),
        false => Ok(()),
    }
}

impl<'a> Table<'a> {
    pub fn new(context: &'a Context, heading: String) -> Result<Self> {
        let is_open = Arc::new(Mutex::new(false));
        if context.json {
            let is_open = is_open.clone();
            guarded(|| Ok(((), || close_on_signal(is_open))))?;
        }
        Ok(Self { context, heading, is_open })
    }

    /// Prints a row in the form that was asked for, and says whether anyone still reads the table.
    pub fn row(&self, json: &Value, line: &str) -> Result<bool> {
        let mut is_open = lock(&self.is_open);
        let text = match (self.context.json, std::mem::replace(&mut *is_open, true)) {
            (false, false) => format!("{}\n{line}\n", self.heading),
            (false, true) => format!("{line}\n"),
            (true, was_open) => {
                let before = if was_open { "," } else { "{\n  \"rows\": [" };
                before.to_string() + &format!("\n{json:#}").replace('\n', "\n    ")
            }
        };
        self.context.write(|| io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()))
    }

    /// Ends a table that has all its rows.
    pub fn finish(self) -> Result<()> {
        self.close(true)
    }

    fn close(&self, complete: bool) -> Result<()> {
        match self.context.json {
            true => self.context.write(|| close_json(&mut lock(&self.is_open), complete)).map(drop),
            false => Ok(()),
        }
    }
}

impl Drop for Table<'_> {
    fn drop(&mut self) {
        // An error is on its way already, unless the table was finished.
        let _ = self.close(false);
    }
}

/// Closes the JSON for good.
fn close_on_signal(is_open: Arc<Mutex<bool>>) {
    let (done, closed) = mpsc::channel();
    std::thread::spawn(move || {
        let mut is_open = lock(&is_open);
        _ = close_json(&mut is_open, false);
        // The lock is kept to the end, so that no row follows.
        std::mem::forget(is_open);
        done.send(())
    });
    // A reader that has stalled would hold up the closing, and must not hold up the end.
    _ = closed.recv_timeout(Duration::from_secs(2));
}
