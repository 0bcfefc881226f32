//! Scores as ratios to a baseline engine. Higher is faster throughout, and the table is Markdown.

use std::fmt;

use serde::Serialize;

use crate::suite::{SIZES, Suite};

#[derive(Serialize)]
pub struct Report {
    pub suite: Suite,
    unit: &'static str,
    rounds: u32,
    /// An index into `engines`.
    pub baseline: usize,
    pub engines: Vec<EngineSummary>,
    pub cases: Vec<Row>,
}

#[derive(Serialize)]
pub struct EngineSummary {
    pub name: &'static str,
    version: String,
    /// Of all the ratios. An engine that failed a case has none, since a mean of the rest would not be comparable.
    pub geometric_mean: Option<f64>,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    /// In the order of `engines`.
    pub results: Vec<Cell>,
}

#[derive(Default, Serialize)]
pub struct Cell {
    scores: Vec<f64>,
    median: Option<f64>,
    /// Half the range of the scores, as a fraction of their median.
    spread: Option<f64>,
    pub ratio: Option<f64>,
    error: Option<String>,
}

impl Cell {
    fn new(sample: Result<Vec<f64>, String>) -> Self {
        let scores = match sample {
            Ok(scores) => scores,
            Err(error) => return Cell { error: Some(error), ..Cell::default() },
        };
        let mut sorted = scores.clone();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        let median = sorted[last / 2].midpoint(sorted[last.div_ceil(2)]);
        let spread = (last > 0).then(|| (sorted[last] - sorted[0]) / 2.0 / median);
        Cell { scores, median: Some(median), spread, ..Cell::default() }
    }

    fn text(&self) -> String {
        match (self.ratio, self.spread) {
            (Some(ratio), Some(spread)) => format!("{} ±{:.0}%", times(ratio), spread * 100.0),
            (Some(ratio), None) => times(ratio),
            (None, _) => if self.error.is_some() { "failed" } else { "-" }.into(),
        }
    }
}

impl Report {
    pub fn new(suite: Suite, rounds: u32, versions: Vec<(&'static str, String)>, baseline: usize) -> Self {
        let summary = |(name, version)| EngineSummary { name, version, geometric_mean: None };
        let engines = versions.into_iter().map(summary).collect();
        Report { suite, unit: suite.unit(), rounds, baseline, engines, cases: Vec::new() }
    }

    /// Adds a case: for each engine, its scores or why it failed.
    pub fn add(&mut self, name: &str, samples: Vec<Result<Vec<f64>, String>>) {
        let mut results: Vec<_> = samples.into_iter().map(Cell::new).collect();
        let baseline = results[self.baseline].median;
        for cell in &mut results {
            cell.ratio = quotient(cell.median, baseline);
        }
        self.cases.push(Row { name: name.to_owned(), results });
        for (index, engine) in self.engines.iter_mut().enumerate() {
            let logarithms: Option<f64> = self.cases.iter().map(|row| row.results[index].ratio.map(f64::ln)).sum();
            engine.geometric_mean = logarithms.map(|sum| (sum / self.cases.len() as f64).exp());
        }
    }

    fn header(&self) -> Vec<String> {
        line("case", self.engines.iter().map(|engine| engine.name.to_owned()))
    }

    fn ratio_table(&self) -> Vec<Vec<String>> {
        let mut table = vec![self.header()];
        table[0].push(format!("{} {}", self.engines[self.baseline].name, self.unit));
        for row in &self.cases {
            let absolute = row.results[self.baseline].median.map_or("-".into(), abbreviated);
            table.push(line(&row.name, row.results.iter().map(Cell::text).chain([absolute])));
        }
        let means = self.engines.iter().map(|engine| engine.geometric_mean.map_or("-".into(), times));
        table.push(line("geometric mean", means.chain([String::new()])));
        table
    }

    /// For each case run at both sizes, how much more an item costs at the large one.
    fn growth_table(&self) -> Vec<Vec<String>> {
        let growth = |pair: &[Row]| {
            let stem = pair[0].name.strip_suffix(SIZES[0])?;
            let cells = pair[0].results.iter().zip(&pair[1].results);
            let costs = cells.map(|(small, large)| quotient(small.median, large.median).map_or("-".into(), times));
            (pair[1].name.strip_suffix(SIZES[1])? == stem).then(|| line(stem.trim_end_matches('-'), costs))
        };
        [self.header()].into_iter().chain(self.cases.windows(2).filter_map(growth)).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (baseline, rounds) = (self.engines[self.baseline].name, self.rounds);
        writeln!(f, "Speed relative to {baseline}; higher is faster. Median of {rounds}, ± half the range.\n")?;
        write_table(f, &self.ratio_table())?;
        let growth = self.growth_table();
        if growth.len() > 1 {
            writeln!(f, "Cost of an item in the large input over the small one; 1× is linear.\n")?;
            write_table(f, &growth)?;
        }
        self.engines.iter().try_for_each(|engine| writeln!(f, "- {}: {}", engine.name, engine.version))
    }
}

fn line(label: &str, cells: impl Iterator<Item = String>) -> Vec<String> {
    [label.to_owned()].into_iter().chain(cells).collect()
}

fn write_table(f: &mut fmt::Formatter, table: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
    let widths: Vec<_> = (0..table[0].len()).map(width).collect();
    let rule = line(&"-".repeat(widths[0]), widths[1..].iter().map(|width| "-".repeat(width - 1) + ":"));
    for row in [&table[0], &rule].into_iter().chain(&table[1..]) {
        write!(f, "| {:1$} |", row[0], widths[0])?;
        row.iter().zip(&widths).skip(1).try_for_each(|(cell, width)| write!(f, " {cell:>width$} |"))?;
        writeln!(f)?;
    }
    writeln!(f)
}

fn quotient(dividend: Option<f64>, divisor: Option<f64>) -> Option<f64> {
    Some(dividend? / divisor?)
}

pub fn times(ratio: f64) -> String {
    format!("{ratio:.*}×", if ratio < 0.1 { 3 } else { 2 })
}

fn abbreviated(score: f64) -> String {
    if score >= 1e6 { format!("{:.1}M", score / 1e6) } else { format!("{score:.*}", if score < 100.0 { 2 } else { 0 }) }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn sample() -> Report {
        let versions = ["a", "b", "c"].map(|name| (name, "1".to_owned())).into();
        let mut report = Report::new(Suite::Everyday, 3, versions, 1);
        report.add("x-small", vec![Ok(vec![90.0, 70.0, 80.0]), Ok(vec![10.0]), Ok(vec![5.0])]);
        report.add("x-large", vec![Ok(vec![10.0, 30.0]), Ok(vec![10.0]), Err("crashed".into())]);
        report
    }

    #[test]
    fn ratios_are_of_medians_and_a_failure_leaves_no_mean() {
        let table = sample().ratio_table();
        assert_eq!(table[1], ["x-small", "8.00× ±12%", "1.00×", "0.50×", "10.00"]);
        assert_eq!(table[2], ["x-large", "2.00× ±50%", "1.00×", "failed", "10.00"]);
        assert_eq!(table[3], ["geometric mean", "4.00×", "1.00×", "-", ""]);
    }

    #[test]
    fn growth_pairs_the_sizes_of_a_case() {
        assert_eq!(sample().growth_table()[1..], [["x", "4.00×", "1.00×", "-"]]);
    }
}
