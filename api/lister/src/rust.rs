//! The Rust interface, from rustdoc's JSON.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use public_api::{Builder, PublicItem};
use rustdoc_types::{
    Attribute, Crate, FORMAT_VERSION, Id, Item, ItemEnum, Struct, StructKind, Variant, VariantKind,
};
use serde_json::Value;

use crate::reexports;

/// No stable code can name these.
const UNSTABLE_AUTO_TRAITS: [&str; 2] = ["Freeze", "UnsafeUnpin"];

pub fn list(library_file: &Path, kernels_file: &Path) -> Result<Vec<String>> {
    let (mut library, mut kernels) = (read(library_file)?, read(kernels_file)?);
    reexports::join(&mut library, &mut kernels)?;
    [&mut library, &mut kernels].into_iter().for_each(shorten_foreign_paths);

    let mut listed = Vec::new();
    for (krate, file) in [(&library, library_file), (&kernels, kernels_file)] {
        let file = file.with_extension("joined.json");
        fs::write(&file, serde_json::to_vec(krate)?)?;
        let api = Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
        let lines: HashMap<_, _> = api.items().map(|item| (item.id(), item.to_string())).collect();
        listed.extend(api.into_items().map(|item| (promises(krate, &item, &lines), item)));
    }
    listed.sort_by(|(_, a), (_, b)| a.grouping_cmp(b));
    let mut seen = HashSet::new();
    let lines = listed.into_iter().flat_map(|(lines, _)| lines);
    let lines: Vec<_> = lines.filter(|line| seen.insert(line.clone())).collect();
    let opaque: Vec<_> = lines.iter().filter(|line| line.starts_with("pub use ")).collect();
    ensure!(opaque.is_empty(), "the members of these cannot be listed: {opaque:?}");
    Ok(lines)
}

fn read(file: &Path) -> Result<Crate> {
    let json: Value = serde_json::from_slice(&fs::read(file)?)?;
    let version = &json["format_version"];
    ensure!(
        version == FORMAT_VERSION,
        "this rustdoc writes format {version}, not {FORMAT_VERSION}: use the toolchain that \
         api/lister/Cargo.toml names, or move its dependencies on"
    );
    Ok(serde_json::from_value(json)?)
}

/// Where a dependency defines an item is its own affair, and in glam depends on the processor.
fn shorten_foreign_paths(krate: &mut Crate) {
    for path in krate.paths.values_mut().map(|summary| &mut summary.path) {
        if path.len() > 2 && !["core", "posewire"].contains(&&*path[0]) {
            path.drain(1..path.len() - 1);
        }
    }
}

fn promises(krate: &Crate, public: &PublicItem, lines: &HashMap<Id, String>) -> Vec<String> {
    let (line, item) = (public.to_string(), &krate.index[&public.id()]);
    if let Some(parent) = public.parent_id().filter(|id| trait_of(&krate.index[id]).is_some()) {
        // Of the members of a trait's impl, only the types say more than its first line does.
        let is_type = matches!(item.inner, ItemEnum::AssocType { .. });
        return is_type.then(|| format!("{} {{ {line} }}", lines[&parent])).into_iter().collect();
    }
    match &item.inner {
        _ if trait_of(item).is_some_and(|name| UNSTABLE_AUTO_TRAITS.contains(&name)) => vec![],
        // The derive bounds the type of each field, private ones too, and in no fixed order.
        _ if line.contains(" defmt::Format for ") => {
            line.split(" where ").take(1).map(Into::into).collect()
        }
        ItemEnum::Macro(source) => rules(source).map(|rule| format!("{line} {rule}")).collect(),
        _ => match closed_set(krate, item) {
            Some((label, names)) => vec![format!("{line} // {label}: {}", names.join(", "))],
            None => vec![line],
        },
    }
}

fn trait_of(item: &Item) -> Option<&str> {
    let ItemEnum::Impl(implementation) = &item.inner else { return None };
    implementation.trait_.as_ref()?.path.rsplit("::").next()
}

/// What each rule of a macro matches. Those that start with `@` are the macro's own business.
fn rules(source: &str) -> impl Iterator<Item = String> {
    let body = source.split_once('{').map_or("", |(_, body)| body);
    let rules = body.split_inclusive("=> { ... };").filter_map(|it| it.strip_suffix("=> { ... };"));
    let rules = rules.map(|rule| rule.split_whitespace().collect::<Vec<_>>().join(" "));
    rules.filter(|rule| !rule[1..].trim_start().starts_with('@'))
}

/// The members that users' code has to name in full, so that even one more is a break.
fn closed_set(krate: &Crate, item: &Item) -> Option<(&'static str, Vec<String>)> {
    if item.attrs.contains(&Attribute::NonExhaustive) {
        return None;
    }
    let is_required = |id: &Id| match krate.index.get(id).map(|item| &item.inner) {
        Some(ItemEnum::Function(function)) => !function.has_body,
        Some(ItemEnum::AssocConst { value, .. }) => value.is_none(),
        _ => true,
    };
    let (label, members) = match &item.inner {
        ItemEnum::Enum(it) if !it.has_stripped_variants => ("exactly", it.variants.clone()),
        ItemEnum::Struct(Struct {
            kind: StructKind::Plain { fields, has_stripped_fields: false },
            ..
        })
        | ItemEnum::Variant(Variant {
            kind: VariantKind::Struct { fields, has_stripped_fields: false },
            ..
        }) => ("exactly", fields.clone()),
        ItemEnum::Trait(it) => (
            if it.is_dyn_compatible { "dyn-compatible, requires" } else { "requires" },
            it.items.iter().copied().filter(is_required).collect(),
        ),
        _ => return None,
    };
    let names = members.iter().filter_map(|id| krate.index.get(id)?.name.clone());
    let names: Vec<_> = names.collect();
    Some((label, if names.is_empty() { vec!["nothing".into()] } else { names }))
}
