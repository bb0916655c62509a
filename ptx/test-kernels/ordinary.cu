// generator: nvrtc12 no-rules
// Kernels as a CUDA programmer would write them, unlike the library's, to exercise the emulator.

constexpr unsigned FULL = 0xffffffff;

// Each block's inclusive prefix sums: shuffles within warps, shared memory between them.
extern "C" __global__ void scan(const int* in, int* out, int n) {
    __shared__ int totals[32];
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int value = i < n ? in[i] : 0;
    for (int distance = 1; distance < 32; distance *= 2) {
        int below = __shfl_up_sync(FULL, value, distance);
        if (lane >= distance) value += below;
    }
    if (lane == 31) totals[warp] = value;
    __syncthreads();
    for (int earlier = 0; earlier < warp; earlier++) value += totals[earlier];
    if (i < n) out[i] = value;
}

// Row-major, through a padded tile, on 32x8 blocks.
extern "C" __global__ void transpose(const float* in, float* out, int rows, int cols) {
    __shared__ float tile[32][33];
    int row = blockIdx.y * 32, col = blockIdx.x * 32;
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        if (row + y < rows && col + threadIdx.x < cols)
            tile[y][threadIdx.x] = in[(row + y) * cols + col + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        if (col + y < cols && row + threadIdx.x < rows)
            out[(col + y) * rows + row + threadIdx.x] = tile[threadIdx.x][y];
}

extern "C" __global__ void histogram(const unsigned char* in, unsigned* bins, int n) {
    __shared__ unsigned counts[256];
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) counts[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[in[i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], counts[bin]);
}

__constant__ double WEIGHTS[5] = {0.0625, 0.25, 0.375, 0.25, 0.0625};

// Smooths with clamped edges, through a halo in dynamic shared memory.
extern "C" __global__ void stencil(const double* in, double* out, int n) {
    extern __shared__ double window[];
    int start = blockIdx.x * blockDim.x;
    for (int j = threadIdx.x; j < blockDim.x + 4; j += blockDim.x)
        window[j] = in[min(max(start + j - 2, 0), n - 1)];
    __syncthreads();
    if (start + threadIdx.x >= n) return;
    double sum = 0;
    for (int j = 0; j < 5; j++) sum = fma(WEIGHTS[j], window[threadIdx.x + j], sum);
    out[start + threadIdx.x] = sum;
}

// One row for each warp.
extern "C" __global__ void softmax(const float* in, float* out, int cols) {
    in += blockIdx.x * cols;
    out += blockIdx.x * cols;
    float top = -3e38f, total = 0;
    for (int j = threadIdx.x; j < cols; j += 32) top = fmaxf(top, in[j]);
    for (int distance = 16; distance; distance /= 2)
        top = fmaxf(top, __shfl_xor_sync(FULL, top, distance));
    for (int j = threadIdx.x; j < cols; j += 32) total += out[j] = expf(in[j] - top);
    for (int distance = 16; distance; distance /= 2)
        total += __shfl_xor_sync(FULL, total, distance);
    for (int j = threadIdx.x; j < cols; j += 32) out[j] /= total;
}

__device__ __noinline__ void insert(int* sorted, int count, int value) {
    for (; count > 0 && sorted[count - 1] > value; count--) sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

// Each thread sorts nine values in local memory, by calls that diverge, and keeps the middle one.
extern "C" __global__ void median(const int* in, int* out) {
    int sorted[9];
    for (int j = 0; j < 9; j++) insert(sorted, j, in[9 * threadIdx.x + j]);
    out[threadIdx.x] = sorted[4];
}

// The math library's slow paths bring calls, tables and multi-word arithmetic.
extern "C" __global__ void special_functions(const double* in, double* out) {
    double x = in[threadIdx.x];
    out += 4 * threadIdx.x;
    out[0] = sin(x);
    out[1] = log(x);
    out[2] = pow(x, 0.3);
    out[3] = cosf(float(x));
}

__device__ unsigned finished_blocks;

// The last block to finish adds up every block's sum.
extern "C" __global__ void total(const int* in, int* partials, int* out) {
    __shared__ int sum;
    __shared__ bool is_last;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    atomicAdd(&sum, in[blockIdx.x * blockDim.x + threadIdx.x]);
    __syncthreads();
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = sum;
        __threadfence();
        is_last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (is_last)
        for (int block = threadIdx.x; block < gridDim.x; block += blockDim.x)
            atomicAdd(out, partials[block]);
}

// Every thread takes a spin lock, which lanes of one warp may contend for on Volta and later.
extern "C" __global__ void locked_count(int* lock, int* count) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *count += 1;
    __threadfence();
    atomicExch(lock, 0);
}
