//! Prints the header. cbindgen is given one item at a time, since it would otherwise sort them by
//! kind, and put a type hundreds of lines from its constants and its functions.

use std::fs;
use std::path::Path;

use cbindgen::{Builder, Config, DocumentationStyle, Language};
use quote::ToTokens;
use syn::{Item, Visibility, parse_quote};
use tempfile::NamedTempFile;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The library's public modules. A type must come before its uses.
#[rustfmt::skip]
const SECTIONS: &[&str] = &[
    "version", "status", "error", "values", "column", "quantize", "bit_writer", "bit_reader",
    "layout", "batch", "codec", "manifest", "capacity", "history", "sender", "receiver",
    "ownership", "scene", "publisher", "placer", "hierarchy", "rigs", "character", "animator",
    "motion", "presenter", "smoother", "rewinder", "states", "playout", "game", "connection",
    "server", "guests", "client", "play", "sync/policy", "sync/message", "sync/engine",
    "sync/animator", "sync/behaviour", "sync/authority", "sync/gateway", "sync/replica",
    "sync/location", "counters", "dump",
];

fn main() -> Result<()> {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../src");
    let mut parts = Vec::new();
    for module in SECTIONS {
        let source = fs::read_to_string(sources.join(module).with_extension("rs"))?;
        let title = source.lines().next().and_then(|line| line.strip_prefix("//! "));
        let title = title.ok_or(format!("{module}.rs has no title"))?;
        parts.push(format!("// {0}\n// {title}\n// {0}", "=".repeat(97)));
        for item in syn::parse_file(&source)?.items {
            for item in expand(item)? {
                parts.extend(declare(&item)?);
            }
        }
    }
    print!("{}", include_str!("../template.h").replace("// SECTIONS", &parts.join("\n\n")));
    Ok(())
}

/// What the library's `exports!` makes of its functions' signatures. Other items stay as they are.
fn expand(item: Item) -> Result<Vec<Item>> {
    let mut items = match item {
        Item::Macro(call) if call.mac.path.is_ident("exports") => {
            call.mac.parse_body::<syn::File>()?.items
        }
        item => return Ok(vec![item]),
    };
    for item in &mut items {
        let Item::Fn(function) = item else { return Err("`exports!` takes functions".into()) };
        let (docs, name) = (&function.attrs, &function.sig.ident);
        let arguments = function.sig.inputs.iter();
        *item = parse_quote! {
            #(#docs)*
            #[unsafe(no_mangle)]
            pub extern "C" fn #name(#(#arguments,)* error: *mut posewire_error)
                -> posewire_status {}
        };
    }
    Ok(items)
}

/// An item in C, if it is public.
fn declare(item: &Item) -> Result<Option<String>> {
    let (visibility, name) = match item {
        Item::Const(item) => (&item.vis, &item.ident),
        Item::Enum(item) => (&item.vis, &item.ident),
        Item::Fn(item) => (&item.vis, &item.sig.ident),
        Item::Struct(item) => (&item.vis, &item.ident),
        Item::Type(item) => (&item.vis, &item.ident),
        _ => return Ok(None),
    };
    if !matches!(visibility, Visibility::Public(_)) {
        return Ok(None);
    }

    let config = Config {
        language: Language::C,
        // It fixes an enum's size in C++. The template has the `extern "C"` for all functions.
        cpp_compat: matches!(item, Item::Enum(_)),
        documentation_style: DocumentationStyle::C99,
        no_includes: true,
        usize_is_size_t: true,
        line_length: 100,
        tab_width: 4,
        ..Config::default()
    };
    let (file, mut text) = (NamedTempFile::with_suffix(".rs")?, Vec::new());
    fs::write(&file, item.to_token_stream().to_string())?;
    let builder = Builder::new().with_config(config).include_item(name.to_string());
    builder.with_src(&file).generate()?.write(&mut text);
    match str::from_utf8(&text)?.trim() {
        "" => Err(format!("cbindgen cannot declare {name}").into()),
        text => Ok(Some(text.to_owned())),
    }
}
