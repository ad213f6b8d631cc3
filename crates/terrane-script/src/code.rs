//! A plugin compiled: all that a thread needs to build a VM without touching the disk.

use std::collections::BTreeMap;
use std::thread;

use mlua::chunk::Compiler;

use crate::config::ConfigFile;
use crate::error::ScriptError;
use crate::sandbox::bytecode::{self, Assignment};
use crate::sources::Sources;

/// The compiler recurses as deep as the source nests, up to its own limit of 1,000.
const COMPILER_STACK_BYTES: usize = 64 << 20;

pub(crate) struct Code {
    pub(crate) name: String,
    /// The key of the module that runs first.
    pub(crate) main: String,
    /// By path, relative to the plugins folder. A broken module fails the load that requires it.
    pub(crate) modules: BTreeMap<String, Result<Module, ScriptError>>,
    pub(crate) config: Option<ConfigFile>,
}

pub(crate) struct Module {
    pub(crate) bytecode: Vec<u8>,
    /// For each function in the bytecode, its assignments to the variables that it captures.
    pub(crate) assignments: Vec<Vec<Assignment>>,
}

impl Code {
    pub(crate) fn compile(sources: &Sources) -> Result<Self, ScriptError> {
        thread::scope(|scope| {
            let compiler = thread::Builder::new()
                .name("plugin-compiler".to_owned())
                .stack_size(COMPILER_STACK_BYTES)
                .spawn_scoped(scope, || Self::compile_here(sources))
                .map_err(|why| ScriptError::at(&sources.main, &format!("cannot compile: {why}")))?;
            compiler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn compile_here(sources: &Sources) -> Result<Self, ScriptError> {
        let (mut modules, mut config) = (BTreeMap::new(), None);
        for (path, text) in &sources.files {
            let text = text.as_deref().map_err(|why| ScriptError::at(path, why));
            if path.ends_with(".luau") {
                modules.insert(path.clone(), text.and_then(|text| Module::compile(path, text)));
            } else {
                config = Some(ConfigFile { path: path.clone(), text: text?.to_owned() });
            }
        }
        Ok(Self { name: sources.name.clone(), main: sources.main.clone(), modules, config })
    }
}

impl Module {
    fn compile(path: &str, source: &str) -> Result<Self, ScriptError> {
        // Level 2 would inline functions, which blurs lines. Debug level 2 keeps variables' names.
        let compiler = Compiler::new().set_optimization_level(1).set_debug_level(2);
        let bytecode = compiler.compile(source).map_err(|error| match error {
            // The message starts with the line.
            mlua::Error::SyntaxError { message, .. } => {
                ScriptError::at(path, &format!("{path}:{}", message.trim_start_matches(':')))
            }
            other => ScriptError::from_lua(&other, path),
        })?;
        let assignments = bytecode::assignments(&bytecode)
            .ok_or_else(|| ScriptError::at(path, "Terrane cannot read this file's bytecode"))?;
        Ok(Self { bytecode, assignments })
    }
}
