//! The batched reductions on a GPU of one SM.

use glass_emulator::{DeviceOptions, Profile};
use glass_l1::{Device, Result};
use glass_testkit::{Values, emulator};

use crate::operands::PACKED;
use crate::portable::batched::{compare, random};
use crate::strided::{BY_COLUMNS, BY_ROWS};

/// With one SM, these are enough for fewer threads to a column, and for longer columns to count as short.
#[test]
fn columns_that_fill_an_emulated_gpu_have_the_bits_of_one_at_a_time() -> Result<()> {
    let options = DeviceOptions::new(Profile::H100).multiprocessors(1);
    let gpu = [Device::cuda(emulator().add_device(options))?.stream()?];
    for shape in [(7, 7100), (33, 4001), (500, 270)] {
        for how in [BY_COLUMNS, BY_ROWS] {
            compare::<f32>(&gpu, &random(shape, [how; 2], (Values::Special, 7)), PACKED);
        }
    }
    Ok(())
}
