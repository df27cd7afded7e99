//! Numbers as spreadsheets and locales write them.

use std::borrow::Cow;

/// What parts a number's whole from its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl DecimalMark {
    fn symbol(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    /// The mark that `cell` must be using, if it can be read with one and not with the other.
    pub(super) fn shown_by(cell: &str) -> Option<Self> {
        match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    /// Whether `cell` is read with this mark only by taking the other for a thousands separator,
    /// where it could as well be a decimal mark: `1,234` for [`Self::Point`].
    pub(super) fn doubts(self, cell: &str) -> bool {
        cell.contains(self.other().symbol()) && self.other().parse(cell).is_some()
    }

    /// The value of `cell`, whose thousands may be grouped.
    pub(super) fn parse(self, cell: &str) -> Option<f64> {
        if (self == Self::Point || !cell.contains('.'))
            && let Ok(value) = cell.parse()
        {
            return Some(value);
        }
        let (sign, digits) = split_sign(cell.trim());
        let (whole, fraction) = digits.split_once(self.symbol()).unwrap_or((digits, ""));
        let whole = ungroup(whole, self.other().symbol())?;
        if !whole.starts_with(|c: char| c.is_ascii_digit()) && !whole.is_empty() {
            return None;
        }
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{sign}{whole}{point}{fraction}").parse().ok()
    }
}

/// The Nordic locales write a true minus sign.
fn split_sign(cell: &str) -> (&str, &str) {
    let negative = cell.strip_prefix(['-', '−']);
    negative.map_or(("", cell.strip_prefix('+').unwrap_or(cell)), |digits| ("-", digits))
}

/// `whole` without its thousands separators, if they stand where thousands are.
fn ungroup(whole: &str, separator: char) -> Option<Cow<'_, str>> {
    // French has a space that does not break, and Swiss German an apostrophe.
    let separators = [separator, ' ', '\u{A0}', '\u{202F}', '\'', '’'];
    let Some((first, rest)) = whole.split_once(separators) else { return Some(whole.into()) };
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && rest.split(separators).all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| whole.replace(separators, "").into())
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{self, Comma, Point};

    #[test]
    fn reads_each_locale() {
        for (mark, cell, value) in [
            (Point, "-1.5e2", -150.0),
            (Point, ".5", 0.5),
            (Point, "1,234.5", 1234.5),
            (Point, "1’234.5", 1234.5),
            (Comma, "−12,5", -12.5),
            (Comma, "1,5E-01", 0.15),
            (Comma, "1.234.567,5", 1_234_567.5),
            (Comma, "1\u{A0}234,5", 1234.5),
        ] {
            assert_eq!(mark.parse(cell), Some(value), "{cell}");
        }
    }

    #[test]
    fn refuses_what_is_not_one_number() {
        for cell in [
            "", "-", ".", "1,5", "0,123", "1 2", "1.2.3", "--1", "1-", "(1)", "１", "1.5 m", "0x10",
        ] {
            assert_eq!(Point.parse(cell), None, "{cell}");
        }
        assert_eq!(Comma.parse("1.5"), None);
    }

    #[test]
    fn three_decimals_alone_do_not_show_the_mark() {
        assert_eq!(DecimalMark::shown_by("1,234"), None);
        assert_eq!(DecimalMark::shown_by("0,234"), Some(Comma));
        assert_eq!(DecimalMark::shown_by("1,234.5"), Some(Point));
        assert!(Point.doubts("1,234") && !Point.doubts("1,234.5") && !Point.doubts("1.234"));
    }
}
