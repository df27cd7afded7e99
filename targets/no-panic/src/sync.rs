use core::hash::Hash;

use posewire::bits::{BitError, BitReader, BitWriter};
use posewire::record::TransformLayout;
use posewire::scene::Parameter;
use posewire::sync::{self, *};
use posewire::{Quat, Transform, Vec3};

use crate::opaque::{Sink, Storage, drain};

type Authority<S = Storage> = sync::Authority<S>;
type Gateway<S = Storage> = sync::Gateway<S>;
type Replica<S = Storage> = sync::Replica<S>;
type NetworkAnimator<A = Engine, S = Storage> = sync::NetworkAnimator<A, S>;
type Fill = fn(&mut ByteWriter) -> Result<(), SyncError>;
type Deliver = fn(u64, ToClient);
type Registry = fn(&str) -> Option<&'static dyn Container>;

pub fn reach() {
    values();
    messages();
    locations();
    roles();
    animators();
}

fn wire_form<'a, T: Encode + Decode<'a>>() {
    reach![
        <T as Encode>::encode,
        <T as Decode>::decode,
        ByteReader::read::<T>,
        |writer, value: T| ByteWriter::write(writer, value),
    ];
}

fn values() {
    reach![
        ByteWriter::new,
        ByteWriter::position,
        ByteWriter::write_raw,
        ByteWriter::finish,
        |writer, layout: &TransformLayout, values: &[Transform]| ByteWriter::write_records(
            writer, layout, values
        ),
        |writer, fill: fn(&mut [u8]) -> usize| ByteWriter::write_in_place(writer, fill),
        |writer, pack: fn(&mut BitWriter) -> Result<(), BitError>| ByteWriter::write_packed(
            writer, pack
        ),
    ];
    reach![
        ByteReader::new,
        ByteReader::position,
        ByteReader::remaining,
        ByteReader::read_raw,
        |reader, layout: &TransformLayout, values: &mut [Transform]| ByteReader::read_records(
            reader, layout, values
        ),
        |reader, unpack: fn(&mut BitReader) -> Result<u32, BitError>| ByteReader::read_packed(
            reader, unpack
        ),
    ];
    wire_form::<(u8, u16, u32, u64)>();
    wire_form::<(i8, i16, i32, i64)>();
    wire_form::<(bool, f32, f64)>();
    wire_form::<(Vec3, Quat)>();
    wire_form::<(&[u8], ContainerRef)>();
    wire_form::<(Text, Option<Text>)>();
    reach![
        Text::new,
        Text::from_bytes,
        Text::as_str,
        Text::as_bytes,
        Text::is_empty,
        <str as Encode>::encode,
        |text: Text, other: Text, string: &str| (
            text == other,
            text == string,
            text.hash(&mut Sink)
        ),
    ];
}

fn messages() {
    reach![Audience::flags, Flags::contains, Flags::audience,];
    reach![
        Envelope::parse,
        Envelope::len,
        Envelope::is_empty,
        Envelope::as_bytes,
        EnvelopeWriter::push,
        |buffer, fill: fn(&mut EnvelopeWriter) -> Result<(), SyncError>| Envelope::build(
            buffer, fill
        ),
        |writer, index, flags, fill: Fill| EnvelopeWriter::push_with(writer, index, flags, fill),
    ];
    reach![
        MemberSets::parse,
        MemberSets::admits,
        MemberSets::as_bytes,
        |buffer, sets: &[(u8, &[u64])]| MemberSets::build(buffer, sets.iter().copied()),
        |sets, behaviour| drain(MemberSets::members(sets, behaviour)),
    ];
    reach_and_drain![Envelope::chunks, MemberSets::behaviours];
    reach![StateMessage::parse, AudienceMessage::parse];
    wire_form::<Envelope>();
    wire_form::<MemberSets>();
    wire_form::<StateMessage>();
    wire_form::<AudienceMessage>();
}

fn locations() {
    reach![
        Location::new,
        Location::of,
        Location::from_world,
        Location::kind,
        Location::runtime_id,
        |location, registry: Registry| Location::to_world(location, registry),
        |location, registry: Registry| Location::resolve(location, registry),
        |location: Location, other: Location| (location == other, location.hash(&mut Sink)),
    ];
    wire_form::<Location>();
}

