//! Bytes over time, in a bounded number of bins.

use serde::Serialize;

const MOST_BINS: usize = 2048;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Bin {
    delivered: u64,
    lost: u64,
    /// The bytes of its busiest tick.
    peak: u64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Timeline {
    ticks_per_bin: u32,
    bins: Vec<Bin>,
    /// The latest tick that had a packet, and its bytes.
    #[serde(skip)]
    latest: (u32, u64),
}

impl Timeline {
    pub(crate) fn new() -> Self {
        Self { ticks_per_bin: 1, bins: Vec::new(), latest: (0, 0) }
    }

    /// Counts a packet. Ticks never fall from one call to the next.
    pub(crate) fn add(&mut self, tick: u32, bytes: u64, is_lost: bool) {
        self.latest = (tick, bytes + if self.latest.0 == tick { self.latest.1 } else { 0 });
        let of_tick = self.latest.1;
        let bin = self.reach(tick);
        *if is_lost { &mut bin.lost } else { &mut bin.delivered } += bytes;
        bin.peak = bin.peak.max(of_tick);
    }

    pub(crate) fn peak(&self) -> u64 {
        self.bins.iter().map(|bin| bin.peak).max().unwrap_or(0)
    }

    /// The bin of `tick`, after merging neighbours until there is room for it.
    fn reach(&mut self, tick: u32) -> &mut Bin {
        while (tick / self.ticks_per_bin) as usize >= MOST_BINS {
            let merge = |pair: &[Bin]| Bin {
                delivered: pair.iter().map(|bin| bin.delivered).sum(),
                lost: pair.iter().map(|bin| bin.lost).sum(),
                peak: pair.iter().map(|bin| bin.peak).max().unwrap_or(0),
            };
            self.bins = self.bins.chunks(2).map(merge).collect();
            self.ticks_per_bin *= 2;
        }
        let index = (tick / self.ticks_per_bin) as usize;
        self.bins.resize(self.bins.len().max(index + 1), Bin::default());
        &mut self.bins[index]
    }
}
