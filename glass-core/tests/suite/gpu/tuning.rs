//! Loading tuning tables: as written, as editors save them, and damaged.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, process};

use glass_core::backend::Backend;
use glass_core::backend::tuning::{Choice, Problem};
use glass_core::{Device, Error, Result, Stream};
use glass_testkit::{bytes_allocated_in, check, gpu_stream, in_child_process};
use proptest::prelude::*;

const GEMM: Problem = Problem {
    operation: "gemm",
    element_bytes: 4,
    shape: [1024, 512, 256],
    count: 1,
};

const BATCH: Problem = Problem {
    operation: "shared",
    element_bytes: 8,
    shape: [3, 5, 7],
    count: 4096,
};

/// Lines 3 to 8 of a version 1 table. Every later release must load this very text.
const BODY: &str = "\
kernel 128x128
kernel direct threads_per_product products_per_block
# operation type m n k count kernel settings
gemm f32 1024 512 256 1 128x128
shared f64 3 5 7 4096 direct 15 16
end
";

/// A device that shares its table with no other test.
pub fn device() -> Device {
    drop(gpu_stream());
    Device::cuda(0).unwrap()
}

fn sample(device: &Device) -> String {
    let empty = device.empty_tuning().unwrap().to_string();
    format!("glass-tuning 1\n{}\n{BODY}", empty.lines().nth(1).unwrap())
}

struct TableFile(PathBuf);

impl TableFile {
    fn new(contents: impl AsRef<[u8]>) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!(
            "glass-tuning-{}-{}",
            process::id(),
            COUNT.fetch_add(1, Ordering::Relaxed)
        );
        let file = Self(env::temp_dir().join(name));
        fs::write(&file.0, contents).unwrap();
        file
    }
}

impl Drop for TableFile {
    fn drop(&mut self) {
        fs::remove_file(&self.0).unwrap();
    }
}

pub fn load(device: &Device, contents: impl AsRef<[u8]>) -> Result<()> {
    device.load_tuning(&TableFile::new(contents).0)
}

pub fn choices(stream: &Stream) -> [Option<Choice>; 2] {
    let Backend::Cuda(gpu) = stream.backend() else {
        panic!("not a GPU")
    };
    [GEMM, BATCH].map(|problem| {
        gpu.with_tuning(|table| {
            let (_, choice) = table.entries().iter().find(|entry| entry.0 == problem)?;
            Some(choice.clone())
        })
    })
}

pub fn sample_choices() -> [Option<Choice>; 2] {
    let settings = [("threads_per_product", 15), ("products_per_block", 16)];
    [
        Choice::new("128x128", &[]),
        Choice::new("direct", &settings),
    ]
    .map(Some)
}

#[test]
fn a_table_is_written_in_the_version_1_format() {
    let device = device();
    let mut table = device.empty_tuning().unwrap();
    for (problem, choice) in [GEMM, BATCH].into_iter().zip(sample_choices()) {
        table.insert(problem, Choice::new("replaced", &[]));
        table.insert(problem, choice.unwrap());
    }
    assert_eq!(table.to_string(), sample(&device));
}

#[test]
fn a_table_reaches_the_devices_existing_streams_and_no_others() {
    let (tuned, other) = (device().stream().unwrap(), device().stream().unwrap());
    load(tuned.device(), sample(tuned.device())).unwrap();
    assert_eq!(choices(&tuned), sample_choices());
    assert_eq!(choices(&other), [None, None]);
}

