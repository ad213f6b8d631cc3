//! Fetches and reads the packages that the tables come from.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::node;
use crate::process::{cargo_metadata, target_dir};

const GAME_VERSION: &str = "26.1";
const AZALEA_VERSION: &str = "0.16.0";
const VOIDMC_VERSION: &str = "0.1.2";
const VOIDMC_TAGS: &str = "assets/26.1.2/tags";

pub struct Sources {
    minecraft_data: PathBuf,
    /// Rust source with the tags of built-in registries. It needs nightly, so it is read as text.
    pub azalea: PathBuf,
    /// Rust source with the components of plain items, read in the same way.
    pub azalea_inventory: PathBuf,
    /// A folder of JSON tags for each synced registry that has any.
    pub synced_tags: PathBuf,
}

impl Sources {
    pub fn fetch() -> Result<Self> {
        // A project of its own keeps these crates out of our lock file. It is never built.
        let project = target_dir()?.join("data-sources");
        let manifest = project.join("Cargo.toml");
        fs::create_dir_all(project.join("src"))?;
        fs::write(project.join("src/lib.rs"), "")?;
        fs::write(
            &manifest,
            format!(
                "[workspace]\n[package]\nname = 'data-sources'\nedition = '2024'\n[dependencies]\n\
                 azalea-registry = {{ version = '={AZALEA_VERSION}', default-features = false }}\n\
                 azalea-inventory = {{ version = '={AZALEA_VERSION}', default-features = false }}\n\
                 voidmc-data = {{ version = '={VOIDMC_VERSION}', default-features = false }}\n"
            ),
        )?;
        let metadata = cargo_metadata(&["--manifest-path", &manifest.to_string_lossy()])?;
        let folder = |name: &str| {
            let package = metadata["packages"].as_array()?.iter().find(|p| p["name"] == name)?;
            Path::new(package["manifest_path"].as_str()?).parent().map(PathBuf::from)
        };
        let folder = |name| folder(name).with_context(|| format!("cargo did not fetch {name}"));
        Ok(Self {
            minecraft_data: node::install()?.join("minecraft-data"),
            azalea: folder("azalea-registry")?.join("src"),
            azalea_inventory: folder("azalea-inventory")?.join("src"),
            synced_tags: folder("voidmc-data")?.join(VOIDMC_TAGS),
        })
    }

    /// One of minecraft-data's JSON files. Its lists are in id order.
    pub fn game_data<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let file = format!("minecraft-data/data/pc/{GAME_VERSION}/{name}.json");
        read_json(&self.minecraft_data.join(file))
    }

    pub fn credits(&self) -> Result<String> {
        let package: Value = read_json(&self.minecraft_data.join("package.json"))?;
        let version = package["version"].as_str().context("minecraft-data has no version")?;
        Ok(format!(
            "# Credits\n\n\
             `cargo xtask data` makes the files in this folder from the packages below. They \
             describe\nMinecraft Java {GAME_VERSION}, which belongs to Mojang, as do its names and \
             English strings.\n\n\
             | Package | Licence | Gives |\n|---|---|---|\n\
             | [minecraft-data](https://github.com/PrismarineJS/minecraft-data) {version}, by \
             PrismarineJS | MIT | blocks, collision shapes, items, foods, recipes, entities, sounds, English strings, \
             synced registries |\n\
             | [azalea-registry](https://github.com/azalea-rs/azalea) {AZALEA_VERSION}, by the \
             Azalea project | MIT | block, item, entity-type and fluid tags, small built-in registries |\n\
             | [azalea-inventory](https://github.com/azalea-rs/azalea) {AZALEA_VERSION}, by the \
             Azalea project | MIT | which components plain items have |\n\
             | [voidmc-data](https://github.com/VoidMinecraft/VoidMC) {VOIDMC_VERSION}, by the \
             VoidMC project | MIT | tags of the synced registries |\n"
        ))
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?)
        .with_context(|| format!("cannot parse {}", path.display()))
}
