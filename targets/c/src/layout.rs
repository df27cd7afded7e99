//! Record types, built at run time.

use core::ffi::{c_char, c_void};

use posewire::quantize::{LayoutError, Range, Rotation};
use posewire::record::{
    AnimatorParametersLayout, AnimatorStateLayout, Axes, Codec, Field, FieldKind, Layout,
    PoseLayout, RotationLayout, TransformLayout,
};
use posewire::scene::Scale;

use crate::error::{Fault, Name, Result};
use crate::object::{Block, Object, memory_for};
use crate::quantize::{
    POSEWIRE_GRID_CENTERED, check_grid, posewire_grid, posewire_range, posewire_rotation,
};
use crate::values::{POSEWIRE_POSE_SLOTS, posewire_memory};

/// What a layout's records are: a `POSEWIRE_RECORD_*`.
pub type posewire_record_kind = u32;
/// `posewire_transform`s, or their parts.
pub const POSEWIRE_RECORD_TRANSFORM: posewire_record_kind = 1;
/// `posewire_quat`s.
pub const POSEWIRE_RECORD_ROTATION: posewire_record_kind = 2;
/// `posewire_pose`s.
pub const POSEWIRE_RECORD_POSE: posewire_record_kind = 3;
/// `posewire_animator_state`s.
pub const POSEWIRE_RECORD_ANIMATOR_STATE: posewire_record_kind = 4;
/// `posewire_animator_parameters`.
pub const POSEWIRE_RECORD_ANIMATOR_PARAMETERS: posewire_record_kind = 5;
/// A struct of the game's own, with the 32-bit members that its fields call for, in their order.
pub const POSEWIRE_RECORD_CUSTOM: posewire_record_kind = 6;
/// `posewire_vec3`s, sent exactly. Under its usual name, a presenter gives it to the node as its
/// scale.
pub const POSEWIRE_RECORD_SCALE: posewire_record_kind = 7;

/// What a field of a custom record holds: a `POSEWIRE_FIELD_*`.
pub type posewire_field_kind = u32;
/// A `uint32_t` that is zero or not, in one bit.
pub const POSEWIRE_FIELD_BOOL: posewire_field_kind = 1;
/// An `int32_t` from `min` to `max`.
pub const POSEWIRE_FIELD_INTEGER: posewire_field_kind = 2;
/// The low `bits` bits of a `uint32_t`.
pub const POSEWIRE_FIELD_BITS: posewire_field_kind = 3;
/// A `float`, bit for bit.
pub const POSEWIRE_FIELD_FLOAT: posewire_field_kind = 4;
/// A `float` in `ranges[0]`.
pub const POSEWIRE_FIELD_RANGE: posewire_field_kind = 5;
/// A `float` for each of `ranges` that is sent.
pub const POSEWIRE_FIELD_VECTOR: posewire_field_kind = 6;
/// A `posewire_quat`, as finely as `rotation` says.
pub const POSEWIRE_FIELD_ROTATION: posewire_field_kind = 7;

/// One field of a custom record. Members that its kind does not name are ignored.
#[repr(C)]
pub struct posewire_field {
    /// For people and inspectors. It is not on the wire.
    pub name: *const c_char,
    /// What it holds.
    pub kind: posewire_field_kind,
    /// 1 to 32.
    pub bits: u32,
    /// The least value of an integer.
    pub min: i32,
    /// The greatest.
    pub max: i32,
    /// For a number, or for x, y and z.
    pub ranges: [posewire_range; 3],
    /// For a rotation.
    pub rotation: posewire_rotation,
    /// Zero.
    pub reserved: [u32; 4],
}

