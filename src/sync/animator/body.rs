//! An animator chunk's body: a mask, then the sections that it names.

use super::controller::{ParameterKind, StoredParameter};
use super::{LayerState, Transition, TransitionDuration};
use crate::scene::Parameter;
use crate::sync::index_set::IndexSet;
use crate::sync::{ByteReader, ByteWriter, Content, Decode, Encode, SyncError};

pub(super) const PARAMETERS: u8 = 1;
pub(super) const TRIGGERS: u8 = 2;
pub(super) const LAYERS: u8 = 4;

/// The most entries in a section, and so the most parameters that are tracked.
pub(super) const MAX_ENTRIES: usize = 255;

/// One entry of a body.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Parameter(u8, Parameter),
    Trigger(i32),
    Layer(u8, LayerState),
    /// Something at this offset that the local parameter list does not explain.
    Mismatch(usize),
}

/// Writes a count and then the entries, of which there are at most [`MAX_ENTRIES`].
pub(super) fn write_section<T: Encode>(
    writer: &mut ByteWriter<'_>,
    entries: impl Iterator<Item = Result<T, SyncError>>,
) -> Result<(), SyncError> {
    let offset = writer.position();
    writer.write(0_u8)?;
    for (count, entry) in (1..=u8::MAX).zip(entries) {
        writer.write(entry?)?;
        writer.patch(offset, [count]);
    }
    Ok(())
}

/// Goes through a body in the order that it is applied.
pub(super) fn parse(
    mut body: ByteReader<'_>,
    content: Content,
    slots: &[StoredParameter],
    visit: &mut dyn FnMut(Item) -> Result<(), SyncError>,
) -> Result<(), SyncError> {
    let mask: u8 = body.read()?;
    if mask & PARAMETERS != 0 {
        let section = body.position();
        let mut listed = IndexSet::default();
        for _ in 0..body.read::<u8>()? {
            let offset = body.position();
            let index: u8 = body.read()?;
            let slot = slots.get(usize::from(index));
            let value = match slot.map(StoredParameter::kind) {
                Some(ParameterKind::Float) => Some(Parameter::Float(body.read()?)),
                Some(ParameterKind::Int) => Some(Parameter::Int(body.read()?)),
                Some(ParameterKind::Bool) => Some(Parameter::Bool(body.read()?)),
                Some(ParameterKind::Trigger) => None,
                None => body.read_raw(4).map(|_| None)?,
            };
            let value = value.filter(|_| slot.is_some_and(StoredParameter::is_sent));
            visit(value.map_or(Item::Mismatch(offset), |value| Item::Parameter(index, value)))?;
            listed.insert(index);
        }
        if content != Content::Delta && sent(slots).any(|(index, _)| !listed.contains(index)) {
            visit(Item::Mismatch(section))?;
        }
    }
    if mask & TRIGGERS != 0 {
        for _ in 0..body.read::<u8>()? {
            visit(Item::Trigger(body.read()?))?;
        }
    }
    if mask & LAYERS != 0 {
        for _ in 0..body.read::<u8>()? {
            let (layer, Wire(state)) = body.read()?;
            visit(Item::Layer(layer, state))?;
        }
    }
    // Bytes left over are a later version's sections if the mask says so. Otherwise a value was
    // read at the wrong size.
    if mask & !(PARAMETERS | TRIGGERS | LAYERS) == 0 && body.remaining() != 0 {
        visit(Item::Mismatch(body.position()))?;
    }
    Ok(())
}

/// The parameters whose values are sent, with their indices.
pub(super) fn sent(slots: &[StoredParameter]) -> impl Iterator<Item = (u8, &StoredParameter)> {
    (0..u8::MAX).zip(slots).filter(|(_, slot)| slot.is_sent())
}

/// A parameter's value as one word.
pub(super) const fn bits(value: Parameter) -> u32 {
    match value {
        Parameter::Float(value) => value.to_bits(),
        Parameter::Int(value) => value as u32,
        Parameter::Bool(value) => value as u32,
    }
}

/// Gives a public type its form in a body, without making that form public.
pub(super) struct Wire<T>(pub(super) T);

impl Encode for Wire<Parameter> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        match self.0 {
            Parameter::Bool(value) => writer.write(value),
            value => writer.write(bits(value)),
        }
    }
}

impl Encode for Wire<LayerState> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        let LayerState { state, time, weight, transition, .. } = self.0;
        writer.write((state, time, weight, transition.is_some()))?;
        transition.map_or(Ok(()), |to| writer.write((to.next, to.duration.seconds(), to.progress)))
    }
}

impl Decode<'_> for Wire<LayerState> {
    fn decode(reader: &mut ByteReader<'_>) -> Result<Self, SyncError> {
        let (state, time, weight, in_transition) = reader.read()?;
        let mut transition = None;
        if in_transition {
            let (next, seconds, progress) = reader.read()?;
            let duration = TransitionDuration::Seconds(seconds);
            transition = Some(Transition { next, duration, progress });
        }
        Ok(Self(LayerState { state, time, is_looping: false, weight, transition }))
    }
}
