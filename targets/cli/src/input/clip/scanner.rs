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

    /// What is left of the line, up to the brace that opens a joint. A name may hold braces too.
    fn name_on_this_line(&mut self) -> &'a str {
        let opens_joint = |&(at, c): &(usize, char)| {
            let mut after = Self { rest: &self.rest[at + c.len_utf8()..], ..*self };
            c == '{' && ["OFFSET", "CHANNELS"].iter().any(|keyword| after.accept(keyword))
        };
        let is_end = |it: &(usize, char)| it.1 == '\n' || it.0 > 2 * NAME_BYTES || opens_joint(it);
        let end = self.rest.char_indices().find(is_end);
        let (name, rest) = self.rest.split_at(end.map_or(self.rest.len(), |(at, _)| at));
        self.rest = rest;
        let name = name.trim();
        name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name)
    }

    /// The next line that is neither blank nor a comment, or what is left of this one.
    pub(super) fn line(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.rest = rest;
        (!line.is_empty()).then_some(line)
    }
}

/// A finite number. No exporter groups thousands, so a comma is a decimal mark.
pub(super) fn number(word: &str) -> Option<f64> {
    let mark = if word.contains(',') { DecimalMark::Comma } else { DecimalMark::Point };
    mark.parse(word).filter(|value| (*value as f32).is_finite())
}
