//! The 32 lanes of a warp, and operations that treat each lane alike.

pub(crate) const WARP_SIZE: usize = 32;

/// One register of a warp. Bits above an instruction's type are unspecified: readers ignore them.
pub(crate) type Lanes = [u64; WARP_SIZE];

/// A set of lanes, one bit each.
pub(crate) type Mask = u32;

/// An index into a warp's registers.
pub(crate) type Register = usize;

/// The lanes of `mask`, in rising order.
#[inline(always)]
pub(crate) fn each(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first(mask))?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// The lowest lane of a mask that is not empty.
#[inline(always)]
pub(crate) fn first(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % WARP_SIZE
}

#[inline(always)]
pub(crate) fn those(test: impl Fn(usize) -> bool) -> Mask {
    (0..WARP_SIZE).fold(0, |mask, lane| mask | Mask::from(test(lane)) << lane)
}

/// The lanes in which a predicate holds.
pub(crate) fn true_in(predicate: &Lanes) -> Mask {
    those(|lane| predicate[lane] & 1 != 0)
}

#[inline(always)]
pub(crate) fn assign(register: &mut Lanes, values: &Lanes, mask: Mask) {
    if mask == Mask::MAX {
        *register = *values;
    } else {
        each(mask).for_each(|lane| register[lane] = values[lane]);
    }
}

type Apply = dyn Fn(&mut [Lanes], Register, &[Register], Mask) + Send + Sync;

/// A function of up to four registers, applied in each active lane.
pub(crate) struct Lanewise(Box<Apply>);

impl Lanewise {
    /// For common instructions: `f` is compiled into a SIMD loop, and sees inactive lanes too.
    pub fn vector<const N: usize>(f: impl Fn([u64; N]) -> u64 + Send + Sync + 'static) -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            // SAFETY: the CPU has both features.
            return unsafe { Self::with_avx2(f) };
        }
        if cfg!(target_arch = "x86_64") {
            // Too few CPUs come here to be worth compiling every loop twice.
            return Self::scalar(f);
        }
        Self(Box::new(move |registers, output, inputs, mask| {
            apply_to_all(&f, registers, output, inputs, mask);
        }))
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn with_avx2<const N: usize>(f: impl Fn([u64; N]) -> u64 + Send + Sync + 'static) -> Self {
        Self(Box::new(move |registers, output, inputs, mask| {
            apply_to_all(&f, registers, output, inputs, mask);
        }))
    }

    /// For rare instructions, which share one loop.
    pub fn scalar<const N: usize>(f: impl Fn([u64; N]) -> u64 + Send + Sync + 'static) -> Self {
        Self::boxed(Box::new(f))
    }

    fn boxed<const N: usize>(f: Box<dyn Fn([u64; N]) -> u64 + Send + Sync>) -> Self {
        Self(Box::new(move |registers, output, inputs, mask| {
            for lane in each(mask) {
                registers[output][lane] = f(std::array::from_fn(|i| registers[inputs[i]][lane]));
            }
        }))
    }

    pub fn copy() -> Self {
        Self::vector(|[a]| a)
    }

    #[inline(always)]
    pub fn apply(
        &self,
        registers: &mut [Lanes],
        output: Register,
        inputs: &[Register],
        mask: Mask,
    ) {
        (self.0)(registers, output, inputs, mask);
    }
}

#[inline(always)]
fn apply_to_all<const N: usize>(
    f: &impl Fn([u64; N]) -> u64,
    registers: &mut [Lanes],
    output: Register,
    inputs: &[Register],
    mask: Mask,
) {
    let mut values = [0; WARP_SIZE];
    let mut sources = [&registers[output]; N];
    for (source, &input) in sources.iter_mut().zip(&inputs[..N]) {
        *source = &registers[input];
    }
    for (lane, value) in values.iter_mut().enumerate() {
        let mut operands = [0; N];
        for (operand, source) in operands.iter_mut().zip(sources) {
            *operand = source[lane];
        }
        *value = f(operands);
    }
    assign(&mut registers[output], &values, mask);
}
