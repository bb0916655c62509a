//! The PTX that reads and writes operands. Every access is within its operand, as a thread's problem is
//! always one of the batch, and each index is tested against its limit.

use super::layout::{BatchLayout, Field};
use super::machine::{Access, Arg, Buffer, GlobalAddress, Lanes, Reg};
use super::print::{Printer, ptx};
use crate::fused::operands::Element;

impl Printer<'_> {
    fn parameter(&mut self, to: &str, field: Field, operand: usize) {
        ptx!(self, "ld.param.u64 {to}, [args+{}];", field.offset(operand));
    }

    fn element_bytes(&self, operand: usize) -> usize {
        self.layouts[operand]
            .element
            .bytes(self.program.precision.bytes())
    }

    /// Sets `%member` to the address of a problem's matrix, and `%ok` to whether the index is in range and
    /// the mask is true.
    fn find_member(&mut self, access: Access, problem: &str) {
        let (operand, copy) = (access.operand, self.copy);
        let [rows, cols] = self.program.operands[operand].shape;
        match self.layouts[operand].members {
            BatchLayout::Value | BatchLayout::Common => self.line("mov.u64 %w0, 0;"),
            BatchLayout::Packed => {
                let bytes = rows * cols * self.element_bytes(operand);
                ptx!(self, "mul.wide.u32 %w0, {problem}, {bytes};");
            }
            BatchLayout::Strided | BatchLayout::Nested => {
                self.parameter("%w1", Field::ProblemStride, operand);
                ptx!(
                    self,
                    "cvt.u64.u32 %w0, {problem}; mul.lo.u64 %w0, %w0, %w1;"
                );
            }
        }
        let mask = access.mask.map_or("%true".into(), |mask| self.arg(mask));
        ptx!(self, "mov.pred %ok{copy}, {mask};");
        if let Some(index) = access.index {
            ptx!(
                self,
                "mov.u32 %t0, {}; ld.param.u32 %t1, [args+{}];",
                self.arg(index),
                Field::Limit.offset(operand)
            );
            ptx!(self, "setp.lt.and.u32 %ok{copy}, %t0, %t1, %ok{copy};");
        }
        let add_index = |this: &mut Self, field: Field| {
            if access.index.is_some() {
                this.parameter("%w1", field, operand);
                ptx!(this, "cvt.u64.u32 %w2, %t0; mad.lo.u64 %w0, %w1, %w2, %w0;");
            }
        };
        if self.layouts[operand].members == BatchLayout::Nested {
            add_index(self, Field::MembersPerIndex);
            self.parameter("%w1", Field::InnerCount, operand);
            ptx!(
                self,
                "div.u64 %w2, %w0, %w1; mul.lo.u64 %w1, %w1, %w2; sub.u64 %w0, %w0, %w1;"
            );
            self.parameter("%w1", Field::InnerStride, operand);
            self.parameter("%w3", Field::OuterStride, operand);
            ptx!(
                self,
                "mul.lo.u64 %w0, %w0, %w1; mad.lo.u64 %w0, %w2, %w3, %w0;"
            );
        }
        add_index(self, Field::IndexStride);
        self.parameter("%w1", Field::Address, operand);
        ptx!(
            self,
            "cvta.to.global.u64 %w1, %w1; add.u64 %member{copy}, %w1, %w0;"
        );
    }

    pub fn locate(&mut self, access: Access) {
        let copy = self.copy;
        self.is_guarded = access.index.is_some();
        if self.layouts[access.operand].members != BatchLayout::Value {
            self.find_member(access, &format!("%problem{copy}"));
        }
        if access.is_store {
            ptx!(self, "and.pred %ok{copy}, %ok{copy}, %valid{copy};");
        }
    }

    fn global_address(&mut self, at: GlobalAddress) -> String {
        let GlobalAddress {
            operand,
            at,
            axis,
            pattern,
        } = at;
        let (shape, bytes) = (
            self.program.operands[operand].shape,
            self.element_bytes(operand),
        );
        let copy = self.copy;
        if let Some(strides) = self.layouts[operand].strides(shape) {
            let offset = (at[0] as usize * strides[0] + at[1] as usize * strides[1]) * bytes;
            if self.thread.patterns[pattern].iter().all(|&step| step == 0) {
                return format!("[%member{copy}+{offset}]");
            }
            ptx!(
                self,
                "mad.wide.u32 %w0, %pattern{pattern}, {}, %member{copy};",
                strides[axis] * bytes
            );
            return format!("[%w0+{offset}]");
        }
        self.parameter("%w1", Field::RowStride, operand);
        self.parameter("%w2", Field::ColStride, operand);
        ptx!(
            self,
            "cvt.u64.u32 %w0, %pattern{pattern}; mad.lo.u64 %w0, %w0, %w{}, %member{copy};",
            1 + axis
        );
        ptx!(
            self,
            "mad.lo.u64 %w0, %w2, {}, %w0; mad.lo.u64 %w0, %w1, {}, %w0;",
            at[1],
            at[0]
        );
        "[%w0]".into()
    }

    /// The non-coherent cache may serve only what no thread writes.
    fn load_opcode(&self, operand: usize) -> &'static str {
        match self.program.operands[operand].is_written {
            true => "ld.global",
            false => "ld.global.nc",
        }
    }

    pub fn load(&mut self, to: Reg, at: GlobalAddress) {
        let (layout, to) = (self.layouts[at.operand], self.reg(to));
        let (ty, missing) = match layout.element {
            Element::Real => (self.real, "%nan"),
            Element::U32 => ("u32", "0xffffffff"),
            Element::U64 => ("u64", "0xffffffff"),
        };
        if layout.members == BatchLayout::Value {
            // Only a seed has a second row, which is its high half.
            let offset = Field::Address.offset(at.operand) + 4 * at.at[0] as usize;
            return ptx!(self, "ld.param.{ty} {to}, [args+{offset}];");
        }
        let (address, load) = (self.global_address(at), self.load_opcode(at.operand));
        let loaded = if layout.element == Element::U64 {
            "%w3"
        } else {
            &to
        };
        match self.is_guarded {
            true => ptx!(
                self,
                "mov.{ty} {loaded}, {missing}; @%ok{} {load}.{ty} {loaded}, {address};",
                self.copy
            ),
            false => ptx!(self, "{load}.{ty} {loaded}, {address};"),
        }
        if layout.element == Element::U64 {
            ptx!(self, "min.u64 %w3, %w3, 0xffffffff; cvt.u32.u64 {to}, %w3;");
        }
    }

    pub fn store(&mut self, from: Arg, at: GlobalAddress, lanes: Lanes) {
        let is_real = self.layouts[at.operand].element == Element::Real;
        let (ty, mut guard) = (
            if is_real { self.real } else { "u32" },
            format!("%ok{}", self.copy),
        );
        if lanes != self.thread.all_lanes() {
            self.test_lanes(lanes);
            ptx!(self, "and.pred %s, %s, {guard};");
            guard = "%s".into();
        }
        let address = self.global_address(at);
        ptx!(
            self,
            "@{guard} st.global.{ty} {address}, {};",
            self.arg(from)
        );
    }

    /// One thread's copy of `bytes` between an operand and shared memory.
    fn copy_piece(&mut self, guard: &str, access: Access, global: &str, shared: &str, bytes: u32) {
        let temporaries: Vec<_> = (0..bytes / self.real_bytes())
            .map(|i| format!("%y{i}"))
            .collect();
        let ((ty, y), load) = (self.vector(&temporaries), self.load_opcode(access.operand));
        if access.is_store {
            ptx!(
                self,
                "{guard}ld.shared.{ty} {y}, {shared}; {guard}st.global.{ty} {global}, {y};"
            );
        } else if self.has_async_copies {
            let level = if bytes == 16 { "cg" } else { "ca" };
            ptx!(
                self,
                "{guard}cp.async.{level}.shared.global {shared}, {global}, {bytes};"
            );
        } else {
            ptx!(
                self,
                "{guard}{load}.{ty} {y}, {global}; {guard}st.shared.{ty} {shared}, {y};"
            );
        }
    }

    /// A whole, aligned run of members goes in vectors, and anything else an element at a time.
    pub fn stage(&mut self, access: Access, number: usize) {
        let (buffer, problems) = (self.thread.buffers[number], self.thread.problems_per_warp());
        let piece = 1
            << (problems * buffer.len * self.real_bytes())
                .trailing_zeros()
                .min(4);
        self.find_member(access, "%first");
        ptx!(
            self,
            "cvt.u32.u64 %t0, %member0; and.b32 %t0, %t0, {}; not.pred %q, %ok0;",
            piece - 1
        );
        ptx!(
            self,
            "setp.ne.or.u32 %q, %t0, 0, %q; setp.lt.or.u32 %q, %left, {problems}, %q;"
        );
        self.branch(
            |this, end| this.stage_elements(access, buffer, end),
            |this| this.stage_pieces(access, number, piece),
        );
    }

    fn stage_pieces(&mut self, access: Access, number: usize, piece: u32) {
        let (
            Buffer {
                len, stride, start, ..
            },
            size,
        ) = (self.thread.buffers[number], self.real_bytes());
        let problems = self.thread.problems_per_warp();
        let total = problems * len * size;
        ptx!(
            self,
            "mad.wide.u32 %w0, %lane, {piece}, %member0; mad.lo.u32 %t2, %lane, {piece}, %warp_memory;"
        );
        for first in (0..total / piece).step_by(32) {
            let (offset, rest) = (first * piece, total / piece - first);
            let mut base = "%t2";
            if stride > len {
                // Each earlier member has one piece of padding.
                ptx!(
                    self,
                    "add.u32 %t0, %lane, {first}; div.u32 %t0, %t0, {};",
                    len * size / piece
                );
                ptx!(self, "mad.lo.u32 %t3, %t0, {piece}, %t2;");
                base = "%t3";
            }
            if rest < 32 {
                ptx!(self, "setp.lt.u32 %q, %lane, {rest};");
            }
            let (global, shared) = (
                format!("[%w0+{offset}]"),
                format!("[{base}+{}]", start + offset),
            );
            self.copy_piece(
                if rest < 32 { "@%q " } else { "" },
                access,
                &global,
                &shared,
                piece,
            );
        }
        if let (Some(index), false) = (access.index, access.is_store) {
            self.prefetch_next_step(access.operand, index, number, total);
        } else if let Some(ahead) = self.mapping.warps_ahead.filter(|_| !access.is_store) {
            ptx!(
                self,
                "setp.ge.u32 %q, %left, {}; add.u64 %w0, %member0, {};",
                (ahead + 1) * problems,
                ahead * total
            );
            self.prefetch(total);
        }
    }

    /// Extrapolates the index from its last two values, and prefetches that step into L2.
    fn prefetch_next_step(&mut self, operand: usize, index: Arg, buffer: usize, bytes: u32) {
        ptx!(
            self,
            "mov.u32 %t0, {}; sub.u32 %t1, %t0, %last_index{buffer}; mov.u32 %last_index{buffer}, %t0;",
            self.arg(index)
        );
        ptx!(
            self,
            "add.u32 %t1, %t0, %t1; ld.param.u32 %t2, [args+{}];",
            Field::Limit.offset(operand)
        );
        ptx!(
            self,
            "setp.lt.u32 %q, %t1, %t2; cvt.u64.u32 %w0, %t0; cvt.u64.u32 %w1, %t1; sub.u64 %w0, %w1, %w0;"
        );
        self.parameter("%w1", Field::IndexStride, operand);
        ptx!(self, "mad.lo.u64 %w0, %w0, %w1, %member0;");
        self.prefetch(bytes);
    }

    /// If `%q`, the warp prefetches `bytes` from `%w0` on.
    fn prefetch(&mut self, bytes: u32) {
        const LINE: u32 = 128;
        ptx!(self, "mad.wide.u32 %w0, %lane, {LINE}, %w0;");
        for first in (0..bytes.div_ceil(LINE)).step_by(32) {
            let (rest, offset) = (bytes.div_ceil(LINE) - first, first * LINE);
            ptx!(
                self,
                "setp.lt.and.u32 %s, %lane, {rest}, %q; @%s prefetch.global.L2 [%w0+{offset}];"
            );
        }
    }

    /// The slow path of `stage`. A load fills the whole buffer: past the batch's end with the last
    /// member, and for an index out of range with NaN.
    fn stage_elements(&mut self, access: Access, buffer: Buffer, end: &str) {
        let label = self.label();
        let Buffer {
            len, stride, start, ..
        } = buffer;
        let (elements, size, real) = (
            self.thread.problems_per_warp() * len,
            self.real_bytes(),
            self.real,
        );
        ptx!(
            self,
            "mov.u32 %t2, %lane;\n\tL{label}_next:\n\t.pragma \"nounroll\";"
        );
        ptx!(self, "setp.ge.u32 %q, %t2, {elements}; @%q bra {end};");
        ptx!(self, "div.u32 %t0, %t2, {len}; rem.u32 %t1, %t2, {len};");
        ptx!(
            self,
            "mad.lo.u32 %t3, %t0, {stride}, %t1; mad.lo.u32 %t3, %t3, {size}, %warp_memory;"
        );
        let shared = format!("[%t3+{start}]");
        if access.is_store {
            ptx!(self, "setp.lt.and.u32 %q, %t0, %left, %ok0;");
        } else {
            ptx!(
                self,
                "setp.lt.u32 %q, %t0, %left; @!%q sub.u32 %t0, %left, 1; mov.pred %q, %ok0;"
            );
            ptx!(self, "@!%q st.shared.{real} {shared}, %nan;");
        }
        ptx!(
            self,
            "mad.lo.u32 %t0, %t0, {len}, %t1; mad.wide.u32 %w0, %t0, {size}, %member0;"
        );
        self.copy_piece("@%q ", access, "[%w0]", &shared, size);
        ptx!(self, "add.u32 %t2, %t2, 32; bra L{label}_next;");
    }

    /// The block copies each common matrix by columns. A column's padding repeats its last element.
    pub fn copy_common_matrices(&mut self) {
        let buffers = self.thread.buffers.iter();
        let mut common = buffers
            .filter_map(|buffer| Some((buffer.common?, *buffer)))
            .peekable();
        if common.peek().is_none() {
            return;
        }
        for (operand, Buffer { len, start, .. }) in common {
            let ([rows, cols], size, label) = (
                self.program.operands[operand].shape,
                self.real_bytes(),
                self.label(),
            );
            let (column, access) = (
                len as usize / cols,
                Access {
                    operand,
                    index: None,
                    mask: None,
                    is_store: false,
                },
            );
            self.find_member(access, "0");
            self.parameter("%w1", Field::RowStride, operand);
            self.parameter("%w2", Field::ColStride, operand);
            ptx!(
                self,
                "mov.u32 %t2, %tid.x;\n\tL{label}:\n\t.pragma \"nounroll\";"
            );
            ptx!(self, "setp.ge.u32 %q, %t2, {len}; @%q bra L{label}_end;");
            ptx!(
                self,
                "div.u32 %t0, %t2, {column}; rem.u32 %t1, %t2, {column}; min.u32 %t1, %t1, {};",
                rows - 1
            );
            ptx!(
                self,
                "cvt.u64.u32 %w3, %t0; mad.lo.u64 %w0, %w3, %w2, %member0;"
            );
            ptx!(self, "cvt.u64.u32 %w3, %t1; mad.lo.u64 %w0, %w3, %w1, %w0;");
            ptx!(self, "mad.lo.u32 %t3, %t2, {size}, %block_memory;");
            self.copy_piece("", access, "[%w0]", &format!("[%t3+{start}]"), size);
            ptx!(
                self,
                "mov.u32 %t0, %ntid.x; add.u32 %t2, %t2, %t0; bra L{label};\n\tL{label}_end:"
            );
        }
        if self.has_async_copies {
            self.line("cp.async.wait_all;");
        }
        self.line("bar.sync 0;");
    }
}
