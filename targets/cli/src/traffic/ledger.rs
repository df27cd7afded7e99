//! Every bit that was sent, under its record type and field and under its entity.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::accounts::{Account, Accounts, Heading};

#[derive(Clone, Copy, Debug, Default)]
struct Spending {
    bits: u64,
    updates: u64,
    latest_packet: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Ledger {
    by_heading: Vec<Vec<u64>>,
    /// Under `None`, the bits that concern no one entity.
    by_entity: HashMap<Option<u32>, Spending>,
}

/// A share of the traffic. Its `bytes` are rounded so that shares add up to their whole.
#[derive(Debug, Serialize)]
pub(crate) struct Part<T> {
    pub(crate) name: String,
    pub(crate) bytes: u64,
    bits: u64,
    #[serde(flatten)]
    pub(crate) detail: T,
}

#[derive(Debug, Serialize)]
pub(crate) struct OfType {
    overhead: bool,
    pub(crate) fields: Vec<Part<()>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct OfEntity {
    /// `None` for the entities that are not listed, and for the overhead.
    entity: Option<u32>,
    /// Whether these are the bits that concern no entity.
    overhead: bool,
    pub(crate) updates: u64,
}

/// Two ways to split `wire_bytes`, each the largest first.
#[derive(Debug, Serialize)]
pub(crate) struct Parts {
    pub(crate) by_record_type: Vec<Part<OfType>>,
    pub(crate) by_entity: Vec<Part<OfEntity>>,
}

impl Ledger {
    pub(super) fn new(accounts: &Accounts) -> Self {
        let by_heading = accounts.all.iter().map(|account| vec![0; account.fields.len()]).collect();
        Self { by_heading, by_entity: HashMap::new() }
    }

    pub(super) fn add(&mut self, packet: u64, to: Heading, entity: Option<u32>, bits: u64) {
        self.by_heading[to.0][to.1] += bits;
        let spending = self.by_entity.entry(entity).or_default();
        spending.bits += bits;
        spending.updates += u64::from(spending.latest_packet.replace(packet) != Some(packet));
    }

    /// Undoes the adding of bits that concerned no entity.
    pub(super) fn take_back(&mut self, from: Heading, bits: u64) {
        self.by_heading[from.0][from.1] -= bits;
        self.by_entity.entry(None).or_default().bits -= bits;
    }

    pub(super) fn entities(&self) -> usize {
        self.by_entity.keys().flatten().count()
    }

    pub(super) fn parts(
        &self,
        accounts: &Accounts,
        names: &HashMap<u32, String>,
        listed: usize,
    ) -> Parts {
        let accounts = accounts.all.iter().zip(&self.by_heading);
        let mut by_record_type: Vec<_> = accounts.map(|(it, bits)| it.part(bits)).collect();
        by_record_type.retain(|part| part.bits > 0);
        by_record_type.sort_by_key(|part| (part.detail.overhead, Reverse(part.bits)));
        let total = by_record_type.iter().map(|part| part.bits).sum::<u64>() / 8;
        apportion(&mut by_record_type, total);
        for part in &mut by_record_type {
            apportion(&mut part.detail.fields, part.bytes);
        }
        let mut by_entity = self.entity_parts(names, listed);
        apportion(&mut by_entity, total);
        Parts { by_record_type, by_entity }
    }

    fn entity_parts(&self, names: &HashMap<u32, String>, listed: usize) -> Vec<Part<OfEntity>> {
        let with_id = |(id, spending): (&Option<u32>, &Spending)| Some(((*id)?, *spending));
        let mut ranked: Vec<(u32, Spending)> = self.by_entity.iter().filter_map(with_id).collect();
        ranked.sort_unstable_by_key(|(id, spending)| (Reverse(spending.bits), *id));
        let rest = ranked.split_off(listed.min(ranked.len()));

        let part = |(id, Spending { bits, updates, .. })| {
            let name = names.get(&id).map_or(format!("{id}"), |name| format!("{id} {name}"));
            Part::new(name, bits, OfEntity { entity: Some(id), overhead: false, updates })
        };
        let mut parts: Vec<_> = ranked.into_iter().map(part).collect();
        let sum = |of: fn(&Spending) -> u64| rest.iter().map(|(_, spending)| of(spending)).sum();
        let others =
            OfEntity { entity: None, overhead: false, updates: sum(|spending| spending.updates) };
        parts.push(Part::new(
            format!("{} more", rest.len()),
            sum(|spending| spending.bits),
            others,
        ));
        let shared = self.by_entity.get(&None).map_or(0, |spending| spending.bits);
        parts.push(Part::new(
            "headers and the like".into(),
            shared,
            OfEntity { entity: None, overhead: true, updates: 0 },
        ));
        parts.retain(|part| part.bits > 0);
        parts
    }
}

impl Account {
    fn part(&self, bits: &[u64]) -> Part<OfType> {
        let used = self.fields.iter().zip(bits).filter(|(_, bits)| **bits > 0);
        let mut fields: Vec<_> =
            used.map(|(name, bits)| Part::new(name.clone(), *bits, ())).collect();
        fields.sort_by_key(|field| Reverse(field.bits));
        let bits = fields.iter().map(|field| field.bits).sum();
        Part::new(self.name.clone(), bits, OfType { overhead: self.is_overhead, fields })
    }
}

impl<T> Part<T> {
    fn new(name: String, bits: u64, detail: T) -> Self {
        Self { name, bytes: bits / 8, bits, detail }
    }
}

/// Rounds up the parts that are nearest their next byte, until they add up to `total`.
fn apportion<T>(parts: &mut [Part<T>], total: u64) {
    let missing = total - parts.iter().map(|part| part.bytes).sum::<u64>();
    let mut nearest: Vec<_> = parts.iter_mut().collect();
    nearest.sort_by_key(|part| Reverse(part.bits % 8));
    nearest.into_iter().take(missing as usize).for_each(|part| part.bytes += 1);
}
