//! Pricing rules in JavaScript, over Rust data that crosses through serde. A run can be repeated exactly.

use serde::{Deserialize, Serialize};
use std::time::{Duration, SystemTime};
use windlass::{Engine, Function, Result, Runtime, Serde};

const RULES: &str = "
function judge({ country, lines }) {
    const total = lines.reduce((sum, line) => sum + line.cents * line.count, 0);
    if (country != 'NO') return { refuse: { reason: `no shipping to ${country}` } };
    if (total > 100_000) return 'review';
    const isFriday = new Date().getDay() == 5;
    return { accept: { cents: isFriday ? Math.round(total * 0.9) : total } };
}";

#[derive(Serialize)]
struct Order {
    country: &'static str,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    cents: u32,
    count: u32,
}

#[derive(Deserialize, PartialEq, Debug)]
#[serde(rename_all = "camelCase")]
enum Verdict {
    Accept { cents: u32 },
    Refuse { reason: String },
    Review,
}

fn main() -> Result<()> {
    let engine = Engine::new();
    let a_friday = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_222_400);
    let mut rt = Runtime::builder(&engine)
        .memory_limit(4 << 20)
        .time_limit(Duration::from_secs(1))
        .forbid_eval()
        .clock(move || a_friday)
        .time_zone("UTC")?
        .build();
    rt.run::<()>(&engine.compile("rules.js", RULES)?)?;
    let judge: Function = rt.get("judge")?;

    for (country, count, expected) in [
        ("NO", 4, Verdict::Accept { cents: 9000 }),
        ("NO", 400, Verdict::Review),
        ("AQ", 1, Verdict::Refuse { reason: "no shipping to AQ".into() }),
    ] {
        let order = Order { country, lines: vec![Line { cents: 2500, count }] };
        let Serde(verdict): Serde<Verdict> = judge.call(&mut rt, (Serde(&order),))?;
        println!("{count} to {country}: {verdict:?}");
        assert_eq!(verdict, expected);
    }
    Ok(())
}
