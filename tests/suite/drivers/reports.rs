//! What real devices report, as settings of the proxy driver.
//!
//! `devices/reports.json.gz`, beside the sample files, maps each device's name to the `capabilities.device` of its
//! Vulkan profile.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::process::Command;

use gigacube::ash::vk;
use serde_json::Value;

use super::heaps::memory;
use crate::support::test_data;

pub struct Report {
    pub name: String,
    capabilities: Value,
}

pub fn all() -> Vec<Report> {
    let text = Command::new("gzip").arg("-dc").arg(test_data().join("../devices/reports.json.gz")).output().unwrap();
    let reports: BTreeMap<String, Value> = serde_json::from_slice(&text.stdout).expect("the reports are there");
    reports.into_iter().map(|(name, capabilities)| Report { name, capabilities }).collect()
}

impl Report {
    pub fn has_extension(&self, name: &str) -> bool {
        self.capabilities["extensions"].get(name).is_some()
    }

    /// The limits that bear on gigacube, to tell devices apart by.
    pub fn limits(&self) -> String {
        let mut numbers = self.numbers();
        let limits = &self.capabilities["properties"]["VkPhysicalDeviceProperties"]["limits"];
        numbers.retain(|name, _| limits.get(name).is_some() && is_posed(name));
        // This one follows from the size of the machine's memory.
        numbers.remove("maxMemoryAllocationCount");
        format!("{numbers:?}")
    }

    /// The reports give neither a device's class nor its heaps, so those come from its name.
    fn memory(&self) -> String {
        let is_integrated = ["apple_m", "hd_graphics", "iris", "140t"].iter().any(|part| self.name.contains(part));
        match is_integrated {
            true => memory(vk::PhysicalDeviceType::INTEGRATED_GPU, &[256, 7680, 256]),
            false => memory(vk::PhysicalDeviceType::DISCRETE_GPU, &[3840, 8192, 256]),
        }
    }

    /// Its limits, and the properties that are whole numbers, by name.
    fn numbers(&self) -> BTreeMap<String, u64> {
        let all = &self.capabilities["properties"];
        let device = &all["VkPhysicalDeviceProperties"];
        let portability = all.get("VkPhysicalDevicePortabilitySubsetPropertiesKHR");
        let structures = [device, &device["limits"], &all["VkPhysicalDeviceVulkan11Properties"]];
        let mut numbers = BTreeMap::new();
        for (name, value) in structures.into_iter().chain(portability).flat_map(fields) {
            numbers.extend(value.as_u64().map(|value| (name.clone(), value)));
            let parts = value.as_array().into_iter().flatten().enumerate();
            numbers.extend(parts.filter_map(|(index, part)| Some((format!("{name}[{index}]"), part.as_u64()?))));
        }
        numbers.retain(|name, _| !name.contains("UUID") && !name.contains("LUID"));
        // One report has the portability subset and leaves out its one property, which may not be zero. This is Metal's.
        numbers.entry("minVertexInputBindingStrideAlignment".into()).or_insert(4);
        // lavapipe has the functions of 1.3 and no more.
        numbers.entry("apiVersion".into()).and_modify(|version| *version = (*version).min(vk::API_VERSION_1_3.into()));
        numbers
    }

    pub fn settings(&self) -> String {
        let mut lines = vec![self.memory()];
        lines.extend(self.numbers().iter().map(|(name, value)| format!("number {name} {value}")));
        for structure in ["VkPhysicalDeviceFeatures", "VkPhysicalDeviceVulkan12Features"] {
            let features = fields(&self.capabilities["features"][structure]).into_iter();
            lines.extend(features.map(|(name, has)| format!("feature {name} {}", u8::from(has == true))));
        }
        lines.extend(fields(&self.capabilities["extensions"]).iter().map(|(name, _)| format!("extension {name}")));
        for format in (1..=vk::Format::ASTC_12X12_SRGB_BLOCK.as_raw()).map(vk::Format::from_raw) {
            let properties = &self.capabilities["formats"][format!("VK_FORMAT_{format:?}")]["VkFormatProperties"];
            let mut can =
                flags(&properties["optimalTilingFeatures"], "VK_FORMAT_FEATURE", vk::FormatFeatureFlags::from_raw);
            // Vulkan requires this of every device. One report, of MoltenVK on macOS 10.15, leaves it out.
            if format == vk::Format::R32_UINT {
                can |= vk::FormatFeatureFlags::STORAGE_IMAGE_ATOMIC.as_raw();
            }
            lines.push(format!("format {} {can}", format.as_raw()));
        }
        for family in self.capabilities["queueFamiliesProperties"].as_array().unwrap() {
            let family = &family["VkQueueFamilyProperties"];
            let can = flags(&family["queueFlags"], "VK_QUEUE", vk::QueueFlags::from_raw);
            lines.push(format!("queue {can} {}", family["timestampValidBits"]));
        }
        lines.join("\n")
    }
}

/// Whether the proxy driver knows a limit. It knows those that bear on gigacube.
fn is_posed(limit: &str) -> bool {
    include_str!("proxy.c").contains(&format!("LIMIT({limit})"))
}

fn fields(object: &Value) -> Vec<(&String, &Value)> {
    object.as_object().unwrap().iter().collect()
}

/// The bits that a list of names such as `VK_QUEUE_COMPUTE_BIT` stands for.
fn flags<F: Debug>(names: &Value, prefix: &str, flag: fn(u32) -> F) -> u32 {
    let names = names.as_array().map(Vec::as_slice).unwrap_or_default();
    let bits = (0..32).map(|bit| 1 << bit);
    bits.filter(|&bit| names.contains(&format!("{prefix}_{:?}_BIT", flag(bit)).into())).sum()
}
