//! The checks on what a handler puts into an event, in any language.

use terrane_data::{ItemStack, Text};

use crate::refusal::{Refusal, RefusalKind};
use crate::scope::check_text;

const MAX_DROPS: usize = 64;
/// Every visitor of a chunk is sent all its signs.
const MAX_SIGN_LINE_BYTES: usize = 1024;
/// With the sample, it must fit into the 32,767 characters of the answer to a ping.
const MAX_MOTD_BYTES: usize = 8192;
const MAX_SAMPLE_LINES: usize = 32;
const MAX_SAMPLE_LINE_BYTES: usize = 96;

/// Puts new drops into an event's, if it has any.
pub fn set_drops(drops: &mut Option<Vec<ItemStack>>, new: Vec<ItemStack>) -> Result<(), Refusal> {
    let Some(drops) = drops else {
        return Err(RefusalKind::Invalid.because(
            "only the block that was clicked has drops; see whether `is_indirect` is false",
        ));
    };
    if new.len() > MAX_DROPS {
        return Err(RefusalKind::Limit.because(format!("a block drops {MAX_DROPS} stacks at most")));
    }
    for stack in &new {
        terrane_rules::operations::check_stack(stack, stack.max_stack_size())?;
    }
    *drops = new;
    Ok(())
}

/// The four lines of a sign. Those that are left out are empty.
pub fn sign_lines(lines: Vec<Text>) -> Result<[Text; 4], Refusal> {
    if lines.len() > 4 {
        return Err(RefusalKind::Limit.because("a sign has 4 lines"));
    }
    for line in &lines {
        check_size("a line of a sign", line, MAX_SIGN_LINE_BYTES)?;
    }
    let mut lines = lines.into_iter();
    Ok(std::array::from_fn(|_| lines.next().unwrap_or_default()))
}

pub fn check_motd(motd: &Text) -> Result<(), Refusal> {
    check_size("the message in the server list", motd, MAX_MOTD_BYTES)
}

pub fn check_sample(lines: &[String]) -> Result<(), Refusal> {
    if lines.len() > MAX_SAMPLE_LINES || lines.iter().any(|it| it.len() > MAX_SAMPLE_LINE_BYTES) {
        return Err(RefusalKind::Limit.because(format!(
            "the server list shows {MAX_SAMPLE_LINES} lines of {MAX_SAMPLE_LINE_BYTES} bytes at most"
        )));
    }
    Ok(())
}

fn check_size(what: &str, text: &Text, most_bytes: usize) -> Result<(), Refusal> {
    check_text(text)?;
    if text.to_json().to_string().len() > most_bytes {
        return Err(RefusalKind::Limit.because(format!("{what} takes {most_bytes} bytes at most")));
    }
    Ok(())
}
