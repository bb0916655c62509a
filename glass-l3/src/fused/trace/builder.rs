//! Adds nodes and statements to a program, with constant folding and common subexpression elimination.

use std::collections::HashMap;

use glass_core::{Error, Message};

use crate::fused::ir::{
    Group, Id, Kind, NEGATIVE_ZERO, Node, Op, Place, Precision, Program, Shape, Statement, Type,
};

/// The most scalar operations and matrix elements in a trace, folded and shared ones included.
pub const MOST_OPERATIONS: usize = 1 << 22;

/// Why a trace is refused. The tracer adds the caller's file and line.
pub struct TraceError(pub fn(Message) -> Error, pub String);

pub type Traced<T> = Result<T, TraceError>;

macro_rules! mistake {
    ($kind:ident, $($text:tt)+) => {
        $crate::fused::trace::TraceError(glass_core::Error::$kind, format!($($text)+))
    };
}
pub(in crate::fused) use mistake;

/// Whether an operation leaves out the terms of a constant 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zeros {
    Structural,
    /// A zero is a number like any other.
    Ordinary,
}

/// The closure's top level, or the body of one loop, by the order in which they began.
pub type Scope = usize;

/// A scope that has not ended.
pub struct Block {
    pub scope: Scope,
    pub body: Vec<Statement>,
    /// False in the problems that have left this loop or an enclosing one. `None` is all true.
    pub mask: Option<Id>,
}

pub struct Builder {
    pub program: Program,
    /// The innermost is last.
    blocks: Vec<Block>,
    is_open: Vec<bool>,
    constants: HashMap<(Type, u64), Id>,
    computed: HashMap<(Op, [Id; 3]), (Id, Scope)>,
    /// The nodes of the statement that is being made.
    fresh: Vec<Id>,
    operations: usize,
}

impl Builder {
    pub fn new(precision: Precision) -> Self {
        let mut builder = Self {
            program: Program {
                precision,
                operands: Vec::new(),
                nodes: Vec::new(),
                body: Vec::new(),
            },
            blocks: Vec::new(),
            is_open: Vec::new(),
            constants: HashMap::new(),
            computed: HashMap::new(),
            fresh: Vec::new(),
            operations: 0,
        };
        builder.open(None);
        let first = builder.real(-0.0);
        debug_assert_eq!(first, NEGATIVE_ZERO);
        builder
    }

    pub fn finish(mut self) -> Program {
        self.program.body = self.close();
        self.program
    }

    /// Charges the product of `factors` against [`MOST_OPERATIONS`], before that work is done.
    pub fn spend(&mut self, factors: &[usize]) -> Traced<()> {
        // An empty matrix counts its other dimension, which loops still run over.
        let amount = factors
            .iter()
            .fold(1, |all: usize, &one| all.saturating_mul(one.max(1)));
        self.operations = self.operations.saturating_add(amount);
        match self.operations <= MOST_OPERATIONS {
            true => Ok(()),
            false => Err(mistake!(
                Overflow,
                "the kernel is too large: it has more than {MOST_OPERATIONS} scalar operations. \
                 `repeat` traces a loop once, where `for` unrolls it"
            )),
        }
    }

    pub fn open(&mut self, mask: Option<Id>) {
        self.blocks.push(Block {
            scope: self.is_open.len(),
            body: Vec::new(),
            mask,
        });
        self.is_open.push(true);
    }

    pub fn close(&mut self) -> Vec<Statement> {
        let block = self.blocks.pop().expect("a scope is open");
        self.is_open[block.scope] = false;
        block.body
    }

    pub fn block(&self) -> &Block {
        self.blocks.last().expect("the top level is open")
    }

    /// How many loops are open.
    pub fn depth(&self) -> usize {
        self.blocks.len() - 1
    }

    pub fn is_open(&self, scope: Scope) -> bool {
        self.is_open[scope]
    }

    pub fn push(&mut self, statement: Statement) {
        let block = self.blocks.last_mut().expect("the top level is open");
        block.body.push(statement);
    }

    /// A node that is in no statement yet.
    pub fn node(&mut self, kind: Kind, ty: Type, place: Place) -> Id {
        self.program.nodes.push(Node { kind, ty, place });
        (self.program.nodes.len() - 1) as Id
    }

    /// A node of the statement that is being made.
    pub fn fresh(&mut self, kind: Kind, ty: Type, place: Place) -> Id {
        let id = self.node(kind, ty, place);
        self.fresh.push(id);
        id
    }

    pub fn take_group(&mut self, shape: Shape) -> Group {
        let nodes = std::mem::take(&mut self.fresh);
        Group { shape, nodes }
    }

