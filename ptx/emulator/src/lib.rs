//! A CUDA driver that runs PTX on the CPU and checks it, for tests.
