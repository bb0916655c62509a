//! Parses statements and their operands.

use super::lexer::{self, Parsed, Tokens};
use super::{Instruction, Operand, PtxError, Statement, module};

/// Bounds the parser's recursion.
const DEEPEST_SCOPE: u32 = 32;

pub(super) fn scope<'a>(tokens: &mut Tokens<'a>, depth: u32) -> Parsed<Vec<Statement<'a>>> {
    if depth > DEEPEST_SCOPE {
        return Err(PtxError::new(tokens.line, "braces nest too deeply"));
    }
    tokens.expect("{")?;
    let mut statements = Vec::new();
    while !tokens.eat("}") {
        match tokens.peek() {
            "{" => statements.push(Statement::Scope(scope(tokens, depth + 1)?)),
            ";" => drop(tokens.take()),
            ".loc" => tokens.skip_line(),
            ".pragma" => tokens.skip_past(";")?,
            ".reg" => statements.extend(registers(tokens)?),
            ".shared" | ".local" | ".param" => {
                statements.push(Statement::Variable(module::variable(tokens)?));
                tokens.expect(";")?;
            }
            _ => statements.push(label_or_instruction(tokens)?),
        }
    }
    Ok(statements)
}

fn registers<'a>(tokens: &mut Tokens<'a>) -> Parsed<Vec<Statement<'a>>> {
    tokens.expect(".reg")?;
    let ty = module::ty(tokens)?;
    tokens.list(";", |tokens| {
        let name = tokens.name()?;
        let mut count = None;
        if tokens.eat("<") {
            count = Some(tokens.count()?);
            tokens.expect(">")?;
        }
        Ok(Statement::Registers { name, count, ty })
    })
}

fn label_or_instruction<'a>(tokens: &mut Tokens<'a>) -> Parsed<Statement<'a>> {
    let line = tokens.line;
    let guard = tokens.eat("@").then(|| scalar(tokens)).transpose()?;
    let opcode = tokens.read("an instruction", |token| {
        lexer::is_name(token).then_some(token)
    })?;
    if guard.is_none() && tokens.eat(":") {
        return Ok(Statement::Label(opcode, line));
    }
    Ok(Statement::Instruction(Instruction {
        line,
        guard,
        opcode,
        operands: tokens.list(";", operand)?,
    }))
}

fn operand<'a>(tokens: &mut Tokens<'a>) -> Parsed<Operand<'a>> {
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

fn scalar<'a>(tokens: &mut Tokens<'a>) -> Parsed<Operand<'a>> {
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
