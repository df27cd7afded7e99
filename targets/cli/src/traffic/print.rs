//! The traffic as text.

use std::io::{self, Write};

use super::{Parts, Totals};
use crate::terminal::{HEADING, counted, grouped, line, plain};

impl Totals {
    pub(crate) fn print(&self, to: &mut dyn Write, title: &str) -> io::Result<()> {
        let entities = if self.entities == 1 { "entity" } else { "entities" };
        let (count, ticks, rate) =
            (grouped(self.entities), counted(self.ticks, "tick"), self.tick_rate);
        let title = plain(title);
        writeln!(to, "{HEADING}{title}{HEADING:#}: {count} {entities}, {ticks} at {rate} Hz\n")?;
        let (bytes, packets) = (grouped(self.wire_bytes), counted(self.packets, "packet"));
        let lost = grouped(self.lost_packets);
        line(to, "wire", format_args!("{bytes} bytes in {packets}, {lost} of them lost"))?;
        let (kbit, peak) = (self.kbit_per_s, grouped(self.peak_tick_bytes));
        let busiest = format!("the busiest tick is {}, with {peak} bytes", self.peak_tick);
        line(to, "bandwidth", format_args!("{kbit:.2} kbit/s; {busiest}"))
    }
}

impl Parts {
    pub(crate) fn print(&self, to: &mut dyn Write) -> io::Result<()> {
        let total = self.by_record_type.iter().map(|part| part.bytes).sum::<u64>().max(1);
        // Names come last, where their width in a terminal does not matter.
        let figures = |bytes: u64| {
            format!("{:>13} {:>6.1}%", grouped(bytes), 100.0 * bytes as f64 / total as f64)
        };
        let heads = format!("\n{HEADING}{:>13} {:>7}", "bytes", "share");
        writeln!(to, "{heads}  record type and field{HEADING:#}")?;
        for part in &self.by_record_type {
            writeln!(to, "{HEADING}{}  {}{HEADING:#}", figures(part.bytes), plain(&part.name))?;
            for field in &part.detail.fields {
                writeln!(to, "{}    {}", figures(field.bytes), plain(&field.name))?;
            }
        }
        writeln!(to, "{heads} {:>10}  entity{HEADING:#}", "updates")?;
        for part in &self.by_entity {
            let updates = Some(part.detail.updates).filter(|&count| count > 0);
            let updates = updates.map(grouped).unwrap_or_default();
            writeln!(to, "{} {updates:>10}  {}", figures(part.bytes), plain(&part.name))?;
        }
        Ok(())
    }
}
