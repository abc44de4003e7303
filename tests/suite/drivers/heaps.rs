//! Drawing with the memory of a card, with and without resizable BAR, and of an APU.

use std::fs;

use gigacube::ash::vk::MemoryPropertyFlags as Flags;
use gigacube::ash::vk::PhysicalDeviceType as Class;
use serde_json::Value;

use super::SCENE;
use super::proxy::Run;
use crate::support::program::Folder;

/// A device's class, and the MiB of its heaps in AMD's order: the local one, main memory, and any window for the CPU.
pub fn memory(class: Class, heaps: &[u64]) -> String {
    let mapped = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    let window = if heaps.len() > 2 { 2 } else { 0 };
    let types = [
        (Flags::DEVICE_LOCAL, 0),
        (mapped, 1),
        (mapped | Flags::DEVICE_LOCAL, window),
        (mapped | Flags::HOST_CACHED, 1),
    ];
    let heaps = heaps.iter().enumerate().map(|(heap, size)| format!("heap {} {}\n", size << 20, u8::from(heap != 1)));
    let types = types.map(|(flags, heap)| format!("type {} {heap}\n", flags.as_raw()));
    heaps.chain(types).chain([format!("number deviceType {}\n", class.as_raw())]).collect()
}

/// Draws under validation, checks the ids, and says which of three heaps were used.
#[track_caller]
fn heaps_used(device: &str) -> [bool; 3] {
    let folder = Folder::new();
    folder.run(&format!("render {SCENE} --ids plain.npy -o plain.png"));
    let run =
        Run::new(&folder, &format!("render {SCENE} --ids ids.npy -o out.png --validation"), device).succeeds(device);
    assert!(fs::read(folder.path("ids.npy")).unwrap() == fs::read(folder.path("plain.npy")).unwrap());
    [0, 1, 2].map(|heap| run.logged(&format!("allocated in heap {heap}")))
}

fn mebibytes(device: &str) -> u64 {
    let listed = Run::new(&Folder::new(), "devices --json", device).succeeds(device).stdout;
    serde_json::from_str::<Value>(&listed).unwrap()[0]["memory_bytes"].as_u64().unwrap() >> 20
}

#[test]
fn card_without_resizable_bar_puts_nothing_in_its_small_heap() {
    let card = memory(Class::DISCRETE_GPU, &[7936, 16384, 256]);
    assert_eq!(heaps_used(&card), [true, true, false]);
    assert_eq!(mebibytes(&card), 7936);
}

#[test]
fn card_with_resizable_bar_draws_and_refuses_what_main_memory_would_not_hold_either() {
    let card = memory(Class::DISCRETE_GPU, &[256, 128]);
    assert_eq!(heaps_used(&card), [true, true, false]);
    let refused = Run::new(&Folder::new(), "render demo:cloud:20m -o out.png", &card);
    assert!(refused.status == Some(1) && refused.stderr.contains("bytes are free"), "{refused:?}");
}

#[test]
fn apu_is_not_held_to_its_carve_out() {
    let apu = memory(Class::INTEGRATED_GPU, &[16, 8160, 16]);
    assert_eq!(heaps_used(&apu), [false, true, false]);
    assert_eq!(mebibytes(&apu), 8192);
}
