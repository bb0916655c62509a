//! The traced program: scalars in SSA form, grouped into statements.
//!
//! Every [`Node`] is one scalar of one problem. A [`Statement`] is what one matrix operation made, and
//! each of its nodes remembers which element it is for. That grouping has no effect on results. It
//! tells a GPU which nodes can be one instruction, with a lane for each.

mod op;
mod simplify;

pub use op::{Op, Real, Type, Visitor};
pub use simplify::simplify;

/// A node's position in [`Program::nodes`].
pub type Id = u32;

/// Node 0 of every program is the constant -0: adding it changes no value, so an accumulator can
/// start from it.
pub const NEGATIVE_ZERO: Id = 0;

/// Rows and columns.
pub type Shape = [usize; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn bytes(self) -> usize {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// The bits of the nearest real.
    pub fn round(self, value: f64) -> u64 {
        match self {
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    pub fn widen(self, bits: u64) -> f64 {
        match self {
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// The bits of a true mask.
    pub fn all_ones(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: Kind,
    pub ty: Type,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The bits of a [`Real::Word`]. It belongs to no statement.
    Constant(u64),
    /// The problem's position in its batch.
    Problem,
    /// Arguments past the arity repeat the first.
    Op(Op, [Id; 3]),
    /// An element of an operand.
    Load { operand: usize, index: Option<Id> },
    /// A loop-carried value: `first` on entry, and `next` after each iteration. `active` is the
    /// loop's mask. After the loop it keeps its last value.
    Phi { first: Id, next: Id, active: Id },
}

impl Kind {
    /// The nodes that this one is computed from.
    pub fn inputs(self) -> impl Iterator<Item = Id> {
        let (ids, len) = match self {
            Self::Constant(_) | Self::Problem => ([0; 3], 0),
            Self::Op(op, args) => (args, op.arity()),
            Self::Load { index, .. } => ([index.unwrap_or(0); 3], index.is_some().into()),
            Self::Phi {
                first,
                next,
                active,
            } => ([first, next, active], 3),
        };
        ids.into_iter().take(len)
    }
}

/// The element of its statement's result that a node is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The row and the column.
    pub at: [u32; 2],
    /// In a product, the term. Within a statement, a node's arguments have lower steps.
    pub step: u32,
}

/// The nodes that are made together for one matrix. An element that needed no new node has none.
#[derive(Clone, Debug)]
pub struct Group {
    pub shape: Shape,
    pub nodes: Vec<Id>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Compute(Group),
    Load(Member, Group),
    Store(Store),
    Loop(Loop),
}

/// Which matrix of an operand a problem accesses.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub operand: usize,
    /// The step, or the position in a table.
    pub index: Option<Id>,
}

#[derive(Clone, Debug)]
pub struct Store {
    pub member: Member,
    /// Nothing is written for a problem in which this is false.
    pub mask: Option<Id>,
    /// By columns.
    pub values: Vec<Id>,
}

/// The body runs again for as long as `active` is true in any of the problems that run in lockstep.
/// The tracer has masked its updates and stores, so a problem's extra trips have no effect.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The phis, `active` among them.
    pub state: Vec<Group>,
    pub active: Id,
    pub body: Vec<Statement>,
    /// A guess, for estimates of time.
    pub usual_trips: f64,
}

/// An operand, as the closure declared it.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub role: Role,
    pub ty: Type,
    pub shape: Shape,
    pub is_read: bool,
    pub is_written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A matrix for each problem.
    Plain,
    /// This many matrices for each problem.
    Steps(u32),
    /// A matrix for each problem, with any number of rows, which are read one at a time.
    Rows,
    /// Matrices that every problem can read.
    Table,
    /// A `u64`, as a column of its low and its high half.
    Seed,
}

#[derive(Debug)]
pub struct Program {
    pub precision: Precision,
    pub operands: Vec<Declaration>,
    pub nodes: Vec<Node>,
    pub body: Vec<Statement>,
}

impl Program {
    pub fn node(&self, id: Id) -> Node {
        self.nodes[id as usize]
    }

    pub fn constant(&self, id: Id) -> Option<u64> {
        match self.node(id).kind {
            Kind::Constant(bits) => Some(bits),
            _ => None,
        }
    }
}

/// Calls `visit` on each statement in order, and on a loop before its body.
pub fn walk<'p>(body: &'p [Statement], visit: &mut impl FnMut(&'p Statement)) {
    for statement in body {
        visit(statement);
        if let Statement::Loop(inner) = statement {
            walk(&inner.body, visit);
        }
    }
}

impl Statement {
    /// Calls `visit` on the nodes that the statement reads, leaving out those that a loop's body does.
    pub fn for_each_input(&self, nodes: &[Node], mut visit: impl FnMut(Id)) {
        let groups = match self {
            Self::Compute(group) | Self::Load(_, group) => std::slice::from_ref(group),
            Self::Loop(inner) => &inner.state[..],
            Self::Store(store) => {
                let inputs = store.values.iter().chain(&store.mask);
                return inputs.chain(&store.member.index).copied().for_each(visit);
            }
        };
        for &id in groups.iter().flat_map(|group| &group.nodes) {
            nodes[id as usize].kind.inputs().for_each(&mut visit);
        }
    }
}
