//! Parses operands and initial values.

use super::lexer::{self, Parsed, Tokens};
use super::{Operand, PtxError};

pub(super) fn operand<'a>(tokens: &mut Tokens<'a>) -> Parsed<Operand<'a>> {
    if tokens.eat("{") {
        tokens.list("}", scalar).map(Operand::List)
    } else if tokens.eat("(") {
        tokens.list(")", scalar).map(Operand::List)
    } else if tokens.eat("[") {
        let address = match scalar(tokens)? {
            Operand::Name(base, offset) => Operand::Address(Some(base), offset),
            Operand::Integer(address) => Operand::Address(None, address),
            _ => return Err(PtxError::new(tokens.line, "expected an address")),
        };
        tokens.expect("]")?;
        Ok(address)
    } else {
        scalar(tokens)
    }
}

pub(super) fn scalar<'a>(tokens: &mut Tokens<'a>) -> Parsed<Operand<'a>> {
    if tokens.eat("!") {
        return Ok(Operand::Not(tokens.name()?));
    }
    if lexer::is_name(tokens.peek()) {
        let name = tokens.take();
        return Ok(match tokens.eat("|") {
            true => Operand::Pair(name, tokens.name()?),
            false => Operand::Name(name, offset(tokens)?),
        });
    }
    let negative = tokens.eat("-");
    Ok(match tokens.read("an operand", lexer::number)? {
        Operand::Integer(value) if negative => Operand::Integer(value.wrapping_neg()),
        Operand::Single(bits) if negative => Operand::Single(bits ^ (1 << 31)),
        Operand::Double(bits) if negative => Operand::Double(bits ^ (1 << 63)),
        number => number,
    })
}

fn offset(tokens: &mut Tokens) -> Parsed<u64> {
    let plus = tokens.eat("+");
    let minus = tokens.eat("-");
    if !plus && !minus {
        return Ok(0);
    }
    let size = tokens.read("an offset", lexer::integer)?;
    Ok(if minus { size.wrapping_neg() } else { size })
}

/// A number, or the address of a variable.
pub(super) fn initial_value<'a>(tokens: &mut Tokens<'a>) -> Parsed<Operand<'a>> {
    if !tokens.eat("generic") {
        return scalar(tokens);
    }
    tokens.expect("(")?;
    let name = tokens.name()?;
    tokens.expect(")")?;
    Ok(Operand::Name(name, offset(tokens)?))
}
