//! A program that has cudarc with the features of cubecl-cuda, which is burn's CUDA back end.

// cubecl-cuda's build script finds the toolkit's version, or else takes the latest, and its code then
// names what that version has. So nothing else may pin cudarc to an older one.
const _: () = assert!(
    cudarc::driver::sys::CUDA_VERSION >= 12_080,
    "cudarc is pinned"
);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stream = glass_l1::Device::cuda(0)?.stream()?;
    assert_eq!(
        glass_l1::sum(&stream, &stream.upload(&[1.0f32, 2.0])?)?,
        3.0
    );
    println!("{}", stream.device());
    Ok(())
}
