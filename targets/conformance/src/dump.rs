//! A packet dump, written and read back whole, cut short and damaged.

use posewire::dump::{self, Entry, Header, Moment};
use posewire::record::{Field, FieldKind};

use crate::link::{CAPACITY, MANIFEST, TRANSFORM};
use crate::{Outcome, Run, ensure};

pub fn run(Run { inputs, digest, .. }: &mut Run) -> Outcome {
    let micros = u64::from(inputs.word()) << 20;
    let (number, at) = (inputs.word(), Moment { tick: inputs.word(), micros });
    let packet: [u8; 40] = core::array::from_fn(|_| inputs.word() as u8);
    let entries = [
        Entry::EntityName { id: inputs.word(), name: "café" },
        Entry::FieldName { record: "transform", field: 1, name: "facing" },
        Entry::Note { key: "map", value: &packet[..5] },
        Entry::Sent { number, at, packet: &packet },
        Entry::Arrived { number, at },
        Entry::Lost { number },
        Entry::Restarted { epoch: inputs.word(), at },
        Entry::End { at },
    ];

    let mut file = [0; 1024];
    let mut len = Header::new(&CAPACITY, 29.97, at).with_budget(Some(1200)).write(&mut file)?.len();
    for entry in &entries {
        len += entry.write(&mut file[len..])?.len();
    }
    digest.bytes(&file[..len]);
    ensure(sound_entries(&file[..len], &entries) == Some(entries.len()))?;

    for _ in 0..32 {
        let place = inputs.below(len as u32) as usize;
        let cut = sound_entries(&file[..place], &entries);
        file[place] ^= 0x10;
        let damaged = sound_entries(&file[..len], &entries);
        file[place] ^= 0x10;
        digest.words(&[cut, damaged].map(|count| count.map_or(u32::MAX, |count| count as u32)));
    }
    Ok(())
}

/// How many of the `expected` entries are read from `file`; `None` if its header is refused.
#[inline(never)]
fn sound_entries(file: &[u8], expected: &[Entry]) -> Option<usize> {
    let mut fields = [Field::new("", FieldKind::Bool); 12];
    let mut layouts = [TRANSFORM.layout(); 2];
    let (header, entries) = dump::read(file, &mut fields, &mut layouts).ok()?;
    let matching = entries.zip(expected).take_while(|(read, entry)| read.as_ref() == Ok(entry));
    (header.capacity.manifest().hash() == MANIFEST.hash()).then(|| matching.count())
}