/// The description of a layout. Members that are not for its kind are ignored.
#[repr(C)]
pub struct posewire_layout_spec {
    /// What its records are.
    pub kind: posewire_record_kind,
    /// For a pose or an animator's state.
    pub grid: posewire_grid,
    /// The type's name in a manifest. But for a custom record, null gives the kind's usual name.
    pub name: *const c_char,
    /// For a transform: x, y and z.
    pub position: [posewire_range; 3],
    /// For a transform or a rotation.
    pub rotation: posewire_rotation,
    /// For a pose: 1 to 24.
    pub slot_count: usize,
    /// For a pose: each slot's bits a component, from 4 to 10.
    pub slot_bits: [u8; POSEWIRE_POSE_SLOTS],
    /// For a custom record, in wire order.
    pub fields: *const posewire_field,
    /// How many there are.
    pub field_count: usize,
    /// If it is not zero, an entity's record of this type reaches only that entity's owner, and
    /// clients that are expressly shown it. It is no part of the fingerprint.
    pub is_private: usize,
    /// Zero.
    pub reserved: [usize; 3],
}

/// What is known of a layout.
#[repr(C)]
pub struct posewire_layout_info {
    /// A hash of the name and the fields, the same on every platform and from Rust.
    pub fingerprint: u64,
    /// The bits of a whole record.
    pub bits: u32,
    /// The bytes of a record in an encoded batch.
    pub encoded_bytes: u32,
    /// The size of a record in memory, to check a custom struct against.
    pub struct_bytes: u32,
    /// 1 for a private type, or 0.
    pub is_private: u32,
    /// Zero.
    pub reserved: [u32; 4],
}

