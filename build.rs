//! Compiles every shader under `shaders/`, and writes the modules `crate::shaders` and `crate::bindings`.
//!
//! `shaders/boxes/cull.hlsl` becomes `shaders::boxes::cull`. In it:
//! - each function named `cs_*`, `vs_*`, `gs_*` or `ps_*` is a `Shader`, under its name in capitals;
//! - each `static const uint NAME = 123;` is a constant, so host and shader define it once;
//! - `Variant` has a field for each specialization constant that the file declares.
//!
//! The descriptor set that the file declares becomes `bindings::boxes::CullBindings`, with a field for each binding.
//!
//! The examples' own shaders, in `examples/shaders/`, become files named like `water.vs_main.spv`.

#[path = "build/compile.rs"]
mod compile;
#[path = "build/declarations.rs"]
mod declarations;
#[path = "build/needs.rs"]
mod needs;
#[path = "build/reflect.rs"]
mod reflect;
#[path = "build/rewrite.rs"]
mod rewrite;

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, error, fs, process};

use compile::{Compiler, Stage};
use rspirv::binary::Assemble;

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
    let mut code = folder_modules(Path::new("shaders"), &compiler, &out, &mut all)?;
    writeln!(code.shaders, "pub static ALL: &[&crate::shaders::Shader] = &[{}];", all.join(", "))?;
    for (file, code) in [("shaders.rs", code.shaders), ("bindings.rs", code.bindings)] {
        // A module of its own carries the attribute: not everything in the shaders is of use to the host.
        let module = format!("#[allow(unused, clippy::all)] mod generated {{ {code} }} pub(crate) use generated::*;");
        fs::write(out.join(file), module)?;
    }
    Ok(())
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

/// What one folder adds to each of the two modules.
#[derive(Default)]
struct Modules {
    shaders: String,
    bindings: String,
}

fn folder_modules(folder: &Path, compiler: &Compiler, out: &Path, all: &mut Vec<String>) -> Result<Modules> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut code = Modules::default();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        if path.is_dir() {
            let inner = folder_modules(&path, compiler, out, all)?;
            writeln!(code.shaders, "pub mod {name} {{\n{}}}", inner.shaders)?;
            writeln!(code.bindings, "pub mod {name} {{\n{}}}", inner.bindings)?;
        } else if path.extension().is_some_and(|extension| extension == "hlsl" || extension == "hlsli") {
            let file = file_items(&path, &name, compiler, out, all);
            let file = file.map_err(|error| format!("{}: error: {error}", path.display()))?;
            writeln!(code.shaders, "pub mod {name} {{\n{}}}", file.shaders)?;
            code.bindings += &file.bindings;
        }
    }
    Ok(code)
}

fn file_items(path: &Path, name: &str, compiler: &Compiler, out: &Path, all: &mut Vec<String>) -> Result<Modules> {
    let source = fs::read_to_string(path)?;
    let camel_case: String = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let bindings = declarations::bindings_struct(&format!("{camel_case}Bindings"), &source)?;
    let mut shaders = constants(&source) + &declarations::variant_struct(&source)?;
    if path.extension().is_some_and(|extension| extension == "hlsl") {
        shaders += &compile_file(path, &source, compiler, out, all)?;
    }
    Ok(Modules { shaders, bindings })
}

/// A `Shader` for each entry point. Their paths are added to `all`.
fn compile_file(path: &Path, source: &str, compiler: &Compiler, out: &Path, all: &mut Vec<String>) -> Result<String> {
    let expanded = compiler.preprocess(path, source)?;
    let sets = declarations::descriptor_sets(&expanded)?;
    let parts: Vec<_> = path.with_extension("").iter().skip(1).map(|part| part.display().to_string()).collect();
    let entries = entry_points(&expanded);
    // Several vertex shaders in one file draw the same thing in several passes, whose depths must agree.
    let is_drawn_again = entries.iter().filter(|entry| entry.0.starts_with("vs_")).count() > 1;
    let mut code = String::new();
    for (entry, stage) in entries {
        // The name changes with the source, so a build compiles only what was edited.
        let mut hasher = DefaultHasher::new();
        (&expanded, source, entry, compiler.keeps_source, include_str!("build/compile.rs")).hash(&mut hasher);
        let shipped = out.join(format!("{:x}.spv", hasher.finish()));
        let kept = env::var_os("GIGACUBE_SHADER_DIR").map_or(out.into(), PathBuf::from);
        let compiled = kept.join(format!("{:x}.full", hasher.finish()));
        if !compiled.exists() {
            // Another build may be looking for the same file.
            let draft = compiled.with_extension(process::id().to_string());
            fs::create_dir_all(kept)?;
            fs::write(&draft, compiler.compile(path, source, entry, stage)?)?;
            fs::rename(draft, &compiled)?;
        }
        let mut module = rspirv::dr::load_bytes(fs::read(&compiled)?)?;
        let structs = reflect::struct_layouts(&module, &expanded);
        let needs = needs::of(&module);
        let push_bytes = reflect::push_constant_bytes(&module);
        if is_drawn_again {
            rewrite::make_position_invariant(&mut module);
        }
        if !compiler.keeps_source {
            rewrite::strip_source(&mut module);
        }
        fs::write(&shipped, module.assemble().into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())?;

        let constant = entry.to_uppercase();
        all.push(format!("&{}::{constant}", parts.join("::")));
        writeln!(
            code,
            "pub static {constant}: crate::shaders::Shader = crate::shaders::Shader {{
                name: \"{}:{entry}\", entry: c\"{entry}\", spirv: include_bytes!({shipped:?}), sets: {sets},
                push_bytes: {push_bytes}, needs: {needs}, #[cfg(test)] structs: {structs},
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
