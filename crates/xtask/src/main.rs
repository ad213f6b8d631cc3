//! Repository chores. `cargo xtask` lists them.

mod checks;
mod conform;
mod data;
mod dist;
mod fuzz;
mod luau;
mod node;
mod notices;
mod options;
mod process;
mod python;
mod setup;
mod soak;

use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask TASK

  test                     install what they need, then run the unit, loom and integration tests
  test unit [ARGS]         run `cargo test` on the workspace, or on the packages that ARGS name
  test loom [ARGS]         run the loom models; ARGS go to `cargo test`
  test integration [ARGS]  run real clients against the program; ARGS are test files' names,
                           or options of `node --test` in the form --option=value
  setup                    only install the system's programs that tests and lints need
  soak [--kills N] [--crashes N]
                           check saves over N real SIGKILLs (200) and N simulated crashes (10000)
  fuzz [--seconds N] [--seed N] [--only NAME]
                           feed damaged input to each parser for N seconds (60), from a fresh seed
  lint                     run rustfmt, clippy, Luau's type checker, prettier, eslint and tsc
  lint luau                run only Luau's type checker
  bench [NAME] [ARGS]      run the benchmarks, or one; `bench --help` lists them
  dist [--program PATH] [--out DIR]
                           pack a release build, or the program given, into target/dist
  conform PATH             compare recipes with the game's own data, which is in PATH/game-data
  data                     regenerate crates/terrane-data/generated";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let outcome = match args[..] {
        ["test"] => checks::all_tests(),
        ["test", "unit", ref rest @ ..] => checks::unit_tests(rest),
        ["test", "loom", ref rest @ ..] => checks::loom_models(rest),
        ["test", "integration", ref rest @ ..] => checks::integration_tests(rest),
        ["setup"] => setup::provide(&setup::Tool::ALL),
        ["soak", ref rest @ ..] => soak::soak(rest),
        ["fuzz", ref rest @ ..] => fuzz::fuzz(rest),
        ["lint"] => checks::lint(),
        ["lint", "luau"] => luau::type_check(),
        ["bench", ref rest @ ..] => checks::bench(rest),
        ["dist", ref rest @ ..] => dist::dist(rest),
        ["conform", folder] => conform::conform(folder),
        ["data"] => data::generate(),
        [] | ["help" | "-h" | "--help"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("error: `{}` is not a task\n\n{USAGE}", args.join(" "));
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
