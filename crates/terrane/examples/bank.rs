//! A server with a bank, as a Rust plugin: coins on the scoreboard, interest, donations that take a
//! while to arrive, a ledger of donors, and a floor that cannot be dug through.
//!
//! Run `cargo run --example bank`, and type `grant Server 20`, `donate 5` and, five seconds later,
//! `donors`.

use serde::{Deserialize, Serialize};
use terrane::event::{BlockBreak, Join, Listen};
use terrane::{
    Arg, Call, Color, Command, Context, ErrorKind, GlobalContext, Plugin, Position, Result,
    Schedule, Server, Target, Text,
};

const BANK: &str = "#bank";
const VAULT: Position = Position::new(0.0, 0.0, 0.0);

#[derive(Serialize, Deserialize)]
struct Payment {
    holder: String,
    amount: i32,
}

#[derive(Deserialize)]
struct Donation {
    amount: Option<i32>,
}

fn main() -> std::process::ExitCode {
    let amount = || Arg::integer("amount", 1..=1_000_000);
    let donate = Command::new("donate").permission("bank.donate").arg(amount().optional());
    let grant = Command::new("grant").permission("bank.grant").arg(Arg::word("holder"));
    let bank = Plugin::new("bank")
        .on_start(start)
        .on::<Join>(welcome)
        // If this handler fails the break is refused, so a bug does not unprotect the floor.
        .on_with(Listen::new().cancel_if_failed(), protect_floor)
        .task("pay", pay)
        .task("deposit", deposit)
        .global_task("record", record)
        .command(donate, send_donation)
        .command(grant.arg(amount()), |ctx, _, payment| pay(ctx, payment))
        .command(Command::new("donors").description("Lists who has given what"), list_donors);
    Server::new().plugin(bank).main()
}

fn start(ctx: &GlobalContext<'_>) -> Result {
    ctx.scoreboard().ensure_objective("coins", "dummy")?;
    ctx.scoreboard().ensure_team("traders")?;
    let interest = Payment { holder: BANK.into(), amount: 1 };
    // A key replaces the earlier timer of that key, so `plugins enable` does not double it.
    ctx.schedule("pay", &interest, Schedule::on(Target::Global).every(20).key("interest"))
}

fn welcome(ctx: &Context<'_>, join: &mut Join) -> Result {
    let player = join.player();
    ctx.scoreboard().join(player.name(), "traders")?;
    let coins = ctx.scoreboard().get(player.name(), "coins")?.unwrap_or(0);
    ctx.tell(player.id(), Text::new(format!("You have {coins} coins.")).color(Color::Gold))
}

fn protect_floor(_: &Context<'_>, event: &mut BlockBreak) -> Result {
    if event.position().y < -60.0 {
        event.cancel();
    }
    Ok(())
}

fn pay(ctx: &Context<'_>, Payment { holder, amount }: Payment) -> Result {
    ctx.scoreboard().add(&holder, "coins", amount).map(drop)
}

/// Runs on the sender's region, or on the global tick for the console.
fn send_donation(ctx: &Context<'_>, call: &Call, Donation { amount }: Donation) -> Result {
    let gift = Payment { holder: call.sender_name().into(), amount: amount.unwrap_or(5) };
    // All or nothing: the coins are in the balance or in the task, never in both or neither.
    let sent = ctx.atomic(|| {
        ctx.scoreboard().add_within(&gift.holder, "coins", -gift.amount, 0..)?;
        ctx.schedule("deposit", &gift, Schedule::on(VAULT).delay(100))
    });
    match sent {
        Ok(()) => call.reply("Thank you."),
        Err(error) if error.kind() == ErrorKind::Unmet => call.reply("You have too few coins."),
        Err(error) => return Err(error),
    }
    Ok(())
}

/// Runs on the vault's region, which is loaded for it. Only the global tick can write the ledger.
fn deposit(ctx: &Context<'_>, gift: Payment) -> Result {
    ctx.atomic(|| {
        ctx.scoreboard().add(BANK, "coins", gift.amount)?;
        ctx.schedule("record", &gift, Schedule::on(Target::Global))
    })
}

fn record(ctx: &GlobalContext<'_>, Payment { holder, amount }: Payment) -> Result {
    let key = format!("donor/{holder}");
    let total = ctx.store().get::<i64>(&key)?.unwrap_or(0) + i64::from(amount);
    ctx.store().set(&key, &total)?;
    ctx.broadcast(format!("The bank has received {amount} from {holder}"))
}

fn list_donors(ctx: &Context<'_>, call: &Call, (): ()) -> Result {
    for (key, total) in ctx.store().scan::<i64>("donor/", None, 20)? {
        call.reply(format!("{} has given {total}", key.trim_start_matches("donor/")));
    }
    Ok(())
}
