//! The two ends of `cp.async`. Its bytes move at once, but the race check lets nobody touch the
//! destination until the wait, and counts the write as made then.

use super::access::Request;
use super::interpreter::Interpreter;
use super::traffic;
use crate::error::{Result, Status};
use crate::lanes::{self, Lanes, Mask, WARP_SIZE};
use crate::memory::Space;
use crate::program::{Access, Action, Instruction};
use crate::syntax::Type;

impl Interpreter<'_, '_> {
    /// Loads as many bytes as each lane's source size, and zeros for the rest.
    pub fn read_for_copy(
        &mut self,
        instruction: &Instruction,
        access: &Access,
        active: Mask,
    ) -> Result {
        let input = |index: usize| &self.warp.registers[instruction.inputs[index]];
        let addresses = &input(0).map(|base| base.wrapping_add(access.offset));
        let sizes = input(1).map(|size| size as u32 as usize);
        let whole = active & lanes::those(|lane| sizes[lane] == access.width());
        let reading = active & lanes::those(|lane| sizes[lane] != 0);
        let request = Request {
            instruction,
            access,
            space: Space::Global,
            addresses,
        };
        if whole != active {
            let values = self.read_parts(&request, &sizes, reading & !whole)?;
            for (&output, values) in instruction.outputs.iter().zip(&values) {
                self.warp.registers[output] = *values;
            }
        }
        if whole != 0 {
            self.serve(&request, whole)?;
        }
        if reading != 0 {
            let counts = &mut self.launch.counts;
            traffic::count(counts, access, Space::Global, addresses, reading);
            for lane in lanes::each(reading & !whole) {
                counts.global_load_bytes -= (access.width() - sizes[lane]) as u64;
            }
        }
        Ok(())
    }

    /// The first `sizes` bytes of a request, as two words for each lane.
    fn read_parts(
        &mut self,
        request: &Request,
        sizes: &[usize; WARP_SIZE],
        active: Mask,
    ) -> Result<[Lanes; 2]> {
        let mut values = [[0; WARP_SIZE]; 2];
        if active == 0 {
            return Ok(values);
        }
        let width = request.access.width();
        let excessive = active & lanes::those(|lane| sizes[lane] > width);
        if excessive != 0 {
            let problem = format!("has a source size of {}", sizes[lanes::first(excessive)]);
            return Err(self.refuse(Status::ILLEGAL_INSTRUCTION, request, excessive, &problem));
        }
        self.check_alignment(request, active)?;
        let in_words = lanes::each(active).all(|lane| sizes[lane].is_multiple_of(4));
        let ty = Type {
            bits: if in_words { 32 } else { 8 },
            ..Type::U32
        };
        let piece = Access::plain(Action::Load, Space::Global, ty, 1);
        for offset in (0..width).step_by(ty.size()) {
            let lanes = active & lanes::those(|lane| sizes[lane] > offset);
            if lanes == 0 {
                break;
            }
            let part = Request {
                access: &piece,
                addresses: &request
                    .addresses
                    .map(|start| start.wrapping_add(offset as u64)),
                ..*request
            };
            self.serve(&part, lanes)?;
            let loaded = &self.warp.registers[request.instruction.outputs[0]];
            for lane in lanes::each(lanes) {
                values[offset / 8][lane] |= loaded[lane] << (offset % 8 * 8);
            }
        }
        Ok(values)
    }

    pub fn await_copies(
        &mut self,
        instruction: &Instruction,
        but_groups: u64,
        active: Mask,
    ) -> Result {
        let segment = self.segment(instruction, active)?;
        let shadow = &mut self.block.shadow;
        self.warp
            .in_flight
            .finish(active, but_groups, |destination, lanes| {
                shadow.land(segment, destination, lanes);
            });
        Ok(())
    }
}
