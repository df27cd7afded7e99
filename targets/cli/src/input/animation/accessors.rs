//! The numbers behind a glTF accessor.
//!
//! The crate's iterators take an accessor's type, sizes and indices on trust, and panic if they are
//! wrong. So each is checked here before it is read.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use gltf::accessor::{DataType, Dimensions, Item, Iter};
use gltf::animation::util::Rotations;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};

use super::buffers::Buffers;
use super::document::{Document, referred};
use crate::input::Problem;
use crate::limits;

pub(super) struct Accessors<'a> {
    document: gltf::Document,
    pub(super) buffers: Buffers<'a>,
    /// By the buffer's number. Only those that hold keys are loaded.
    loaded: HashMap<usize, Cow<'a, [u8]>>,
    items_read: u64,
}

/// Evenly spaced items in a buffer view.
struct Run {
    view: Index<json::buffer::View>,
    offset: u64,
    count: u64,
    item_bytes: usize,
}

impl<'a> Accessors<'a> {
    /// Takes the accessors, views and buffers out of `document`.
    pub(super) fn new(document: &mut Document, buffers: Buffers<'a>) -> Self {
        let document = gltf::Document::from_json_without_validation(json::Root {
            accessors: std::mem::take(&mut document.accessors),
            buffers: std::mem::take(&mut document.buffers),
            buffer_views: std::mem::take(&mut document.buffer_views),
            ..json::Root::default()
        });
        Self { document, buffers, loaded: HashMap::new(), items_read: 0 }
    }

    pub(super) fn times(&mut self, index: usize) -> Result<Vec<f32>, Problem> {
        self.prepare(index, Dimensions::Scalar, &[DataType::F32])?;
        Ok(self.items(index)?.collect())
    }

    pub(super) fn vectors(&mut self, index: usize) -> Result<Vec<[f32; 4]>, Problem> {
        self.prepare(index, Dimensions::Vec3, &[DataType::F32])?;
        Ok(self.items(index)?.map(|[x, y, z]: [f32; 3]| [x, y, z, 0.0]).collect())
    }

    pub(super) fn rotations(&mut self, index: usize) -> Result<Vec<[f32; 4]>, Problem> {
        use DataType::{F32, I8, I16, U8, U16};
        let rotations = match self.prepare(index, Dimensions::Vec4, &[F32, I8, U8, I16, U16])? {
            I8 => Rotations::I8(self.items(index)?),
            U8 => Rotations::U8(self.items(index)?),
            I16 => Rotations::I16(self.items(index)?),
            U16 => Rotations::U16(self.items(index)?),
            _ => Rotations::F32(self.items(index)?),
        };
        Ok(rotations.into_f32().collect())
    }

    fn items<T: Item>(&self, index: usize) -> Result<Iter<'_, T>, Problem> {
        let bytes = |buffer: gltf::Buffer<'_>| self.loaded.get(&buffer.index()).map(|it| &it[..]);
        let items = self.document.accessors().nth(index).and_then(|it| Iter::new(it, bytes));
        items.ok_or_else(|| Problem::of_file(format!("accessor {index} has no data")))
    }

    /// Checks an accessor, loads its buffers, and gives the type of its components.
    fn prepare(
        &mut self,
        index: usize,
        shape: Dimensions,
        types: &[DataType],
    ) -> Result<DataType, Problem> {
        let fail = |cause: String| Problem::of_file(format!("accessor {index} {cause}"));
        let accessor = referred(&self.document.as_json().accessors, index, "accessor")?;
        let component = match (accessor.type_, accessor.component_type) {
            (Valid(found), Valid(component)) if found == shape && types.contains(&component.0) => {
                component.0
            }
            _ => {
                return Err(fail(format!(
                    "is not a {shape:?} of {:?}, as its keys need",
                    types[0]
                )));
            }
        };
        let (count, item_bytes) = (accessor.count.0, shape.multiplicity() * component.size());
        self.items_read = self.items_read.saturating_add(count);
        if self.items_read > limits::KEY_ITEMS {
            let limit = limits::KEY_ITEMS;
            return Err(fail(format!("takes the keys past the limit of {limit} times and values")));
        }

        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let accessor_has_no_view = accessor.buffer_view.is_none();
        let mut runs = Vec::from_iter(accessor.buffer_view.map(|view| Run {
            view,
            offset,
            count,
            item_bytes,
        }));
        if let Some(json::accessor::sparse::Sparse { count, indices, values, .. }) =
            &accessor.sparse
        {
            let Valid(json::accessor::IndexComponentType(index_type)) = indices.component_type
            else {
                return Err(fail("has sparse indices that are not unsigned integers".into()));
            };
            let run = |view, offset, item_bytes| Run { view, offset, count: count.0, item_bytes };
            runs.push(run(indices.buffer_view, indices.byte_offset.0, index_type.size()));
            runs.push(run(values.buffer_view, values.byte_offset.0, item_bytes));
        }
        if count == 0 {
            return Err(fail("is empty".into()));
        }
        for run in runs {
            if !self.fits(&run)? {
                return Err(fail(format!("does not fit buffer view {}", run.view)));
            }
        }
        // A sparse one needs no view, and could ask for any amount of memory.
        if accessor_has_no_view && count > self.loaded.values().map(|it| it.len() as u64).sum() {
            return Err(fail("has more items than the buffers have bytes".into()));
        }
        Ok(component)
    }

    /// Whether a run lies within its view, whose buffer this loads.
    fn fits(&mut self, run: &Run) -> Result<bool, Problem> {
        let root = self.document.as_json();
        let view = referred(&root.buffer_views, run.view.value(), "buffer view")?;
        let number = view.buffer.value();
        let uri = referred(&root.buffers, number, "buffer")?.uri.as_deref();
        let found = match self.loaded.entry(number) {
            Entry::Occupied(bytes) => bytes.get().len(),
            Entry::Vacant(place) => place.insert(self.buffers.load(number, uri)?).len(),
        };
        let needed = view.byte_length.0.saturating_add(view.byte_offset.map_or(0, |it| it.0));
        if needed > found as u64 {
            return Err(Problem::of_file(format!(
                "buffer {number} is cut short: it has {found} bytes, and the keys need {needed}"
            )));
        }
        let stride = view.byte_stride.map(|it| it.0).filter(|&it| it > 0).unwrap_or(run.item_bytes);
        let last = run.count.checked_sub(1).and_then(|last| last.checked_mul(stride as u64));
        let end =
            last.map(|last| last.saturating_add(run.offset).saturating_add(run.item_bytes as u64));
        Ok(stride >= run.item_bytes && end.is_some_and(|end| end <= view.byte_length.0))
    }
}
