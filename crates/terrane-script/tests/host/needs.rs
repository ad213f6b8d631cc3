//! Plugins that need each other.

use terrane_plugins::PluginStatus;

use crate::Kit;

const BANK: &str = "terrane.plugin({ version = '1.2.0', events = { 'paid' } })
    terrane.provide('note', function(ctx, value) ctx:set_data('global', 'note', value) end)
    terrane.command('which', function(ctx) error(`note {ctx:get_data('global', 'note')}`) end)";

fn needing(needs: &str) -> String {
    format!("terrane.plugin({{ needs = {{ {needs} }} }})")
}

fn refusal(files: &[(&str, &str)]) -> String {
    Kit::try_start(false, files, &[]).err().unwrap()
}

#[test]
fn a_plugin_starts_after_those_that_it_needs_and_a_failed_start_takes_its_calls_back() {
    let starts = |then: &str| {
        needing("'vault'")
            + &format!("terrane.on('start', function(ctx) ctx:call('vault:note', {then} end)")
    };
    let mut kit = Kit::start(false, &[("arena", &starts("1)")), ("vault", BANK)]);
    assert!(kit.version("vault").ends_with("note 1"));
    kit.write("arena", &starts("2) error('no')"));
    assert!(kit.reload("arena").is_err());
    assert!(kit.version("vault").ends_with("note 1"));
}

#[test]
fn a_missing_old_or_circular_need_and_an_unknown_event_stop_the_start() {
    assert_eq!(
        refusal(&[("a", &needing("'bank'"))]),
        "cannot load the plugin a: it needs the plugin bank, which is not installed"
    );
    assert!(
        refusal(&[("a", &needing("'bank >=2'")), ("bank", BANK)])
            .ends_with("bank >=2, but bank is version 1.2.0")
    );
    assert!(refusal(&[("a", &needing("'b 1'")), ("b", "")]).ends_with("but b states no version"));
    let circle = refusal(&[("a", &needing("'b'")), ("b", &needing("'c'")), ("c", &needing("'a'"))]);
    assert!(circle.contains("a needs b, which needs c, which needs a;"), "{circle}");
    assert!(
        refusal(&[("a", &needing("'bank, please'"))])
            .contains("a.luau:1: a need is a plugin's name")
    );
    let deaf = refusal(&[("bank", BANK), ("shop", "terrane.on('bank:payed', print)")]);
    assert!(deaf.ends_with(r#"has no event "payed"; did you mean "paid"?"#), "{deaf}");
}

#[test]
fn a_plugin_that_comes_before_its_need_starts_when_that_does_and_then_holds_it_to_its_version() {
    let mut kit = Kit::start(false, &[]);
    kit.write("shop", &needing("'bank 1.1'"));
    assert!(kit.reload("shop").unwrap_err().contains("not installed"));
    kit.write("bank", BANK);
    kit.reload("bank").unwrap();
    kit.until(|kit| kit.report("shop").unwrap().status == PluginStatus::Running);

    kit.write("bank", &BANK.replace("1.2.0", "2.0.0"));
    assert!(kit.reload("bank").unwrap_err().ends_with("update or disable shop first"));
    kit.write("bank", &needing("'shop'"));
    assert!(kit.reload("bank").unwrap_err().contains("circle"));
}
