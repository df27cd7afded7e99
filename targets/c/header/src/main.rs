//! Prints the header that cbindgen derives from the library's source.

use std::error::Error;
use std::io::stdout;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let header = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(header.join("cbindgen.toml"))?;
    let builder = cbindgen::Builder::new().with_config(config);
    builder.with_src(header.join("../src/lib.rs")).generate()?.write(stdout());
    Ok(())
}
