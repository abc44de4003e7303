//! Every shader, translated to Metal's language by `spirv-cross`, as MoltenVK does.
//!
//! Apple's compiler runs only on its own systems, so these are the faults of a translation that can be seen without it.

use std::process::Command;

use serde_json::Value;

use crate::shaders::{self, BindingKind, Shader};

/// Metal's keywords, and the names in `metal::` that a buffer might be given. A buffer's name becomes that of a struct,
/// beside `using namespace metal`.
const RESERVED: &str = "abs access address all any array atomic bias border_color clamp compare_func component \
    constant coord cross depth2d device distance dot filter floor fract fragment gradient2d half interpolant \
    kernel length level log matrix max mesh min mip_filter mix normalize object_data patch_control_point \
    primitive quad_vote ray_data raytracing reflect refract rotate round sampler saturate select sign simd_vote step \
    texture texture2d thread threadgroup topology transpose uniform vec vertex visible_function_table";
/// The formats of ours that one shader may both read and write. Every Mac has the first two. The others are of Metal's
/// second tier of read-write textures.
const READ_WRITE_FORMATS: [&str; 4] = ["r32ui", "r32f", "rgba32f", "rgba32ui"];
/// The size of a stage's table of buffers.
const MAX_BUFFERS: usize = 31;

fn spirv_cross(shader: &Shader, options: &[&str]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, shader.spirv).unwrap();
    let output = Command::new("spirv-cross").arg(file.path()).args(options).output();
    let output = output.expect("spirv-cross is installed, as by tools/setup test");
    assert!(output.status.success(), "{}: {}", shader.name, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn faults(shader: &Shader) -> Vec<String> {
    let metal = spirv_cross(shader, &["--msl", "--msl-version", "20300"]);
    let reflection: Value = serde_json::from_str(&spirv_cross(shader, &["--reflect"])).unwrap();
    let mut faults = Vec::new();
    for name in metal.lines().filter_map(|line| line.strip_prefix("struct ")) {
        if RESERVED.split_whitespace().any(|word| word == name) {
            faults.push(format!("the name {name} is reserved"));
        }
    }
    for image in reflection["images"].as_array().into_iter().flatten() {
        let [name, format] = ["name", "format"].map(|key| image[key].as_str().unwrap());
        if metal.contains(&format!("access::read_write> {name} ")) && !READ_WRITE_FORMATS.contains(&format) {
            faults.push(format!("{name} is both read and written, which {format} cannot be"));
        }
    }
    // MoltenVK gives a place to the push constants, to each buffer of the layout, and to each storage image's atomics.
    let kinds = shader.sets.iter().copied().flatten();
    let buffers = 1 + kinds.filter(|kind| !matches!(kind, BindingKind::Texture | BindingKind::Sampler)).count();
    if buffers > MAX_BUFFERS {
        faults.push(format!("it takes {buffers} buffers"));
    }
    faults.iter().map(|fault| format!("{}: {fault}", shader.name)).collect()
}

#[test]
fn every_shader_translates_with_no_reserved_name_or_unsupported_access() {
    // Metal has no geometry shaders, so none is ever given to it.
    let translated = shaders::ALL.iter().filter(|shader| !shader.entry.to_bytes().starts_with(b"gs_"));
    assert_eq!(translated.flat_map(|shader| faults(shader)).collect::<Vec<_>>(), [""; 0]);
}
