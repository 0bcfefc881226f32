//! Compares the engine's answers with those of Node, a batch of inputs to a job.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use windlass_tests::job::{Jit, Job, Mode, Source};
use windlass_tests::worker::Worker;

use crate::target::{Target, compile_everything};
use crate::{Options, patterns};

const BATCH: u64 = 500;
const TIME_LIMIT: Duration = Duration::from_secs(120);

pub fn compare(options: &Options, node: &Path, target: Target) -> Result<()> {
    let mut preludes = vec![Source { path: "answers.js".into(), text: include_str!("answers.js").into() }];
    let (function, tiers): (_, &[Jit]) = match target {
        Target::Source => ("judgeSource", &[]),
        Target::Pattern => ("matchPattern", &[Jit::Off, Jit::Eager]),
        Target::Json => ("parseJson", &[Jit::Off]),
        // Dates outside the standard's format, and compiled files, are each engine's own business.
        Target::Date | Target::File => return Ok(()),
    };
    if target == Target::Source {
        preludes.push(Source::read(&options.acorn)?);
    }
    let (mut windlass, mut node) = (Worker::new(TIME_LIMIT), Worker::node(node, TIME_LIMIT));
    let (inputs, start, mut seed, mut differences) =
        (target.inputs(&options.samples)?, Instant::now(), options.seed, 0);
    let mut unanswered = 0;
    while start.elapsed().as_secs() < options.seconds {
        let draw = |seed| match (target, &mut Rng::with_seed(seed)) {
            (Target::Pattern, rng) => patterns::case(rng),
            (_, rng) => vec![String::from_utf8_lossy(&inputs(rng)).into_owned()],
        };
        let batch: Vec<_> = (seed..seed + BATCH).map(draw).collect();
        let script =
            format!("for (const input of {}) console.log({function}(...input));", serde_json::to_string(&batch)?);
        let ask = |worker: &mut Worker, jit| {
            let outcome = worker.run(&Job::script(Mode::with_jit(jit), &preludes, script.clone()))?;
            outcome.error.map_or(Ok(outcome.output), |thrown| bail!("the batch from seed {seed} throws {thrown}"))
        };
        let expected = ask(&mut node, Jit::Off)?;
        let mut runs = tiers.iter().map(|&jit| ask(&mut windlass, jit)).collect::<Result<Vec<_>>>()?;
        if target == Target::Source {
            let judge = |input: &Vec<String>| {
                compile_everything(&input[0]).map(|[script, module]| format!("{script},{module}"))
            };
            runs.push(batch.iter().map(judge).collect::<Result<_>>()?);
        }
        for (index, (input, expected)) in batch.iter().zip(&expected).enumerate() {
            let answers: Vec<_> = runs.iter().map(|run| &run[index]).collect();
            // Where the reference gives no answer, the tiers must still agree.
            unanswered += u64::from(expected.is_empty());
            let wanted = if expected.is_empty() { answers[0] } else { expected };
            if answers.iter().any(|&answer| answer != wanted) {
                differences += 1;
                println!("DIFFERENT with seed {}: {input:?} gives {answers:?}, not {wanted:?}", seed + index as u64);
            }
        }
        seed += BATCH;
    }
    println!("{target:?}: {} inputs, {unanswered} without a reference, {differences} differences", seed - options.seed);
    ensure!(differences == 0, "the engines differ");
    Ok(())
}
