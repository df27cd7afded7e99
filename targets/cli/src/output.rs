//! Output files, which appear whole or not at all and never in an input's place.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::input::{folder_of, is_standard_stream};

/// Opens the outputs of one run, and keeps them off the input and off each other.
pub(crate) struct Outputs {
    input: Option<Handle>,
    taken: Vec<PathBuf>,
}

impl Outputs {
    pub(crate) fn new(input: Option<&Path>) -> Self {
        // Opening a named pipe to identify it would take its writer.
        let handle = |path: &Path| match is_standard_stream(path) {
            true => Handle::stdin().ok(),
            false => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
        };
        Self { input: input.and_then(handle), taken: Vec::new() }
    }

    /// Whether an output goes where the summary would.
    pub(crate) fn uses_stdout(&self) -> bool {
        self.taken.iter().any(|path| is_standard_stream(path))
    }

    /// Fails if an output would replace one of the files that the input named.
    pub(crate) fn spare(&self, inputs: &[PathBuf]) -> Result<()> {
        let is_input = |target: &&PathBuf| {
            inputs.iter().any(|input| same_file::is_same_file(input, target).unwrap_or(false))
        };
        let Some(target) = self.taken.iter().find(is_input) else { return Ok(()) };
        bail!("{}: it is part of the input; choose another name", cannot_write(target))
    }

    pub(crate) fn open(&mut self, path: Option<&Path>) -> Result<Option<Output>> {
        path.map(|path| self.open_path(path).with_context(|| cannot_write(path))).transpose()
    }

    fn open_path(&mut self, path: &Path) -> Result<Output> {
        let name = path.to_owned();
        if is_standard_stream(path) || path == Path::new("/dev/stdout") {
            self.take("-".into())?;
            return Ok(Output::stream(name, io::stdout()));
        }
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => bail!("it is a folder"),
            Ok(found) if !found.is_file() => {
                return Ok(Output::stream(name, File::options().write(true).open(path)?));
            }
            Ok(found) => {
                let is_input = self.input.is_some() && self.input == Handle::from_path(path).ok();
                ensure!(!is_input, "it is the input; choose another name");
                ensure!(!found.permissions().readonly(), "it is read-only");
            }
            Err(_) => {}
        }
        let target = resolve(path)?;
        self.take(target.clone())?;
        let draft = draft_of(&target)?;
        let file = draft.as_file().try_clone()?;
        Ok(Output { draft: Some((draft, target)), ..Output::stream(name, file) })
    }

    fn take(&mut self, target: PathBuf) -> Result<()> {
        ensure!(!self.taken.contains(&target), "another output goes there; choose another name");
        self.taken.push(target);
        Ok(())
    }
}

/// An output being written. Dropped without [`Output::commit`], it leaves no trace.
pub(crate) struct Output {
    name: PathBuf,
    sink: BufWriter<Box<dyn Write>>,
    /// With the path that it is to take. A pipe or a device is written to directly.
    draft: Option<(NamedTempFile, PathBuf)>,
}

impl Output {
    fn stream(name: PathBuf, to: impl Write + 'static) -> Self {
        Self { name, sink: BufWriter::new(Box::new(to)), draft: None }
    }

    pub(crate) fn commit(mut self) -> Result<()> {
        self.flush()?;
        if let Some((draft, target)) = self.draft {
            draft.persist(target).map_err(io::Error::from).context(cannot_write(&self.name))?;
        }
        Ok(())
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", cannot_write(&self.name)))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush().map_err(|error| self.named(error))
    }
}

/// A file beside `target`, with its permissions or else a new file's usual ones.
fn draft_of(target: &Path) -> io::Result<NamedTempFile> {
    let draft = (tempfile::Builder::new().prefix("posewire-").suffix(".part"))
        .make_in(folder_of(target), |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(target) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(draft)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The one name of a file that may not exist yet, with links followed.
fn resolve(path: &Path) -> Result<PathBuf> {
    if let Ok(existing) = path.canonicalize() {
        return Ok(existing);
    }
    let is_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let name = path.file_name().filter(|_| !is_folder).context("it names no file")?;
    Ok(folder_of(path).canonicalize()?.join(name))
}
