//! The machine IR of one thread, between lowering and printing. Each instruction is a few lines of
//! PTX.

use crate::fused::ir::{Op, Type};

/// A virtual register, by its position in [`Thread::registers`].
pub type Reg = u32;
/// A set of a problem's lanes, as bits.
pub type Lanes = u32;
/// A position in [`Thread::patterns`].
pub type Pattern = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Reg(Reg),
    Constant(Type, u64),
}

/// Up to four values for one instruction, and how many there are.
pub type Vector<E> = ([E; 4], usize);

/// In each lane, element `offset + pattern[lane]` of the problem's part of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SharedAddress {
    pub buffer: usize,
    pub offset: u32,
    pub pattern: Pattern,
}

/// In each lane, an element of the member that the last [`Inst::Locate`] found: the one at `at`, moved
/// by `pattern[lane]` along `axis`.
#[derive(Clone, Copy, Debug)]
pub struct GlobalAddress {
    pub operand: usize,
    pub at: [u32; 2],
    pub axis: usize,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub operand: usize,
    pub index: Option<Arg>,
    pub mask: Option<Arg>,
    pub is_store: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Inst {
    Op(Op, Reg, [Arg; 3]),
    Problem(Reg),
    /// The first argument in these lanes, and the second in the others.
    Blend(Reg, Lanes, [Arg; 2]),
    /// Each lane takes the second register from lane `pattern[lane]` of its problem.
    Shuffle(Reg, Reg, Pattern),
    ReadShared(Vector<Reg>, SharedAddress),
    WriteShared(Vector<Arg>, SharedAddress, Lanes),
    /// The warp copies its problems' members between an operand and a buffer. Its index and mask are the
    /// same in every lane.
    Stage(Access, usize),
    /// Waits for the thread's copies to shared memory.
    Wait,
    SyncWarp,
    /// Finds the problem's member, and whether it may be accessed.
    Locate(Access),
    Load(Reg, GlobalAddress),
    Store(Arg, GlobalAddress, Lanes),
    /// A loop's header, which exits once the mask is false in every lane of the warp.
    While {
        active: Reg,
        usual_trips: f64,
    },
    End,
}

impl Inst {
    pub fn results(&self) -> &[Reg] {
        match self {
            Self::Op(_, to, _)
            | Self::Problem(to)
            | Self::Blend(to, ..)
            | Self::Shuffle(to, ..)
            | Self::Load(to, _) => std::slice::from_ref(to),
            Self::ReadShared((to, len), _) => &to[..*len],
            _ => &[],
        }
    }

    pub fn for_each_input(&self, mut visit: impl FnMut(Reg)) {
        let mut visit_all = |args: &[Arg]| {
            for arg in args {
                if let Arg::Reg(reg) = *arg {
                    visit(reg);
                }
            }
        };
        match *self {
            Self::Op(op, _, args) => visit_all(&args[..op.arity()]),
            Self::Blend(.., args) => visit_all(&args),
            Self::Shuffle(_, reg, _) | Self::While { active: reg, .. } => visit(reg),
            Self::WriteShared((from, len), ..) => visit_all(&from[..len]),
            Self::Stage(access, _) | Self::Locate(access) => {
                visit_all(access.index.as_slice());
                visit_all(access.mask.as_slice());
            }
            Self::Store(from, ..) => visit_all(&[from]),
            _ => {}
        }
    }

    pub fn buffer(&self) -> Option<usize> {
        match *self {
            Self::ReadShared(_, at) | Self::WriteShared(_, at, _) => Some(at.buffer),
            Self::Stage(_, buffer) => Some(buffer),
            _ => None,
        }
    }
}

/// Reals in shared memory, every one of which is written before any is read.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    /// The elements for one problem.
    pub len: u32,
    /// The elements from one problem's to the next.
    pub stride: u32,
    /// The operand that the whole block copies to it at the start, if it is one matrix for all problems.
    pub common: Option<usize>,
    /// Bytes from the start of the block's memory if it is common, and otherwise of the warp's.
    pub start: u32,
}

#[derive(Default)]
pub struct Thread {
    /// How many lanes a problem has.
    pub lanes: usize,
    /// How many of the first instructions are copies that a warp starts before anything else.
    pub prologue: usize,
    pub insts: Vec<Inst>,
    pub registers: Vec<Type>,
    /// Per-lane offsets: each pattern has a number for every lane of a problem.
    pub patterns: Vec<Vec<u32>>,
    pub buffers: Vec<Buffer>,
}

impl Thread {
    pub fn all_lanes(&self) -> Lanes {
        Lanes::MAX >> (32 - self.lanes)
    }

    pub fn problems_per_warp(&self) -> u32 {
        32 / self.lanes as u32
    }
}
