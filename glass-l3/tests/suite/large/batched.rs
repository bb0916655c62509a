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

#[test]
fn members_side_by_side_take_their_panels_in_order() {
    for (sizes, count) in [([1, 1, 3000], 21), ([2, 2, 1025], 70), ([1, 1, 20_000], 3)] {
        sweep(base(sizes).factors([0.7, -1.3]), Sharing::Nothing, count);
    }
}

#[test]
fn long_batches_in_rows_are_transposed_a_part_at_a_time() {
    for (sizes, count) in [([3, 2, 19], 300), ([18, 5, 18], 300), ([45, 3, 47], 70)] {
        for sharing in [Sharing::Nothing, Sharing::Listed, Sharing::A] {
            sweep(base(sizes).placed([ROWS, PACKED, PACKED]), sharing, count);
        }
    }
}
