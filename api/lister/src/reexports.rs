//! Rustdoc's JSON only names what a crate re-exports from another. This gives the items of
//! `posewire-simd` the paths under which `posewire` has them, in the JSON of both.

use std::collections::HashMap;

use anyhow::{Context, Result};
use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, Module, Use};

type Path = Vec<String>;

/// Afterwards `kernels` shows what `library` re-exports, and nothing else.
pub fn join(library: &mut Crate, kernels: &mut Crate) -> Result<()> {
    let (mut public_paths, root) = (HashMap::new(), library.root);
    let name = library.index[&root].name.clone().context("the crate has no name")?;
    strip_hidden(kernels);
    let definitions = definitions_in(kernels);
    let mut graft = Graft { library, kernels, definitions, public_paths: &mut public_paths };
    kernels.root = graft.module(root, vec![name])?;
    for summary in library.paths.values_mut() {
        if let Some(public) = public_paths.get(&summary.path) {
            summary.path.clone_from(public);
        }
    }
    Ok(())
}

/// Rustdoc would also strip what a hidden module defines and the root exports.
fn strip_hidden(krate: &mut Crate) {
    let hidden = Attribute::Other("#[doc(hidden)]".into());
    let gone: HashMap<_, _> = krate.index.extract_if(|_, it| it.attrs.contains(&hidden)).collect();
    krate.index.retain(|_, item| match &item.inner {
        ItemEnum::Impl(it) => it.trait_.as_ref().is_none_or(|it| !gone.contains_key(&it.id)),
        _ => true,
    });
}

/// A crate's own items, by the path at which each is defined.
fn definitions_in(krate: &Crate) -> HashMap<Path, Id> {
    let own = krate.paths.iter().filter(|(id, _)| krate.index.contains_key(id));
    own.map(|(id, summary)| (summary.path.clone(), *id)).collect()
}

fn items_of(module: &Item) -> &[Id] {
    match &module.inner {
        ItemEnum::Module(module) => &module.items,
        _ => &[],
    }
}

struct Graft<'a> {
    library: &'a mut Crate,
    kernels: &'a mut Crate,
    definitions: HashMap<Path, Id>,
    /// By the path at which an item is defined.
    public_paths: &'a mut HashMap<Path, Path>,
}

impl Graft<'_> {
    /// Copies a module of the library into the kernels, and moves its re-exports there.
    fn module(&mut self, id: Id, path: Path) -> Result<Id> {
        let module = self.library.index[&id].clone();
        let mut items = Vec::new();
        for id in items_of(&module) {
            let Some(item) = self.library.index.get(id).cloned() else { continue };
            let below = |name: &String| [&path[..], std::slice::from_ref(name)].concat();
            match (&item.inner, &item.name) {
                (ItemEnum::Module(_), Some(name)) => items.push(self.module(*id, below(name))?),
                (ItemEnum::Use(import), _) if !self.is_local(import) => {
                    let source = &import.source;
                    let defined = import.id.and_then(|id| self.library.paths.get(&id));
                    let defined = defined.with_context(|| format!("{source} has no path"))?;
                    let Some(&target) = self.definitions.get(&defined.path) else { continue };
                    self.public_paths.entry(defined.path.clone()).or_insert(below(&import.name));
                    let inner = ItemEnum::Use(Use { id: Some(target), ..import.clone() });
                    items.push(self.add(Item { inner, ..item }));
                    self.library.index.remove(id);
                }
                _ => {}
            }
        }
        let is_crate = path.len() == 1;
        let inner = ItemEnum::Module(Module { is_crate, items, is_stripped: false });
        Ok(self.add(Item { inner, ..module }))
    }

    fn is_local(&self, import: &Use) -> bool {
        import.id.is_none_or(|id| self.library.index.contains_key(&id))
    }

    /// Rustdoc counts its ids up from 0, so these count down.
    fn add(&mut self, item: Item) -> Id {
        let id = Id(u32::MAX - self.kernels.index.len() as u32);
        self.kernels.index.insert(id, Item { id, ..item });
        id
    }
}
