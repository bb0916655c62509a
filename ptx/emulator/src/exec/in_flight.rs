//! The asynchronous copies that a warp's threads have started and not yet waited for.

use crate::lanes::{self, Lanes, Mask, WARP_SIZE};

pub(super) struct Destination {
    pub addresses: [u32; WARP_SIZE],
    pub width: usize,
}

/// A copy by some lanes or, with no destination, the end of their group.
struct Entry {
    lanes: Mask,
    destination: Option<Destination>,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct InFlight(Vec<Entry>);

impl InFlight {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn start(&mut self, addresses: &Lanes, width: usize, lanes: Mask) {
        let addresses = addresses.map(|address| address as u32);
        let destination = Some(Destination { addresses, width });
        self.0.push(Entry { lanes, destination });
    }

    pub fn commit(&mut self, lanes: Mask) {
        // An empty group matters only because it counts towards `wait_group`'s number of newer
        // groups.
        if !self.0.is_empty() {
            let destination = None;
            self.0.push(Entry { lanes, destination });
        }
    }

    /// Ends the copies of all the `active` lanes' groups, but each lane's newest `but_groups`.
    pub fn finish(
        &mut self,
        active: Mask,
        but_groups: u64,
        mut land: impl FnMut(&Destination, Mask),
    ) {
        let (mut groups, mut due) = ([0; WARP_SIZE], 0);
        for entry in self.0.iter_mut().rev() {
            match &entry.destination {
                Some(destination) if entry.lanes & due != 0 => land(destination, entry.lanes & due),
                Some(_) => {}
                None => {
                    lanes::each(entry.lanes & active).for_each(|lane| groups[lane] += 1);
                    due = lanes::those(|lane| groups[lane] > but_groups);
                }
            }
            entry.lanes &= !due;
        }
        self.0.retain(|entry| entry.lanes != 0);
    }
}
