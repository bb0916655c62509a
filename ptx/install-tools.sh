#!/bin/sh
# Installs the NVIDIA compilers that the generator runs, from NVIDIA's own wheels.
# They go to $GLASS_NVIDIA_TOOLS, or else to glass-rs/nvidia in the user's cache folder.
set -eu

tools=${GLASS_NVIDIA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/glass-rs/nvidia}

# Pinned, because the checked-in PTX and register counts must come out byte for byte.
set -- nvidia-cuda-nvrtc-cu11==11.8.89 nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-nvcc-cu12==12.9.86

for wheel in "$@"; do
    if [ ! -d "$tools/$(echo "$wheel" | sed 's/-/_/g; s/==/-/').dist-info" ]; then
        # All three in one call: they share folders, which a later call would replace.
        python3 -m pip install --quiet --disable-pip-version-check --no-deps --upgrade --target "$tools" "$@"
        break
    fi
done
echo "NVRTC and ptxas are in $tools"