/// A record type. It never changes once it is made.
pub struct posewire_layout(pub(crate) Typed<'static>);

impl Object for posewire_layout {
    const TAG: [u8; 4] = *b"layo";
}

#[expect(clippy::large_enum_variant, reason = "it stays in its block, and there is no heap")]
pub(crate) enum Typed<'a> {
    Transform(TransformLayout<'a>),
    Rotation(RotationLayout<'a>),
    Pose(PoseLayout<'a>),
    AnimatorState(AnimatorStateLayout<'a>),
    AnimatorParameters(AnimatorParametersLayout<'a>),
    Custom(Layout<'a>),
}

impl Typed<'_> {
    fn layout(&self) -> Layout<'_> {
        match self {
            Self::Transform(layout) => layout.layout(),
            Self::Rotation(layout) => layout.layout(),
            Self::Pose(layout) => layout.layout(),
            Self::AnimatorState(layout) => layout.layout(),
            Self::AnimatorParameters(layout) => layout.layout(),
            Self::Custom(layout) => *layout,
        }
    }
}

impl posewire_layout {
    /// The size of one of its records in C.
    pub(crate) fn struct_bytes(&self) -> usize {
        match &self.0 {
            Typed::Transform(_) => size_of::<posewire::Transform>(),
            Typed::Pose(_) => size_of::<posewire::record::Pose>(),
            _ => self.layout().level_count() * size_of::<u32>(),
        }
    }

    /// Refuses a layout of anything but transforms.
    pub(crate) fn transforms(
        &'static self,
        name: Name,
    ) -> Result<&'static TransformLayout<'static>> {
        match &self.0 {
            Typed::Transform(layout) => Ok(layout),
            _ => Err(Fault::Other("is not of transforms").of(name)),
        }
    }
}

impl Codec for posewire_layout {
    fn layout(&self) -> Layout<'_> {
        self.0.layout()
    }
}

/// One more than a layout can have, so that too many are refused as such.
const MOST_FIELDS: usize = Layout::MAX_LEVELS + 1;
const NO_FIELD: Field<'static> = Field::new("", FieldKind::Bool);

/// A spec that is known to be valid, and still refers to the caller's strings.
struct Draft {
    name: Option<&'static str>,
    is_private: bool,
    /// `None` for a custom record.
    built_in: Option<Typed<'static>>,
    fields: [Field<'static>; MOST_FIELDS],
    field_count: usize,
}

impl Draft {
    fn new(spec: &posewire_layout_spec) -> Result<Self> {
        check_reserved!(spec);
        let built_in = built_in(spec)?;
        let is_named = built_in.is_none() || !spec.name.is_null();
        let name = if is_named { Some(text!(spec.name)) } else { None };
        let (is_private, fields) = (spec.is_private != 0, [NO_FIELD; MOST_FIELDS]);
        let mut draft = Self { name, is_private, built_in, fields, field_count: 0 };
        if draft.built_in.is_none() {
            let given = slice!(spec.fields, spec.field_count);
            for (index, (to, field)) in draft.fields.iter_mut().zip(given).enumerate() {
                *to = check_field(field).map_err(|failure| failure.in_part(index))?;
                draft.field_count += 1;
            }
            Layout::new("", draft.fields())?;
        }
        Ok(draft)
    }

    fn fields(&self) -> &[Field<'static>] {
        self.fields.get(..self.field_count).unwrap_or_default()
    }

    /// The bytes for its own copy of the fields and the names.
    fn tail(&self) -> usize {
        let names = self.fields().iter().map(|field| field.name).chain(self.name);
        names.map(str::len).fold(size_of_val(self.fields()), usize::saturating_add)
    }

    fn store(&self, block: &mut Block<posewire_layout>) -> Result<Typed<'static>> {
        let fields = block.store(self.field_count, self.fields().iter().copied());
        fields.iter_mut().for_each(|field| field.name = block.store_text(field.name));
        let name = self.name.map(|name| block.store_text(name));
        macro_rules! declared {
            ($layout:expr) => {{
                let layout = $layout;
                if self.is_private { layout.private() } else { layout }
            }};
        }
        macro_rules! named {
            ($layout:ident) => {
                declared!(name.map_or(*$layout, |name| $layout.named(name)))
            };
        }
        Ok(match &self.built_in {
            Some(Typed::Transform(layout)) => Typed::Transform(named!(layout)),
            Some(Typed::Rotation(layout)) => Typed::Rotation(named!(layout)),
            Some(Typed::Pose(layout)) => Typed::Pose(named!(layout)),
            Some(Typed::AnimatorState(layout)) => Typed::AnimatorState(named!(layout)),
            Some(Typed::AnimatorParameters(layout)) => Typed::AnimatorParameters(named!(layout)),
            Some(Typed::Custom(layout)) => Typed::Custom(declared!(Layout::new(
                name.unwrap_or(layout.name()),
                layout.fields()
            )?)),
            None => Typed::Custom(declared!(Layout::new(name.unwrap_or_default(), fields)?)),
        })
    }
}

fn built_in(spec: &posewire_layout_spec) -> Result<Option<Typed<'static>>> {
    Ok(Some(match spec.kind {
        POSEWIRE_RECORD_TRANSFORM => Typed::Transform(transform(spec)?),
        POSEWIRE_RECORD_ROTATION => Typed::Rotation(RotationLayout::new(spec.rotation.check()?)),
        POSEWIRE_RECORD_POSE => {
            let slots = spec.slot_count;
            let table = spec.slot_bits.get(..slots).ok_or(LayoutError::SlotCount { slots })?;
            Typed::Pose(PoseLayout::on_grid(slots, table, check_grid(spec.grid)?)?)
        }
        POSEWIRE_RECORD_ANIMATOR_STATE => {
            Typed::AnimatorState(AnimatorStateLayout::on_grid(check_grid(spec.grid)?))
        }
        POSEWIRE_RECORD_ANIMATOR_PARAMETERS => {
            Typed::AnimatorParameters(AnimatorParametersLayout::DEFAULT)
        }
        POSEWIRE_RECORD_SCALE => Typed::Custom(Scale::LAYOUT.layout()),
        POSEWIRE_RECORD_CUSTOM => return Ok(None),
        _ => return Err(bad_enum!(spec.kind)),
    }))
}

fn transform(spec: &posewire_layout_spec) -> Result<TransformLayout<'static>> {
    let (mut ranges, mut rotation, mut sent) =
        ([Range::POSITION; 3], Rotation::DEFAULT, Axes::NONE);
    let axes = ranges.iter_mut().zip(&spec.position).zip([Axes::X, Axes::Y, Axes::Z]);
    for (index, ((range, given), axis)) in axes.enumerate() {
        if let Some(given) = given.check_axis().map_err(|failure| failure.in_part(index))? {
            (*range, sent) = (given, sent | axis);
        }
    }
    if spec.rotation.bits != 0 {
        rotation = spec.rotation.check().map_err(|failure| failure.in_part(ranges.len()))?;
        sent = sent | Axes::ROTATION;
    }
    Ok(TransformLayout::new(ranges, rotation).with_axes(sent)?)
}

fn check_field(field: &posewire_field) -> Result<Field<'static>> {
    check_reserved!(field);
    let [x, y, z] = &field.ranges;
    let kind = match field.kind {
        POSEWIRE_FIELD_BOOL => FieldKind::Bool,
        POSEWIRE_FIELD_INTEGER => FieldKind::Integer { min: field.min, max: field.max },
        POSEWIRE_FIELD_BITS => FieldKind::Bits(field.bits),
        POSEWIRE_FIELD_FLOAT => FieldKind::Float,
        POSEWIRE_FIELD_RANGE => FieldKind::Range(x.check()?),
        POSEWIRE_FIELD_VECTOR => {
            FieldKind::Vector([x.check_axis()?, y.check_axis()?, z.check_axis()?])
        }
        POSEWIRE_FIELD_ROTATION => FieldKind::Rotation(field.rotation.check()?),
        _ => return Err(bad_enum!(field.kind)),
    };
    Ok(Field::new(text!(field.name), kind))
}

