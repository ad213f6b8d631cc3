//! Finds the plugins in a folder, and the files of each.
//!
//! A plugin owns `NAME.luau`, `NAME.zip` and the folder `NAME`. Each may be a link that the operator made,
//! but no link inside the folder may lead out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use terrane_data::decode_edited;

use crate::archive::read_scripts;
use crate::error::ScriptError;

const MAX_NAME_CHARS: usize = 64;
const MAX_FILE_BYTES: u64 = 4 << 20;
pub(crate) const MAX_PLUGIN_BYTES: usize = 16 << 20;
/// Of every kind, in a plugin's folder and those below it.
pub(crate) const MAX_ENTRIES: usize = 10_000;

/// The names of the plugins in `folder`, which need not exist. Hidden files and tests are no plugins.
pub fn plugin_names(folder: &Path) -> io::Result<BTreeSet<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
        entries => entries?,
    };
    let mut names = BTreeSet::new();
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name.ends_with(".test.luau") {
            continue;
        } else if is_plugin_folder(folder, &name) {
            names.insert(name);
        } else if let Some(name) = name.strip_suffix(".luau").or_else(|| zipped_name(&name)) {
            names.insert(name.to_owned());
        }
    }
    Ok(names)
}

fn zipped_name(file_name: &str) -> Option<&str> {
    file_name.strip_suffix(".zip").filter(|name| check_name(name).is_ok())
}

/// Whether [`plugin_names`] would list `name`.
pub(crate) fn is_plugin(folder: &Path, name: &str) -> bool {
    let is_listed = !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\']);
    is_listed
        && !name.ends_with(".test")
        && (folder.join(format!("{name}.luau")).symlink_metadata().is_ok()
            || (check_name(name).is_ok()
                && folder.join(format!("{name}.zip")).symlink_metadata().is_ok())
            || is_plugin_folder(folder, name))
}

/// A folder that cannot be looked into, or a link to nothing, counts too. It then fails to load, and
/// is not passed over with whatever it guards.
fn is_plugin_folder(folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    match path.join("init.luau").symlink_metadata() {
        Ok(_) => true,
        Err(_) if check_name(name).is_err() => false,
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => true,
        Err(_) => path.is_symlink() && !path.exists(),
    }
}

/// What looks like a plugin in `folder` and is none, each with the reason.
pub(crate) fn misnamed_files(folder: &Path) -> Vec<(String, &'static str)> {
    let is_script = |path: &Path| {
        let ending = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        ["lua", "luau"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    };
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if name.starts_with('.') || name.ends_with(".luau") || is_plugin(folder, &name) {
            continue;
        } else if name.ends_with(".zip") {
            if zipped_name(&name).is_none() {
                found.push((
                    name,
                    "a plugin's name is 1 to 64 letters, digits, _ or -, so rename the zip",
                ));
            }
        } else if is_script(&path) || name.contains(".luau.") {
            found.push((name, "a plugin's file name ends in .luau"));
        } else if fs::read_dir(&path)
            .into_iter()
            .flatten()
            .flatten()
            .any(|it| is_script(&it.path()))
        {
            found.push((name, "a plugin's folder has an init.luau"));
        }
    }
    found
}

/// Where a plugin's settings are among its files.
pub(crate) fn config_key(name: &str) -> String {
    format!("{name}/config.toml")
}

/// Gives the rule if `name` breaks it.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-');
    if !(1..=MAX_NAME_CHARS).contains(&name.len()) || !name.chars().all(is_allowed) {
        return Err(format!("a plugin's name is 1 to {MAX_NAME_CHARS} letters, digits, _ or -"));
    }
    Ok(())
}

/// Where one plugin's files are. Keys are relative to the plugins folder, with `/`.
pub(crate) struct Listing {
    folder: PathBuf,
    name: String,
    main: String,
    /// A file that cannot be used fails only the load that needs it.
    pub(crate) files: BTreeMap<String, Result<PathBuf, String>>,
}

/// What one plugin's files held at one moment.
#[derive(Clone, PartialEq)]
pub(crate) struct Sources {
    /// The plugins folder.
    pub(crate) folder: PathBuf,
    pub(crate) name: String,
    pub(crate) main: String,
    pub(crate) files: BTreeMap<String, Result<String, String>>,
}

