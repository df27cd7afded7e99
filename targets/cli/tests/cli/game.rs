//! A game that writes a dump through the library alone, with a record type of its own.

use posewire::dump::{Entry, Header, Moment};
use posewire::record::{Layout, Manifest, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::{Quat, Transform, Vec3};

posewire::record! {
    struct Vitals as "vitals" {
        health: u8 = integer(0, 100),
        aim: Quat = rotation(8),
    }
}

/// The ticks wrap on the way.
pub(crate) const FIRST_TICK: u32 = u32::MAX - 9;
pub(crate) const TICKS: u32 = 24;

pub(crate) fn x_at(step: u32) -> f32 {
    0.05 * (step * step) as f32
}

/// Every fifth packet is lost. Like a real server, it learns a packet's fate only later.
pub(crate) fn dump(has_transforms: bool) -> Vec<u8> {
    let transform = TransformLayout::DEFAULT;
    let types: [Layout; 2] = [Vitals::LAYOUT.layout(), transform.layout()];
    let manifest = Manifest::new(&types[..1 + usize::from(has_transforms)]).unwrap();
    let capacity = &Capacity::new(&manifest, 4);
    let mut history = History::new(capacity, vec![0; History::storage_words(capacity)]).unwrap();
    let mut sender = Sender::new(capacity, vec![0; Sender::storage_words(capacity)]).unwrap();
    let mut receiver = Receiver::new(capacity, vec![0; Receiver::storage_words(capacity)]).unwrap();
    sender.set_interest([5]).unwrap();

    let at = |step: u32| Moment {
        tick: FIRST_TICK.wrapping_add(step),
        micros: 50_000 * u64::from(step),
    };
    let mut file = Header::new(capacity, 20.0, at(0)).write(&mut [0; 500]).unwrap().to_vec();
    let mut add = |entry: Entry<'_>| file.extend(entry.write(&mut [0; 500]).unwrap());
    add(Entry::EntityName { id: 5, name: "<script>\x1B[2J" });
    let mut fates = Vec::new();
    for step in 0..TICKS {
        history.begin_tick(at(step).tick).unwrap();
        let vitals = Vitals { health: 100 - step as u8, aim: Quat::IDENTITY };
        history.capture(&Vitals::LAYOUT, &[5], &[vitals]).unwrap();
        if has_transforms {
            let place = Transform::new(Vec3::new(x_at(step), 0.0, 0.0), Quat::IDENTITY);
            history.capture(&transform, &[5], &[place]).unwrap();
        }
        history.end_tick();
        let buffer = &mut [0; 200];
        let packet = sender.write(&history, buffer).unwrap().unwrap();
        add(Entry::Sent { number: step, at: at(step), packet });
        fates.push(if step % 5 == 2 {
            Entry::Lost { number: step }
        } else {
            receiver.read(packet).unwrap();
            Entry::Arrived {
                number: step,
                at: Moment { micros: at(step).micros + 20_000, ..at(step) },
            }
        });
        if step % 3 == 2 {
            sender.acknowledge(receiver.ack().as_bytes()).unwrap();
            fates.drain(..).for_each(&mut add);
        }
    }
    add(Entry::End { at: at(TICKS - 1) });
    file
}

/// For the report's tests in a browser. `format-1.pwr` and `format-2.pwr` came from here too, and a
/// later format gets a file of its own beside them.
#[test]
#[ignore = "writes files"]
fn write_a_dump_in_the_present_format() {
    let folder = std::env::var("POSEWIRE_DUMPS").unwrap_or(env!("CARGO_TARGET_TMPDIR").into());
    for (name, has_transforms) in [("game", true), ("vitals", false)] {
        let dump = dump(has_transforms);
        assert!(posewire_cli::inspect::decode(&dump).unwrap() > 0);
        std::fs::write(format!("{folder}/{name}.pwr"), dump).unwrap();
    }
}
