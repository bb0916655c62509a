#!/bin/sh
# Installs the native libraries that the benchmarks race against, on x86-64 Linux.
# They go to $GLASS_PEERS, or else to glass-rs/peers in the user's cache folder.
# Needs micromamba for OpenBLAS and MKL, and Debian's libxsmm-dev and a C compiler for libxsmm.
set -eu

peers=${GLASS_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/glass-rs/peers}

need() {
    echo "install.sh: $1" >&2
    exit 1
}

if [ ! -e "$peers/lib/libopenblas.so.0" ] || [ ! -e "$peers/lib/libmkl_rt.so" ]; then
    command -v micromamba >/dev/null || need "OpenBLAS and MKL come from conda-forge: install micromamba first"
    action=create
    [ ! -d "$peers/conda-meta" ] || action=install
    micromamba "$action" --yes --quiet --prefix "$peers" --override-channels --channel conda-forge libopenblas mkl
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
