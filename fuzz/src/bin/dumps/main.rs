//! Dumps, through the library's reader and through the inspector. What is read can be written and
//! read again, a cut loses only what follows it, and the inspector accounts for every byte.
#![no_main]

mod frame;

use posewire::dump::{self, DumpError, Entry, Header, Moment};
use posewire::record::{Field, FieldKind, Manifest};
use posewire::replicate::Receiver;
use posewire_fuzz::bounds::{within, without_heap};
use posewire_fuzz::client::receiver;
use posewire_fuzz::schema::TRANSFORM;
use posewire_fuzz::server::Server;
use posewire_fuzz::{Script, Share, plant};

static HEADERS: Share = Share::of("headers");
static INSPECTED: Share = Share::of("dumps with a sound header, in the inspector");

/// A header may ask for gigabytes, which take the inspector seconds to clear.
const MOST_RECEIVER_BYTES: usize = 1 << 20;

libfuzzer_sys::fuzz_target!(init: plant("dumps", seeds()), |input: &[u8]| {
    let script = &mut Script(input);
    let (mode, damage) = (script.byte() % 8, script.array::<8>());
    let dump = frame::dress(script);
    match mode {
        1 => check(&Script(&damage).damage(&dump)),
        2 => check_cut(&dump, &mut Script(&damage)),
        _ => check(&dump),
    }
});

/// The header, the entries, and the error that ended them.
type Contents<'a> = (Header<'a>, Vec<Entry<'a>>, Option<DumpError>);

fn with_contents<T>(dump: &[u8], then: impl FnOnce(Result<Contents<'_>, DumpError>) -> T) -> T {
    // A field takes five bytes or more, so this is room enough.
    let mut fields = vec![Field::new("", FieldKind::Bool); dump.len() / 5 + 255];
    let mut layouts = [TRANSFORM; Manifest::MAX_TYPES];
    let (fields, layouts) = (&mut fields[..], &mut layouts[..]);
    then(without_heap(move || dump::read(dump, fields, layouts)).map(|(header, entries)| {
        let mut error = None;
        let entries: Vec<_> =
            entries.filter_map(|it| it.map_err(|it| error = Some(it)).ok()).collect();
        assert_eq!(error.is_none(), matches!(entries.last(), Some(Entry::End { .. })));
        (header, entries, error)
    }))
}

fn check(dump: &[u8]) {
    with_contents(dump, |contents| {
        HEADERS.note(contents.is_ok());
        let Ok((header, entries, error)) = contents else { return };
        let written = write(&header, &entries);
        assert!(written.len() <= dump.len());
        with_contents(&written, |again| {
            let (again, entries_again, _) = again.unwrap();
            assert!(again.capacity.manifest().layouts().eq(header.capacity.manifest().layouts()));
            assert_eq!((write(&again, &[]), &entries_again), (write(&header, &[]), &entries));
        });

        let receiver = Receiver::storage_words(&header.capacity).saturating_mul(4);
        if receiver <= MOST_RECEIVER_BYTES {
            let most = (16 << 20) + 64 * receiver + 4096 * dump.len();
            let decoded = within(most, || posewire_cli::inspect::decode(dump));
            INSPECTED.note(decoded.is_ok());
            if let Ok(wire_bytes) = decoded {
                assert!(matches!(error, None | Some(DumpError::CutShort { .. })));
                assert_eq!(wire_bytes, entries.iter().map(packet_bytes).sum::<u64>());
            }
        }
    });
}

/// A crash leaves the start of a dump, perhaps with blank room after it.
fn check_cut(dump: &[u8], script: &mut Script<'_>) {
    let end = usize::from(script.short()) % dump.len();
    let cut = [&dump[..end], script.pick(&[&[][..], &[0; 300], &[0xFF; 300]])].concat();
    with_contents(dump, |whole| {
        let Ok((_, all, None)) = whole else { return };
        with_contents(&cut, |part| match part {
            Ok((_, some, error)) => {
                assert!(all.starts_with(&some), "an entry changed");
                // Blank room shows only if it reaches beyond the chunk that was being written.
                assert!(
                    cut.len() > end || matches!(error, None | Some(DumpError::CutShort { .. }))
                );
            }
            Err(_) => assert!(end < frame::header_end(dump)),
        });
    });
}

fn packet_bytes(entry: &Entry<'_>) -> u64 {
    if let Entry::Sent { packet, .. } = entry { packet.len() as u64 } else { 0 }
}

fn write(header: &Header<'_>, entries: &[Entry<'_>]) -> Vec<u8> {
    let mut dump = Vec::new();
    append(&mut dump, |room| header.write(room));
    entries.iter().for_each(|entry| append(&mut dump, |room| entry.write(room)));
    dump
}

