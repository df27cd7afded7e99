//! Turns a struct's shape into a layout's fields, with names such as `slots[2].count`.
//!
//! All of it runs while compiling, so a panic here is a compile error.
#![expect(clippy::panic, clippy::indexing_slicing, reason = "evaluated while compiling")]

use super::shape::{Declared, Part, Shape};
use crate::quantize::{LayoutError, Rotation};
use crate::record::{Field, FieldKind, Layout};

const MAX_FIELDS: usize = Layout::MAX_LEVELS;
const MAX_TEXT_BYTES: usize = 256 * MAX_FIELDS;

/// A record's fields in room for any record's. A program keeps only the copies, cut to size, that
/// [`names`](Self::names) and [`fields`](Self::fields) make.
#[derive(Debug)]
pub struct Flat {
    /// Each with the length of its name.
    fields: [(FieldKind, usize); MAX_FIELDS],
    field_count: usize,
    level_count: usize,
    /// The names, one after another.
    text: [u8; MAX_TEXT_BYTES],
    text_bytes: usize,
}

/// The way from a record to one of its parts.
#[derive(Clone, Copy)]
enum FieldPath<'a> {
    Record,
    Named(&'a FieldPath<'a>, &'a str),
    Element(&'a FieldPath<'a>, usize),
}

impl Flat {
    /// Checks and flattens a struct.
    #[track_caller]
    pub const fn new(record: &Shape) -> Self {
        let mut flat = Self {
            fields: [(FieldKind::Bool, 0); MAX_FIELDS],
            field_count: 0,
            level_count: 0,
            text: [0; MAX_TEXT_BYTES],
            text_bytes: 0,
        };
        flat.add(&FieldPath::Record, record, Declared::Nothing);
        flat
    }

    /// The `N` of [`names`](Self::names).
    pub const fn name_bytes(&self) -> usize {
        self.text_bytes
    }

    /// The `N` of [`fields`](Self::fields).
    pub const fn field_count(&self) -> usize {
        self.field_count
    }

    /// The fields' names, one after another.
    pub const fn names<const N: usize>(&self) -> [u8; N] {
        let mut names = [0; N];
        names.copy_from_slice(self.text.split_at(N).0);
        names
    }

    /// The fields, given their [`names`](Self::names).
    pub const fn fields<const N: usize>(&self, mut names: &'static [u8]) -> [Field<'static>; N] {
        let (mut fields, mut index) = ([Field::new("", FieldKind::Bool); N], 0);
        while index < N {
            let (kind, length) = self.fields[index];
            let (name, rest) = names.split_at(length);
            (fields[index], names, index) = (Field::new(as_text(name), kind), rest, index + 1);
        }
        fields
    }

    #[track_caller]
    const fn add(&mut self, path: &FieldPath<'_>, shape: &Shape, declared: Declared) {
        use Declared::{Exact, Impossible, Kind, Nothing, Wrapping};
        use FieldKind::{Bits, Bool, Float, Integer, Range, Vector};

        match (*shape, declared) {
            (_, Impossible(error)) => self.refuse(path, error.message()),
            (Shape::Optional { of }, _) => {
                self.push(&FieldPath::Named(path, "is_some"), Bool);
                // Only another option's names could be mistaken for this one's.
                let nested = FieldPath::Named(path, "some");
                self.add(
                    if matches!(of, Shape::Optional { .. }) { &nested } else { path },
                    of,
                    declared,
                );
            }
            (Shape::Array { of, len }, _) => self.add_elements(path, of, len, declared),
            (Shape::List { of, capacity }, _) => {
                self.push(&FieldPath::Named(path, "len"), up_to(capacity));
                self.add_elements(path, of, capacity, declared);
            }
            (Shape::Text { capacity }, Nothing) => self.add_text(path, capacity),
            (Shape::Struct { fields }, Nothing) => self.add_parts(path, fields),
            (Shape::Enum { variants }, Nothing) => {
                self.push(path, up_to(variants.len() - 1));
                self.add_parts(path, variants);
            }

            (Shape::Bool, Nothing | Exact | Kind(Bool)) => self.push(path, Bool),
            (Shape::Signed { bits: bits @ ..=32 }, Nothing | Exact) => {
                let unused = i32::BITS - bits;
                self.push(path, Integer { min: i32::MIN >> unused, max: i32::MAX >> unused });
            }
            (Shape::Signed { bits } | Shape::Unsigned { bits }, Nothing | Exact) => {
                self.add_bits(path, bits);
            }
            (Shape::Unsigned { bits }, Kind(Bits(width))) if width <= bits => {
                self.add_bits(path, width);
            }
            (Shape::Unsigned { bits }, Kind(kind @ Integer { min: 0.., max }))
                if (max as i128) < 1 << bits =>
            {
                self.push(path, kind);
            }
            (Shape::Signed { bits }, Kind(kind @ Integer { min, max }))
                if -(1 << (bits - 1)) <= min as i128 && (max as i128) < 1 << (bits - 1) =>
            {
                self.push(path, kind);
            }

            (Shape::Float, Nothing | Exact | Kind(Float)) => self.push(path, Float),
            (Shape::Float, Kind(Range(range)) | Wrapping(range)) => self.push(path, Range(range)),
            (Shape::Double, Nothing | Exact) => self.add_bits(path, u64::BITS),
            (Shape::Vector, Nothing | Exact) => self.add_floats(path, &["x", "y", "z"]),
            (Shape::Vector, Kind(kind @ Vector(_))) => self.push(path, kind),
            (Shape::Vector, Wrapping(range)) => self.push(path, Vector([Some(range); 3])),
            (Shape::Rotation, Nothing) => self.push(path, FieldKind::Rotation(Rotation::DEFAULT)),
            (Shape::Rotation, Exact) => self.add_floats(path, &["x", "y", "z", "w"]),
            (Shape::Rotation, Kind(kind @ FieldKind::Rotation(_))) => self.push(path, kind),
            _ => self.refuse(path, "its type cannot hold every value of the kind declared for it"),
        }
    }

