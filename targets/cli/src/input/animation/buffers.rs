//! A glTF buffer's bytes: in the GLB, in a `data:` address, or in a file beside it.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode_str;

use crate::input::{Problem, file, quoted};
use crate::limits;

pub(super) struct Buffers<'a> {
    /// A GLB's own.
    chunk: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    /// Those that were opened.
    pub(super) files: Vec<PathBuf>,
    file_bytes: u64,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(chunk: Option<&'a [u8]>, folder: Option<&'a Path>) -> Self {
        Self { chunk, folder, files: Vec::new(), file_bytes: 0 }
    }

    pub(super) fn load(
        &mut self,
        number: usize,
        uri: Option<&str>,
    ) -> Result<Cow<'a, [u8]>, Problem> {
        let bytes = match uri.map(|uri| (uri, uri.strip_prefix("data:"))) {
            None => self.chunk.map(Cow::from).ok_or("has no uri, and there is no BIN chunk".into()),
            Some((_, Some(data))) => embedded(data).map(Cow::from),
            Some((uri, None)) => (self.read(uri).map(Cow::from))
                .map_err(|cause| format!("is the file {}, {cause}", quoted(uri))),
        };
        bytes.map_err(|cause| Problem::of_file(format!("buffer {number} {cause}")))
    }

    fn read(&mut self, uri: &str) -> Result<Vec<u8>, String> {
        let folder =
            self.folder.ok_or("and standard input has no folder; give a path, or a GLB")?;
        let path = find_under(folder, uri)?;
        let bytes = file::read(&path).map_err(|error| unreadable(error.root_cause()))?;
        self.files.push(path);
        self.file_bytes += bytes.len() as u64;
        if self.file_bytes > limits::FILE_BYTES {
            return Err(format!("which takes the buffers past {} GiB", limits::FILE_BYTES >> 30));
        }
        Ok(bytes)
    }
}

fn embedded(data: &str) -> Result<Vec<u8>, String> {
    let (_, digits) = data.split_once(";base64,").ok_or("has data that is not in base64")?;
    let decoded = BASE64_STANDARD_NO_PAD.decode(digits.trim_end_matches('='));
    decoded.map_err(|error| format!("has damaged base64: {error}"))
}

/// A model may come from anyone, so it is not let name a file outside its own folder.
fn find_under(folder: &Path, uri: &str) -> Result<PathBuf, String> {
    const OUTSIDE: &str = "which is not in or under the glTF file's folder; move it there";
    // Exporters on Windows part folders with backslashes.
    let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let descend = |depth: usize, step| match step {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    if name.contains(":/") || Path::new(&name).components().try_fold(0, descend).is_none() {
        return Err(OUTSIDE.into());
    }
    let folder = folder.canonicalize().map_err(|error| unreadable(&error))?;
    let path = folder.join(name).canonicalize().map_err(|error| unreadable(&error))?;
    // A link may lead out.
    if !path.starts_with(folder) {
        return Err(OUTSIDE.into());
    }
    if path.is_file() { Ok(path) } else { Err("which is not a plain file".into()) }
}

fn unreadable(error: &dyn std::error::Error) -> String {
    format!("which cannot be read: {error}")
}
