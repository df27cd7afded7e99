use posewire::Transform;
use posewire::record::{Dequantize, Layout, Quantize, TransformLayout, Words};
use posewire::replicate::{self, *};

use crate::opaque::Storage;

type History = replicate::History<Storage>;
type Sender = replicate::Sender<Storage>;
type Receiver = replicate::Receiver<Storage>;

pub fn reach() {
    reach![
        Capacity::new,
        Capacity::with_records,
        Capacity::with_depth,
        replicate::History::storage_words,
        replicate::Sender::storage_words,
        replicate::Receiver::storage_words,
        Capacity::manifest,
        Capacity::entities,
        Capacity::records,
        Capacity::most_frames,
    ];
    reach![
        Interest::new,
        Interest::with_records,
        Interest::showing,
        Interest::with_weight,
        Interest::with_interval,
        Interest::confirmed,
        Interest::at_distance,
        Interest::id,
        Interest::weight,
        Interest::interval,
    ];
    reach![Grant::from_parts, Grant::number, Grant::records, EventKind::is_removal, Ack::as_bytes];
    reach![
        History::new,
        History::set_backend,
        History::begin_tick,
        History::end_tick,
        History::set_parents,
        History::despawn,
        History::tick,
        History::counters,
        History::grant,
        History::owner,
        History::parent,
        History::claim,
        |history, id, client, from: &Receiver| History::adopt(history, id, client, from),
    ];
    reach![
        Sender::new,
        Sender::one_way,
        Sender::lossless,
        Sender::set_budget,
        Sender::set_heartbeat,
        Sender::set_client,
        Sender::acknowledge,
        |sender, ack, fate: fn(u32, bool)| Sender::acknowledge_with(sender, ack, fate),
        Sender::restart,
        Sender::is_settled,
        Sender::counters,
        Sender::record_bits,
        |sender, ids: &[u32]| Sender::set_interest(sender, ids),
        |sender, interests: &[Interest]| Sender::set_interest(sender, interests),
        |sender, history: &History, buffer| Sender::write(sender, history, buffer),
    ];
    reach![
        Receiver::new,
        Receiver::set_backend,
        Receiver::read,
        Receiver::ack,
        Receiver::restart,
        Receiver::next_event,
        Receiver::tick,
        Receiver::entity,
        Receiver::counters,
        |receiver, layout: &TransformLayout, id| Receiver::get::<Transform>(receiver, layout, id),
        |receiver, packet, spans: fn(Span), updates: fn(Update)| Receiver::explain(
            receiver, packet, spans, updates
        ),
    ];
    reach_and_drain![History::ids, Receiver::entities];
    records::<TransformLayout, [Transform]>();
    records::<Layout, Words<Storage>>();
}

fn records<L: Quantize<V> + Dequantize<V>, V: ?Sized>() {
    reach![
        |history, layout: &L, ids, values: &V| History::capture(history, layout, ids, values),
        |history, layout: &L, ids, values: &V, band| History::capture_steady(
            history, layout, ids, values, band
        ),
        |history, layout: &L, id| History::remove_record(history, layout, id),
        |history, layout: &L, id| History::levels(history, layout, id),
        |receiver, layout: &L, id| Receiver::levels(receiver, layout, id),
        |receiver, layout: &L, ids, target: &mut V| Receiver::dequantize(
            receiver, layout, ids, target
        ),
    ];
}
