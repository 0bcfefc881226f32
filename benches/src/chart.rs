//! A report as an SVG dot chart: a row for each case and a dot for each engine. The axis is logarithmic, so twice as
//! fast and twice as slow lie equally far from the baseline.

use std::fmt;

use crate::report::{Report, times};

const WIDTH: f64 = 860.0;
const LEFT: f64 = 200.0;
const RIGHT: f64 = WIDTH - 30.0;
const TOP: f64 = 72.0;
const ROW: f64 = 20.0;
/// Distinguishable with any common colour blindness.
const COLOURS: [&str; 7] = ["#0072b2", "#56b4e9", "#009e73", "#e69f00", "#d55e00", "#cc79a7", "#555555"];

pub struct Chart<'a>(pub &'a Report);

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Report { suite, engines, cases, baseline, .. } = self.0;
        let mut rows: Vec<(&str, Vec<_>)> =
            cases.iter().map(|row| (&*row.name, row.results.iter().map(|cell| cell.ratio).collect())).collect();
        rows.push(("geometric mean", engines.iter().map(|engine| engine.geometric_mean).collect()));
        let exponents = rows.iter().flat_map(|(_, ratios)| ratios).flatten().map(|ratio| ratio.log2());
        let low = exponents.clone().fold(-1.0, f64::min).floor();
        let high = exponents.fold(1.0, f64::max).ceil();
        let x = |exponent: f64| (LEFT + (exponent - low) / (high - low) * (RIGHT - LEFT)).round();
        let bottom = TOP + ROW * rows.len() as f64;

        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {}""#, bottom + 30.0)?;
        writeln!(f, r#" font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>"#)?;
        let title = format!("{}: speed relative to {} (right is faster)", suite.name(), engines[*baseline].name);
        text(f, 16.0, 24.0, r#"font-size="15" font-weight="bold""#, &title)?;
        for (index, (engine, colour)) in engines.iter().zip(COLOURS).enumerate() {
            let left = 22.0 + 120.0 * index as f64;
            dot(f, left, 48.0, colour, engine.name)?;
            text(f, left + 10.0, 52.0, "", engine.name)?;
        }
        for exponent in low as i32..=high as i32 {
            let at = x(exponent.into());
            rule(f, (at, TOP), (at, bottom), if exponent == 0 { "#555555" } else { "#dddddd" })?;
            let label = format!("{}{}×", if exponent < 0 { "1/" } else { "" }, 2f64.powi(exponent.abs()));
            text(f, at, bottom + 16.0, r#"text-anchor="middle""#, &label)?;
        }
        for (index, (name, ratios)) in rows.iter().enumerate() {
            let y = TOP + ROW * (index as f64 + 0.5);
            let weight = if index == cases.len() { "bold" } else { "normal" };
            text(f, LEFT - 12.0, y + 4.0, &format!(r#"text-anchor="end" font-weight="{weight}""#), name)?;
            rule(f, (LEFT, y), (RIGHT, y), "#eeeeee")?;
            // Drawn backwards, so that Windlass lies on top.
            for ((ratio, engine), colour) in ratios.iter().zip(engines).zip(COLOURS).rev() {
                if let Some(ratio) = *ratio {
                    dot(f, x(ratio.log2()), y, colour, &format!("{} {}", engine.name, times(ratio)))?;
                }
            }
        }
        writeln!(f, "</svg>")
    }
}

fn text(f: &mut fmt::Formatter, x: f64, y: f64, attributes: &str, content: &str) -> fmt::Result {
    writeln!(f, r#"<text x="{x}" y="{y}" {attributes}>{content}</text>"#)
}

fn dot(f: &mut fmt::Formatter, x: f64, y: f64, colour: &str, title: &str) -> fmt::Result {
    writeln!(f, r#"<circle cx="{x}" cy="{y}" r="5" fill="{colour}"><title>{title}</title></circle>"#)
}

fn rule(f: &mut fmt::Formatter, (x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) -> fmt::Result {
    writeln!(f, r#"<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}"/>"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_spans_the_extreme_ratios() {
        let svg = Chart(&crate::report::tests::sample()).to_string();
        let dot_at =
            |title: &str, x| svg.lines().any(|line| line.contains(title) && line.contains(&format!(r#"cx="{x}""#)));
        assert!(dot_at("a 8.00×", RIGHT) && dot_at("c 0.50×", LEFT));
    }
}