#[test]
fn editors_may_save_a_table_their_own_way() {
    let text = sample(&device());
    let marked = format!("\u{feff}{text}");
    for (form, bytes) in [
        ("a byte-order mark", marked.clone().into_bytes()),
        (
            "UTF-16LE",
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        (
            "UTF-16BE",
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ),
        ("CRLF", text.replace('\n', "\r\n").into_bytes()),
        ("CR", text.replace('\n', "\r").into_bytes()),
        (
            "blank lines",
            format!("\n{}", text.replace('\n', "\n \n")).into_bytes(),
        ),
        ("tabs", text.replace(' ', "\t ").into_bytes()),
        ("comments", text.replace('\n', " # mine\n").into_bytes()),
        (
            "a Latin-1 comment",
            [b"# caf\xe9\n", text.as_bytes()].concat(),
        ),
        ("no last line break", text.trim_end().into()),
    ] {
        let stream = device().stream().unwrap();
        load(stream.device(), bytes).unwrap_or_else(|error| panic!("{form}: {error}"));
        assert_eq!(choices(&stream), sample_choices(), "{form}");
    }
}

#[test]
fn a_wrong_table_is_an_error_that_names_its_line_and_keeps_the_old_one() {
    let stream = device().stream().unwrap();
    let text = sample(stream.device());
    load(stream.device(), &text).unwrap();
    for (from, to, expected) in [
        (
            "tuning 1",
            "tuning 2",
            "line 1: the table has format version 2, and this release reads only 1",
        ),
        ("tuning 1", "tuning 0", "line 1: the version is \"0\""),
        ("glass-tuning 1\n", "", "line 1: expected `glass-tuning 1`"),
        (
            "device ",
            "device Another ",
            "line 2: the table is for `Another ",
        ),
        (" SMs", "0 SMs", "line 2: the table is for"),
        ("device ", "", "line 2: expected `device`"),
        (
            "kernel direct",
            "kernel 128x128",
            "line 4: kernel `128x128` is declared twice",
        ),
        (
            "per_block",
            "per\0block",
            "line 4: \"products_per\\0block\" is not a name",
        ),
        (
            "gemm f32",
            "gemv f32",
            "line 6: the operation is \"gemv\", not one of gemm, strided, shared, list",
        ),
        ("f32", "f16", "line 6: the type is \"f16\""),
        ("1024 512", "1,024 512", "line 6: m is \"1,024\""),
        ("512 256", "0 256", "line 6: n is \"0\""),
        (
            "256 1 128x128",
            "256",
            "line 6: expected `operation type m n k count",
        ),
        (
            "1 128x128",
            "1 128x12",
            "line 6: no `kernel` line above declares \"128x12\"",
        ),
        (
            "15 16",
            "15",
            "line 7: kernel `direct` takes 2 settings, not 1",
        ),
        ("15 16", "15 -16", "line 7: products_per_block is \"-16\""),
        (
            "15 16",
            "4294967296 16",
            "line 7: threads_per_product is \"4294967296\"",
        ),
        (
            "end",
            "gemm f32 1024 512 256 1 128x128",
            "line 8: `gemm f32 1024 512 256 1` has a line already",
        ),
        ("end\n", "", "line 7: the table is cut short"),
        (
            "end\n",
            "end\n\nend\n",
            "line 10: there is text after `end`",
        ),
        (&text, "", "line 1: the table is empty"),
    ] {
        for line_break in ["\n", "\r\n"] {
            let damaged = text.replacen(from, to, 1).replace('\n', line_break);
            let error = load(stream.device(), damaged).expect_err(expected);
            assert!(
                matches!(error, Error::Config(_)) && error.to_string().contains(expected),
                "{error}"
            );
        }
        assert_eq!(choices(&stream), sample_choices());
    }
}

#[test]
fn a_table_cut_short_anywhere_is_refused() {
    let device = device();
    let text = sample(&device);
    for len in 0..text.trim_end().len() {
        assert!(load(&device, &text[..len]).is_err(), "{len} bytes");
    }
}

#[test]
fn any_damage_loads_or_names_a_line() {
    let device = device();
    let text = sample(&device).into_bytes();
    check(
        300,
        prop::collection::vec((0..text.len(), any::<u8>()), 1..4),
        |changes| {
            let mut damaged = text.clone();
            changes
                .into_iter()
                .for_each(|(at, byte)| damaged[at] = byte);
            if let Err(error) = load(&device, damaged) {
                assert!(error.to_string().contains(", line "), "{error}");
            }
        },
    );
}

/// Shapes that once took gigabytes, or seconds.
#[test]
fn a_large_table_costs_memory_in_proportion_to_its_size() {
    let device = device();
    let with_body = |body: String| sample(&device).replace("end\n", &(body + "end\n"));
    let entries = (1..20_000).map(|m| format!("gemm f32 {m} 1 1 1 long 1\n"));
    let long_name = format!(
        "kernel long {}\n{}",
        "s".repeat(400_000),
        String::from_iter(entries)
    );
    let many_kernels = (0..70_000).map(|i| format!("kernel k{i}\n")).collect();
    let many_names = format!("kernel wide{}\n", " a".repeat(500_000));
    for text in [long_name, many_kernels, many_names].map(with_body) {
        let file = TableFile::new(&text);
        let bytes = bytes_allocated_in(|| device.load_tuning(&file.0).unwrap());
        // The reader's own check for room is 64 times the size, and is all that it may then use.
        assert!(
            bytes < 2 * 64 * text.len(),
            "{bytes} bytes for {}",
            text.len()
        );
    }
}

#[test]
fn an_error_quotes_only_the_start_of_a_long_word() {
    let device = device();
    let text = sample(&device) + "after\n";
    let words: Vec<_> = text.split_inclusive([' ', '\n']).collect();
    for (place, long) in
        (0..words.len()).flat_map(|place| ["x", "é", "9"].map(|long| (place, long)))
    {
        let damaged = words[..place].concat() + &long.repeat(9_000) + &words[place..].concat();
        let message = load(&device, damaged).unwrap_err().to_string();
        assert!(message.len() < 500, "{message}");
    }
}

#[test]
fn what_is_not_a_table_for_this_device_is_refused() {
    let device = device();
    let message = |result: Result<()>| result.unwrap_err().to_string();
    assert!(
        message(device.load_tuning("no/such/table"))
            .starts_with("load_tuning: cannot read no/such/table: ")
    );
    assert!(message(device.load_tuning(env::temp_dir())).contains("cannot read"));
    assert!(message(load(&device, vec![b'\n'; 2 << 20])).ends_with("so it is not a tuning table"));
    assert!(
        message(load(&Device::cpu(), sample(&device))).ends_with("but the device is `the CPU`")
    );
}

#[test]
fn the_environment_names_a_table_for_every_gpu_that_is_opened() {
    // Parent and child must agree on the path, and only the child uses it.
    let path = &*env::var("GLASS_TUNING").unwrap_or_else(|_| {
        // The suite may be running in several processes at once.
        let folder = glass_testkit::empty_folder(&format!("tuning-{}", std::process::id()));
        let path = folder.join("table.txt");
        fs::write(&path, sample(&device())).unwrap();
        path.to_str().unwrap().to_owned()
    });
    in_child_process(&[("GLASS_TUNING", path)], || {
        assert_eq!(choices(&gpu_stream()), sample_choices());
        assert_eq!(
            choices(&Device::best().unwrap().stream().unwrap()),
            sample_choices()
        );

        fs::write(path, "glass-tuning 7\n").unwrap();
        for error in [Device::best().unwrap_err(), Device::cuda(0).unwrap_err()] {
            assert!(
                error
                    .to_string()
                    .starts_with(&format!("GLASS_TUNING: {path}, line 1: ")),
                "{error}"
            );
        }
        Device::cpu().stream().unwrap();
    });
}
