#!/bin/sh
# Installs the native libraries that the benchmarks are compared with, on x86-64 Linux.
# They go to $GLASS_PEERS, or else to glass-rs/peers in the user's cache folder.
#
#   install.sh cpu   OpenBLAS and MKL, with micromamba; libxsmm, with Debian's libxsmm-dev and cc
#   install.sh cub   CUB's calls for this machine's GPUs, with nvcc and no network
#   install.sh       the first, and the second too where there is nvcc
#
# NVCC names the compiler, and GLASS_CUB_ARCH another GPU to build for, such as sm_90.
set -eu

peers=${GLASS_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/glass-rs/peers}
nvcc=${NVCC:-$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)}

need() {
    echo "install.sh: $1" >&2
    exit 1
}

install_cpu() {
    if [ ! -e "$peers/lib/libopenblas.so.0" ] || [ ! -e "$peers/lib/libmkl_rt.so" ]; then
        command -v micromamba >/dev/null || need "OpenBLAS and MKL come from conda-forge: install micromamba first"
        # `create` refuses a folder that holds CUB already, and `install` takes any that has this file.
        mkdir -p "$peers/conda-meta"
        touch "$peers/conda-meta/history"
        micromamba install --yes --quiet --prefix "$peers" --override-channels --channel conda-forge libopenblas mkl
    fi

    if [ ! -e "$peers/lib/libxsmm.so" ]; then
        command -v cc >/dev/null || need "libxsmm has to be linked: install a C compiler first"
        xsmm=$(cc -print-file-name=libxsmm.a)
        [ -f "$xsmm" ] || need "libxsmm is missing: run 'sudo apt-get install libxsmm-dev', then this script again"
        # Debian ships only archives, and the benchmarks load their peers at run time.
        cc -shared -o "$peers/lib/libxsmm.so" \
            -Wl,--whole-archive "$xsmm" "$(dirname "$xsmm")/libxsmmnoblas.a" -Wl,--no-whole-archive \
            -lpthread -lm -ldl -lrt
    fi
    echo "OpenBLAS, MKL and libxsmm are in $peers/lib"
}

install_cub() {
    command -v "$nvcc" >/dev/null || need "CUB is compiled by nvcc: install the CUDA toolkit, or set NVCC"
    mkdir -p "$peers/lib"
    # CUB tunes itself for the architecture that it is compiled for.
    "$nvcc" -O3 -std=c++17 -arch="${GLASS_CUB_ARCH:-native}" -shared -Xcompiler -fPIC \
        -o "$peers/lib/libglass_cub.so" "$(dirname "$0")/cub.cu"
    echo "CUB is in $peers/lib"
}

case $* in
cpu) install_cpu ;;
cub) install_cub ;;
'')
    install_cpu
    if command -v "$nvcc" >/dev/null; then install_cub; fi
    ;;
*) need "expected 'cpu', 'cub' or nothing, not '$*'" ;;
esac
