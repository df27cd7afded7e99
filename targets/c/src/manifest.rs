//! The record types that both ends of a link agree on.

use core::ffi::c_void;

use posewire::record::{Codec, Layout, Manifest, ManifestError, TransformLayout};
use posewire::replicate::CaptureError;

use crate::argument::zeroed;
use crate::error::{Fault, Result};
use crate::layout::posewire_layout;
use crate::object::{Block, Object, memory_for};
use crate::values::posewire_memory;

/// A set of a manifest's record types: bit i stands for the type with index i.
pub type posewire_record_set = u32;
/// Every type.
pub const POSEWIRE_ALL_RECORDS: posewire_record_set = u32::MAX;

/// The description of a manifest.
#[repr(C)]
pub struct posewire_manifest_spec {
    /// A hash of whatever else must be the same on both ends, such as rigs and maps.
    pub content: u64,
    /// Up to 32, in any order, with different names. They must outlive the manifest.
    pub layouts: *const *const posewire_layout,
    /// How many there are.
    pub layout_count: usize,
    /// For how many ticks both ends keep past values: 2 to 255, of which at most 240 are used, or 0
    /// for the usual 80. They are most of the memory. Over a longer round trip, entities go whole.
    pub baselines: u32,
    /// Zero.
    pub reserved: [u32; 7],
}

/// A game's record types. It never changes once it is made.
pub struct posewire_manifest(pub(crate) Manifest<'static>, &'static [Handle]);

/// A layout as C holds it.
type Handle = *const posewire_layout;

impl Object for posewire_manifest {
    const TAG: [u8; 4] = *b"mani";
}

/// A spec that is known to be valid.
struct Draft {
    layouts: [Layout<'static>; Manifest::MAX_TYPES],
    handles: &'static [Handle],
    content: u64,
    baselines: Option<u8>,
}

impl Draft {
    fn new(spec: &posewire_manifest_spec) -> Result<Self> {
        check_reserved!(spec);
        let baselines = match u8::try_from(spec.baselines) {
            Ok(0) => None,
            Ok(baselines @ 2..) => Some(baselines),
            _ => return Err(Fault::Other("is not 2 to 255").of(name!(spec.baselines))),
        };
        let mut layouts = [const { TransformLayout::DEFAULT.layout() }; Manifest::MAX_TYPES];
        let used = layouts.get_mut(..spec.layout_count).ok_or(ManifestError::TooManyTypes)?;
        let handles = slice!(spec.layouts, spec.layout_count);
        for (to, &layout) in used.iter_mut().zip(handles) {
            *to = object!(layout).layout();
        }
        Manifest::new(used)?;
        Ok(Self { layouts, handles, content: spec.content, baselines })
    }

    fn tail(&self) -> usize {
        self.handles.len() * (size_of::<Layout<'_>>() + size_of::<Handle>())
    }

    fn store(&self, block: &mut Block<posewire_manifest>) -> Result<posewire_manifest> {
        let layouts = block.store(self.handles.len(), self.layouts.iter().copied());
        let handles = block.store(self.handles.len(), self.handles.iter().copied());
        let manifest = Manifest::new(layouts)?.with_content(self.content);
        let manifest = self.baselines.map_or(manifest, |ticks| manifest.with_baselines(ticks));
        Ok(posewire_manifest(manifest, handles))
    }
}

impl posewire_manifest {
    /// The pointer that this type was given as.
    pub(crate) fn handle_of(&self, wanted: Layout<'_>) -> Option<Handle> {
        let is_wanted = |layout: Handle| -> Result<bool> {
            Ok(object!(layout).layout().fingerprint() == wanted.fingerprint())
        };
        self.1.iter().copied().find(|&layout| is_wanted(layout).unwrap_or(false))
    }

    pub(crate) fn index_of(&self, layout: &posewire_layout) -> Result<usize> {
        Ok(self.0.index_of(layout.layout()).ok_or(CaptureError::UnknownType)?)
    }
}

exports!(
    /// Gives the block that a manifest needs.
    fn posewire_manifest_memory(spec: *const posewire_manifest_spec, memory: *mut posewire_memory) {
        output!(memory).write(memory_for::<posewire_manifest>(Draft::new(input!(spec))?.tail())?);
    }

    /// Makes a manifest.
    fn posewire_manifest_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_manifest_spec,
        manifest: *mut *mut posewire_manifest,
    ) {
        let (draft, manifest) = (Draft::new(input!(spec))?, output!(manifest));
        let mut block = block!(block, size, draft.tail());
        let made = draft.store(&mut block)?;
        manifest.write(block.finish(made));
    }

    /// Gives a record type's index, which is its place in the order of the types' names.
    fn posewire_manifest_index(
        manifest: *const posewire_manifest,
        layout: *const posewire_layout,
        index: *mut u32,
    ) {
        output!(index).write(object!(manifest).index_of(object!(layout))? as u32);
    }

    /// Gives a hash of all of it, the same on every platform and from Rust.
    fn posewire_manifest_hash(manifest: *const posewire_manifest, hash: *mut u64) {
        output!(hash).write(object!(manifest).0.hash());
    }

    /// Writes what the peer is to check before any packet. With a `size` of 0, the error's `needed`
    /// is its length.
    fn posewire_manifest_write_handshake(
        manifest: *const posewire_manifest,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let (manifest, length) = (&object!(manifest).0, output!(length));
        let short = Fault::ShortBuffer(manifest.handshake_bytes()).of(name!(buffer));
        let buffer = zeroed(outputs!(buffer, size), manifest.handshake_bytes());
        length.write(manifest.write_handshake(buffer).map_err(|_| short)?.len());
    }

    /// Compares a peer's handshake with this manifest. The error's message names what differs.
    fn posewire_manifest_check_handshake(
        manifest: *const posewire_manifest,
        handshake: *const u8,
        length: usize,
    ) {
        object!(manifest).0.check_handshake(slice!(handshake, length))?;
    }
);
