//! Bad arguments get an error that names the cause, and outputs stay as they were. Operands that
//! disagree in shape or device are tested for every operation at once, in `tests/whole`.

use glass_l1::{self as l1, Result};
use glass_testkit::{assert_error, streams};

#[test]
fn limits_with_nothing_between_them_are_refused() -> Result<()> {
    for s in &streams() {
        let mut x = s.upload(&[7.0f32])?;
        for (low, high) in [(2.0, 1.0), (f32::NAN, 1.0), (0.0, f32::NAN)] {
            let message = format!("clamp: no number lies between low {low} and high {high}");
            assert_error!(l1::clamp(s, low, high, &mut x), Shape, &message);
        }
        assert_eq!(s.download(&x)?, [7.0]);
    }
    Ok(())
}
