//! Prints a thread's instructions as PTX ISA 7.8.
//!
//! Nothing that a user wrote appears in the text, except constants as hexadecimal bits.
//!
//! | Register | Holds |
//! |---|---|
//! | `%f`, `%r`, `%p` and a number | a real, an integer or a mask of the program |
//! | `%lane`, `%own` | the thread's place in its warp, and among its problem's lanes |
//! | `%first`, `%left` | the warp's first problem, and how many there are from it on |
//! | `%problem`, `%valid` | the thread's problem, and whether it has one. If not, it repeats the last |
//! | `%member`, `%ok` | what [`Inst::Locate`] found |
//! | `%last_index` | for each buffer of steps, the one that it last held |
//! | `%warp_memory` | the address of the warp's shared memory |

use std::collections::HashMap;
use std::fmt::Write;

use super::layout::{Layout, signature};
use super::machine::{Access, Arg, Inst, Lanes, Pattern, Reg, SharedAddress, Thread};
use super::resources::Resources;
use super::templates::template;
use crate::fused::ir::{Op, Precision, Program, Type};

/// Appends a line of PTX.
macro_rules! ptx {
    ($printer:expr, $($text:tt)+) => {{
        let line = format!($($text)+);
        $printer.line(&line);
    }};
}
pub(super) use ptx;

/// The choices that depend on the batch's length, and are compiled into a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub lanes: u32,
    pub problems_per_thread: u32,
    pub max_registers: u32,
    /// A warp prefetches the plain inputs of the one that starts this many after it.
    pub warps_ahead: Option<u32>,
}

pub struct Printer<'a> {
    pub program: &'a Program,
    pub layouts: &'a [Layout],
    pub thread: &'a Thread,
    /// Whether the GPU has `cp.async`.
    pub has_async_copies: bool,
    pub mapping: Mapping,
    /// Each instruction is printed this many times, for as many problems.
    pub copies: usize,
    /// The one that is being printed.
    pub copy: usize,
    /// `f32` or `f64`.
    pub real: &'static str,
    /// Whether the last [`Inst::Locate`] set `%ok`.
    pub is_guarded: bool,
    text: String,
    /// The rare paths, which go last so that they stay out of the instruction cache.
    cold_text: String,
    /// Each register's number among those of its type.
    numbers: Vec<usize>,
    /// The registers that hold a shared address but for its constant part, by stride and pattern.
    bases: HashMap<(u32, Pattern), usize>,
    labels: usize,
    loops: Vec<usize>,
}

pub fn print(
    program: &Program,
    layouts: &[Layout],
    thread: &Thread,
    resources: &Resources,
    mapping: Mapping,
    target: u32,
) -> String {
    let mut counts = [0; 3];
    let numbers = thread.registers.iter().map(|&ty| {
        counts[ty as usize] += 1;
        counts[ty as usize] - 1
    });
    let mut printer = Printer {
        program,
        layouts,
        thread,
        has_async_copies: target >= 80,
        mapping,
        copies: mapping.problems_per_thread as usize,
        copy: 0,
        real: match program.precision {
            Precision::Single => "f32",
            Precision::Double => "f64",
        },
        is_guarded: false,
        text: String::new(),
        cold_text: String::new(),
        numbers: numbers.collect(),
        bases: HashMap::new(),
        labels: 0,
        loops: Vec::new(),
    };
    printer.declarations(counts);
    printer.prologue(resources);
    for inst in &thread.insts[thread.prologue..] {
        printer.inst(inst);
    }
    printer.text + "\tret;\n" + &printer.cold_text + "}\n"
}

