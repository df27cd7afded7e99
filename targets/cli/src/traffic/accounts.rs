//! The headings under which a packet's bits are counted.

use posewire::replicate::Part;

use crate::connection::Connection;
use crate::format1::Format1;

/// A record type, or the packets' own overhead.
pub(super) struct Account {
    pub(super) name: String,
    pub(super) is_overhead: bool,
    pub(super) fields: Vec<String>,
    field_of_lane: Vec<usize>,
}

/// An account's index, and that of one of its fields.
pub(super) type Heading = (usize, usize);

pub(crate) struct Accounts {
    /// The record types by their index, and then the overhead.
    pub(super) all: Vec<Account>,
    is_format_1: bool,
}

/// The fields of the overhead's account.
#[derive(Clone, Copy)]
pub(super) enum Overhead {
    Headers,
    Naming,
    Introductions,
    Removals,
    Control,
    Ends,
    Framing,
    LoosePieces,
    Unreadable,
    Stale,
}

impl Overhead {
    /// In the order of the variants.
    const fn names(is_format_1: bool) -> [&'static str; 10] {
        [
            "packet headers",
            "naming changed entities",
            "introducing whole entities",
            "removals",
            "control codes",
            if is_format_1 { "end marks and padding" } else { "end marks, padding and checks" },
            "framing of pieces",
            "pieces of unfinished packets",
            "could not be decoded",
            if is_format_1 { "came late or twice" } else { "came too late or twice" },
        ]
    }
}

impl Accounts {
    pub(crate) fn new(connection: &Connection<'_>) -> Self {
        let of_type = |layout: posewire::record::Layout<'_>| {
            let (mut fields, mut field_of_lane) = (vec!["(what changed)".to_owned()], Vec::new());
            for name in connection.lane_names(layout) {
                if fields.len() == 1 || fields.last() != Some(&name) {
                    fields.push(name);
                }
                field_of_lane.push(fields.len() - 1);
            }
            Account { name: layout.name().into(), is_overhead: false, fields, field_of_lane }
        };
        let is_format_1 = connection.packet_format == Format1::NUMBER;
        let overhead = Account {
            name: "overhead".into(),
            is_overhead: true,
            fields: Overhead::names(is_format_1).map(String::from).into(),
            field_of_lane: Vec::new(),
        };
        Self { all: connection.layouts().map(of_type).chain([overhead]).collect(), is_format_1 }
    }

    pub(super) fn of(&self, part: Part) -> Heading {
        self.overhead(match part {
            Part::Flags { record } => return (record.into(), 0),
            Part::Lane { record, lane } => {
                return (record.into(), self.all[usize::from(record)].field_of_lane[lane]);
            }
            Part::Header { .. } => Overhead::Headers,
            Part::Delta => Overhead::Naming,
            Part::Control if !self.is_format_1 => Overhead::Naming,
            Part::Whole => Overhead::Introductions,
            Part::Removal => Overhead::Removals,
            Part::End => Overhead::Ends,
            Part::Piece => Overhead::LoosePieces,
            _ => Overhead::Control,
        })
    }

    pub(super) fn overhead(&self, field: Overhead) -> Heading {
        (self.all.len() - 1, field as usize)
    }

    /// For one span: the name of its record type, if it has one, and what it holds.
    pub(crate) fn names(&self, part: Part) -> (Option<&str>, &str) {
        let (account, field) = self.of(part);
        let account = &self.all[account];
        let what = match part {
            Part::Header { .. } => "header",
            Part::Delta => "entity, as a delta",
            Part::Whole => "entity, whole",
            Part::Removal => "removal",
            Part::Control if self.is_format_1 => "control code",
            Part::Control => "which entities follow",
            Part::End if self.is_format_1 => "end mark and padding",
            Part::End => "end mark, padding and check",
            Part::Piece => "piece of a longer packet",
            _ => &account.fields[field],
        };
        ((!account.is_overhead).then_some(&account.name), what)
    }
}
