//! From rows of numbers to states: which column is which vertex, and which number which spin.

use pulp::Arch;

use super::plan::Scheme;
use super::record::Record;
use crate::error::ensure;
use crate::files::labels::{by_number, order};
use crate::files::{Numbers, Table};
use crate::{Error, Result};

/// The most spins that are held back while the rows do not yet show their coding.
const UNDECIDED: usize = 64 << 20;

/// Headers of columns that are saved beside the spins. The empty one stands above an index.
const OBSERVABLES: [&str; 7] = ["", "energy", "e", "magnetisation", "magnetization", "mag", "m"];
const TEMPERATURES: [&str; 5] = ["beta", "temperature", "temp", "t", "kt"];

/// The numbers that have occurred. They show whether spins are ±1, or counted from 0 or from 1.
/// Each way has a bit, and a number that is no spin sets two.
#[derive(Clone, Copy, Default, PartialEq)]
struct Seen(u8);

impl Seen {
    const SIGNS: Self = Self(1);
    const FROM_ZERO: Self = Self(2);
    const FROM_ONE: Self = Self(4);

    /// Also writes each number's lowest byte.
    fn with(self, q: usize, row: &[f64], bytes: &mut [u8]) -> Self {
        // Adding this leaves a small whole number in the low bits, which vectorises where a cast does not.
        const SHIFT: f64 = (3u64 << 51) as f64;
        let q = q as f64;
        let least = if q == 2.0 { -1.0 } else { 0.0 };
        Arch::new().dispatch(
            #[inline(always)]
            move || {
                let mut found = u64::from(self.0);
                for (byte, &value) in bytes.iter_mut().zip(row) {
                    *byte = (value + SHIFT).to_bits() as u8;
                    let is_other = (value + SHIFT - SHIFT != value) | (value < least) | (value > q);
                    found |= u64::from((value == -1.0) | is_other)
                        | u64::from((value == 0.0) | is_other) << 1
                        | u64::from(value == q) << 2;
                }
                Self(found as u8)
            },
        )
    }

    /// How many ways of writing spins they show: 0 leaves it open, and over 1 is a fault.
    fn codings(self) -> u32 {
        self.0.count_ones()
    }
}

/// Turns rows into states, and records them.
pub(super) struct States<'a> {
    plan: &'a Scheme,
    record: Record<'a>,
    /// The numbers in a row, or 0 before the first.
    width: usize,
    /// The numbers before a row's spins, and after them.
    margins: [usize; 2],
    /// The vertex of each number of a state, unless they are simply in order.
    vertices: Option<Vec<usize>>,
    seen: Seen,
    /// The lowest bytes of numbers that are not yet recorded.
    held: Vec<u8>,
    state: Vec<u8>,
    notes: Vec<String>,
}

impl<'a> States<'a> {
    /// `sides` are those of one state, if it comes from an array.
    pub fn new(plan: &'a Scheme, sides: &[usize]) -> Result<Self> {
        let graph = &plan.graph;
        let state = (0..graph.vertices()).map(|u| graph.pin(u).unwrap_or(0) as u8).collect();
        let (record, held, notes) = (Record::new(plan), Vec::new(), Vec::new());
        let mut states = Self {
            plan,
            record,
            width: 0,
            margins: [0; 2],
            vertices: None,
            seen: Seen::default(),
            held,
            state,
            notes,
        };
        states.take_sides(sides).map(|()| states)
    }

