//! Which packets a receiver takes, and which begin a connection.

use super::ack::Ack;
use super::check::WithCheck;
use super::header::{Form, Link, ManifestTerms, PacketHeader};
use super::inbound::{Admission, Inbound};
use super::log::{LATE_TICKS, Log, LogMut};
use crate::bits::BitReader;
use crate::replicate::error::{ReadError, ReadErrorKind};
use crate::tick::{is_after, ticks_after};

/// A one-way sender has rebooted if only old packets have come for this many of their ticks.
pub(in crate::replicate) const REBOOT_TICKS: u32 = 2 * LATE_TICKS;

/// A packet that is intact, and may be taken.
pub(in crate::replicate) struct Opened<'a> {
    pub header: PacketHeader,
    pub admission: Admission,
    /// Its tick less the newest before it; 0 if it is fresh.
    pub ahead: i32,
    /// Stands after the header, and ends before the check.
    pub body: BitReader<'a>,
    check: u16,
}

/// A receiver's end of a link.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct Inbox {
    /// The lowest epoch that a two-way connection may have.
    least_epoch: u32,
    connection: Option<Inbound>,
    /// The epoch and tick of the first of a series of one-way packets that were all too old.
    first_too_old: Option<OldPacket>,
}

#[derive(Clone, Copy, Debug)]
struct OldPacket {
    epoch: u32,
    tick: u32,
}

impl Inbox {
    pub(in crate::replicate) const fn new(least_epoch: u32) -> Self {
        Self { least_epoch, connection: None, first_too_old: None }
    }

    /// Drops the connection, and takes none but a later one.
    pub(in crate::replicate) fn restart(&mut self, epoch: u32) {
        let later =
            self.connection.map_or(0, |connection| connection.standing.epoch.saturating_add(1));
        *self = Self::new(epoch.max(later).max(self.least_epoch));
    }

    /// The tick of the newest packet.
    #[inline]
    pub(in crate::replicate) fn tick(&self) -> Option<u32> {
        self.connection.as_ref().map(|connection| connection.tick)
    }

    /// The newest tick up to which all that the sender had to say is known to have come.
    #[inline]
    pub(in crate::replicate) fn complete_at(&self) -> Option<u32> {
        self.connection.as_ref()?.complete_at
    }

