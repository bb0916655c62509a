//! The entry points of the batched kernels.

use glass_core::backend::{Gpu, Kernel, Module};
use glass_core::{Result, Scalar};
use glass_ptx::l3;

use super::arguments::{ByIndex, Chains, Products};
use super::plan::Method;

/// The most terms that the warp kernels for indexed products and for chains hold.
pub const FEW_TERMS: usize = 8;

static PRODUCTS: Module = Module {
    name: "batched products",
    ptx: l3::BATCH_PRODUCTS,
};

static INDEXED: Module = Module {
    name: "indexed products",
    ptx: l3::BATCH_INDEXED,
};

static CHAIN: Module = Module {
    name: "chains",
    ptx: l3::BATCH_CHAIN,
};

/// The kernel of that name in `T`.
macro_rules! kernel {
    ($module:ident, $name:literal) => {
        match T::IS_F64 {
            false => Kernel::new(&$module, concat!($name, "_f32")),
            true => Kernel::new(&$module, concat!($name, "_f64")),
        }
    };
}

pub fn products<T: Scalar>(method: Method, [m, _, k]: [usize; 3]) -> Kernel<(Products, T, T)> {
    match (method, m, k) {
        (Method::Warp, 3, 3) => kernel!(PRODUCTS, "products_square3"),
        (Method::Warp, 4, 4) => kernel!(PRODUCTS, "products_square4"),
        (Method::Warp, 6, 6) => kernel!(PRODUCTS, "products_square6"),
        (Method::Warp, _, ..=8) => kernel!(PRODUCTS, "products_up_to8"),
        (Method::Warp, ..) => kernel!(PRODUCTS, "products_up_to16"),
        (Method::Direct, ..) => kernel!(PRODUCTS, "products_direct"),
        (Method::Staged, ..) => kernel!(PRODUCTS, "products_staged"),
    }
}

pub fn indexed<T: Scalar>(in_warp: bool) -> Kernel<(ByIndex, T, T)> {
    match in_warp {
        true => kernel!(INDEXED, "indexed_up_to8"),
        false => kernel!(INDEXED, "indexed_direct"),
    }
}

pub fn chain<T: Scalar>(in_warp: bool) -> Kernel<(Chains,)> {
    match in_warp {
        true => kernel!(CHAIN, "chain_up_to8"),
        false => kernel!(CHAIN, "chain_direct"),
    }
}

fn all_products<T: Scalar>() -> impl Iterator<Item = Kernel<(Products, T, T)>> {
    let in_warp = [3, 4, 6, 8, 16].map(|size| (Method::Warp, size));
    let others = [(Method::Direct, 1), (Method::Staged, 1)];
    let all = in_warp.into_iter().chain(others);
    all.map(|(method, size)| products(method, [size; 3]))
}

/// Loads every batched kernel for `T`.
pub fn preload<T: Scalar>(gpu: &Gpu) -> Result<()> {
    all_products::<T>().try_for_each(|kernel| gpu.preload(&kernel))?;
    [true, false].into_iter().try_for_each(|in_warp| {
        gpu.preload(&indexed::<T>(in_warp))?;
        gpu.preload(&chain::<T>(in_warp))
    })
}

#[cfg(test)]
mod tests {
    use glass_testkit::assert_signature;

    use super::*;

    /// Returns the names that it checked.
    fn check_signatures<T: Scalar>() -> Vec<&'static str> {
        let products = all_products::<T>().inspect(assert_signature);
        let mut names: Vec<_> = products.map(|kernel| kernel.name).collect();
        for in_warp in [true, false] {
            let (indexed, chain) = (indexed::<T>(in_warp), chain::<T>(in_warp));
            assert_signature(&indexed);
            assert_signature(&chain);
            names.extend([indexed.name, chain.name]);
        }
        names
    }

    #[test]
    fn every_kernel_of_the_ptx_has_a_descriptor_with_its_signature() {
        let mut described = [check_signatures::<f32>(), check_signatures::<f64>()].concat();
        let modules = [&PRODUCTS, &INDEXED, &CHAIN].into_iter();
        let signatures = modules.flat_map(|module| glass_emulator::signatures(module.ptx).unwrap());
        let mut declared: Vec<_> = signatures.map(|signature| signature.name).collect();
        described.sort_unstable();
        declared.sort_unstable();
        assert_eq!(described, declared);
    }
}
