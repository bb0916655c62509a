//! Matrix products, large and batched, with the same bits on CPUs and NVIDIA GPUs.