    /// Makes a statement of the nodes that [`op`](Self::op) has added since the last one.
    pub fn end_statement(&mut self, shape: Shape) {
        if !self.fresh.is_empty() {
            let group = self.take_group(shape);
            self.push(Statement::Compute(group));
        }
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Id {
        if let Some(&id) = self.constants.get(&(ty, bits)) {
            return id;
        }
        let id = self.node(Kind::Constant(bits), ty, Place::default());
        self.constants.insert((ty, bits), id);
        id
    }

    pub fn real(&mut self, value: f64) -> Id {
        self.constant(Type::Real, self.program.precision.round(value))
    }

    pub fn is_zero(&self, id: Id) -> bool {
        self.real_constant(id) == Some(0.0)
    }

    fn real_constant(&self, id: Id) -> Option<f64> {
        Some(self.program.precision.widen(self.program.constant(id)?))
    }

    pub fn op(&mut self, op: Op, zeros: Zeros, args: &[Id], place: Place) -> Id {
        let ty = op
            .result()
            .unwrap_or(self.program.node(args[args.len() - 1]).ty);
        let args = [0, 1, 2].map(|i| *args.get(i).unwrap_or(&args[0]));
        if zeros == Zeros::Structural
            && let Some(id) = self.without_zeros(op, args, place)
        {
            return id;
        }
        // A copy is never merged with its source: callers use it to give a value a node of its own.
        if op == Op::Copy {
            return self.fresh(Kind::Op(op, args), ty, place);
        }
        if let [Some(a), Some(b), Some(c)] = args.map(|id| self.program.constant(id)) {
            let bits = match self.program.precision {
                Precision::Single => op.evaluate::<f32>([a, b, c]),
                Precision::Double => op.evaluate::<f64>([a, b, c]),
            };
            return self.constant(ty, bits);
        }
        if let Some(id) = self.identity(op, args) {
            return id;
        }
        match self.computed.get(&(op, args)) {
            Some(&(id, scope)) if self.is_open(scope) => id,
            _ => {
                let id = self.fresh(Kind::Op(op, args), ty, place);
                self.computed.insert((op, args), (id, self.block().scope));
                id
            }
        }
    }

    /// Drops the terms of a structural zero. This is the only rewrite that can change a result.
    fn without_zeros(&mut self, op: Op, [a, b, c]: [Id; 3], place: Place) -> Option<Id> {
        let zeros = [a, b, c].map(|id| self.is_zero(id));
        Some(match (op, zeros) {
            (Op::Add | Op::Sub, [_, true, _]) => a,
            (Op::Add, [true, ..]) => b,
            (Op::Sub, [true, ..]) => self.op(Op::Neg, Zeros::Ordinary, &[b], place),
            (Op::Mul, [true, ..] | [_, true, _]) => self.real(0.0),
            (Op::Fma | Op::Fnma, [true, ..] | [_, true, _]) => c,
            (Op::Fma, [.., true]) => self.op(Op::Mul, Zeros::Ordinary, &[a, b], place),
            _ => return None,
        })
    }

    /// Algebraic identities: an existing node that equals the result for every input.
    fn identity(&self, op: Op, [a, b, c]: [Id; 3]) -> Option<Id> {
        use Op::*;
        let bits = [a, b, c].map(|id| self.program.constant(id));
        let is_one = |id| self.real_constant(id) == Some(1.0);
        match (op, bits) {
            (Mul | Div, _) if is_one(b) => Some(a),
            (Mul, _) if is_one(a) => Some(b),
            (Neg, _) => match self.program.node(a).kind {
                Kind::Op(Neg, [inner, ..]) => Some(inner),
                _ => None,
            },
            (Select, [Some(0), ..]) => Some(c),
            (Select, [Some(_), ..]) => Some(b),
            (Select, _) if b == c => Some(b),
            (IntAdd | IntSub | Or | Xor | Shl | Shr | MaskOr | MaskXor, [_, Some(0), _])
            | (IntMul | IntDiv, [_, Some(1), _])
            | (IntMul | IntMulHigh | And | MaskAnd, [Some(0), ..]) => Some(a),
            (IntAdd | Or | Xor | MaskOr | MaskXor, [Some(0), ..])
            | (IntMul, [Some(1), ..])
            | (IntMul | IntMulHigh | And | MaskAnd, [_, Some(0), _]) => Some(b),
            (MaskAnd, [_, Some(_), _]) | (MaskOr, [Some(_), ..]) => Some(a),
            (MaskAnd, [Some(_), ..]) | (MaskOr, [_, Some(_), _]) => Some(b),
            _ => None,
        }
    }
}
