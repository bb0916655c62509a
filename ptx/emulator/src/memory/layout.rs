//! Places the variables of shared, local or parameter space.
//!
//! Their bytes are packed as on a GPU, but each variable has a slot of addresses to itself, so
//! that running off the end of one never lands in the next.

use crate::syntax::Variable;

const SLOT_BITS: u32 = 20;
const FIRST_STATIC_SLOT: usize = 2;
const SLOTS: usize = 1 << (32 - SLOT_BITS);

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub address: u64,
    /// Where its bytes are stored.
    pub offset: usize,
    pub size: usize,
}

#[derive(Default)]
pub(crate) struct Layout {
    variables: Vec<(String, Extent)>,
    size: usize,
}

impl Layout {
    /// Where every `extern __shared__` array starts.
    pub const DYNAMIC_ADDRESS: u64 = 1 << SLOT_BITS;

    /// Adds a variable and returns its address. `limit` bounds the whole space, within one slot.
    pub fn place(&mut self, variable: &Variable, limit: usize) -> Result<u64, String> {
        let slot = FIRST_STATIC_SLOT + self.variables.len();
        let (offset, size) = (self.size.next_multiple_of(variable.align), variable.size);
        if offset + size > limit || slot == SLOTS {
            let name = variable.name;
            return Err(format!(
                "`{name}` does not fit in its space's {limit} bytes"
            ));
        }
        self.size = offset + size;
        let address = ((slot << SLOT_BITS) + offset) as u64;
        let extent = Extent {
            address,
            offset,
            size,
        };
        self.variables.push((variable.name.to_owned(), extent));
        Ok(address)
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn extents(&self) -> impl Iterator<Item = Extent> {
        self.variables.iter().map(|(_, extent)| *extent)
    }

    /// Dynamic memory follows the variables, from the first bank.
    pub fn dynamic(&self, size: usize) -> Extent {
        Extent {
            address: Self::DYNAMIC_ADDRESS,
            offset: self.size.next_multiple_of(128),
            size,
        }
    }

    /// The variable that `address` is in or nearest to.
    pub fn near(&self, address: u64, dynamic_size: usize) -> Option<(&str, Extent)> {
        match (address + (1 << (SLOT_BITS - 2))) as usize >> SLOT_BITS {
            0 => None,
            1 => Some(("dynamic shared memory", self.dynamic(dynamic_size))),
            slot => {
                let (name, extent) = self.variables.get(slot - FIRST_STATIC_SLOT)?;
                Some((name, *extent))
            }
        }
    }
}
