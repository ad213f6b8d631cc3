//! Text that a plugin hands over is checked first, since a client would refuse it.

use terrane_data::Text;

use super::Result;
use crate::refusal::RefusalKind;

/// Text that was built in Rust has not been through the parser, which knows what a client takes.
pub(crate) fn check_text(text: &Text) -> Result<()> {
    if text.as_plain().is_some() {
        return Ok(());
    }
    let refusal =
        |error| RefusalKind::Invalid.because(format!("no client takes that text: {error}"));
    Text::from_json(&text.to_json()).map(drop).map_err(refusal)
}

/// For text that there is no call to refuse. It keeps its words.
pub(crate) fn make_sendable(text: &mut Text) {
    if check_text(text).is_err() {
        *text = Text::literal(text.to_string());
    }
}
