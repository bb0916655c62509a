//! Written by the fit of `glass-bench tune --fit`, from times on an NVIDIA H100.

use super::{Direct, Small, Speeds, Tile, Tiled};

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "the values are measured")]
pub static FITTED: Speeds = Speeds {
    direct: [
        Direct { start: 0.337, term: 0.0594, list: 0.603, element: 0.000199, element_term: 7.65e-5, a_element: 5.99e-5, byte: 1.34e-5 },
        Direct { start: 0.369, term: 0.0751, list: 0.366, element: 0.000159, element_term: 0.000138, a_element: 0.000206, byte: 6.65e-6 },
    ],
    direct_warps: [
        Direct { start: 0.358, term: 0.0137, list: 0.488, element: 0.0242, element_term: 0.000585, a_element: 8.31e-5, byte: 1.02e-5 },
        Direct { start: 0.45, term: 0.0229, list: 0.261, element: 0.0273, element_term: 0.00115, a_element: 6.03e-5, byte: 9.84e-6 },
    ],
    small: [
        Small { tile: 0.0123, tile_element: 0.000582, multiply: 0.000147, load: 0.00104, warp: 0.00222, copy: 2.71e-5, listed_copy: 1.33e-5, start: 1.23, list: 1.16, wait: 5.26, byte: 4.89e-5, conflict: 3.14e-5, row_conflict: 0.000382 },
        Small { tile: 0.00978, tile_element: 0.000219, multiply: 0.00025, load: 0.00164, warp: 0.00572, copy: 5.96e-5, listed_copy: 3.97e-5, start: 1.28, list: 0.611, wait: 4.43, byte: 4.72e-5, conflict: 4.38e-5, row_conflict: 0.000826 },
    ],
    tiled: [
        Tiled { byte: 4.9e-5, split: 3.36, split_panel: 0.00706, split_byte: 0.000111, scheduler: 0.416 },
        Tiled { byte: 4.57e-5, split: 2.63, split_panel: 0.0144, split_byte: 8.15e-5, scheduler: 0.263 },
    ],
    tiles: [
        ("baseline_128x128", 4, Tile { rate: 191000.0, panel: 2.41, lone_step: 0.022, lone_panel: 1.53, by_elements: 0.097, last_wave: 0.2 }),
        ("baseline_128x32", 4, Tile { rate: 131000.0, panel: 0.343, lone_step: 0.0359, lone_panel: 3.76, by_elements: 0.17, last_wave: 0.2 }),
        ("baseline_64x64", 4, Tile { rate: 142000.0, panel: 0.736, lone_step: 0.0437, lone_panel: 2.06, by_elements: 0.14, last_wave: 0.2 }),
        ("baseline_32x128", 4, Tile { rate: 127000.0, panel: 0.24, lone_step: 0.0438, lone_panel: 3.76, by_elements: 0.16, last_wave: 0.2 }),
        ("baseline_32x32", 4, Tile { rate: 121000.0, panel: 0.374, lone_step: 0.0443, lone_panel: 0.594, by_elements: 0.25, last_wave: 0.2 }),
        ("baseline_128x128", 8, Tile { rate: 79300.0, panel: 0.446, lone_step: 0.0334, lone_panel: 8.04, by_elements: 0.064, last_wave: 0.2 }),
        ("baseline_128x32", 8, Tile { rate: 76700.0, panel: 0.461, lone_step: 0.0725, lone_panel: 4.16, by_elements: 0.15, last_wave: 0.2 }),
        ("baseline_64x64", 8, Tile { rate: 78400.0, panel: 0.966, lone_step: 0.0902, lone_panel: 1.92, by_elements: 0.13, last_wave: 0.2 }),
        ("baseline_32x128", 8, Tile { rate: 62300.0, panel: 0.303, lone_step: 0.0934, lone_panel: 3.25, by_elements: 0.12, last_wave: 0.2 }),
        ("baseline_32x32", 8, Tile { rate: 52600.0, panel: 0.506, lone_step: 0.0824, lone_panel: 0.479, by_elements: 0.17, last_wave: 0.2 }),
        ("pipelined_128x128", 4, Tile { rate: 196000.0, panel: 2.41, lone_step: 0.0509, lone_panel: 2.32, by_elements: 0.0396, last_wave: 0.196 }),
        ("pipelined_128x64", 4, Tile { rate: 203000.0, panel: 1.16, lone_step: 0.0341, lone_panel: 1.95, by_elements: 0.143, last_wave: 0.192 }),
        ("pipelined_64x64", 4, Tile { rate: 187000.0, panel: 0.634, lone_step: 0.0211, lone_panel: 1.56, by_elements: 0.186, last_wave: 0.125 }),
        ("pipelined_32x16", 4, Tile { rate: 75800.0, panel: 0.218, lone_step: 0.00819, lone_panel: 1.73, by_elements: 0.069, last_wave: 0.11 }),
        ("pipelined_64x16", 4, Tile { rate: 82300.0, panel: 0.192, lone_step: 0.0101, lone_panel: 1.65, by_elements: 0.127, last_wave: 0.118 }),
        ("pipelined_32x32", 4, Tile { rate: 136000.0, panel: 0.2, lone_step: 0.0106, lone_panel: 1.65, by_elements: 0.264, last_wave: 0.0993 }),
        ("pipelined_16x64", 4, Tile { rate: 88500.0, panel: 0.213, lone_step: 0.0101, lone_panel: 1.62, by_elements: 0.189, last_wave: 0.117 }),
        ("pipelined_16x16", 4, Tile { rate: 56600.0, panel: 0.0779, lone_step: 0.00846, lone_panel: 1.57, by_elements: 0.0828, last_wave: 0.127 }),
        ("tensor_64x96", 8, Tile { rate: 213000.0, panel: 1.21, lone_step: 0.0305, lone_panel: 2.26, by_elements: 0.238, last_wave: 0.201 }),
        ("tensor_64x128", 8, Tile { rate: 222000.0, panel: 1.67, lone_step: 0.0382, lone_panel: 1.83, by_elements: 0.131, last_wave: 0.419 }),
        ("tensor_64x64", 8, Tile { rate: 205000.0, panel: 0.845, lone_step: 0.0176, lone_panel: 1.81, by_elements: 0.0999, last_wave: 0.18 }),
        ("tensor_64x16", 8, Tile { rate: 112000.0, panel: 0.217, lone_step: 0.013, lone_panel: 1.38, by_elements: 0.362, last_wave: 0.134 }),
        ("tensor_32x128", 8, Tile { rate: 193000.0, panel: 0.774, lone_step: 0.0233, lone_panel: 1.75, by_elements: 0.155, last_wave: 0.136 }),
        ("tensor_32x64", 8, Tile { rate: 178000.0, panel: 0.369, lone_step: 0.0135, lone_panel: 1.61, by_elements: 0.234, last_wave: 0.0809 }),
        ("tensor_32x32", 8, Tile { rate: 137000.0, panel: 0.313, lone_step: 0.00821, lone_panel: 1.58, by_elements: 0.287, last_wave: 0.119 }),
        ("tensor_16x64", 8, Tile { rate: 115000.0, panel: 0.188, lone_step: 0.0129, lone_panel: 1.49, by_elements: 0.445, last_wave: 0.0949 }),
        ("tensor_16x16", 8, Tile { rate: 70200.0, panel: 0.117, lone_step: 0.007, lone_panel: 1.58, by_elements: 0.517, last_wave: 0.119 }),
        ("thin_32x4", 4, Tile { rate: 46300.0, panel: 0.0639, lone_step: 0.00488, lone_panel: 1.49, by_elements: 0.184, last_wave: 0.241 }),
        ("thin_32x1", 4, Tile { rate: 16900.0, panel: 0.137, lone_step: 0.00543, lone_panel: 1.08, by_elements: 0.266, last_wave: 0.23 }),
        ("thin_4x1", 4, Tile { rate: 3850.0, panel: 0.201, lone_step: 0.00104, lone_panel: 2.15, by_elements: 0.0824, last_wave: 0.2 }),
        ("thin_32x4", 8, Tile { rate: 20700.0, panel: 0.0796, lone_step: 0.00856, lone_panel: 1.73, by_elements: 0.288, last_wave: 0.152 }),
        ("thin_32x1", 8, Tile { rate: 7520.0, panel: 0.132, lone_step: 0.00997, lone_panel: 1.29, by_elements: 0.296, last_wave: 0.195 }),
        ("thin_4x1", 8, Tile { rate: 2270.0, panel: 0.198, lone_step: 0.00456, lone_panel: 1.84, by_elements: 0.236, last_wave: 0.199 }),
    ],
};