fn roles() {
    reach![TickRate::new, TickRate::keyframe_interval,];
    reach![
        Policy::with_audience,
        Policy::with_rating,
        Policy::with_keyframes_only,
        Policy::with_refresh,
    ];
    reach![
        Authority::storage_words,
        Authority::buffer_bytes,
        Authority::check_take_over,
        Authority::<Storage>::new,
        Authority::<Storage>::take_over,
        Authority::<Storage>::set_owner,
        Authority::<Storage>::confirm_owner,
        Authority::<Storage>::set_container,
        Authority::<Storage>::set_member_interval,
        Authority::<Storage>::refresh_members,
        Authority::<Storage>::reconnected,
        Authority::<Storage>::epoch,
        Authority::<Storage>::members_cut,
        Authority::<Storage>::spawn,
        Authority::<Storage>::tick,
        |outgoing, destination| drain(Outgoing::to(outgoing, destination)),
    ];
    reach![
        GatewayCapacity::new,
        GatewayCapacity::with_behaviours,
        GatewayCapacity::with_cache_bytes,
        GatewayCapacity::with_members,
        GatewayCapacity::with_envelope_bytes,
    ];
    reach![
        Tiers::with_radii,
        Tiers::with_divisors,
        Tiers::with_speed,
        Viewer::new,
        Viewer::with_pawn
    ];
    reach![
        Gateway::storage_words,
        Gateway::<Storage>::new,
        Gateway::<Storage>::despawn,
        Gateway::<Storage>::observe,
        Gateway::<Storage>::unobserve,
        Gateway::<Storage>::disconnect,
        Gateway::<Storage>::entities,
        Gateway::<Storage>::counters,
        |gateway: &mut Gateway, worker, spawn, send: Deliver| Gateway::spawn(
            gateway, worker, spawn, send
        ),
        |gateway: &mut Gateway, worker, message, send: Deliver| Gateway::receive(
            gateway, worker, message, send
        ),
        |gateway: &mut Gateway, id, at, tiers, viewer: fn(u64) -> Viewer<'static>| Gateway::place(
            gateway, id, at, tiers, viewer
        ),
    ];
    reach![
        Replica::storage_words,
        Replica::<Storage>::new,
        Replica::<Storage>::spawn,
        Replica::<Storage>::receive,
    ];
}

fn animators() {
    reach![
        name_hash,
        ControllerParameter::float,
        ControllerParameter::int,
        ControllerParameter::bool,
        ControllerParameter::trigger,
        ControllerParameter::curve_driven,
    ];
    reach![Controller::new, Controller::fingerprint, Controller::check,];
    reach![
        NetworkAnimator::storage_words,
        NetworkAnimator::<Engine>::new,
        NetworkAnimator::<Engine>::animator,
        NetworkAnimator::<Engine>::animator_mut,
        NetworkAnimator::<Engine>::counters,
        NetworkAnimator::<Engine>::set_role,
        NetworkAnimator::<Engine>::set_trigger,
        NetworkAnimator::<Engine>::request_trigger,
        NetworkAnimator::<Engine>::reset_trigger,
        NetworkAnimator::<Engine>::owner_update,
        |animator: &mut NetworkAnimator, update, is_known: fn(ContainerRef) -> bool| {
            NetworkAnimator::relay(animator, update, is_known)
        },
    ];
    // Its table holds every method of the trait.
    reach![|animator: &'static mut NetworkAnimator| animator as &mut dyn Behaviour];
}

/// An engine's animator, which may answer anything.
pub struct Engine(&'static mut dyn LayeredAnimator);

macro_rules! forward {
    ($(fn $name:ident(&$($mutable:ident)? _ $(, $argument:ident: $type:ty)*) $(-> $output:ty)?;)*) => {$(
        fn $name(&$($mutable)? self $(, $argument: $type)*) $(-> $output)? {
            self.0.$name($($argument),*)
        }
    )*};
}

impl LayeredAnimator for Engine {
    forward! {
        fn is_present(&_) -> bool;
        fn parameter(&_, index: u8) -> Parameter;
        fn set_parameter(&mut _, index: u8, value: Parameter);
        fn set_trigger(&mut _, hash: i32);
        fn reset_trigger(&mut _, hash: i32);
        fn layer(&_, layer: u8) -> LayerState;
        fn set_layer_weight(&mut _, layer: u8, weight: f32);
        fn play(&mut _, layer: u8, state: i32, time: f32);
        fn cross_fade(&mut _, layer: u8, state: i32, seconds: f32, progress: f32);
        fn root_motion(&_) -> bool;
        fn set_root_motion(&mut _, on: bool);
        fn members(&_) -> &[u64];
    }
}
