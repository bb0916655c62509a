//! Compiling generic kernels once, here, and not in each crate that calls them.

/// Defines `entries::<T>()`, which gives the `NEW` of a generic table of function pointers from a static.
macro_rules! define_entries {
    ($table:ident) => {
        #[cfg(not(test))]
        static TABLES: ($table<f32>, $table<f64>) = ($table::NEW, $table::NEW);
        // The unit tests call no kernel, and a static would have them all compiled again.
        #[cfg(test)]
        const TABLES: ($table<f32>, $table<f64>) = ($table::NEW, $table::NEW);

        #[inline(always)]
        fn entries<T: glass_core::Scalar>() -> &'static $table<T> {
            struct ByScalar;
            impl glass_core::backend::Family for ByScalar {
                type Of<T: glass_core::Scalar> = &'static $table<T>;
            }
            T::pick::<ByScalar>(&TABLES.0, &TABLES.1)
        }
    };
}
pub(super) use define_entries;
