//! Reading the game's own records as of the picture.

use super::Presenter;
use super::parts::PresenterView;
use crate::Storage;
use crate::motion::fields::Pairs;
use crate::motion::rows::{bit, copy_words};
use crate::record::__private::{Shape, WordReader};
use crate::record::{AsWords, Blank, CHUNK_LEVELS, Codec, Dequantize, Layout};

/// The most records that are blended at once.
const BATCH: usize = 32;

impl<S: Storage> Presenter<S> {
    /// One of the game's records of the entity that a node shows, as of the picture. Numbers,
    /// vectors and rotations are blended; integers and flags step.
    ///
    /// `None` if it has none then, or if the presenter was not made
    /// [`for_capacity`](Self::for_capacity).
    #[expect(private_bounds, reason = "it is every `Record`, and the animators' records")]
    pub fn get<T: Blank + AsWords>(
        &self,
        layout: &impl Dequantize<[T; 1]>,
        node: u32,
    ) -> Option<T> {
        self.with_words((layout.layout(), T::SHAPE.as_ref()), node, |words| {
            let mut value = T::blank();
            value.read(&mut WordReader(words));
            Some(value)
        })
    }

    /// As [`get`](Self::get) for every node, and many times faster: writes the record of node `i` to
    /// `out[i]`, and returns how many it wrote. Where a node has none, and for axes that are not
    /// sent, `out` keeps what it has.
    #[expect(private_bounds, reason = "it is every `Record`, and the animators' records")]
    pub fn get_all<T: Blank + AsWords>(
        &self,
        layout: &impl Dequantize<[T; 1]>,
        out: &mut [T],
    ) -> usize {
        let (shape, mut written) = (T::SHAPE, 0);
        self.with_all_words((layout.layout(), shape.as_ref()), out.len(), |node, words| {
            if let Some(value) = out.get_mut(node as usize) {
                value.read(&mut WordReader(words));
                written += 1;
            }
        });
        written
    }

    /// As [`get`](Self::get), for any layout: writes the record to the front of `out` as
    /// [`Words`](crate::record::Words), and returns that part. `None` too if `out` is shorter. A
    /// layout alone does not say which numbers are angles, so those are blended as any others.
    pub fn words<'a>(
        &self,
        layout: &impl Codec,
        node: u32,
        out: &'a mut [u32],
    ) -> Option<&'a [u32]> {
        self.with_words((layout.layout(), None), node, |words| {
            copy_words(words, out)?;
            out.get(..words.len())
        })
    }

    /// As [`words`](Self::words) for the first `nodes` nodes, as fast as [`get_all`](Self::get_all):
    /// calls `visit` with each that has such a record, in order.
    pub fn for_each_words(
        &self,
        layout: &impl Codec,
        nodes: usize,
        visit: impl FnMut(u32, &[u32]),
    ) {
        self.with_all_words((layout.layout(), None), nodes, visit);
    }

    #[inline(always)]
    fn with_all_words(
        &self,
        (layout, shape): (Layout<'_>, Option<&Shape>),
        nodes: usize,
        mut visit: impl FnMut(u32, &[u32]),
    ) {
        let view = self.view();
        let Some((record, time)) = self.own_record(&view, layout).zip(self.state.drawn) else {
            return;
        };
        let mut pairs = Pairs::<BATCH, { 2 * CHUNK_LEVELS }>::new(layout, shape);
        let mut nodes = 0..self.state.end.min(nodes.try_into().unwrap_or(u32::MAX));
        let mut batch = [0; BATCH];
        while !nodes.is_empty() {
            while !pairs.is_full()
                && let Some(node) = nodes.next()
            {
                if let Some((way, entry)) =
                    view.way(node, record, time).zip(batch.get_mut(pairs.len()))
                {
                    *entry = node;
                    pairs.push(way);
                }
            }
            pairs.blend().zip(&batch).for_each(|(words, &node)| visit(node, words));
        }
    }

    #[inline(always)]
    fn with_words<R>(
        &self,
        (layout, shape): (Layout<'_>, Option<&Shape>),
        node: u32,
        read: impl FnOnce(&[u32]) -> Option<R>,
    ) -> Option<R> {
        let view = self.view();
        let way = view.way(node, self.own_record(&view, layout)?, self.state.drawn?)?;
        let mut pair = Pairs::<1, { 2 * Layout::MAX_LEVELS }>::new(layout, shape);
        pair.push(way)?;
        pair.blend().next().and_then(read)
    }

    /// The index of a record type whose rows hold levels, as those of poses do not.
    fn own_record(&self, view: &PresenterView<'_>, layout: Layout<'_>) -> Option<usize> {
        view.rows.index_of(layout).filter(|&record| self.state.pose_types & bit(record) == 0)
    }
}
