//! The long form of the crash tests.

use std::time::Instant;

use anyhow::Result;

use crate::checks::integration_command;
use crate::options;
use crate::process::{cargo, run};

#[derive(Debug, PartialEq)]
struct Counts {
    kills: u32,
    crashes: u32,
}

pub fn soak(args: &[&str]) -> Result<()> {
    let Counts { kills, crashes } = parse(args)?;
    let started = Instant::now();
    if crashes > 0 {
        let test = ["test", "-p", "terrane-server", "--test", "crashes", "--", "--nocapture"];
        run(cargo(&test).env("TERRANE_CRASHES", crashes.to_string()))?;
    }
    if kills > 0 {
        for test in ["crashes", "chests", "shop", "worlds"] {
            run(integration_command(&[test])?.env("TERRANE_KILLS", kills.to_string()))?;
        }
    }
    let seconds = started.elapsed().as_secs();
    println!(
        "Nothing was torn, lost or duplicated in {crashes} simulated crashes and four times {kills} \
         kills ({seconds} s)"
    );
    Ok(())
}

fn parse(args: &[&str]) -> Result<Counts> {
    let [kills, crashes] = options::parse(args, ["--kills", "--crashes"])?;
    let (kills, crashes) = (kills.number()?.unwrap_or(200), crashes.number()?.unwrap_or(10_000));
    Ok(Counts { kills, crashes })
}

#[cfg(test)]
mod tests {
    use super::{Counts, parse};

    #[test]
    fn counts_have_defaults_and_must_be_numbers() {
        assert_eq!(parse(&["--kills", "3"]).unwrap(), Counts { kills: 3, crashes: 10_000 });
        assert_eq!(parse(&["--crashes=0"]).unwrap(), Counts { kills: 200, crashes: 0 });
        for bad in [&["--kills"][..], &["--kills", "-1"], &["7"]] {
            assert!(parse(bad).is_err(), "{bad:?}");
        }
    }
}
