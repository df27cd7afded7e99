//! The wire page's "Records": fields, their lanes, and a layout's fingerprint.

#[derive(Clone, Copy, Debug)]
pub(crate) enum Grid {
    Centered = 0,
    Vixen = 1,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub(crate) min: f32,
    pub(crate) max: f32,
    pub(crate) bits: u32,
    pub(crate) grid: Grid,
}

impl Range {
    fn words(self) -> Vec<u32> {
        vec![self.bits, self.grid as u32, self.min.to_bits(), self.max.to_bits()]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    Bool,
    Integer { min: i32, max: i32 },
    Bits(u32),
    Float,
    Range(Range),
    Vector([Option<Range>; 3]),
    Rotation { bits: u32, grid: Grid },
}

impl Field {
    fn words(self) -> Vec<u32> {
        match self {
            Self::Bool => vec![0],
            Self::Integer { min, max } => vec![1, min as u32, max as u32],
            Self::Bits(width) => vec![2, width],
            Self::Float => vec![3],
            Self::Range(range) => [vec![4], range.words()].concat(),
            Self::Vector(axes) => {
                let [x, y, z] = axes.map(|axis| axis.map_or(vec![0], Range::words));
                [vec![5], x, y, z].concat()
            }
            Self::Rotation { bits, grid } => vec![6, bits, grid as u32],
        }
    }
}

/// The rows of the packet page's table of weights, with the dropped index apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    LeadingAxis,
    Joint,
    Quantized,
    Number,
    Raw,
    DroppedIndex,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lane {
    pub(crate) width: u32,
    pub(crate) role: Role,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(crate) name: String,
    pub(crate) fields: Vec<Field>,
}

impl Layout {
    pub(crate) fn lanes(&self) -> Vec<Lane> {
        let rotations = self.fields.iter().filter(|field| matches!(field, Field::Rotation { .. }));
        let component = if rotations.count() >= 3 { Role::Joint } else { Role::Quantized };
        let mut lanes = Vec::new();
        let mut lane = |width, role| lanes.push(Lane { width, role });
        for (place, &field) in self.fields.iter().enumerate() {
            match field {
                Field::Bool => lane(1, Role::Raw),
                Field::Integer { min, max } => lane(max.abs_diff(min).ilog2() + 1, Role::Number),
                Field::Bits(width) => lane(width, Role::Raw),
                Field::Float => lane(32, Role::Number),
                Field::Range(range) => lane(range.bits, Role::Quantized),
                Field::Vector(axes) => {
                    let role = if place == 0 { Role::LeadingAxis } else { Role::Quantized };
                    axes.iter().flatten().for_each(|axis| lane(axis.bits, role));
                }
                Field::Rotation { bits, .. } => {
                    lane(2, Role::DroppedIndex);
                    (0..3).for_each(|_| lane(bits, component));
                }
            }
        }
        lanes
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        let mut bytes = (self.name.len() as u32).to_le_bytes().to_vec();
        bytes.extend(self.name.bytes());
        bytes.extend(self.fields.iter().flat_map(|field| field.words()).flat_map(u32::to_le_bytes));
        fnv1a(&bytes)
    }
}

pub(crate) fn fnv1a(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    bytes.iter().fold(0xCBF2_9CE4_8422_2325, step)
}
