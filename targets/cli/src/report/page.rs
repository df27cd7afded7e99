//! Puts the page's files and its data into one document.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

const TEMPLATE: &str = include_str!("../../page/report.html");
const STYLE: &str = include_str!("../../page/report.css");
/// Each after those that it imports.
const MODULES: &[&str] = &[
    include_str!("../../page/dom.js"),
    include_str!("../../page/plot.js"),
    include_str!("../../page/histogram.js"),
    include_str!("../../page/timeline.js"),
    include_str!("../../page/tables.js"),
    include_str!("../../page/headline.js"),
    include_str!("../../page/frames.js"),
    include_str!("../../page/camera.js"),
    include_str!("../../page/painter.js"),
    include_str!("../../page/stage.js"),
    include_str!("../../page/playback.js"),
    include_str!("../../page/main.js"),
];

pub(super) fn write(to: &mut impl Write, data: &impl Serialize) -> Result<()> {
    for line in TEMPLATE.lines() {
        match line {
            "<!--style-->" => writeln!(to, "<style>\n{STYLE}</style>")?,
            "<!--data-->" => {
                // Without `<`, no name can end the element or open another.
                let json = serde_json::to_string(data)?.replace('<', "\\u003c");
                writeln!(to, "<script type=\"application/json\" id=\"data\">{json}</script>")?;
            }
            "<!--script-->" => writeln!(to, "<script type=\"module\">\n{}</script>", script())?,
            _ => writeln!(to, "{line}")?,
        }
    }
    Ok(())
}

/// The modules as one, in which they need no imports.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}