    /// Reads all the rows of a text. They must be of one temperature, and unless they are independent, of one replica.
    pub fn read(plan: &'a Scheme, table: Table, is_independent: bool) -> Result<Self> {
        let mut states = Self::new(plan, &[])?;
        let (mut numbers, mut row, mut first) = (Numbers::new(table)?, Vec::new(), None);
        let is_replica = |name: &String| ["replica", "chain"].contains(&&*name.to_lowercase());
        let replica = numbers.header.iter().take(numbers.index.len()).position(is_replica);
        let mut labels = numbers.names().to_vec();
        let is_all_spins = [plan.graph.vertices(), plan.graph.free().len()].contains(&labels.len());
        let is_among =
            |names: &[&str], at: usize| !is_all_spins && names.contains(&&*labels[at].to_lowercase());
        let (temperature, mut usual) = ((0..labels.len()).find(|&at| is_among(&TEMPERATURES, at)), None);
        let is_measured = |&at: &usize| is_among(&OBSERVABLES, at) || is_among(&TEMPERATURES, at);
        let measured = Vec::from_iter((0..labels.len()).rev().filter(is_measured));
        measured.iter().for_each(|&column| _ = labels.remove(column));
        while numbers.read(&mut row)? {
            if let Some(label) = replica.filter(|_| !is_independent).map(|column| &numbers.index[column]) {
                let is_one_run = first.get_or_insert_with(|| label.clone()) == label;
                ensure!(is_one_run, Invalid, "{} is of another replica; keep one", numbers.place());
            }
            let is_usual = temperature.is_none_or(|column| *usual.get_or_insert(row[column]) == row[column]);
            ensure!(is_usual, Invalid, "{} is of another temperature; keep one", numbers.place());
            measured.iter().for_each(|&column| _ = row.remove(column));
            states.push(&row, &labels).map_err(|error| error.within(numbers.place()))?;
        }
        Ok(states)
    }

    /// Finds the vertex of each column: by the names of the model's vertices, or else by the numbers in the labels.
    fn take_labels(&mut self, labels: &[String]) -> Result<()> {
        let vertices = self.vertices.clone().unwrap_or_else(|| (0..self.state.len()).collect());
        let names = Vec::from_iter(vertices.iter().filter_map(|&u| self.plan.graph.names().get(u)));
        let order = order(labels, &names, by_number(labels))?.filter(|order| order.len() == vertices.len());
        if let Some(order) = order.filter(|order| !order.is_sorted()) {
            let columns = self.vertices.insert(vertices.clone());
            order.into_iter().zip(vertices).for_each(|(column, vertex)| columns[column] = vertex);
        }
        Ok(())
    }

    fn take_sides(&mut self, sides: &[usize]) -> Result<()> {
        let long = |sides: &[usize]| Vec::from_iter(sides.iter().copied().filter(|&side| side != 1));
        let (n, sides) = (self.state.len(), long(sides));
        let Some(lattice) = self.plan.graph.lattice().filter(|_| sides.len() > 1) else { return Ok(()) };
        let x_first = long(lattice.sides());
        if sides.iter().rev().eq(&x_first) {
            return Ok(());
        }
        ensure!(
            sides == x_first,
            Invalid,
            "a state of the array has the sides {sides:?}, which are not those of {lattice}"
        );
        let vertex = |column| {
            sides.iter().rev().fold((0, column), |(at, rest), side| (at * side + rest % side, rest / side)).0
        };
        self.vertices = Some((0..n).map(vertex).collect());
        self.notes
            .push("the array's last side is not the lattice's first, so it is indexed by x first".into());
        Ok(())
    }

    fn take_width(&mut self, width: usize) -> Result<()> {
        let (graph, n) = (&self.plan.graph, self.state.len());
        if width != n && width == graph.free().len() {
            self.vertices = Some(graph.free().to_vec());
        } else if width != n && graph.lattice().is_some_and(|lattice| lattice.sides()[0] == width) {
            self.notes.push(format!("a row is one line of the lattice, so {} rows make a state", n / width));
        } else if width != n {
            let free = Some(graph.free().len()).filter(|&free| free < n);
            let free = free.map_or(String::new(), |free| format!(", {free} of them free"));
            let advice = match width {
                1 => "; put a space or a comma between the spins",
                _ if width == n + 1 => {
                    "; if a column counts the rows or holds the energy, call it `step` or `energy` in a header"
                }
                _ => "",
            };
            return Err(Error::Invalid(format!(
                "it has {width} numbers, and the model has {n} vertices{free}{advice}"
            )));
        }
        self.width = width;
        Ok(())
    }

