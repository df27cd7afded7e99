//! Software pipelining.
//!
//! A rotation waits about 30 cycles for each square root and division, and all that follows waits
//! with it, filling the processor's scheduler before it can look ahead to the next block. So each
//! turn of a loop here starts the slow work of one block and finishes a block that was started
//! earlier. One lane takes each block straight through, which suits a microcontroller.
//!
//! The stages must be `#[inline(always)]` closures. One that gives `None` ends the loop.

use crate::lanes::Lanes;

/// Keeps a slow result in its stage. The compiler would otherwise move its computation down to
/// where it is used, which undoes the pipeline.
#[inline(always)]
pub(super) fn start_now<L: Lanes>(value: L::F32) -> L::F32 {
    if L::WIDTH == 1 { value } else { core::hint::black_box(value) }
}

#[inline(always)]
pub(super) fn two_stages<L: Lanes, Block: Copy, Started>(
    mut blocks: impl Iterator<Item = Block>,
    mut start: impl FnMut(Block) -> Option<Started>,
    mut finish: impl FnMut(Block, Started) -> Option<()>,
) -> Option<()> {
    if L::WIDTH == 1 {
        for block in blocks {
            finish(block, start(block)?)?;
        }
        return Some(());
    }
    let mut block = blocks.next()?;
    let mut started = start(block)?;
    loop {
        // The last block is started again, which costs less than a second copy of `finish`.
        let next = blocks.next();
        let next_started = start(next.unwrap_or(block))?;
        finish(block, started)?;
        (block, started) = (next?, next_started);
    }
}

#[inline(always)]
pub(super) fn three_stages<L: Lanes, Block: Copy, Started, Advanced>(
    mut blocks: impl Iterator<Item = Block>,
    mut start: impl FnMut(Block) -> Option<Started>,
    mut advance: impl FnMut(Started) -> Advanced,
    mut finish: impl FnMut(Block, Advanced) -> Option<()>,
) -> Option<()> {
    if L::WIDTH == 1 {
        for block in blocks {
            finish(block, advance(start(block)?))?;
        }
        return Some(());
    }
    let mut block = blocks.next()?;
    let mut started = start(block)?;
    let mut advanced = None;
    for next in blocks {
        let next_started = start(next)?;
        if let Some((earlier, advanced)) = advanced.replace((block, advance(started))) {
            finish(earlier, advanced)?;
        }
        (block, started) = (next, next_started);
    }
    let last = advance(started);
    if let Some((earlier, advanced)) = advanced {
        finish(earlier, advanced)?;
    }
    finish(block, last)
}
