//! Reductions and vector updates with the same bits on CPUs and NVIDIA GPUs.
