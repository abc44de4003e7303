//! Compiles every shader under `shaders/`, and writes the module `crate::shaders` that holds them.
//!
//! `shaders/boxes/cull.hlsl` becomes `shaders::boxes::cull`. In it:
//! - each function named `cs_*`, `vs_*`, `gs_*` or `ps_*` is a `Shader`, under its name in capitals;
//! - each `static const uint NAME = 123;` is a constant, so host and shader define it once.
//!
//! The examples' own shaders, in `examples/shaders/`, become files named like `water.vs_main.spv`.

#[path = "build/compile.rs"]
mod compile;
#[path = "build/reflect.rs"]
mod reflect;

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, error, fs, process};

use compile::{Compiler, Stage};

type Result<T> = std::result::Result<T, Box<dyn error::Error>>;

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=examples/shaders");
    if let Err(error) = generate() {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn generate() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let compiler = Compiler::new(env::var_os("CARGO_FEATURE_SHADER_DEBUG").is_some())?;
    compile_examples(&compiler, &out)?;
    let mut all = Vec::new();
    let mut code = folder_module(Path::new("shaders"), &compiler, &out, &mut all)?;
    writeln!(code, "pub static ALL: &[&crate::gpu::Shader] = &[{}];", all.join(", "))?;
    // A module of its own carries the attribute: not every constant of the shaders is of use to the host.
    Ok(fs::write(out.join("shaders.rs"), format!("#[allow(unused)] mod generated {{ {code} }} pub use generated::*;"))?)
}

fn compile_examples(compiler: &Compiler, out: &Path) -> Result<()> {
    for file in fs::read_dir("examples/shaders")? {
        let path = file?.path();
        let source = fs::read_to_string(&path)?;
        for (entry, stage) in entry_points(&source) {
            let name = format!("{}.{entry}.spv", path.file_stem().unwrap_or_default().display());
            fs::write(out.join(name), compiler.compile(&path, &source, entry, stage)?)?;
        }
    }
    Ok(())
}

fn folder_module(folder: &Path, compiler: &Compiler, out: &Path, all: &mut Vec<String>) -> Result<String> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut code = String::new();
    for path in paths {
        let body = match path.extension().and_then(|extension| extension.to_str()) {
            None if path.is_dir() => folder_module(&path, compiler, out, all)?,
            Some("hlsli") => constants(&fs::read_to_string(&path)?),
            Some("hlsl") => file_module(&path, compiler, out, all)?,
            _ => continue,
        };
        writeln!(code, "pub mod {} {{\n{body}}}", path.file_stem().unwrap_or_default().display())?;
    }
    Ok(code)
}

fn file_module(path: &Path, compiler: &Compiler, out: &Path, all: &mut Vec<String>) -> Result<String> {
    let source = fs::read_to_string(path)?;
    let expanded = compiler.preprocess(path, &source)?;
    let sets = reflect::descriptor_sets(&expanded).map_err(|error| format!("{}: error: {error}", path.display()))?;
    let parts: Vec<_> = path.with_extension("").iter().skip(1).map(|part| part.display().to_string()).collect();
    let mut code = constants(&source);
    for (entry, stage) in entry_points(&expanded) {
        // The name changes with the source, so a build compiles only what was edited.
        let mut hasher = DefaultHasher::new();
        (&expanded, &source, entry).hash(&mut hasher);
        let (compiled, shipped) = ["full", "spv"].map(|end| out.join(format!("{:x}.{end}", hasher.finish()))).into();
        if !compiled.exists() {
            fs::write(&compiled, compiler.compile(path, &source, entry, stage)?)?;
        }
        let module = rspirv::dr::load_bytes(fs::read(&compiled)?)?;
        let (structs, push_bytes) =
            (reflect::struct_layouts(&module, &expanded), reflect::push_constant_bytes(&module));
        fs::write(
            &shipped,
            if compiler.keeps_source { fs::read(&compiled)? } else { reflect::without_source(module) },
        )?;

        let constant = entry.to_uppercase();
        all.push(format!("&{}::{constant}", parts.join("::")));
        writeln!(
            code,
            "pub static {constant}: crate::gpu::Shader = crate::gpu::Shader {{
                name: \"{}:{entry}\", entry: c\"{entry}\", spirv: include_bytes!({shipped:?}), sets: {sets},
                push_bytes: {push_bytes}, #[cfg(test)] structs: {structs},
            }};",
            parts.join("/"),
        )?;
    }
    Ok(code)
}

fn entry_points(source: &str) -> Vec<(&str, Stage)> {
    let before_parentheses = source.split('(').filter_map(|text| text.split_whitespace().next_back());
    let mut entries: Vec<_> = before_parentheses.filter_map(|name| Some((name, Stage::of_entry(name)?))).collect();
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by_key(|entry| entry.0);
    entries
}

fn constants(source: &str) -> String {
    let constant = |line: &str| {
        let (name, value) = line.strip_prefix("static const uint ")?.split_once(';')?.0.split_once(" = ")?;
        let is_literal = value.starts_with(|c: char| c.is_ascii_digit()) && value.chars().all(char::is_alphanumeric);
        is_literal.then(|| format!("pub const {name}: u32 = {};\n", value.trim_end_matches('u')))
    };
    source.lines().filter_map(constant).collect()
}
