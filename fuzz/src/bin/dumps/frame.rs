//! Between a dump and its bare chunks, which a fuzzer can change without breaking a checksum.
//!
//! A bare chunk is its kind, a length of two bytes, and the payload.

use posewire_fuzz::Script;
use posewire_fuzz::wire::{Context, body};

const PREFIX: &[u8] = b"\x89PWR\r\n\x1A\n\x01\0";
/// Where the header's payload has the manifest's hash.
const HASH: usize = 24;
/// Where it has the packets' format.
const FORMAT: usize = HASH + 16;
/// Where a sent packet starts in its payload.
const PACKET: usize = 16;

pub fn strip(dump: &[u8]) -> Vec<u8> {
    let (mut bare, dump) = (Vec::new(), &mut Script(dump.strip_prefix(PREFIX).unwrap()));
    while let Some(kind) = dump.step() {
        let (length, _check) = (dump.word(), dump.take(3));
        bare.push(kind);
        bare.extend(u16::try_from(length).unwrap().to_le_bytes());
        bare.extend(dump.take(length as usize));
        let _sum = dump.word();
    }
    bare
}

/// Where the first chunk of a dump ends.
pub fn header_end(dump: &[u8]) -> usize {
    PREFIX.len() + 12 + Script(&dump[PREFIX.len() + 1..]).word() as usize
}

/// Adds the frames, and puts the manifest's true hash into the header and into each long packet.
/// A packet of the present format gets its check.
pub fn dress(bare: &mut Script<'_>) -> Vec<u8> {
    let (mut dump, mut hash, mut context) = (PREFIX.to_vec(), 0, None);
    while let Some(kind) = bare.step() {
        let length = bare.short();
        let mut payload = bare.take(length.into()).to_vec();
        if kind == b'H' && payload.len() >= HASH + 8 {
            hash = manifest_hash(&mut Script(&payload[HASH + 8..]));
            payload[HASH..][..8].copy_from_slice(&hash.to_le_bytes());
            context = (payload.get(FORMAT) != Some(&1)).then(|| Context::new(hash));
        } else if let (b'S', Some(context), PACKET..) = (kind, &mut context, payload.len()) {
            let packet = payload.split_off(PACKET);
            payload.extend(context.seal(body(&packet)));
        } else if kind == b'S'
            && let Some(start) = payload.get_mut(PACKET..).and_then(<[u8]>::first_chunk_mut)
            && start[0] & 1 != 0
        {
            let fold = u32::from((hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48) as u16);
            *start = (u32::from_le_bytes(*start) & !(0xFFFF << 2) | fold << 2).to_le_bytes();
        }
        let start = dump.len();
        dump.push(kind);
        dump.extend((payload.len() as u32).to_le_bytes());
        dump.extend(&crc32fast::hash(&dump[start..]).to_le_bytes()[..3]);
        dump.extend(payload);
        dump.extend(crc32fast::hash(&dump[start..]).to_le_bytes());
    }
    dump
}

/// As the packets' pages specify it, of a stored manifest that need not be valid.
fn manifest_hash(stored: &mut Script<'_>) -> u64 {
    let (content, [format, baselines, types]) = (stored.array::<8>(), stored.array());
    let mut types: Vec<_> = (0..types).map(|_| fingerprint(stored)).collect();
    types.sort_unstable();
    let fingerprints = types.iter().flat_map(|(_, fingerprint)| fingerprint.to_le_bytes());
    // Format 1 also named its coding, of which there was one.
    let coding = (format == 1).then_some(1);
    fnv([format].into_iter().chain(coding).chain([baselines]).chain(content).chain(fingerprints))
}

fn fingerprint<'a>(stored: &mut Script<'a>) -> (&'a [u8], u64) {
    let (name, _rows) = (text(stored), stored.word());
    let mut words = Vec::new();
    for _ in 0..stored.byte() {
        let (_name, kind) = (text(stored), stored.byte());
        words.push(kind.into());
        match kind {
            1 => words.extend([stored.word(), stored.word()]),
            2 => words.push(stored.byte().into()),
            4 => range(stored, &mut words),
            5 => (0..3).for_each(|_| range(stored, &mut words)),
            6 => words.extend(stored.array::<2>().map(u32::from)),
            _ => {}
        }
    }
    let head = (name.len() as u32).to_le_bytes().into_iter().chain(name.iter().copied());
    (name, fnv(head.chain(words.into_iter().flat_map(u32::to_le_bytes))))
}

fn range(stored: &mut Script<'_>, words: &mut Vec<u32>) {
    let bits = stored.byte();
    words.push(bits.into());
    if bits != 0 {
        words.extend([stored.byte().into(), stored.word(), stored.word()]);
    }
}

fn text<'a>(stored: &mut Script<'a>) -> &'a [u8] {
    let length = stored.word();
    stored.take(length as usize)
}

fn fnv(bytes: impl Iterator<Item = u8>) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    bytes.fold(0xCBF2_9CE4_8422_2325, mix)
}