    /// Reads a packet's header, checks its bytes, and decides whether it may be taken.
    pub(in crate::replicate) fn open<'a>(
        &self,
        log: &Log<'_>,
        terms: &ManifestTerms,
        packet: &'a [u8],
    ) -> Result<Opened<'a>, ReadError> {
        let refusal = |kind| ReadError { kind, position: 0 };
        let sealed = WithCheck::new(packet).ok_or(refusal(ReadErrorKind::Truncated))?;
        let mut body = BitReader::new(sealed.body);
        let link = self.connection.as_ref().map(|connection| connection.link);
        let (mut header, is_ours) = PacketHeader::read(terms, link, &mut body)?;
        if let Form::Narrow | Form::Wide | Form::Following { .. } = header.form {
            self.connection
                .ok_or(ReadErrorKind::OtherConnection)
                .and_then(|connection| connection.complete(log, &mut header))
                .map_err(refusal)?;
        }
        if !sealed.is_intact(header.key(terms)) {
            // On a lossless link nothing is damaged, and only its check tells of a long gap.
            let is_following = matches!(header.form, Form::Following { .. });
            return Err(refusal(if is_following {
                ReadErrorKind::OutOfSequence
            } else {
                ReadErrorKind::Damaged
            }));
        } else if !is_ours {
            return Err(refusal(ReadErrorKind::OtherManifest));
        }
        let as_sent = header.tick;
        if let Some(Inbound { is_brief: true, tick: newest, .. }) =
            self.connection.filter(|_| header.is_brief)
        {
            header.tick = header.tick_near(newest);
        }
        let admission = self.admit(log, &header, (as_sent, sealed.check)).map_err(refusal)?;
        if admission == Admission::Fresh {
            header.tick = as_sent;
        }
        let newest = self.tick().filter(|_| admission != Admission::Fresh);
        let ahead = newest.map_or(0, |newest| ticks_after(header.tick, newest));
        Ok(Opened { header, admission, ahead, body, check: sealed.check })
    }

    /// Notes a packet that was refused for being old, in case its sender has rebooted and cannot be told.
    pub(in crate::replicate) fn note_old(&mut self, terms: &ManifestTerms, packet: &[u8]) {
        if let Ok((PacketHeader { form: Form::OneWay, epoch, tick, .. }, _)) =
            PacketHeader::read(terms, None, &mut BitReader::new(packet))
            && self.first_too_old.is_none_or(|old| old.epoch != epoch || is_after(old.tick, tick))
        {
            self.first_too_old = Some(OldPacket { epoch, tick });
        }
    }

    /// `as_sent` is the tick before a brief header's was made whole.
    fn admit(
        &self,
        log: &Log<'_>,
        header: &PacketHeader,
        (as_sent, check): (u32, u16),
    ) -> Result<Admission, ReadErrorKind> {
        let link = header.form.link();
        let Some(connection) =
            self.connection.filter(|connection| header.epoch <= connection.standing.epoch)
        else {
            let is_for_us = link != Link::TwoWay || header.epoch >= self.least_epoch;
            return if is_for_us {
                Ok(Admission::Fresh)
            } else {
                Err(ReadErrorKind::OtherConnection)
            };
        };
        let ahead = ticks_after(header.tick, connection.tick);
        let is_after_reboot = self.first_too_old.is_some_and(|old| {
            link == Link::OneWay
                && old.epoch == header.epoch
                && ticks_after(as_sent, old.tick) >= REBOOT_TICKS as i32
        });
        let is_lossless = connection.link == Link::Lossless;
        let is_other = is_lossless && connection.beginning != (header.tick, check);
        let refusal = if header.form == Form::Opening && (ahead > 0 || is_other) {
            // Nothing comes late on such a link, so another sender has taken over.
            return Ok(Admission::Fresh);
        } else if (header.epoch, link) != (connection.standing.epoch, connection.link) {
            ReadErrorKind::OtherConnection
        } else if link == Link::Lossless {
            return if header.form == Form::Opening {
                Err(ReadErrorKind::OutOfSequence)
            } else {
                Ok(Admission::Kept)
            };
        } else if ahead < -(LATE_TICKS as i32) {
            ReadErrorKind::Stale
        } else if link == Link::OneWay {
            return Ok(Admission::Kept);
        } else {
            return connection.admit(log, header.number, ahead);
        };
        if is_after_reboot { Ok(Admission::Fresh) } else { Err(refusal) }
    }

    /// Notes a packet that has been taken, and returns by how many the missing ones have grown.
    /// `is_complete` says that the sender has no more for its tick, and held nothing back.
    pub(in crate::replicate) fn accept(
        &mut self,
        log: &mut LogMut<'_>,
        opened: &Opened<'_>,
        has_updates: bool,
        is_complete: bool,
    ) -> u32 {
        let header = &opened.header;
        self.first_too_old = None;
        if opened.admission == Admission::Fresh {
            self.connection = Some(Inbound::new(log, header, opened.check));
        }
        let Some(connection) = &mut self.connection else { return 0 };
        if connection.link == Link::Lossless {
            connection.standing.digest = opened.check;
        }
        let check = if has_updates { opened.check } else { 0 };
        connection.accept(log, header, (opened.admission, opened.ahead), check, is_complete)
    }

    /// What to send back.
    pub(in crate::replicate) fn ack(&self, log: &Log<'_>) -> Ack {
        match &self.connection {
            None => Ack::hello(self.least_epoch),
            Some(Inbound { link: Link::OneWay, standing, .. }) => {
                Ack::hello(standing.epoch.saturating_add(1).max(self.least_epoch))
            }
            Some(Inbound { link: Link::Lossless, standing, .. }) => Ack::hello(standing.epoch),
            Some(connection) => connection.report(log),
        }
    }
}
