//! Small files that ask for much memory, read by a program that may have little.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::process::Command;

use super::{arrays, vox};
use crate::gltf::model::Model;
use crate::support::program::{Folder, assert_fails};

const LIMIT_MIB: usize = 250;

/// `gigacube info` under `ulimit -v`.
fn limited_info(folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!("ulimit -v {} && exec \"$0\" info {arguments}", LIMIT_MIB << 10);
    command.args(["-c", &script, env!("CARGO_BIN_EXE_gigacube")]).current_dir(folder.path(""));
    // Each thread reserves address space, which would make the result depend on the machine.
    command.env("RAYON_NUM_THREADS", "2").env("MALLOC_ARENA_MAX", "1");
    command
}

/// A file of `length` bytes that starts with `header`, and takes no room on disk for its zeros.
fn hollow(folder: &Folder, name: &str, header: &[u8], length: usize) -> File {
    let mut file = File::create(folder.path(name)).unwrap();
    file.write_all(header).unwrap();
    file.set_len((header.len() + length) as u64).unwrap();
    file
}

#[test]
fn a_sparse_grid_may_be_larger_than_memory() {
    let folder = Folder::new();
    let mut file =
        hollow(&folder, "grid.npy", &arrays::header("'|u1'", false, &[LIMIT_MIB, 1024, 1024]), LIMIT_MIB << 20);
    file.seek(SeekFrom::End(-1)).unwrap();
    file.write_all(&[7]).unwrap();
    let output = limited_info(&folder, "grid.npy --json").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let info: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(info["bounds"]["min"], serde_json::json!([249.0, 1023.0, 1023.0]));
}

#[test]
fn lone_voxels_take_little_more_than_their_tree() {
    const COUNT: usize = 700_000;
    let mut random = fastrand::Rng::with_seed(1);
    let mut file = arrays::header("'<f4'", false, &[COUNT, 3]);
    file.extend((0..3 * COUNT).flat_map(|_| (random.f32() * 60_000.0).to_le_bytes()));
    let folder = Folder::new().with("lone.npy", file);
    let output = limited_info(&folder, "lone.npy --voxel-size 1").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn what_cannot_fit_is_refused_with_the_bytes_that_it_needs() {
    let folder = Folder::new().with("model.glb", Model::triangle().glb()).with("far.vox", vox::scattered(18));
    hollow(&folder, "list.npy", &arrays::header("'<f8'", false, &[20_000_000, 3]), 480_000_000);
    let header = b"ply\nformat binary_big_endian 1.0\nelement vertex 60000000\nproperty double x\nend_header\n";
    hollow(&folder, "scan.ply", header, 480_000_000);
    let cases = [
        ("model.glb --copies 50000000", "needs 5200000000 bytes of main memory"),
        ("list.npy", "needs 480000000 bytes of main memory"),
        ("scan.ply", "needs 480000000 bytes of main memory"),
        ("far.vox", "bytes of main memory"),
        ("far.vox --as boxes", "bytes of main memory"),
    ];
    for (arguments, words) in cases {
        assert_fails(&mut limited_info(&folder, arguments), 1, words);
    }
}

#[test]
fn a_full_grid_is_refused_from_its_start_with_the_bytes_that_all_of_it_needs() {
    let folder = Folder::new();
    hollow(&folder, "full.npy", &arrays::header("'<f8'", false, &[65_536, 256, 256]), 8 << 32);
    let output = limited_info(&folder, "full.npy --empty 1").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    let needed = message.split_once("needs ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<u64>().ok());
    assert!(needed.is_some_and(|needed| (16 << 32..17 << 32).contains(&needed)), "{message}");
    assert!(message.contains("if the rest is as full as its start"), "{message}");
}
