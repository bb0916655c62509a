//! Gives the shared library the driver's soname, so that once it is loaded it answers
//! `dlopen("libcuda.so")`. Its file keeps another name and so never shadows a real driver.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so");
    }
}
