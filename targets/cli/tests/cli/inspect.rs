//! `posewire inspect`.

use posewire::dump::{self, Entry, Header, Moment};
use posewire::record::{Field, FieldKind, TransformLayout};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use serde_json::Value;

use crate::game::{self, FIRST_TICK, TICKS};
use crate::sandbox::{Sandbox, assert_parts_add_up, table, warns};

#[test]
fn a_dump_gives_what_its_replay_gave() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "gaps.csv",
        "tick,entity,x,y,z,teleport\n-3,1,0,0,0,0\n-2,1,9,0,0,1\n5000,2,1,1,1,0",
    );
    for options in [
        "in.csv",
        "in.csv --loss 0.3 --reorder 0.3 --duplicate 0.3 --packet-size 40 --world",
        "in.csv --axes x,y --grid vixen --budget 30 --lag 12",
        "in.csv --loss 1",
        "in.bvh --joints Chest --precision 6 --loss 0.5",
        "gaps.csv --loss 0.5 --tick-rate 144",
    ] {
        let replay = sandbox.json(&format!("replay {options} --out replay.csv --dump out.pwr"));
        let inspect = sandbox.json("inspect out.pwr --out inspect.csv --report out.html");
        assert!(sandbox.text("replay.csv") == sandbox.text("inspect.csv"), "{options}");
        assert_parts_add_up(&inspect);
        for key in
            ["ticks", "packets", "lost_packets", "wire_bytes", "kbit_per_s", "by_record_type"]
        {
            assert_eq!(replay[key], inspect[key], "{options}: {key}");
        }
    }
}

fn assert_is_the_games(dump: &[u8]) {
    let sandbox = Sandbox::new();
    sandbox.write("game.pwr", dump);
    let summary = sandbox.json("inspect game.pwr --out out.csv");
    assert_parts_add_up(&summary);
    assert!(
        summary["packets"] == TICKS
            && summary["lost_packets"] == 5
            && summary["cut_short"] == false
    );
    assert!(summary["by_record_type"].to_string().contains("health"));
    let received = table(&sandbox.text("out.csv"));
    for step in 0..TICKS {
        let x = received[&(i64::from(FIRST_TICK) + i64::from(step), 5)].position.x;
        assert!((x as f32 - game::x_at(step - u32::from(step % 5 == 2))).abs() < 0.016, "{step}");
    }
}

#[test]
fn entities_that_are_not_listed_are_told_from_the_overhead() {
    let sandbox = Sandbox::new();
    sandbox.run("replay in.csv --dump out.pwr");
    let summary = sandbox.json("inspect out.pwr --top 1");
    assert_parts_add_up(&summary);
    let parts = summary["by_entity"].as_array().unwrap().iter();
    let kinds: Vec<_> = parts.map(|it| (it["entity"].is_null(), it["overhead"] == true)).collect();
    assert_eq!(kinds, [(false, false), (true, false), (true, true)]);
}

#[test]
fn a_games_own_dump_decodes_without_the_game() {
    assert_is_the_games(&game::dump(true));
}

/// `stored.rs` holds all of its content.
#[test]
fn the_first_dump_shows_what_the_game_did() {
    assert_is_the_games(include_bytes!("format-1.pwr"));
}

/// It writes its header before it knows the server's tick, and packets as they come.
#[test]
fn a_clients_dump_keeps_its_ticks_when_it_joins_late_and_packets_come_too_late() {
    let (sandbox, dump) = (Sandbox::new(), game::dump(true));
    let mut fields = [Field::new("", FieldKind::Bool); 5];
    let mut layouts = [TransformLayout::DEFAULT.layout(); 2];
    let (header, entries) = dump::read(&dump, &mut fields, &mut layouts).unwrap();
    let sent = |entry| match entry {
        Entry::Sent { number, packet, .. } => Some((number, packet)),
        _ => None,
    };
    let mut packets: Vec<_> = entries.flatten().filter_map(sent).collect();
    // Of those that the game lost, the first two come long after the rest.
    let stragglers = [packets[2], packets[7]];
    packets.retain(|(number, _)| number % 5 != 2);
    packets.extend(stragglers);

    let (buffer, first) = (&mut [0; 500], 50_000_000);
    let header = Header::new(&header.capacity, 20.0, Moment::default());
    let mut file = header.write(buffer).unwrap().to_vec();
    for (micros, (number, packet)) in (1..).zip(packets) {
        let at = Moment { tick: first + number, micros };
        file.extend(Entry::Sent { number, at, packet }.write(buffer).unwrap());
        file.extend(Entry::Arrived { number, at }.write(buffer).unwrap());
    }
    file.extend(Entry::End { at: Moment { tick: first, micros: 99 } }.write(buffer).unwrap());
    sandbox.write("client.pwr", file);

    let summary = sandbox.json("inspect client.pwr --out out.csv");
    assert_parts_add_up(&summary);
    assert!(summary["ticks"] == TICKS && summary["warnings"] == serde_json::json!([]), "{summary}");
    assert!(summary["by_record_type"].to_string().contains("came too late or twice"));
    let x = table(&sandbox.text("out.csv"))[&(i64::from(first) + 20, 5)].position.x;
    assert!((x as f32 - game::x_at(20)).abs() < 0.016);
}

