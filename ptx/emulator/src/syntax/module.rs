//! Parses a module's header and function heads.

use super::lexer::{Parsed, Tokens};
use super::variable::variable;
use super::{Function, Header, LaunchBounds, Module, Variable, body};

pub(crate) fn parse(text: &str) -> Parsed<Module<'_>> {
    let tokens = &mut Tokens::new(text);
    let mut module = Module {
        header: header(tokens)?,
        variables: Vec::new(),
        functions: Vec::new(),
    };
    loop {
        match tokens.peek() {
            "" => return Ok(module),
            ".visible" | ".extern" | ".weak" | ".common" => drop(tokens.take()),
            ".file" => tokens.skip_line(),
            ".pragma" => tokens.skip_past(";")?,
            ".section" => tokens.skip_past("}")?,
            ".entry" | ".func" => module.functions.extend(function(tokens)?),
            ".global" | ".const" | ".shared" => {
                module.variables.push(variable(tokens)?);
                tokens.expect(";")?;
            }
            _ => return Err(tokens.unexpected("a kernel, a function or a variable")),
        }
    }
}

fn header(tokens: &mut Tokens) -> Parsed<Header> {
    let version_line = tokens.line;
    tokens.expect(".version")?;
    let version = tokens.read("a version such as 7.8", |token| {
        let (major, minor) = token.split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    })?;
    let target_line = tokens.line;
    tokens.expect(".target")?;
    let target = tokens.read("a target such as sm_60", |token| {
        let number = token.strip_prefix("sm_")?.trim_end_matches(['a', 'f']);
        number.parse().ok()
    })?;
    while tokens.eat(",") {
        tokens.name()?;
    }
    tokens.expect(".address_size")?;
    tokens.expect("64")?;
    Ok(Header {
        version,
        version_line,
        target,
        target_line,
    })
}

/// A definition, or `None` for a declaration.
fn function<'a>(tokens: &mut Tokens<'a>) -> Parsed<Option<Function<'a>>> {
    let line = tokens.line;
    let is_kernel = tokens.take() == ".entry";
    let results = match is_kernel {
        true => Vec::new(),
        false => parameters(tokens)?,
    };
    let name = tokens.name()?;
    let parameters = parameters(tokens)?;
    let bounds = launch_bounds(tokens)?;
    if tokens.eat(";") {
        return Ok(None);
    }
    Ok(Some(Function {
        name,
        line,
        is_kernel,
        results,
        parameters,
        bounds,
        body: body::scope(tokens, 0)?,
    }))
}

fn parameters<'a>(tokens: &mut Tokens<'a>) -> Parsed<Vec<Variable<'a>>> {
    if !tokens.eat("(") {
        return Ok(Vec::new());
    }
    tokens.list(")", |tokens| match tokens.peek() {
        ".param" => variable(tokens),
        _ => Err(tokens.unexpected("`.param`")),
    })
}

fn launch_bounds(tokens: &mut Tokens) -> Parsed<LaunchBounds> {
    let mut bounds = LaunchBounds::default();
    loop {
        if tokens.eat(".maxntid") {
            bounds.max_threads = Some(extents(tokens)?.into_iter().fold(1, u32::saturating_mul));
        } else if tokens.eat(".reqntid") {
            bounds.required_block = Some(extents(tokens)?);
        } else if tokens.eat(".minnctapersm") {
            bounds.min_blocks = Some(positive(tokens)?);
        } else if tokens.eat(".maxnreg") {
            bounds.max_registers = Some(positive(tokens)?);
        } else if tokens.eat(".pragma") {
            tokens.skip_past(";")?;
        } else if !tokens.eat(".noreturn") {
            return Ok(bounds);
        }
    }
}

fn positive(tokens: &mut Tokens) -> Parsed<u32> {
    match tokens.peek() {
        "0" => Err(tokens.unexpected("a positive count")),
        _ => Ok(tokens.count()?.max(1)),
    }
}

fn extents(tokens: &mut Tokens) -> Parsed<[u32; 3]> {
    let mut extents = [positive(tokens)?, 1, 1];
    for extent in &mut extents[1..] {
        if tokens.eat(",") {
            *extent = positive(tokens)?;
        }
    }
    Ok(extents)
}
