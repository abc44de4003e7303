//! `gigacube validate`: checks this driver against the reference.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use gigacube::lab::validate::{Check, Report, Validation};
use serde_json::json;

use crate::options::DeviceOptions;
use crate::output::{self, Outputs};

#[derive(Args, Debug)]
pub struct Validate {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Build the pipelines and submit the frames, but judge no pixel. For drivers that execute nothing
    #[arg(long)]
    compile_only: bool,
    /// Where to save a picture of each failure
    #[arg(long, value_name = "FOLDER", default_value = "gigacube-differences")]
    differences: PathBuf,
    #[command(flatten)]
    device: DeviceOptions,
}

impl Validate {
    pub fn run(self) -> Result<()> {
        let validation = Validation { gpu: self.device.gpu_options(), compile_only: self.compile_only };
        let report = validation.run(output::progress("validating")?)?;
        if self.json {
            output::print_json(&json!({
                "device": report.adapter.name,
                "driver": report.adapter.driver,
                "compile_only": self.compile_only,
                "passed": report.passed(),
                "checks": report.checks,
            }))?;
        } else {
            output::print(self.text(&report))?;
        }
        self.save_differences(&report)?;
        if !report.passed() {
            bail!("some checks failed");
        }
        Ok(())
    }

    fn text(&self, report: &Report) -> String {
        let adapter = &report.adapter;
        let [major, minor, patch] = adapter.vulkan_version;
        let rows = |check: &Check| {
            let mut first = [format!("{:?}", check.status).to_lowercase(), check.name.clone()];
            let row = |line: &str| std::mem::take(&mut first).into_iter().chain([line.into()]).collect();
            check.detail.lines().map(row).collect::<Vec<_>>()
        };
        let conclusion = match (report.passed(), self.compile_only) {
            (false, _) => "FAILED",
            (true, true) => "Compiled and submitted only: no pixel was judged.",
            (true, false) => "Every picture is correct.",
        };
        [
            format!("gigacube {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION")),
            format!("{}, {}, Vulkan {major}.{minor}.{patch}", adapter.name, adapter.driver),
            format!("{:?}\n{:?}\n", adapter.features, adapter.limits),
            output::table(&report.checks.iter().flat_map(rows).collect::<Vec<_>>(), 0..0),
            format!("\n{conclusion}"),
        ]
        .join("\n")
    }

    fn save_differences(&self, report: &Report) -> Result<()> {
        let differences: Vec<_> = report.checks.iter().flat_map(|check| &check.differences).collect();
        if differences.is_empty() {
            return Ok(());
        }
        let folder = &self.differences;
        fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {folder:?}"))?;
        let mut outputs = Outputs::default();
        for (name, picture) in differences {
            let path = folder.join(name.replace(',', "").replace(' ', "_") + ".png");
            outputs.add(&path, |file| Ok(picture.write_png(file)?))?;
        }
        outputs.commit()?;
        eprintln!("{folder:?} holds each failure: the reference, the picture, and its faults in red");
        Ok(())
    }
}
