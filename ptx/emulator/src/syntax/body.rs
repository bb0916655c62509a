//! Parses statements.

use super::lexer::{self, Parsed, Tokens};
use super::operand::{operand, scalar};
use super::variable::{ty, variable};
use super::{Instruction, PtxError, Statement};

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
                statements.push(Statement::Variable(variable(tokens)?));
                tokens.expect(";")?;
            }
            _ => statements.push(label_or_instruction(tokens)?),
        }
    }
    Ok(statements)
}

fn registers<'a>(tokens: &mut Tokens<'a>) -> Parsed<Vec<Statement<'a>>> {
    tokens.expect(".reg")?;
    let ty = ty(tokens)?;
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