    /// `labels` are those of the columns, or none.
    pub fn push(&mut self, row: &[f64], labels: &[String]) -> Result<()> {
        if self.width == 0 && labels.is_empty() && row.len() == self.state.len() + 1 {
            // A number too many is set aside, if it stands at one end and can be no spin.
            let is_spin =
                |at: usize| Seen::default().with(self.plan.q, &row[at..=at], &mut [0]).codings() < 2;
            self.margins = Some([0, row.len() - 1].map(|at| usize::from(!is_spin(at))))
                .filter(|it| it[0] != it[1])
                .unwrap_or_default();
        }
        let row = row.get(self.margins[0]..row.len().saturating_sub(self.margins[1])).unwrap_or_default();
        if self.width == 0 {
            self.take_width(row.len())?;
            self.take_labels(labels)?;
        }
        ensure!(
            row.len() == self.width,
            Invalid,
            "it has {} numbers, and the first row has {}",
            row.len(),
            self.width
        );
        let (q, start) = (self.plan.q, self.held.len());
        self.held.resize(start + row.len(), 0);
        let seen = self.seen.with(q, row, &mut self.held[start..]);
        if seen.codings() > 1 {
            let is_fault = |value: &f64| {
                self.seen = self.seen.with(q, &[*value], &mut [0]);
                self.seen.codings() > 1
            };
            let column = row.iter().position(is_fault).unwrap_or(0);
            let (place, value) = (column + 1, row[column]);
            let ways =
                format!("all spins are 0 to {}, or 1 to {q}{}", q - 1, if q == 2 { ", or ±1" } else { "" });
            return Err(Error::Invalid(format!("number {place} is {value}, and {ways}")));
        }
        self.seen = seen;
        if seen.codings() == 1 || self.held.len() > UNDECIDED { self.release() } else { Ok(()) }
    }

    /// Records the whole states among the spins that are held. If the numbers do not show how they are written, a pin
    /// must, unless it makes no difference.
    fn release(&mut self) -> Result<()> {
        let Scheme { model, graph, q, .. } = self.plan;
        if self.seen.codings() == 0 {
            let column = |u| self.vertices.as_ref().map_or(Some(u), |all| all.iter().position(|&it| it == u));
            let pin = graph.pinned().next().and_then(|(u, spin)| Some((self.held.get(column(u)?)?, spin)));
            let is_symmetric = !model.hamiltonian().has_fields() && !model.has_pins();
            ensure!(
                pin.is_some() || is_symmetric || model.is_ising(),
                Invalid,
                "no row so far has a 0 or a {q}, so nothing shows whether spins are counted from 0 or from 1"
            );
            let is_from_one = pin.is_some_and(|(&number, spin)| usize::from(number) == spin + 1);
            self.seen = if is_from_one { Seen::FROM_ONE } else { Seen::FROM_ZERO };
        }
        let length = self.vertices.as_ref().map_or(self.state.len(), Vec::len);
        let (offset, is_signs) = (u8::from(self.seen == Seen::FROM_ONE), self.seen == Seen::SIGNS);
        for spins in self.held.chunks_exact_mut(length) {
            spins
                .iter_mut()
                .for_each(|it| *it = if is_signs { u8::from(*it == 1) } else { it.wrapping_sub(offset) });
            self.vertices.iter().flatten().zip(&*spins).for_each(|(&u, &spin)| self.state[u] = spin);
            self.record.push(if self.vertices.is_some() { &self.state } else { spins });
        }
        self.held.drain(..self.held.len() / length * length);
        Ok(())
    }

    /// The record of all states, and notes on how they were read.
    pub fn finish(mut self) -> Result<(Record<'a>, Vec<String>)> {
        ensure!(self.width > 0, Invalid, "there is no state");
        self.release()?;
        let (rows, needed) = (self.held.len() / self.width, self.state.len() / self.width);
        ensure!(
            rows == 0,
            Invalid,
            "it is cut off in state {}, after {rows} of its {needed} rows",
            self.record.rows + 1
        );
        if self.seen == Seen::SIGNS && !self.plan.model.is_ising() {
            self.notes.push(
                "−1 is read as spin 0 and +1 as spin 1, and the model is not in the Ising convention".into(),
            );
        }
        self.record.flush();
        Ok((self.record, self.notes))
    }
}
