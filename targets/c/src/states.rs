//! A game's own variables over the last ticks, for lag compensation.
//!
//! Their size is known only at run time, so a `Rewinder` keeps, for each tick, the number of the row
//! that holds them. A node's rows are a ring as long as its ticks, and are written in turn.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ops::Range;

use posewire::motion::{MotionSettings, Rewinder};

use crate::error::{Failure, Fault, Name, Result};
use crate::object::{Object, Storage, bytes_of_words, memory_for};
use crate::status::posewire_status::POSEWIRE_ERROR_NOT_RECORDED;
use crate::values::posewire_memory;

/// The description of a record of states.
#[repr(C)]
pub struct posewire_states_spec {
    /// Node indices are below this.
    pub nodes: usize,
    /// The size of the game's struct, which may hold anything: at least 1.
    pub state_bytes: usize,
    /// The ticks that it goes back: at least 1.
    pub depth: u32,
    /// Zero.
    pub reserved: [u32; 7],
}

impl posewire_states_spec {
    /// The words of the index, and the bytes of all rows.
    fn check(&self) -> Result<(usize, usize)> {
        let (spec, depth) = (self, self.depth as usize);
        check_reserved!(spec);
        match (spec.state_bytes, depth) {
            (0, _) => Err(Fault::Other("is 0").of(name!(spec.state_bytes))),
            (_, 0) => Err(Fault::Other("is 0").of(name!(spec.depth))),
            (bytes, _) => Ok((
                Rewinder::<u32, _>::storage_words(spec.nodes, depth),
                spec.nodes.saturating_mul(depth).saturating_mul(bytes),
            )),
        }
    }
}

const fn tail((words, rows): (usize, usize)) -> usize {
    bytes_of_words(words).saturating_add(rows)
}

/// Each node's struct of the game's own, such as its health and stance, over the last ticks. Unlike
/// a rewinder, it never blends.
pub struct posewire_states {
    pub(crate) index: Rewinder<u32, Storage>,
    /// A struct's padding need not be initialised.
    rows: &'static mut [MaybeUninit<u8>],
    state_bytes: usize,
    depth: u32,
}

impl Object for posewire_states {
    const TAG: [u8; 4] = *b"stat";
}

impl posewire_states {
    fn check_size(&self, size: usize, name: Name) -> Result {
        let wrong = Fault::RecordSize(self.state_bytes).of(name);
        if size == self.state_bytes { Ok(()) } else { Err(wrong) }
    }

    /// Where a row lies, for a node that the index has.
    const fn place(&self, node: u32, row: u32) -> Range<usize> {
        let start = (node as usize * self.depth as usize + row as usize) * self.state_bytes;
        start..start + self.state_bytes
    }

    fn next_row(&self, node: u32) -> u32 {
        let newest = self.index.ticks(node).and_then(|(_, tick)| self.index.state_at(node, tick));
        newest.map(|(_, row)| row + 1).filter(|&row| row < self.depth).unwrap_or(0)
    }
}

fn copy(to: &mut [MaybeUninit<u8>], from: &[MaybeUninit<u8>]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}

const fn not_recorded(node: u32) -> Failure {
    Failure::Plain(POSEWIRE_ERROR_NOT_RECORDED, node, "the node has no state at or near that tick")
}

exports!(
    /// Gives the block that a record of states needs.
    fn posewire_states_memory(spec: *const posewire_states_spec, memory: *mut posewire_memory) {
        output!(memory).write(memory_for::<posewire_states>(tail(input!(spec).check()?))?);
    }

    /// Makes a record that has no states.
    fn posewire_states_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_states_spec,
        states: *mut *mut posewire_states,
    ) {
        let spec @ &posewire_states_spec { nodes, state_bytes, depth, .. } = input!(spec);
        let (sizes @ (words, rows), out) = (spec.check()?, output!(states));
        let mut block = block!(block, size, tail(sizes));
        // The settings are for blending, which it never does.
        let index =
            Rewinder::new(nodes, depth as usize, MotionSettings::new(1), block.storage(words))?;
        let rows = block.store(rows, core::iter::repeat(MaybeUninit::uninit()));
        out.write(block.finish(posewire_states { index, rows, state_bytes, depth }));
    }

    /// Adds a copy of a node's struct of `size` bytes. A tick that is no newer than the node's newest
    /// is dropped and counted.
    fn posewire_states_add(
        states: *mut posewire_states,
        node: u32,
        tick: u32,
        state: *const c_void,
        size: usize,
    ) {
        let (states, state) = (object_mut!(states), state.cast::<MaybeUninit<u8>>());
        states.check_size(size, name!(state))?;
        let (state, row, stale) =
            (slice!(state, size), states.next_row(node), states.index.counters());
        states.index.add(node, tick, &row)?;
        if states.index.counters() == stale {
            let place = states.place(node, row);
            copy(states.rows.get_mut(place).unwrap_or_default(), state);
        }
    }

    /// Writes a node's struct as it was added: that of `tick`, or else the nearest within four, the
    /// later of two. `recorded`, which may be null, is the tick that it is of. Outside
    /// `posewire_states_ticks` it is `POSEWIRE_ERROR_NOT_RECORDED`.
    fn posewire_states_at(
        states: *const posewire_states,
        node: u32,
        tick: u32,
        state: *mut c_void,
        size: usize,
        recorded: *mut u32,
    ) {
        let (states, state) = (object!(states), state.cast::<u8>());
        states.check_size(size, name!(state))?;
        let (state, recorded) = (outputs!(state, size), optional_output!(recorded));
        let (tick, &row) = states.index.state_at(node, tick).ok_or(not_recorded(node))?;
        copy(state, states.rows.get(states.place(node, row)).unwrap_or_default());
        recorded.write(tick);
    }

    /// Gives the oldest and the newest tick that a node has.
    fn posewire_states_ticks(
        states: *const posewire_states,
        node: u32,
        oldest: *mut u32,
        newest: *mut u32,
    ) {
        let (index, oldest, newest) = (&object!(states).index, output!(oldest), output!(newest));
        let (from, to) = index.ticks(node).ok_or(not_recorded(node))?;
        oldest.write(from);
        newest.write(to);
    }

    /// Forgets a node, so that its index can be used again.
    fn posewire_states_remove(states: *mut posewire_states, node: u32) {
        object_mut!(states).index.remove(node);
    }
);