impl Listing {
    pub(crate) fn of(folder: &Path, name: &str) -> Result<Self, ScriptError> {
        let (single, init) = (format!("{name}.luau"), format!("{name}/init.luau"));
        check_name(name).map_err(|rule| ScriptError::at(name, &rule))?;
        let mut files = BTreeMap::new();
        if let Ok(root) = folder.join(name).canonicalize()
            && root.is_dir()
        {
            files = list(&root, name).map_err(|why| ScriptError::at(name, &why.to_string()))?;
        }
        // Saving a test reloads nothing.
        files.remove(&format!("{name}/test.luau"));
        let path = folder.join(&single);
        let zip = format!("{name}.zip");
        let has_zip = folder.join(&zip).symlink_metadata().is_ok();
        let main = match (path.symlink_metadata().is_ok(), files.contains_key(&init)) {
            (true, _) | (_, true) if has_zip => {
                return Err(ScriptError::at(&zip, "the plugin is there unpacked too; remove one"));
            }
            (true, false) => {
                files.insert(single.clone(), Ok(path));
                single
            }
            (false, true) => init,
            (true, true) => {
                return Err(ScriptError::at(&single, &format!("{init} exists too; remove one")));
            }
            (false, false) if has_zip => {
                files.retain(|key, _| !key.ends_with(".luau"));
                files.insert(zip.clone(), Ok(folder.join(zip)));
                init
            }
            (false, false) => {
                return Err(ScriptError::at(&single, &format!("no such file, nor {init}")));
            }
        };
        Ok(Self { folder: folder.into(), name: name.to_owned(), main, files })
    }

    /// The same modules, with the test file as the one that runs first.
    pub(crate) fn into_tests(mut self, folder: &Path) -> Result<Self, ScriptError> {
        let is_single = !self.main.contains('/');
        let main = format!("{}{}test.luau", self.name, if is_single { '.' } else { '/' });
        if self.files.keys().any(|key| key.ends_with(".zip")) {
            return Err(ScriptError::at(&self.name, "it is a zip; unpack it to run its tests"));
        } else if !folder.join(&main).exists() {
            return Err(ScriptError::at(&main, "no such file; the plugin's tests belong there"));
        }
        self.files.insert(main.clone(), Ok(folder.join(&main)));
        Ok(Self { main, ..self })
    }

    pub(crate) fn read(&self) -> Result<Sources, ScriptError> {
        let (mut files, mut total) = (BTreeMap::new(), 0);
        for (key, path) in &self.files {
            if let (true, Ok(path)) = (key.ends_with(".zip"), path) {
                let scripts = open(path).map_err(|why| why.to_string()).and_then(read_scripts);
                for (inner, text) in scripts.map_err(|why| ScriptError::at(key, &why))? {
                    files.insert(format!("{}/{inner}", self.name), Ok(text));
                }
                continue;
            }
            let text =
                path.clone().and_then(|path| read_text(&path).map_err(|why| why.to_string()));
            total += text.as_ref().map_or(0, String::len);
            if total > MAX_PLUGIN_BYTES {
                let rule = format!("a plugin may have {} MiB of code", MAX_PLUGIN_BYTES >> 20);
                return Err(ScriptError::at(key, &rule));
            }
            files.insert(key.clone(), text);
        }
        Ok(Sources {
            folder: self.folder.clone(),
            name: self.name.clone(),
            main: self.main.clone(),
            files,
        })
    }
}

fn list(root: &Path, name: &str) -> io::Result<BTreeMap<String, Result<PathBuf, String>>> {
    let (mut files, mut entries) = (BTreeMap::new(), 0);
    let config = config_key(name);
    let mut folders = vec![(name.to_owned(), root.to_owned())];
    while let Some((prefix, folder)) = folders.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            entries += 1;
            if entries > MAX_ENTRIES {
                return Err(io::Error::other(format!("the folder has over {MAX_ENTRIES} files")));
            }
            let file_name = entry.file_name();
            let Some(file_name) = file_name.to_str().filter(|it| !it.starts_with('.')) else {
                continue;
            };
            let key = format!("{prefix}/{file_name}");
            let path = match entry.file_type()?.is_symlink() {
                true => follow(&entry.path(), root),
                false => Ok(entry.path()),
            };
            match path {
                // A link to a folder above would never end.
                Ok(path) if folder.starts_with(&path) => {}
                Ok(path) if path.is_dir() => folders.push((key, path)),
                path if key.ends_with(".luau") || key == config => _ = files.insert(key, path),
                _ => {}
            }
        }
    }
    Ok(files)
}

fn follow(link: &Path, root: &Path) -> Result<PathBuf, String> {
    match link.canonicalize() {
        Ok(target) if target.starts_with(root) => Ok(target),
        Ok(_) => Err("this link leads out of the plugin's folder".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    read_within_limit(open(path)?)
}

fn open(path: &Path) -> io::Result<File> {
    // Opening a pipe would wait for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("this is not an ordinary file"));
    }
    File::open(path)
}

pub(crate) fn read_within_limit(file: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("a file may have {} MiB", MAX_FILE_BYTES >> 20)));
    }
    decode_edited(&bytes)
}
