//! Parses a variable's declaration.

use super::lexer::{Parsed, Tokens};
use super::operand::initial_value;
use super::{PtxError, StateSpace, Type, Variable};

const LARGEST_VARIABLE: usize = 1 << 32;

pub(super) fn ty(tokens: &mut Tokens) -> Parsed<Type> {
    tokens.read("a type", |token| Type::parse(token.strip_prefix('.')?))
}

fn alignment(tokens: &mut Tokens) -> Parsed<Option<usize>> {
    if !tokens.eat(".align") {
        return Ok(None);
    }
    tokens.read("a power of two", |token| {
        let align: u16 = token.parse().ok()?;
        align.is_power_of_two().then_some(Some(align.into()))
    })
}

pub(super) fn variable<'a>(tokens: &mut Tokens<'a>) -> Parsed<Variable<'a>> {
    let line = tokens.line;
    let space = match tokens.take() {
        ".global" => StateSpace::Global,
        ".const" => StateSpace::Const,
        ".shared" => StateSpace::Shared,
        ".local" => StateSpace::Local,
        _ => StateSpace::Param,
    };
    let align = alignment(tokens)?;
    let ty = ty(tokens)?;
    if tokens.eat(".ptr") {
        // These describe what a pointer parameter points to, and change nothing here.
        let _ = tokens.eat(".global") || tokens.eat(".shared") || tokens.eat(".const");
        alignment(tokens)?;
    }
    let name = tokens.name()?;
    let mut size = ty.size();
    while tokens.eat("[") {
        let count = match tokens.peek() {
            "]" => 0,
            _ => tokens.count()?,
        };
        size = size.saturating_mul(count as usize);
        tokens.expect("]")?;
    }
    let mut initial = Vec::new();
    if tokens.eat("=") {
        initial = match tokens.eat("{") {
            true => tokens.list("}", initial_value)?,
            false => vec![initial_value(tokens)?],
        };
    }
    let initial_size = initial.len() * ty.size();
    if size == 0 {
        size = initial_size;
    }
    if size > LARGEST_VARIABLE || initial_size > size {
        let message = format!("`{name}` is too large, or smaller than its initial value");
        return Err(PtxError::new(line, message));
    }
    Ok(Variable {
        name,
        line,
        space,
        ty,
        align: align.unwrap_or(ty.size()),
        size,
        initial,
    })
}
