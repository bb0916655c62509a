//! Batches that the CPU shares between threads.

use glass_testkit::in_pool;

use crate::portable::batched::sweeps::{PACKED, ROWS, Sharing, base, sweep};

#[test]
fn batches_long_enough_for_threads_match_the_oracle() {
    let shapes = [
        ([4, 4, 4], 6_301),
        ([7, 7, 7], 1_201),
        ([3, 5, 7], 4_001),
        ([13, 7, 14], 351),
        ([35, 13, 5], 201),
    ];
    in_pool(3, || {
        for (sizes, count) in shapes {
            let recipe = base(sizes);
            sweep(recipe, Sharing::A, count);
            sweep(recipe, Sharing::Listed, count);
            sweep(
                recipe.placed([ROWS, PACKED, PACKED]),
                Sharing::Listed,
                count,
            );
            sweep(recipe, Sharing::Groups(7), count / 7);
            sweep(recipe, Sharing::Groups(count / 2), 2);
        }
        sweep(base([130, 3, 130]), Sharing::Nothing, 13);
    });
}