/// The usual spec of a kind: positions within 1,000 m in 16 bits, rotations of 10 bits a
/// component, and 24 slots. A custom record still needs its name and fields.
#[unsafe(no_mangle)]
pub extern "C" fn posewire_layout_defaults(kind: posewire_record_kind) -> posewire_layout_spec {
    let (range, bits) = (Range::POSITION, Rotation::DEFAULT.component_bits());
    let grid = POSEWIRE_GRID_CENTERED;
    let range = posewire_range { min: range.min(), max: range.max(), bits: range.bits(), grid };
    posewire_layout_spec {
        kind,
        grid,
        name: core::ptr::null(),
        position: [range; 3],
        rotation: posewire_rotation { bits, grid },
        slot_count: POSEWIRE_POSE_SLOTS,
        slot_bits: [bits as u8; POSEWIRE_POSE_SLOTS],
        fields: core::ptr::null(),
        field_count: 0,
        is_private: 0,
        reserved: [0; 3],
    }
}

/// The spec of a transform that sends every axis, on the usual grid.
pub(crate) fn spec_of_transform(layout: &TransformLayout<'_>) -> posewire_layout_spec {
    let mut spec = posewire_layout_defaults(POSEWIRE_RECORD_TRANSFORM);
    for (axis, range) in spec.position.iter_mut().zip(layout.position().iter().flatten()) {
        (axis.min, axis.max, axis.bits) = (range.min(), range.max(), range.bits());
    }
    spec.rotation.bits = layout.rotation().map_or(0, |rotation| rotation.component_bits());
    spec
}

exports!(
    /// Gives the block that a layout needs.
    fn posewire_layout_memory(spec: *const posewire_layout_spec, memory: *mut posewire_memory) {
        output!(memory).write(memory_for::<posewire_layout>(Draft::new(input!(spec))?.tail())?);
    }

    /// Makes a layout. It takes its own copy of the fields and the names.
    fn posewire_layout_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_layout_spec,
        layout: *mut *mut posewire_layout,
    ) {
        let (draft, layout) = (Draft::new(input!(spec))?, output!(layout));
        let mut block = block!(block, size, draft.tail());
        let made = draft.store(&mut block)?;
        layout.write(block.finish(posewire_layout(made)));
    }

    /// Gives a layout's sizes and fingerprint.
    fn posewire_layout_describe(layout: *const posewire_layout, info: *mut posewire_layout_info) {
        let layout = object!(layout);
        let (struct_bytes, layout) = (layout.struct_bytes(), layout.layout());
        output!(info).write(posewire_layout_info {
            fingerprint: layout.fingerprint(),
            bits: layout.bits(),
            encoded_bytes: layout.bytes() as u32,
            struct_bytes: struct_bytes as u32,
            is_private: layout.is_private().into(),
            reserved: [0; 4],
        });
    }
);
