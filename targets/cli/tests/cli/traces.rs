//! Traces as people save them.

use posewire::{Quat, Vec3};
use posewire_cli::input::{self, DecimalMark, Options, Problem, Recording, Teleports, Trace};

const HEADER: &str = "tick,entity,parent,x,y,z,qx,qy,qz,qw";
const ROWS: [&str; 4] = [
    "0,1,0,1.5,-2.25,3,0,0,0.6,0.8",
    "0,4000000000,1,0.125,0,1234.5,0,0,0,1",
    "1,1,0,1.75,-2.25,3,0,0,0.8,0.6",
    "1,4000000000,1,0.125,0,1234.5,0,0,0,1",
];

fn clean() -> String {
    format!("{HEADER}\n{}\n", ROWS.join("\n"))
}

fn try_read(bytes: impl Into<Vec<u8>>) -> Result<(Trace, Vec<Problem>), Problem> {
    let mut warnings = Vec::new();
    match input::parse(&bytes.into(), &Options::default(), &mut warnings)? {
        Recording::Trace(trace) => Ok((trace, warnings)),
        other => panic!("taken for {other:?}"),
    }
}

fn read(text: &str) -> Trace {
    try_read(text).unwrap().0
}

/// Rewrites each line, given its number from 0 and its cells.
fn each_line(change: impl Fn(usize, Vec<&str>) -> String) -> String {
    let line = |(index, line): (usize, &str)| change(index, line.split(',').collect()) + "\n";
    clean().lines().enumerate().map(line).collect()
}