    #[track_caller]
    const fn add_parts(&mut self, path: &FieldPath<'_>, mut parts: &[Part]) {
        while let [part, rest @ ..] = parts {
            self.add(&FieldPath::Named(path, part.name), &part.shape, part.declared);
            parts = rest;
        }
    }

    #[track_caller]
    const fn add_elements(
        &mut self,
        path: &FieldPath<'_>,
        of: &Shape,
        len: usize,
        declared: Declared,
    ) {
        let mut index = 0;
        while index < len {
            self.add(&FieldPath::Element(path, index), of, declared);
            index += 1;
        }
    }

    #[track_caller]
    const fn add_floats(&mut self, path: &FieldPath<'_>, mut names: &[&str]) {
        while let [name, rest @ ..] = names {
            self.push(&FieldPath::Named(path, name), FieldKind::Float);
            names = rest;
        }
    }

    #[track_caller]
    const fn add_bits(&mut self, path: &FieldPath<'_>, width: u32) {
        if width <= u32::BITS {
            return self.push(path, FieldKind::Bits(width));
        }
        self.push(&FieldPath::Named(path, "low"), FieldKind::Bits(u32::BITS));
        self.push(&FieldPath::Named(path, "high"), FieldKind::Bits(width - u32::BITS));
    }

    /// A length, and then four bytes to a lane. Each is named for its first byte.
    #[track_caller]
    const fn add_text(&mut self, path: &FieldPath<'_>, capacity: usize) {
        self.push(&FieldPath::Named(path, "len"), up_to(capacity));
        let mut first = 0;
        while first < capacity {
            let bytes = if capacity - first < 4 { capacity - first } else { 4 };
            self.push(&FieldPath::Element(path, first), FieldKind::Bits(u8::BITS * bytes as u32));
            first += bytes;
        }
    }

    #[track_caller]
    const fn push(&mut self, path: &FieldPath<'_>, kind: FieldKind) {
        let field = self.field_count;
        if !kind.is_valid() {
            self.refuse(path, LayoutError::FieldWidth { field }.message());
        }
        self.level_count += Field::new("", kind).level_count();
        if self.level_count > Layout::MAX_LEVELS {
            self.refuse(path, LayoutError::TooManyLevels { field }.message());
        }
        let start = self.text_bytes;
        self.write_path(path);
        self.fields[field] = (kind, self.text_bytes - start);
        self.field_count += 1;
    }

    #[track_caller]
    const fn refuse(&mut self, path: &FieldPath<'_>, cause: &str) -> ! {
        self.text_bytes = 0;
        self.write(b"field `");
        self.write_path(path);
        self.write(b"`: ");
        self.write(cause.as_bytes());
        panic!("{}", as_text(self.text.split_at(self.text_bytes).0))
    }

    const fn write_path(&mut self, path: &FieldPath<'_>) {
        match *path {
            FieldPath::Record => {}
            FieldPath::Named(FieldPath::Record, name) => self.write(name.as_bytes()),
            FieldPath::Named(parent, name) => {
                self.write_path(parent);
                self.write(b".");
                self.write(name.as_bytes());
            }
            FieldPath::Element(parent, index) => {
                self.write_path(parent);
                self.write(b"[");
                self.write_number(index);
                self.write(b"]");
            }
        }
    }

    const fn write_number(&mut self, number: usize) {
        if number >= 10 {
            self.write_number(number / 10);
        }
        self.write(&[b'0' + (number % 10) as u8]);
    }

    const fn write(&mut self, bytes: &[u8]) {
        let free = self.text.split_at_mut(self.text_bytes).1;
        assert!(bytes.len() <= free.len(), "the names of the record's fields are too long");
        free.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        self.text_bytes += bytes.len();
    }
}

/// An integer from 0 to `most`. No lane is narrower than a bit.
const fn up_to(most: usize) -> FieldKind {
    FieldKind::Integer { min: 0, max: if most == 0 { 1 } else { most as i32 } }
}

const fn as_text(bytes: &[u8]) -> &str {
    match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(_) => panic!("names are cut only between their parts"),
    }
}
