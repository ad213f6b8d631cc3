//! Installs the programs that tests and lints need, or says which are missing.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::process::run;

/// A program that must come from the system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Compiler,
    Npm,
    Python,
    Chromium,
}

/// What the set-up asks of the computer that it runs on.
trait Machine {
    fn has(&self, tool: Tool) -> bool;
    /// The variable that names where the tool is, if it is set.
    fn overriding_variable(&self, tool: Tool) -> Option<&'static str>;
    fn has_apt(&self) -> bool;
    /// The words that run a command as root and ask for no password, if any do.
    fn root_prefix(&self) -> Option<&'static [&'static str]>;
    fn run(&mut self, words: &[&str]) -> Result<()>;
}

struct ThisMachine;

/// `integration/tests/browser.js` looks for the same names.
const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

/// Returns once the machine has these tools. It builds nothing.
pub fn provide(tools: &[Tool]) -> Result<()> {
    provide_on(&mut ThisMachine, tools)
}

fn provide_on(machine: &mut impl Machine, tools: &[Tool]) -> Result<()> {
    let missing = missing_from(machine, tools);
    if missing.is_empty() {
        return Ok(());
    }
    for &tool in &missing {
        if let Some(variable) = machine.overriding_variable(tool) {
            bail!("{variable} does not name {}; correct it or unset it", tool.description());
        }
    }
    let wanted = describe(&missing);
    ensure!(machine.has_apt(), "this needs {wanted}. Install what is named, and run it again");
    let packages = Vec::from_iter(missing.iter().flat_map(|tool| tool.packages()).copied());
    let advice = format!(
        "this needs {wanted}. Install what is named as root, and run it again:\n\n    \
         apt-get update && apt-get install {}\n",
        packages.join(" ")
    );
    let Some(as_root) = machine.root_prefix() else { bail!(advice) };

    eprintln!("Installing {wanted}");
    // One source that cannot be reached fails the update, though the others may have the packages.
    if let Err(error) = machine.run(&[as_root, &["apt-get", "update"]].concat()) {
        eprintln!("warning: {error:#}");
    }
    let install = ["apt-get", "install", "--yes", "--no-install-recommends"];
    let unattended = ["env", "DEBIAN_FRONTEND=noninteractive"];
    machine.run(&[as_root, &unattended, &install, &packages].concat()).context(advice)?;
    let missing = missing_from(machine, tools);
    ensure!(
        missing.is_empty(),
        "this system's packages did not provide {}. Install it another way, and run this again",
        describe(&missing)
    );
    Ok(())
}

fn missing_from(machine: &impl Machine, tools: &[Tool]) -> Vec<Tool> {
    tools.iter().copied().filter(|&tool| !machine.has(tool)).collect()
}

fn describe(tools: &[Tool]) -> String {
    Vec::from_iter(tools.iter().map(|tool| tool.description())).join(", ")
}

impl Tool {
    pub const ALL: [Self; 4] = [Self::Compiler, Self::Npm, Self::Python, Self::Chromium];

    fn description(self) -> &'static str {
        match self {
            Self::Compiler => "a C++ compiler",
            Self::Npm => "npm",
            Self::Python => "Python 3.11 or later with its venv module",
            Self::Chromium => "Chromium or Chrome",
        }
    }

    /// Debian's packages. Any npm will do: it only fetches the clients, which bring their own Node.
    fn packages(self) -> &'static [&'static str] {
        match self {
            Self::Compiler => &["g++"],
            Self::Npm => &["npm"],
            Self::Python => &["python3", "python3-venv"],
            Self::Chromium => &["chromium"],
        }
    }
}

impl Machine for ThisMachine {
    fn has(&self, tool: Tool) -> bool {
        const PYTHON_CHECK: &str =
            "import sys, ensurepip, venv; sys.exit(sys.version_info < (3, 11))";
        match tool {
            // Microsoft's compiler is not on the path, and the build finds it by itself.
            Tool::Compiler if cfg!(windows) => true,
            Tool::Compiler => match env::var("CXX") {
                // It can be several words, as in `ccache g++`.
                Ok(line) => is_program(&line) || line.split_whitespace().take(1).any(is_program),
                Err(_) => is_program("c++"),
            },
            Tool::Npm => is_program(crate::node::NPM),
            Tool::Python => succeeds("python3", &["-c", PYTHON_CHECK]),
            Tool::Chromium => match env::var_os("CHROMIUM").filter(|path| !path.is_empty()) {
                Some(path) => Path::new(&path).is_file(),
                None => BROWSERS.into_iter().any(is_program),
            },
        }
    }