fn with_column(name: &str, values: [&str; 4]) -> String {
    each_line(|at, cells| {
        format!("{},{}", cells.join(","), if at == 0 { name } else { values[at - 1] })
    })
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn reads_every_column() {
    let trace = read(&clean());
    let row = trace.rows[1];
    assert_eq!((trace.rows.len(), row.tick, row.entity, row.parent), (4, 0, 4_000_000_000, 1));
    assert_eq!(row.transform.position, Vec3::new(0.125, 0.0, 1234.5));
    assert_eq!(trace.rows[2].transform.rotation, Quat::new(0.0, 0.0, 0.8, 0.6));
}

#[test]
fn every_way_of_saving_gives_the_same_trace() {
    let clean = clean();
    let german = clean.replace(',', ";").replace('.', ",");
    let renamed = |header: &str| clean.replace(HEADER, header);
    let quote_all = |_, cells: Vec<&str>| format!("\"{}\"", cells.join("\",\""));
    let ways: Vec<(&str, Vec<u8>)> = [
        ("semicolons", clean.replace(',', ";")),
        ("decimal commas", german.clone()),
        (
            "thousands points",
            german.replace("1234,5", "1.234,5").replace("000000000", ".000.000.000"),
        ),
        ("thousands commas", clean.replace("1234.5", "\"1,234.5\"")),
        ("quoted decimal commas", each_line(quote_all).replace('.', ",")),
        ("tabs", clean.replace(',', "\t")),
        ("aligned", clean.replace(',', "   ")),
        ("spaces after commas", clean.replace(',', ", ")),
        ("quotes after spaces", each_line(quote_all).replace(',', ", ")),
        (
            "Markdown",
            each_line(|at, c| format!("| {} |{}", c.join(" | "), ["\n|--|--|", ""][at.min(1)])),
        ),
        ("psql", clean.replace(',', " | ").replacen('\n', "\n----+----\n", 1)),
        ("NumPy", format!("# {}", clean.replace(',', " ").replace("\n1 ", "\n1.000e+00 "))),
        ("pandas", each_line(|at, c| format!("{},{}", ["", "7"][at.min(1)], c.join(",")))),
        ("byte-order mark", format!("\u{FEFF}{clean}")),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("CR CR LF", clean.replace('\n', "\r\r\n")),
        ("no last line end", clean.trim_end().into()),
        ("blank rows", clean.replace('\n', "\n\n  \n,,,,\n")),
        ("trailing separators", clean.replace('\n', ",\n")),
        ("title", format!("Root motion; \"match 3\n\n{clean}")),
        ("title of column names", format!("x y z of each entity by tick\n,,\n{clean}")),
        ("sep line", format!("sep=;\n{german}")),
        ("comments", format!("# tick entity x y z\n{clean}# 2,1,0,0,0,0,0,0,0,1\n// end\n")),
        ("joined files", clean.replacen("\n1,1", &format!("\n\u{FEFF}{HEADER}\n1,1"), 1)),
        ("units row", clean.replacen('\n', "\n-,-,-,m,m,m,-,-,-,-\n", 1)),
        ("upper case", clean.to_uppercase()),
        (
            "other names",
            renamed("Frame,Entity ID,parent_id,pos.x,Y (m),z_m,rot_x,rot_y,rot_z,rot_w"),
        ),
        ("reversed", each_line(|_, cells| cells.into_iter().rev().collect::<Vec<_>>().join(","))),
        ("extra column", with_column("note", ["a", "\"b,\nc\"", "", "#1"])),
        (
            "hash first",
            each_line(|at, c| format!("{},{}", ["colour", "#f00"][at.min(1)], c.join(","))),
        ),
        ("unsorted", format!("{HEADER}\n{}\n{}\n{}\n{}", ROWS[3], ROWS[0], ROWS[2], ROWS[1])),
        ("minus signs", clean.replace('-', "\u{2212}")),
        (
            "R",
            each_line(
                |at, c| {
                    if at == 0 { quote_all(at, c) } else { format!("\"{at}\",{}", c.join(",")) }
                },
            )
            .replace(',', " "),
        ),
        ("lines in quotes", each_line(|_, cells| format!("\"{}\"", cells.join(",")))),
        ("padded by another locale", german.replace('\n', ",,\n")),
        ("types row", clean.replacen('\n', "\nint,int,int,float,float,float,,,,\n", 1)),
        ("title like a clip's start", format!("Root motion {{take 3}}\nHierarchy\n{clean}")),
        ("header again", clean.replacen("\n1,1", &format!("\n{}\n1,1", HEADER.to_uppercase()), 1)),
        ("Turkish capitals", clean.replace("tick", "TİCK")),
        ("velocity column", with_column("x (m/s)", ["1", "2", "3", "4"])),
        ("empty parent", clean.replace(",1,0,1.", ",1,,1.")),
        ("parent -1", clean.replace(",1,0,1.", ",1,-1,1.")),
    ]
    .into_iter()
    .map(|(name, text)| (name, text.into()))
    .chain([
        ("UTF-16", utf16(&format!("\u{FEFF}{clean}"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&format!("\u{FEFF}{clean}"), u16::to_be_bytes)),
        ("Latin-1", [b"Caf\xE9\n", clean.as_bytes()].concat()),
    ])
    .collect();
    for (name, bytes) in ways {
        assert_eq!(try_read(bytes), Ok((read(&clean), Vec::new())), "{name}");
    }
}

#[test]
fn a_bad_file_gives_its_line_and_cause() {
    let clean = clean();
    let third = |row: &str| clean.replace(ROWS[1], row);
    for (text, line, cause) in [
        (String::new(), 1, "empty"),
        (ROWS.join("\n"), 1, "neither a trace's header"),
        (HEADER.into(), 1, "no rows"),
        (clean.replace(",qw", ",w2"), 1, "lacks qw"),
        (clean.replace("parent", "X"), 1, "two columns are called x"),
        (clean.replace(",x,", ",x (px),"), 1, "x is in \"px\""),
        (clean.replace('.', ","), 2, "decimal commas need"),
        (third("\n\n0,2,0,abc,0,0,0,0,0,1").replace('\n', "\r\n"), 5, "x is \"abc\""),
        (third("0,2,0,,0,0,0,0,0,1"), 3, "x is empty"),
        ("tick entity parent x y z speed\n0 1  1 2 3 4".into(), 2, "6 values and the header 7"),
        (third("0,2,0,,0,0,0,0,0,1").replace(',', "\t"), 3, "x is empty"),
        (clean.replace(",x,", ",x_m,").replace("parent", "x_cm"), 1, "two columns are called x"),
        (third("0,2,0,(1.5),0,0,0,0,0,1"), 3, "x is \"(1.5)\""),
        (third("0,2,0,1,2"), 3, "ends before z"),
        (third("0.5,2,0,0,0,0,0,0,0,1"), 3, "not a whole number"),
        (third("#N/A,2,0,0,0,0,0,0,0,1"), 3, "tick is \"#N/A\""),
        (third("0,0,0,0,0,0,0,0,0,1"), 3, "number entities from 1"),
        (third("0,4294967296,0,0,0,0,0,0,0,1"), 3, "ids are 1 to"),
        (third("0,1,0,9,9,9,0,0,0,1"), 3, "already has a row for tick 0, on line 2"),
        (third("0,2,0,\"1,5\",0,0,0,0,0,1"), 3, "another decimal mark"),
        (third("0,2,0,\"1,234\",0,0,0,0,0,1"), 3, "--decimal"),
        (third("4000000000,2,0,0,0,0,0,0,0,1"), 3, "the limit is a span of"),
        (with_column("note", ["a", "\"b", "c", "d"]), 3, "a quote opens here"),
        (with_column("teleport", ["0", "maybe", "0", "0"]), 3, "write 0 or 1"),
        (format!("{clean}Total,,,1,2,3,,,,"), 6, "tick is \"Total\""),
    ] {
        let problem = try_read(text.clone()).expect_err(&text);
        assert!(problem.line == Some(line) && problem.cause.contains(cause), "{problem}\n{text}");
    }
    for bytes in [utf16(&clean, u16::to_le_bytes), [clean.as_bytes(), b"2,1,0,1\xA0234"].concat()] {
        assert!(try_read(bytes).unwrap_err().cause.contains("not UTF-8"));
    }
    assert!(try_read(*b"PK\x03\x04").unwrap_err().cause.contains("save the table as CSV"));
}

#[test]
fn what_is_doubtful_is_read_with_a_warning() {
    for (text, cause) in [
        (clean() + ROWS[0], "repeats another"),
        (clean().replace("1.75", "NaN"), "not finite"),
        (clean().replace("0.8,0.6", "0,0"), "not a unit quaternion"),
        (clean().replace(",1,0.125", ",9,0.125"), "the parent has no row"),
        (clean().replace("parent", "Parent Node"), "\"Parent Node\" is ignored"),
        ("tick,entity,x,y,z\n0,1,1,2,3".into(), "nothing turns"),
        (format!("{HEADER}\n0{0}\n2{0}\n4{0}", &ROWS[0][1..]), "--tick-rate"),
    ] {
        let (_, warnings) = try_read(text).unwrap();
        assert!(matches!(&warnings[..], [only] if only.cause.contains(cause)), "{warnings:?}");
    }
}

#[test]
fn a_repeated_row_may_hold_nan() {
    let row = "0,1,0,NaN,0,0,0,0,0,1";
    assert_eq!(read(&format!("{HEADER}\n{row}\n{row}")).rows.len(), 1);
}

#[test]
fn the_decimal_option_settles_an_ambiguous_number() {
    let text = "tick;entity;x;y;z\n0;1;1,250;0;0";
    for (mark, x) in [(DecimalMark::Comma, 1.25), (DecimalMark::Point, 1250.0)] {
        let options = Options { decimal: Some(mark), ..Options::default() };
        let read = input::parse(text.as_bytes(), &options, &mut Vec::new());
        assert!(matches!(read, Ok(Recording::Trace(t)) if t.rows[0].transform.position.x == x));
    }
}

#[test]
fn units_are_converted_to_metres() {
    let position = read("tick,entity,x (cm),y_mm,z\n0,1,150,250,2").rows[0].transform.position;
    assert_eq!(position, Vec3::new(1.5, 0.25, 2.0));
}

#[test]
fn teleports_are_flags_or_counters() {
    for (column, kind, counters) in [
        (["0", "1", "0", "TRUE"], Teleports::Flag, [0, 1, 1, 2]),
        (["", "", "1", ""], Teleports::Flag, [0, 0, 1, 1]),
        (["0", "1", "1", "1"], Teleports::Counter, [0, 1, 1, 1]),
        (["4", "4", "5", "5"], Teleports::Counter, [4, 4, 5, 5]),
    ] {
        let rows = (0..).zip(column).map(|(tick, cell)| format!("{tick},1,0,0,0,{cell}\n"));
        let trace = read(&format!("tick,entity,x,y,z,teleport\n{}", rows.collect::<String>()));
        assert_eq!(trace.teleports, Some(kind));
        assert!(trace.rows.iter().map(|row| row.transform.teleports).eq(counters));
    }
}