impl Printer<'_> {
    pub fn line(&mut self, line: &str) {
        _ = writeln!(self.text, "\t{line}");
    }

    /// Prints `usual`, except that the warp runs `rare` instead if `%q`, which is the same in all its lanes.
    /// `rare` is given the label at which the two join.
    pub fn branch(&mut self, rare: impl FnOnce(&mut Self, &str), usual: impl FnOnce(&mut Self)) {
        let label = self.label();
        ptx!(self, "@%q bra.uni L{label}_rare;");
        usual(self);
        ptx!(self, "L{label}_end:");
        std::mem::swap(&mut self.text, &mut self.cold_text);
        ptx!(self, "L{label}_rare:");
        rare(self, &format!("L{label}_end"));
        std::mem::swap(&mut self.text, &mut self.cold_text);
    }

    pub fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    pub fn real_bytes(&self) -> u32 {
        self.program.precision.bytes() as u32
    }

    pub fn reg(&self, reg: Reg) -> String {
        let letter = ["f", "r", "p"][self.thread.registers[reg as usize] as usize];
        format!(
            "%{letter}{}",
            self.numbers[reg as usize] * self.copies + self.copy
        )
    }

    pub fn arg(&self, arg: Arg) -> String {
        match (arg, self.program.precision) {
            (Arg::Reg(reg), _) => self.reg(reg),
            (Arg::Constant(Type::Real, bits), Precision::Single) => format!("0f{bits:08X}"),
            (Arg::Constant(Type::Real, bits), Precision::Double) => format!("0d{bits:016X}"),
            (Arg::Constant(Type::Int, bits), _) => format!("{bits:#x}"),
            (Arg::Constant(Type::Mask, 0), _) => "%false".into(),
            (Arg::Constant(Type::Mask, _), _) => "%true".into(),
        }
    }

    fn declarations(&mut self, counts: [usize; 3]) {
        for inst in &self.thread.insts {
            if let Inst::ReadShared(_, at) | Inst::WriteShared(_, at, _) = *inst {
                let (key, number) = (self.base_key(at), self.bases.len());
                self.bases.entry(key).or_insert(number);
            }
        }
        let (entry, bytes) = signature(self.layouts.len());
        let (symbol, max_registers) = (entry.symbol, self.mapping.max_registers);
        let target = if self.has_async_copies { 80 } else { 60 };
        self.text = format!(
            ".version 7.8\n.target sm_{target}\n.address_size 64\n\n\
             .extern .shared .align 16 .b8 memory[];\n\n\
             .visible .entry {symbol}(.param .align 8 .b8 args[{bytes}])\n.maxnreg {max_registers}\n{{\n"
        );
        let (real, copies) = (self.real, self.copies);
        let [reals, ints, masks] = counts.map(|count| count * copies + 1);
        let (patterns, bases) = (self.thread.patterns.len() + 1, self.bases.len() + 1);
        ptx!(self, ".reg .{real} %f<{reals}>, %x, %y<4>, %nan;");
        ptx!(
            self,
            ".reg .b32 %r<{ints}>, %t<4>, %pattern<{patterns}>, %base<{bases}>, %problem<{copies}>;"
        );
        ptx!(
            self,
            ".reg .b32 %lane, %own, %slot, %first, %left, %warp_memory, %block_memory, %last_index<{}>;",
            self.thread.buffers.len() + 1
        );
        ptx!(self, ".reg .b64 %w<4>, %member<{copies}>;");
        ptx!(
            self,
            ".reg .pred %p<{masks}>, %q, %s, %idle, %true, %false, %valid<{copies}>, %ok<{copies}>;"
        );
    }

    fn prologue(&mut self, resources: &Resources) {
        let (lanes, per_copy) = (self.thread.lanes, self.thread.problems_per_warp() as usize);
        let (real, per_warp) = (self.real, per_copy * self.copies);
        let nan = self.arg(Arg::Constant(
            Type::Real,
            self.program.precision.round(f64::NAN),
        ));
        ptx!(
            self,
            "setp.eq.u32 %true, 0, 0; setp.ne.u32 %false, 0, 0; mov.{real} %nan, {nan};"
        );
        ptx!(
            self,
            "mov.u32 %t0, %tid.x; and.b32 %lane, %t0, 31; shr.u32 %t0, %t0, 5;"
        );
        ptx!(
            self,
            "and.b32 %own, %lane, {}; shr.u32 %slot, %lane, {};",
            lanes - 1,
            lanes.ilog2()
        );
        if !self.thread.buffers.is_empty() {
            let Resources {
                warp_bytes,
                common_bytes,
                ..
            } = resources;
            ptx!(
                self,
                "mov.u32 %block_memory, memory; mad.lo.u32 %t1, %t0, {warp_bytes}, %block_memory;"
            );
            ptx!(self, "add.u32 %warp_memory, %t1, {common_bytes};");
        }
        ptx!(
            self,
            "mov.u32 %t1, %ntid.x; shr.u32 %t1, %t1, 5; mov.u32 %t2, %ctaid.x; cvt.u64.u32 %w0, %t0;"
        );
        ptx!(
            self,
            "mad.wide.u32 %w0, %t1, %t2, %w0; mul.lo.u64 %w0, %w0, {per_warp};"
        );
        ptx!(
            self,
            "ld.param.u64 %w1, [args]; setp.ge.u64 %idle, %w0, %w1;"
        );
        ptx!(
            self,
            "cvt.u32.u64 %first, %w0; cvt.u32.u64 %left, %w1; sub.u32 %left, %left, %first;"
        );

        // A warp with no problems still helps to copy the common matrices.
        let started = self.label();
        ptx!(self, "@%idle bra L{started};");
        for inst in &self.thread.insts[..self.thread.prologue] {
            self.inst(inst);
        }
        ptx!(self, "L{started}:");
        self.copy_common_matrices();
        ptx!(self, "@%idle ret;");

        for inst in &self.thread.insts {
            if let Inst::Stage(Access { index: Some(_), .. }, buffer) = inst {
                ptx!(self, "mov.u32 %last_index{buffer}, 0xffffffff;");
            }
        }
        ptx!(self, "sub.u32 %t1, %left, 1;");
        for copy in 0..self.copies {
            ptx!(
                self,
                "add.u32 %t0, %slot, {}; setp.lt.u32 %valid{copy}, %t0, %left;",
                copy * per_copy
            );
            ptx!(
                self,
                "min.u32 %t0, %t0, %t1; add.u32 %problem{copy}, %first, %t0;"
            );
        }
        (0..self.thread.patterns.len()).for_each(|pattern| self.compute_pattern(pattern));
        let mut bases: Vec<_> = self
            .bases
            .iter()
            .map(|(&key, &number)| (number, key))
            .collect();
        bases.sort_unstable();
        for (number, (stride, pattern)) in bases {
            let (bytes, memory) = (
                self.real_bytes(),
                if stride == 0 { "block" } else { "warp" },
            );
            ptx!(self, "mad.lo.u32 %t0, %slot, {stride}, %pattern{pattern};");
            ptx!(
                self,
                "mad.lo.u32 %base{number}, %t0, {bytes}, %{memory}_memory;"
            );
        }
    }

    /// Most patterns are affine over a range of lanes and constant outside it, which is a clamp and
    /// a multiply-add.
    fn compute_pattern(&mut self, number: Pattern) {
        let pattern = &self.thread.patterns[number];
        let changes = || (1..pattern.len()).filter(|&lane| pattern[lane] != pattern[lane - 1]);
        let (Some(low), Some(high)) =
            (changes().next().map(|lane| lane - 1), changes().next_back())
        else {
            return ptx!(self, "mov.u32 %pattern{number}, {};", pattern[0]);
        };
        let step = pattern[low + 1].wrapping_sub(pattern[low]);
        if (low..high).all(|lane| pattern[lane + 1].wrapping_sub(pattern[lane]) == step) {
            let start = pattern[low].wrapping_sub(step.wrapping_mul(low as u32));
            ptx!(self, "max.u32 %t0, %own, {low}; min.u32 %t0, %t0, {high};");
            return ptx!(
                self,
                "mad.lo.u32 %pattern{number}, %t0, {step:#x}, {start:#x};"
            );
        }
        ptx!(self, "mov.u32 %pattern{number}, {};", pattern[0]);
        for lane in changes() {
            ptx!(
                self,
                "setp.ge.u32 %q, %own, {lane}; selp.u32 %pattern{number}, {}, %pattern{number}, %q;",
                pattern[lane]
            );
        }
    }

    fn base_key(&self, at: SharedAddress) -> (u32, Pattern) {
        (self.thread.buffers[at.buffer].stride, at.pattern)
    }

    fn shared_address(&self, at: SharedAddress) -> String {
        let offset = self.thread.buffers[at.buffer].start + at.offset * self.real_bytes();
        format!("[%base{}+{offset}]", self.bases[&self.base_key(at)])
    }

    /// Sets `%s` in these lanes of each problem.
    pub fn test_lanes(&mut self, lanes: Lanes) {
        ptx!(
            self,
            "shl.b32 %t0, 1, %own; and.b32 %t0, %t0, {lanes:#x}; setp.ne.u32 %s, %t0, 0;"
        );
    }

    /// The type and the operand of an access to these registers.
    pub fn vector(&self, parts: &[String]) -> (String, String) {
        match parts {
            [one] => (self.real.into(), one.clone()),
            _ => (
                format!("v{}.{}", parts.len(), self.real),
                format!("{{{}}}", parts.join(", ")),
            ),
        }
    }

    fn op(&mut self, op: Op, to: Reg, args: [String; 3]) {
        let ty = self.thread.registers[to as usize];
        let mut pieces = template(op, ty, self.program.precision).split('$');
        let (to, mut line) = (self.reg(to), pieces.next().unwrap_or_default().to_owned());
        for piece in pieces {
            let (name, rest) = piece.split_at(1);
            line += match name {
                "a" => &args[0],
                "b" => &args[1],
                "c" => &args[2],
                "d" => &to,
                "T" => [self.real, "u32", "pred"][ty as usize],
                _ => self.real,
            };
            line += rest;
        }
        self.line(&line);
    }

    fn inst(&mut self, inst: &Inst) {
        match *inst {
            Inst::While { active, .. } => {
                let label = self.label();
                self.loops.push(label);
                ptx!(self, "L{label}:\n\tmov.pred %q, %false;");
                for copy in 0..self.copies {
                    self.copy = copy;
                    ptx!(self, "or.pred %q, %q, {};", self.reg(active));
                }
                ptx!(
                    self,
                    "vote.sync.any.pred %q, %q, 0xffffffff; @!%q bra.uni L{label}_end;"
                );
            }
            Inst::End => {
                let label = self.loops.pop().unwrap_or_default();
                ptx!(self, "bra.uni L{label};\n\tL{label}_end:");
            }
            Inst::SyncWarp => self.line("bar.warp.sync 0xffffffff;"),
            Inst::Wait if self.has_async_copies => self.line("cp.async.wait_all;"),
            Inst::Wait => {}
            _ => {
                for copy in 0..self.copies {
                    self.copy = copy;
                    self.inst_for_one_problem(inst);
                }
            }
        }
    }

    fn inst_for_one_problem(&mut self, inst: &Inst) {
        match *inst {
            Inst::Op(op, to, args) => {
                let arg = |i: usize| self.arg(args[i.min(op.arity() - 1)]);
                self.op(op, to, [0, 1, 2].map(arg));
            }
            Inst::Problem(to) => ptx!(self, "mov.u32 {}, %problem{};", self.reg(to), self.copy),
            Inst::Blend(to, lanes, [yes, no]) => {
                self.test_lanes(lanes);
                self.op(Op::Select, to, ["%s".into(), self.arg(yes), self.arg(no)]);
            }
            Inst::Shuffle(to, from, pattern) => self.shuffle(to, from, pattern),
            Inst::ReadShared((to, len), at) => {
                let to: Vec<_> = to[..len].iter().map(|&reg| self.reg(reg)).collect();
                let (ty, to) = self.vector(&to);
                ptx!(self, "ld.shared.{ty} {to}, {};", self.shared_address(at));
            }
            Inst::WriteShared((from, len), at, lanes) => {
                let from: Vec<_> = from[..len].iter().map(|&arg| self.arg(arg)).collect();
                let (ty, from) = self.vector(&from);
                let guard = if lanes == self.thread.all_lanes() {
                    ""
                } else {
                    "@%s "
                };
                if !guard.is_empty() {
                    self.test_lanes(lanes);
                }
                ptx!(
                    self,
                    "{guard}st.shared.{ty} {}, {from};",
                    self.shared_address(at)
                );
            }
            Inst::Stage(access, buffer) => self.stage(access, buffer),
            Inst::Locate(access) => self.locate(access),
            Inst::Load(to, at) => self.load(to, at),
            Inst::Store(from, at, lanes) => self.store(from, at, lanes),
            Inst::While { .. } | Inst::End | Inst::SyncWarp | Inst::Wait => {
                unreachable!("it is printed once for all of a thread's problems")
            }
        }
    }

    fn shuffle(&mut self, to: Reg, from: Reg, pattern: Pattern) {
        let (ty, to, from) = (
            self.thread.registers[to as usize],
            self.reg(to),
            self.reg(from),
        );
        // The segment mask, in bits 8 to 12, keeps the shuffle within one problem's lanes.
        let within = (32 - self.thread.lanes) << 8 | 31;
        let shuffle = |to: &str, from: &str| {
            format!("shfl.sync.idx.b32 {to}, {from}, %pattern{pattern}, {within:#x}, 0xffffffff;")
        };
        let [low, high] = ["%t0", "%t1"].map(|half| shuffle(half, half));
        match (ty, self.program.precision) {
            (Type::Mask, _) => ptx!(
                self,
                "selp.u32 %t0, 1, 0, {from}; {low} setp.ne.u32 {to}, %t0, 0;"
            ),
            (Type::Real, Precision::Double) => {
                ptx!(
                    self,
                    "mov.b64 {{%t0, %t1}}, {from}; {low} {high} mov.b64 {to}, {{%t0, %t1}};"
                );
            }
            _ => self.line(&shuffle(&to, &from)),
        }
    }
}
