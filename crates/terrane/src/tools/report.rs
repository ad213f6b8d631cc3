//! Progress on standard error, if that is a terminal, and results on standard output.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::ensure;
use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use terrane_records::WorldSurvey;
use terrane_store::tools::{Damage, KeptSave, Mended, Progress, Written, format_time};

/// A restore asks before it goes back further than this beyond the time that was given.
const UNASKED_GAP: Duration = Duration::from_secs(60);

pub(crate) struct Report {
    bar: ProgressBar,
}

impl Report {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:9} {wide_bar} {bytes}/{total_bytes}, {eta}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Self { bar: bar.with_finish(ProgressFinish::AndClear) }
    }

    pub(crate) fn progress(&self, Progress { stage, done, total }: Progress) {
        if done == 0 {
            self.bar.reset();
            self.bar.set_length(total);
            self.bar.set_message(stage);
        }
        self.bar.set_position(done.min(total));
    }

    pub(super) fn verdict(
        &self,
        of: &Path,
        save: &KeptSave,
        damage: &Damage,
    ) -> anyhow::Result<()> {
        damage.problems.iter().for_each(|problem| self.line(&problem.to_string()));
        let (save, of, count) = (describe(save), of.display(), damage.count);
        ensure!(
            count == 0,
            "{save} in {of} is damaged in {count} place{}; see `terrane repair --help` and \
             `terrane restore --help`",
            if count == 1 { "" } else { "s" },
        );
        self.line(&format!("OK: {save} in {of} is whole"));
        Ok(())
    }

    pub(super) fn written(&self, verb: &str, to: &Path, written: &Written) {
        let (save, bytes) = (describe(&written.save), HumanBytes(written.bytes));
        self.line(&format!("{verb} {save}: wrote {bytes} to {}", to.display()));
        if let Some(aside) = &written.set_aside {
            self.line(&format!("What was there before is kept in {}", aside.display()));
        }
        written.notes.iter().for_each(|note| self.line(&printable(note)));
    }

    /// Names what could not be copied, and fails if there is any.
    pub(super) fn completeness(&self, what: &str, written: &Written) -> anyhow::Result<()> {
        for problem in &written.problems {
            self.line(&format!("Incomplete: {}", printable(problem)));
        }
        let count = written.problems.len();
        ensure!(
            count == 0,
            "{what} has all that could be read, but lacks {count} thing(s), named above"
        );
        Ok(())
    }

    pub(super) fn confirm_gap(&self, nearest: &KeptSave, wanted: SystemTime) -> anyhow::Result<()> {
        let gap = wanted.duration_since(nearest.saved_at).unwrap_or_default();
        if gap <= UNASKED_GAP {
            return Ok(());
        }
        let (save, gap) = (describe(nearest), HumanDuration(gap));
        let finding = format!("nearest is {save}, {gap} before the time you gave");
        ensure!(
            io::stdin().is_terminal(),
            "the {finding}; nothing was changed: add --yes to go back to it, or see \
             `terrane inspect --saves`"
        );
        eprint!("The {finding}. Go back to it? [y/N] ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "nothing was changed");
        Ok(())
    }

    /// Older saves are kept sparsely, so the nearest can be well before the time that was asked for.
    pub(super) fn gap(&self, restored: &KeptSave, wanted: SystemTime) {
        let gap = wanted.duration_since(restored.saved_at).unwrap_or_default();
        if gap.as_secs() > 0 {
            self.line(&format!(
                "That is {} before the time you gave; `terrane inspect --saves` lists those that are kept",
                HumanDuration(gap)
            ));
        }
    }

    pub(super) fn repaired(&self, shard: &Path, outcome: Option<(Written, Vec<Mended>)>) {
        let Some((written, mended)) = outcome else {
            return self.line("The newest save is whole, so nothing was changed");
        };
        for Mended { record, is_replaced } in mended {
            let fate = if is_replaced { "Took from the backup" } else { "Deleted" };
            self.line(&format!("{fate}: {record}"));
        }
        self.written("Repaired", shard, &written);
    }

    pub(super) fn saves(&self, saves: &[KeptSave]) {
        for KeptSave { save, saved_at, bytes } in saves {
            let time = format_time(*saved_at);
            self.line(&format!(r#"{{"save":{save},"time":"{time}","bytes":{bytes}}}"#));
        }
    }

    pub(super) fn worlds(&self, survey: &WorldSurvey) {
        for world in survey.worlds() {
            let line = json!({
                "name": world.name,
                "id": world.id.0,
                "generator": world.generator,
                "seed": world.seed,
                "copy_of": survey.source_of(world.id),
                "temporary": world.is_temporary,
            });
            self.line(&line.to_string());
        }
    }

    /// The work is done by now, so a reader who has gone is no error.
    pub(crate) fn line(&self, text: &str) {
        self.bar.finish_and_clear();
        let _ = writeln!(io::stdout(), "{text}");
    }
}

/// Names from a backup must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}

fn describe(KeptSave { save, saved_at, bytes }: &KeptSave) -> String {
    format!("save {save} ({}, {})", format_time(*saved_at), HumanBytes(*bytes))
}
