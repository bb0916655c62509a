//! What the names in a function stand for.

use rustc_hash::FxHashMap;

use crate::lanes::Register;
use crate::memory::Space;
use crate::program::Preset;
use crate::syntax::Type;

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Register(Register, Type),
    Label(usize),
    /// A variable at a fixed address in its space.
    Variable(Space, u64),
    /// A module's variable, whose address is known once the module is loaded.
    Global(Space, usize),
}

/// The names declared between one pair of braces.
#[derive(Default)]
pub(super) struct Names<'a> {
    pub meanings: FxHashMap<&'a str, Meaning>,
    /// Declarations such as `%r<20>`. Their members enter `meanings` when first used.
    pub families: FxHashMap<&'a str, (u32, Type)>,
}

impl<'a> Names<'a> {
    pub fn find(&mut self, name: &'a str, registers: &mut Vec<Type>) -> Option<Meaning> {
        if let Some(&meaning) = self.meanings.get(name) {
            return Some(meaning);
        }
        let family = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let &(count, ty) = self.families.get(family)?;
        name[family.len()..]
            .parse()
            .ok()
            .filter(|i: &u32| *i < count)?;
        let meaning = Meaning::Register(registers.len(), ty);
        registers.push(ty);
        self.meanings.insert(name, meaning);
        Some(meaning)
    }
}

pub(super) fn special_register(name: &str) -> Option<Preset> {
    if let Some((vector, axis)) = name.split_once('.') {
        let axis = ["x", "y", "z"].iter().position(|known| *known == axis)?;
        return match vector {
            "%tid" => Some(Preset::Thread(axis)),
            "%ntid" => Some(Preset::BlockSize(axis)),
            "%ctaid" => Some(Preset::Block(axis)),
            "%nctaid" => Some(Preset::GridSize(axis)),
            _ => None,
        };
    }
    Some(match name {
        "WARP_SZ" => Preset::Constant(32),
        "%laneid" => Preset::Lane,
        "%warpid" => Preset::Warp,
        "%smid" => Preset::Multiprocessor,
        "%nsmid" => Preset::Multiprocessors,
        "%dynamic_smem_size" => Preset::DynamicSharedSize,
        "%lanemask_lt" => Preset::LaneMask([true, false, false]),
        "%lanemask_le" => Preset::LaneMask([true, true, false]),
        "%lanemask_eq" => Preset::LaneMask([false, true, false]),
        "%lanemask_ge" => Preset::LaneMask([false, true, true]),
        "%lanemask_gt" => Preset::LaneMask([false, false, true]),
        _ => return None,
    })
}
