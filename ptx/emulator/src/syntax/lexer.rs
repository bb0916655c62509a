//! Splits PTX into tokens, one at a time.

use super::{Operand, PtxError};

pub(super) type Parsed<T> = Result<T, PtxError>;

pub(super) struct Tokens<'a> {
    /// The next token; empty at the end of the text.
    next: &'a str,
    /// The line of `next`.
    pub line: u32,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self {
            next: "",
            line: 1,
            rest: text,
        };
        tokens.take();
        tokens
    }

    pub fn peek(&self) -> &'a str {
        self.next
    }

    pub fn take(&mut self) -> &'a str {
        self.skip_blanks();
        let (token, rest) = self.rest.split_at(token_length(self.rest));
        self.rest = rest;
        std::mem::replace(&mut self.next, token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.next == token;
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{token}`")))
        }
    }

    pub fn unexpected(&self, wanted: &str) -> PtxError {
        let message = match self.next {
            "" => format!("expected {wanted} but the module ends"),
            found => format!("expected {wanted} but found `{found}`"),
        };
        PtxError::new(self.line, message)
    }

    /// Takes the next token if `read` understands it.
    pub fn read<T>(&mut self, wanted: &str, read: impl Fn(&'a str) -> Option<T>) -> Parsed<T> {
        let value = read(self.next).ok_or_else(|| self.unexpected(wanted))?;
        self.take();
        Ok(value)
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        self.read("a name", |token| is_name(token).then_some(token))
    }

    pub fn count(&mut self) -> Parsed<u32> {
        self.read("a count", |token| integer(token)?.try_into().ok())
    }

    /// Reads `item, item, ...` and the token that closes the list.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn skip_line(&mut self) {
        let line = self.line;
        while self.line == line && !self.take().is_empty() {}
    }

    pub fn skip_past(&mut self, token: &str) -> Parsed<()> {
        while self.next != token && !self.take().is_empty() {}
        self.expect(token)
    }

    fn skip_blanks(&mut self) {
        loop {
            let length = match self.rest.as_bytes() {
                [b'\n', ..] => {
                    self.line += 1;
                    1
                }
                [b' ' | b'\t' | b'\r', ..] => 1,
                [b'/', b'/', ..] => self.rest.find('\n').unwrap_or(self.rest.len()),
                [b'/', b'*', ..] => {
                    // An unclosed comment is left for the parser to refuse.
                    let Some(end) = self.rest[2..].find("*/") else {
                        return;
                    };
                    self.line += self.rest[..end + 2].matches('\n').count() as u32;
                    end + 4
                }
                _ => return,
            };
            self.rest = &self.rest[length..];
        }
    }
}

fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%');
    match bytes.first() {
        None => 0,
        Some(b'"') => match text[1..].find(['"', '\n']) {
            Some(end) if bytes[end + 1] == b'"' => end + 2,
            _ => 1,
        },
        Some(b'.') => 1 + bytes[1..].iter().take_while(|&&byte| is_word(byte)).count(),
        Some(&first) if is_word(first) => {
            let mut end = 1;
            loop {
                end += match bytes[end..] {
                    [byte, ..] if is_word(byte) || byte == b'.' => 1,
                    [b':', b':', ..] => 2,
                    [b'+' | b'-', ..] if awaits_exponent(&text[..end]) => 1,
                    _ => return end,
                };
            }
        }
        Some(_) => text.chars().next().map_or(0, char::len_utf8),
    }
}

fn awaits_exponent(start: &str) -> bool {
    let digits = start.strip_suffix(['e', 'E']);
    digits.is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_digit() || b == b'.'))
        && start.len() > 1
}

pub(super) fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '$' | '%'))
}

pub(super) fn integer(token: &str) -> Option<u64> {
    let token = token.strip_suffix('U').unwrap_or(token);
    let (digits, radix) = match token.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&token[2..], 16),
        [b'0', b'b' | b'B', ..] => (&token[2..], 2),
        [b'0', _, ..] => (&token[1..], 8),
        _ => (token, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

pub(super) fn number(token: &str) -> Option<Operand<'static>> {
    match token.as_bytes() {
        [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => {
            Some(Operand::Single(u32::from_str_radix(&token[2..], 16).ok()?))
        }
        [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
            Some(Operand::Double(u64::from_str_radix(&token[2..], 16).ok()?))
        }
        [b'0'..=b'9', ..] => integer(token).map(Operand::Integer).or_else(|| {
            let value: f64 = token.parse().ok()?;
            let is_float = token.contains(['.', 'e', 'E']);
            is_float.then_some(Operand::Double(value.to_bits()))
        }),
        _ => None,
    }
}