#[test]
fn records_without_a_transform_are_written_field_by_field() {
    let sandbox = Sandbox::new();
    sandbox.write("game.pwr", game::dump(false));
    let out = sandbox.run("inspect game.pwr --out -");
    assert!(out.starts_with(&format!(
        "tick,entity,record,field,value\n{FIRST_TICK},5,vitals,health,100\n"
    )));
    assert!(out.ends_with(",5,vitals,aim.w,1\n") && out.contains(",5,vitals,health,77\n"));
}

#[test]
fn a_listing_shows_every_bit_of_a_packet_once() {
    let sandbox = Sandbox::new();
    let dump = game::dump(true);
    sandbox.write("game.pwr", &dump);
    for index in [0, 7, 20] {
        let listing = &sandbox.json(&format!("inspect game.pwr --packet {index}"))["listing"];
        let spans = listing["spans"].as_array().unwrap();
        let bits: String = spans.iter().map(|span| span["pattern"].as_str().unwrap()).collect();
        let byte = |bits: &[u8]| bits.iter().rfold(0, |byte, bit| byte << 1 | (bit - b'0'));
        let bytes: Vec<u8> = bits.as_bytes().chunks(8).map(byte).collect();
        assert!(listing["bytes"] == bytes.len() && dump.windows(bytes.len()).any(|it| it == bytes));
        let is_health = |span: &&Value| span["part"].as_str().unwrap().starts_with("health");
        let health = spans.iter().rfind(is_health).unwrap();
        assert_eq!(health["value"], f64::from(100 - index));
    }
    assert!(sandbox.run("inspect game.pwr --packet 7").contains("lost"));
    sandbox.fails("inspect game.pwr --packet 24", "has 24 packets");
}

#[test]
fn a_cut_dump_opens_up_to_its_last_whole_packet() {
    let (sandbox, dump) = (Sandbox::new(), game::dump(true));
    sandbox.write("cut.pwr", &dump[..dump.len() / 2]);
    let summary = sandbox.json("inspect cut.pwr --report out.html");
    assert!(summary["cut_short"] == true && warns(&summary, "cut short"));
    assert_parts_add_up(&summary);

    let sizes: Vec<u64> =
        (0..=dump.len()).flat_map(|end| posewire_cli::inspect::decode(&dump[..end])).collect();
    let steps = sizes.array_windows().filter(|[a, b]| a != b).count();
    assert!(sizes.is_sorted() && steps == TICKS as usize);
}

#[test]
fn what_is_no_sound_dump_is_refused() {
    let (sandbox, dump) = (Sandbox::new(), game::dump(true));
    for (at, cause) in [(9, "format 257"), (dump.len() / 2, "checksum"), (0, "not a posewire dump")]
    {
        let mut changed = dump.clone();
        changed[at] ^= 1;
        sandbox.write("bad.pwr", changed);
        sandbox.fails("inspect bad.pwr --out out.csv", cause);
    }
    sandbox.write("game.pwr", dump);
    sandbox.fails("replay game.pwr", "posewire inspect");
}

/// Checksums keep out accidents only.
#[test]
fn packets_and_fates_that_make_no_sense_are_still_counted() {
    let dump = game::dump(true);
    let mut fields = [Field::new("", FieldKind::Bool); 5];
    let mut layouts = [TransformLayout::DEFAULT.layout(); 2];
    let (header, entries) = dump::read(&dump, &mut fields, &mut layouts).unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..100 {
        let (buffer, mut sent) = (&mut [0; 500], 0);
        let mut file = header.write(buffer).unwrap().to_vec();
        for entry in entries.clone().flatten() {
            let dice = random.next_u32() as usize;
            let mut bytes;
            let entry = match entry {
                Entry::Sent { number, at, packet } => {
                    bytes = packet.to_vec();
                    bytes[(dice >> 8) % packet.len()] ^=
                        u8::from(dice.is_multiple_of(8)) << (dice >> 29);
                    sent += bytes.len() as u64;
                    Entry::Sent { number, at, packet: &bytes }
                }
                Entry::Arrived { number, .. } if dice.is_multiple_of(16) => Entry::Lost { number },
                Entry::Arrived { at, .. } if dice % 64 == 1 => Entry::Restarted { epoch: 0, at },
                _ => entry,
            };
            file.extend(entry.write(buffer).unwrap());
        }
        assert_eq!(posewire_cli::inspect::decode(&file).unwrap(), sent);
    }
}

#[test]
fn a_name_cannot_steer_the_terminal_or_the_page() {
    let sandbox = Sandbox::new();
    sandbox.write("game.pwr", game::dump(true));
    assert!(sandbox.run("inspect game.pwr --report out.html").contains("5 <script>\\u{1b}[2J"));
    assert!(!sandbox.text("out.html").contains("5 <script>"));
}
