//! PTX text as a tree. Nothing here knows what an instruction means.

mod body;
mod lexer;
mod module;
mod operand;
mod types;
mod variable;

use std::fmt;

pub(crate) use module::parse;
pub(crate) use types::{Kind, Type};

/// Why a PTX module was refused, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PtxError {
    line: u32,
    message: String,
}

impl PtxError {
    pub(crate) fn new(line: u32, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { line, message }
    }

    /// The line of the module, from 1.
    pub fn line(&self) -> u32 {
        self.line
    }
}

impl fmt::Display for PtxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PTX line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for PtxError {}

/// The directives that open a module.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    /// The ISA version, as (major, minor).
    pub version: (u32, u32),
    pub version_line: u32,
    /// The `NN` of `sm_NN`.
    pub target: u32,
    pub target_line: u32,
}

pub(crate) struct Module<'a> {
    pub header: Header,
    pub variables: Vec<Variable<'a>>,
    /// Those with a body.
    pub functions: Vec<Function<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StateSpace {
    Global,
    Const,
    Shared,
    Local,
    Param,
}

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub line: u32,
    pub space: StateSpace,
    pub ty: Type,
    pub align: usize,
    /// In bytes; 0 for `name[]`.
    pub size: usize,
    pub initial: Vec<Operand<'a>>,
}

/// What a kernel's performance directives promise.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaunchBounds {
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    pub min_blocks: Option<u32>,
    pub max_registers: Option<u32>,
}

pub(crate) struct Function<'a> {
    pub name: &'a str,
    pub line: u32,
    pub is_kernel: bool,
    pub results: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    pub bounds: LaunchBounds,
    pub body: Vec<Statement<'a>>,
}

pub(crate) enum Statement<'a> {
    Scope(Vec<Statement<'a>>),
    Label(&'a str, u32),
    /// `name`, or with a count, `name0` and those after it.
    Registers {
        name: &'a str,
        count: Option<u32>,
        ty: Type,
    },
    Variable(Variable<'a>),
    Instruction(Instruction<'a>),
}

pub(crate) struct Instruction<'a> {
    pub line: u32,
    pub guard: Option<Operand<'a>>,
    /// With its modifiers, as in `ld.global.f32`.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

pub(crate) enum Operand<'a> {
    /// A register, label or variable, plus an offset.
    Name(&'a str, u64),
    /// `!p`
    Not(&'a str),
    /// `a|p`
    Pair(&'a str, &'a str),
    Integer(u64),
    Single(u32),
    Double(u64),
    /// `[base+offset]`
    Address(Option<&'a str>, u64),
    /// `{a, b}` or `(a, b)`
    List(Vec<Operand<'a>>),
}

impl Operand<'_> {
    /// The bits of a number used as a `ty`, if it is a number that can be one.
    pub fn bits_as(&self, ty: Type) -> Option<u64> {
        match (self, ty.kind, ty.bits) {
            (Self::Integer(value), Kind::Predicate, _) => Some(u64::from(*value != 0)),
            (Self::Integer(value), Kind::Bits | Kind::Signed | Kind::Unsigned, _) => Some(*value),
            (Self::Single(bits), Kind::Float | Kind::Bits, 32) => Some(u64::from(*bits)),
            (Self::Single(bits), Kind::Float, 64) => {
                Some(f64::from(f32::from_bits(*bits)).to_bits())
            }
            (Self::Double(bits), Kind::Float | Kind::Bits, 64) => Some(*bits),
            (Self::Double(bits), Kind::Float, 32) => {
                Some((f64::from_bits(*bits) as f32).to_bits().into())
            }
            _ => None,
        }
    }
}