/// Gives `write` exactly the room that it asks for.
fn append(dump: &mut Vec<u8>, write: impl Fn(&mut [u8]) -> Result<&[u8], DumpError>) {
    let Err(DumpError::BufferFull { needed, .. }) = write(&mut []) else { panic!("no size") };
    let start = dump.len();
    dump.resize(start + needed, 0);
    assert_eq!(write(&mut dump[start..]).map(<[u8]>::len), Ok(needed));
}

const REPLAY: &[u8] = br#"{"first_tick":-5,"ticks":6,"world":true,"teleports":"flag",
"first_places":[{"id":1,"parent":0,"bits":[0,0,0,0,0,0,1065353216]}]}"#;
const RIG: &[u8] = br#"{"joints":[{"name":"a","parent":null,"offset":[0,0,0]},
{"name":"b","parent":0,"offset":[0,1.5,0]}],"slots":[0,1]}"#;

const FORMAT_1: [&[u8]; 2] = [
    include_bytes!("../../../../targets/cli/tests/cli/format-1.pwr"),
    include_bytes!("../../../../targets/cli/tests/cli/format-1-clip.pwr"),
];

/// A short connection for each manifest, as a game and as a replay would record it.
fn seeds() -> Vec<Vec<u8>> {
    let seed = |number: u8| {
        let mut server = Server::new(&mut Script(&[number, number / 2, 0, number / 2]));
        let (mut sender, mut client) =
            (server.sender((number == 2).into()), receiver(&server.capacity));
        let now = |server: &Server, micros| Moment { tick: server.history.tick().unwrap(), micros };
        let labels = [
            Entry::EntityName { id: 1, name: "hero" },
            Entry::FieldName { record: "pose", field: 0, name: "hips" },
            Entry::Note { key: "posewire.replay", value: REPLAY },
            Entry::Note { key: "posewire.rig", value: RIG },
        ];
        let header = Header::new(&server.capacity, 30.0, now(&server, 0)).with_budget(Some(900));
        let mut dump = write(&header, &labels[..if number < 4 { 2 } else { 4 }]);
        let mut add = |entry: Entry<'_>| append(&mut dump, |room| entry.write(room));
        let edits = &mut Script(&[0, 0, 255, 1, 4, 1, 0, 5, 1, 2, 0, 0, 0, 3, 9, 0, 6, 0]);
        let mut numbers = 0..;
        for tick in 0..7 {
            server.tick(edits, 1);
            let at = now(&server, tick * 33_333);
            for (packet, number) in server.write(&mut sender).iter().zip(&mut numbers) {
                add(Entry::Sent { number, at, packet });
                if tick == 3 {
                    add(Entry::Lost { number });
                } else {
                    add(Entry::Arrived { number, at });
                    client.read(packet).unwrap();
                }
            }
            _ = sender.acknowledge(client.ack().as_bytes());
        }
        add(Entry::Restarted { epoch: 1, at: now(&server, 300_000) });
        add(Entry::End { at: now(&server, 300_000) });

        dump
    };
    let undress = |dump: Vec<u8>| {
        let bare = frame::strip(&dump);
        assert_eq!(frame::dress(&mut Script(&bare)), dump, "the format has changed");
        posewire_cli::inspect::decode(&dump).unwrap();
        [&[0; 9], &bare[..]].concat()
    };
    (0..8).map(seed).chain(FORMAT_1.map(Vec::from)).map(undress).collect()
}
