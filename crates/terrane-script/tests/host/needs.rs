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
    assert!(kit.reload("bank").unwrap_err().ends_with("disable shop while you update both"));
    kit.write("bank", &needing("'shop'"));
    assert!(kit.reload("bank").unwrap_err().contains("circle"));
}

#[test]
fn a_plugin_starts_when_its_need_is_enabled() {
    let mut kit = Kit::start(false, &[("bank", BANK)]);
    let switch = |kit: &mut Kit, is_on| {
        kit.stepped
            .run(async move |global| global.plugins().set_enabled(&global, "bank", is_on))
            .unwrap()
    };
    switch(&mut kit, false);
    kit.write("shop", &needing("'bank'"));
    assert!(kit.reload("shop").unwrap_err().contains("plugins enable bank"));
    switch(&mut kit, true);
    kit.until(|kit| kit.report("shop").unwrap().status == PluginStatus::Running);
}

#[test]
fn no_plugin_is_switched_off_for_what_another_does_in_a_call() {
    let slow = "terrane.provide('work', function(ctx, spins) while spins do end end)
        terrane.on('good:beat', function() while true do end end)";
    let repeating = |needs: &str, body: &str| {
        format!(
            "terrane.plugin({{ {needs} }}) terrane.task('t', function(ctx) {body} end)
            terrane.on('start', function(ctx) ctx:schedule('t', nil, {{ every = 1 }}) end)"
        )
    };
    let bad = repeating("needs = { 'slow' }", "pcall(ctx.call, ctx, 'slow:work', true)");
    let good = repeating(
        "needs = { 'slow' }, events = { 'beat' }",
        "ctx:call('slow:work', false) ctx:emit('beat')",
    );
    let mut kit = Kit::start(false, &[("bad", &bad), ("good", &good), ("slow", slow)]);
    kit.stepped.tick(150);
    assert_eq!(
        ["good", "slow"].map(|name| kit.report(name).unwrap().status),
        [PluginStatus::Running; 2]
    );
    assert!(kit.report("good").unwrap().errors <= 10);
}

#[test]
fn calls_that_multiply_end_with_the_first_callers_budget() {
    let fan = "terrane.plugin({ events = { 'e' } })
        for _ = 1, 50 do
            terrane.on('fan:e', function(ctx, event) if event.data < 8 then ctx:emit('e', event.data + 1) end end)
        end
        terrane.command('which', function(ctx) ctx:emit('e', 1) ctx:emit('e', 8) end)";
    let mut kit = Kit::start(false, &[("fan", fan)]);
    assert!(kit.version("fan").contains("budget"));
}
