//! The headings under which a packet's bits are counted.

use posewire::replicate::Part;

use crate::connection::Connection;

/// A record type, or the packets' own overhead.
pub(super) struct Account {
    pub(super) name: String,
    pub(super) is_overhead: bool,
    pub(super) fields: Vec<String>,
    field_of_lane: Vec<usize>,
}

/// An account's index, and that of one of its fields.
pub(super) type Heading = (usize, usize);

/// The record types by their index, and then the overhead.
pub(crate) struct Accounts(pub(super) Vec<Account>);

const OVERHEAD: [&str; 8] = [
    "packet headers",
    "naming changed entities",
    "introducing whole entities",
    "removals",
    "control codes",
    "end marks and padding",
    "could not be decoded",
    "came late or twice",
];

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
        let overhead = Account {
            name: "overhead".into(),
            is_overhead: true,
            fields: OVERHEAD.map(String::from).into(),
            field_of_lane: Vec::new(),
        };
        Self(connection.layouts().map(of_type).chain([overhead]).collect())
    }

    pub(super) fn of(&self, part: Part) -> Heading {
        let overhead = |field| (self.0.len() - 1, field);
        match part {
            Part::Flags { record } => (record.into(), 0),
            Part::Lane { record, lane } => {
                (record.into(), self.0[usize::from(record)].field_of_lane[lane])
            }
            Part::Header { .. } => overhead(0),
            Part::Delta => overhead(1),
            Part::Whole => overhead(2),
            Part::Removal => overhead(3),
            Part::End => overhead(5),
            _ => overhead(4),
        }
    }

    pub(super) fn refused(&self, is_stale: bool) -> Heading {
        (self.0.len() - 1, if is_stale { 7 } else { 6 })
    }

    /// The names of a part's record type, if it has one, and of its field.
    pub(crate) fn names(&self, part: Part) -> (Option<&str>, &str) {
        let (account, field) = self.of(part);
        let account = &self.0[account];
        ((!account.is_overhead).then_some(&account.name), &account.fields[field])
    }
}