    fn overriding_variable(&self, tool: Tool) -> Option<&'static str> {
        let name = match tool {
            Tool::Compiler => "CXX",
            Tool::Chromium => "CHROMIUM",
            Tool::Npm | Tool::Python => return None,
        };
        env::var_os(name).is_some_and(|value| !value.is_empty()).then_some(name)
    }

    fn has_apt(&self) -> bool {
        is_program("apt-get")
    }

    fn root_prefix(&self) -> Option<&'static [&'static str]> {
        let user = Command::new("id").arg("-u").output();
        if user.is_ok_and(|user| user.stdout.trim_ascii() == b"0") {
            return Some(&[]);
        }
        succeeds("sudo", &["-n", "true"]).then_some(&["sudo", "-n"])
    }

    fn run(&mut self, words: &[&str]) -> Result<()> {
        run(Command::new(words[0]).args(&words[1..]))
    }
}

/// Whether this is the path of a file, or the name of one in a folder of `PATH`.
fn is_program(name: impl AsRef<OsStr>) -> bool {
    let name = Path::new(&name);
    if name.components().count() > 1 {
        return name.is_file();
    }
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|it| it.join(name).is_file())
}

fn succeeds(program: &str, args: &[&str]) -> bool {
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok_and(|status| status.success())
}

#[cfg(test)]
mod tests {
    use super::Tool::*;
    use super::*;

    const ALL: [Tool; 4] = Tool::ALL;

    /// A machine on which installing provides the tools of `packaged`.
    struct Pretend {
        tools: Vec<Tool>,
        packaged: Vec<Tool>,
        variable: Option<&'static str>,
        has_apt: bool,
        root_prefix: Option<&'static [&'static str]>,
        failing_word: &'static str,
        commands: Vec<String>,
    }

    fn debian_with(tools: &[Tool]) -> Pretend {
        Pretend {
            tools: tools.into(),
            packaged: ALL.into(),
            variable: None,
            has_apt: true,
            root_prefix: Some(&[]),
            failing_word: "",
            commands: Vec::new(),
        }
    }

    impl Machine for Pretend {
        fn has(&self, tool: Tool) -> bool {
            self.tools.contains(&tool)
        }

        fn overriding_variable(&self, _: Tool) -> Option<&'static str> {
            self.variable
        }

        fn has_apt(&self) -> bool {
            self.has_apt
        }

        fn root_prefix(&self) -> Option<&'static [&'static str]> {
            self.root_prefix
        }

        fn run(&mut self, words: &[&str]) -> Result<()> {
            self.commands.push(words.join(" "));
            ensure!(!words.contains(&self.failing_word), "it failed");
            if words.contains(&"install") {
                self.tools.extend(&self.packaged);
            }
            Ok(())
        }
    }

    fn refusal(machine: &mut Pretend) -> String {
        format!("{:#}", provide_on(machine, &ALL).unwrap_err())
    }

    #[test]
    fn nothing_runs_where_nothing_that_is_needed_is_missing() {
        let mut machine = Pretend { has_apt: false, ..debian_with(&[Compiler]) };
        provide_on(&mut machine, &[Compiler]).unwrap();
        assert!(machine.commands.is_empty());
    }

    #[test]
    fn only_what_is_missing_is_installed_as_root_or_through_sudo() {
        let install = "env DEBIAN_FRONTEND=noninteractive apt-get install --yes \
            --no-install-recommends python3 python3-venv chromium";
        for (prefix, words) in [("", &[][..]), ("sudo -n ", &["sudo", "-n"][..])] {
            let mut machine = Pretend { root_prefix: Some(words), ..debian_with(&[Compiler, Npm]) };
            provide_on(&mut machine, &ALL).unwrap();
            assert_eq!(
                machine.commands,
                ["apt-get update", install].map(|it| prefix.to_owned() + it)
            );
        }
    }

    #[test]
    fn without_apt_or_root_everything_that_is_missing_is_named_and_nothing_runs() {
        let mut machine = Pretend { has_apt: false, ..debian_with(&[Npm, Python]) };
        let message = refusal(&mut machine);
        assert!(message.contains("a C++ compiler, Chromium") && !message.contains("apt"));
        assert!(machine.commands.is_empty());

        let mut machine = Pretend { root_prefix: None, ..debian_with(&[Npm, Python]) };
        assert!(refusal(&mut machine).contains("apt-get install g++ chromium\n"));
        assert!(machine.commands.is_empty());
    }

    #[test]
    fn a_variable_that_names_no_program_is_the_error_and_nothing_runs() {
        let mut machine = Pretend { variable: Some("CHROMIUM"), ..debian_with(&ALL[..3]) };
        assert!(refusal(&mut machine).starts_with("CHROMIUM does not name Chromium"));
        assert!(machine.commands.is_empty());
    }

    #[test]
    fn a_failed_or_useless_install_says_what_is_missing_but_a_failed_update_is_passed_over() {
        let mut machine = Pretend { failing_word: "install", ..debian_with(&ALL[..3]) };
        assert!(refusal(&mut machine).contains("apt-get install chromium"));
        let mut machine = Pretend { packaged: vec![Npm], ..debian_with(&[Compiler, Chromium]) };
        assert!(refusal(&mut machine).contains("did not provide Python 3.11"));
        provide_on(&mut Pretend { failing_word: "update", ..debian_with(&[]) }, &ALL).unwrap();
    }
}
