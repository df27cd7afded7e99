//! The words of a BVH file.

use crate::input::{DecimalMark, Problem, quoted, text};
use crate::limits::NAME_BYTES;

#[derive(Clone)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    rest: &'a str,
    /// Where the latest word starts.
    word_offset: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str, offset: usize) -> Self {
        Self { text, rest: &text[offset..], word_offset: offset }
    }

    /// A problem on the line of the latest word.
    pub(super) fn problem(&self, cause: impl Into<String>) -> Problem {
        Problem::at(text::line_at(self.text, self.word_offset), cause)
    }

    pub(super) fn unexpected(&self, word: Option<&str>, expected: &str) -> Problem {
        self.problem(match word {
            Some(word) => format!("expected {expected}, found {}", quoted(word)),
            None => format!("the file ends where {expected} should follow"),
        })
    }

    pub(super) fn bytes_left(&self) -> u64 {
        self.rest.len() as u64
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            if !text::is_comment(self.rest) {
                break;
            }
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        }
        if !self.rest.is_empty() {
            self.word_offset = self.text.len() - self.rest.len();
        }
    }

    /// The next brace, colon, or run of other characters.
    pub(super) fn word(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let ends_word = |c: char| c.is_whitespace() || matches!(c, '{' | '}' | ':');
        let end = self.rest.find(ends_word).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at_checked(end.max(1))?;
        self.rest = rest;
        Some(word)
    }

    /// Takes the next word if it is `keyword`, in any case.
    pub(super) fn accept(&mut self, keyword: &str) -> bool {
        let mut ahead = self.clone();
        let found = ahead.word().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn expect(&mut self, keyword: &str) -> Result<(), Problem> {
        if self.accept(keyword) {
            return Ok(());
        }
        let word = self.word();
        Err(self.unexpected(word, &quoted(keyword)))
    }

    pub(super) fn number(&mut self, what: &str) -> Result<f64, Problem> {
        let word = self.word();
        (word.and_then(|word| number(word.trim_end_matches([',', ';']))))
            .ok_or_else(|| self.unexpected(word, what))
    }

    /// A name on this line or else on the next; empty if a brace comes first.
    pub(super) fn name(&mut self) -> &'a str {
        let name = self.name_on_this_line();
        if !name.is_empty() || self.clone().accept("{") {
            return name;
        }
        self.skip_blanks();
        self.name_on_this_line()
    }

    /// What is in quotes, or else what is left of the line, up to a comment or the joint's brace.
    fn name_on_this_line(&mut self) -> &'a str {
        let rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
        // A longer name is refused, and the whole file may be one line.
        let line =
            rest[..rest.floor_char_boundary(2 * NAME_BYTES)].split('\n').next().unwrap_or("");
        let (name, end) = quoted_name(line).unwrap_or_else(|| bare_name(line));
        self.rest = &rest[end..];
        name
    }

    /// The next line that is neither blank nor a comment, or what is left of this one.
    pub(super) fn line(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.rest = rest;
        (!line.is_empty()).then_some(line)
    }
}

/// The name in quotes at the start of `line`, and its end.
fn quoted_name(line: &str) -> Option<(&str, usize)> {
    let inside = line.strip_prefix('"')?;
    let closes = |&at: &usize| {
        let after = inside[at + 1..].trim_start();
        after.is_empty() || after.starts_with(['{', '#']) || after.starts_with("//")
    };
    let length = inside.match_indices('"').map(|(at, _)| at).find(closes)?;
    Some((&inside[..length], length + 2))
}

/// The name at the start of `line`, and its end. Exporters write `Bone #2` and `a{0}` unquoted.
fn bare_name(line: &str) -> (&str, usize) {
    let ends_name = |&at: &usize| match line.split_at(at) {
        (_, rest) if rest.starts_with('{') => is_joint_body(rest[1..].trim_start()),
        (_, rest) if rest.starts_with("//") => true,
        ("", rest) => rest.split_whitespace().next() == Some("#"),
        (name, rest) => name.ends_with(char::is_whitespace) && is_comment_beside_name(rest),
    };
    let end = line.char_indices().map(|(at, _)| at).find(ends_name).unwrap_or(line.len());
    (line[..end].trim_end(), end)
}

fn is_comment_beside_name(rest: &str) -> bool {
    let is_number = |after: &str| after.starts_with(|c: char| c.is_ascii_digit());
    rest.starts_with("//") || rest.strip_prefix('#').is_some_and(|after| !is_number(after))
}

/// Whether a brace that has `rest` after it on its line opens a joint.
fn is_joint_body(rest: &str) -> bool {
    let is_keyword = |word: &str| {
        ["OFFSET", "CHANNELS"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
    };
    is_comment_beside_name(rest) || rest.split_whitespace().next().is_none_or(is_keyword)
}

/// A finite number. No exporter groups thousands, so a comma is a decimal mark.
pub(super) fn number(word: &str) -> Option<f64> {
    let mark = if word.contains(',') { DecimalMark::Comma } else { DecimalMark::Point };
    mark.parse(word).filter(|value| (*value as f32).is_finite())
}
