//! What errors and owners print: the cause, the place, and what to do about it.

use std::error::Error;

use posewire::replicate::{AckError, CaptureError, ReadErrorKind, SendError};

use crate::rig::{CAPACITY, Rig, at};

#[track_caller]
fn assert_says(error: impl Error, words: &str) {
    assert!(error.to_string().contains(words), "{error:?} says: {error}");
}

#[test]
fn a_capture_error_names_its_cause_and_entity() {
    use CaptureError::*;
    for (error, words) in [
        (TickOrder { tick: 4, previous: 5 }, "tick 4 does not come after tick 5"),
        (NoOpenTick, "between begin_tick and end_tick"),
        (UnknownType, "not in the manifest"),
        (LengthMismatch { ids: 2, values: 3 }, "2 ids came with 3 values"),
        (ZeroId, "0 is not an entity id"),
        (UnknownEntity { id: 7 }, "no entity 7"),
        (EntitiesFull { id: 7 }, "entity 7: raise the entities"),
        (RecordsFull { id: 7, record: 2 }, "entity 7's record"),
        (RecordsFull { id: 7, record: 2 }, "capacity for records of type 2"),
        (NotGranted { id: 7 }, "entity 7 outside what it is granted"),
        (OtherParent { id: 7 }, "entity 7 under another parent"),
        (OtherManifest, "another manifest"),
    ] {
        assert_says(error, words);
    }
}

#[test]
fn a_send_error_names_the_limit_to_raise() {
    use SendError::*;
    for (error, words) in [
        (OpenTick, "after the history's end_tick"),
        (TickOrder { tick: 4, previous: 5 }, "from tick 5 to 4"),
        (OtherManifest, "another manifest"),
        (ZeroId, "0 is not an entity id"),
        (InterestFull { id: 7 }, "entity 7: raise the entities"),
        (BudgetTooSmall { id: 7, needed: 30 }, "7 does not fit a packet: raise the budget to 30"),
        (BufferTooSmall { id: 7, needed: 30 }, "7 does not fit a packet: raise the buffer to 30"),
        (BufferTooSmall { id: 0, needed: 12 }, "header does not fit: raise the buffer to 12"),
    ] {
        assert_says(error, words);
    }
}

#[test]
fn a_refused_acknowledgement_says_why() {
    assert_says(AckError::Malformed, "not an acknowledgement");
    assert_says(AckError::OtherConnection, "of another connection");
    assert_says(AckError::Forgotten, "make both anew");
}

#[test]
fn a_refused_packet_says_why_and_where() {
    use ReadErrorKind::*;
    let mut error = Rig::new(&CAPACITY).receiver.read(&[]).unwrap_err();
    error.position = 41;
    for (kind, words) in [
        (Stale, "too late"),
        (Damaged, "damaged"),
        (OtherConnection, "another connection"),
        (OtherManifest, "another manifest"),
        (Truncated, "ends inside the field at bit 41"),
        (Malformed, "malformed at bit 41"),
        (UnknownBaseline, "bit 41 has no baseline"),
        (EntitiesFull, "bit 41: raise the entities"),
        (RecordsFull { record: 2 }, "capacity for records of type 2"),
    ] {
        error.kind = kind;
        assert_says(error, words);
    }
}

#[test]
fn owners_print_their_state_and_not_their_storage() {
    let mut rig = Rig::new(&CAPACITY);
    rig.step(9, &[(1, at(1.0)), (2, at(2.0))]);
    let Rig { history, sender, receiver, .. } = rig;
    assert_eq!(format!("{history:?}"), "History { tick: Some(9), entities: 2, .. }");
    let (sent, seen) = (sender.counters(), receiver.counters());
    assert_eq!(format!("{sender:?}"), format!("Sender {{ counters: {sent:?}, .. }}"));
    assert_eq!(format!("{receiver:?}"), format!("Receiver {{ counters: {seen:?}, .. }}"));
}
