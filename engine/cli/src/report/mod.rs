//! `--report`: one self-contained page about a run. It has no script, and all text from the program is escaped.

mod drawings;

use crate::outcome::cut_line;
use std::collections::{BTreeMap, HashMap, HashSet};
use windlass::tools::{FunctionInsight, Mark, MarkKind, Profile};
use windlass::{Frame, Position, Runtime};

const MAX_FUNCTIONS: usize = 25;
const MAX_LINES: u32 = 120;
/// A longer line is taken to be minified, and only the places of its marks are shown.
const MAX_LINE_BYTES: usize = 300;

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The samples in which a function was running, and those in which it was on the stack.
struct Heat<'a> {
    frame: &'a Frame,
    own: usize,
    total: usize,
}

fn hottest(profile: &Profile) -> Vec<Heat<'_>> {
    let mut parents = vec![0; profile.nodes.len()];
    for (index, node) in profile.nodes.iter().enumerate() {
        node.children.iter().for_each(|&child| parents[child] = index);
    }
    let mut counts = vec![0; profile.nodes.len()];
    profile.samples.iter().for_each(|&(_, node)| counts[node] += 1);
    let mut functions = BTreeMap::new();
    for (leaf, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        let stack = std::iter::successors(Some(leaf), |&node| Some(parents[node]));
        let mut counted = HashSet::new();
        for (depth, frame) in stack.map_while(|node| profile.nodes[node].frame.as_ref()).enumerate() {
            let heat = functions.entry(frame.to_string()).or_insert(Heat { frame, own: 0, total: 0 });
            heat.own += if depth == 0 { count } else { 0 };
            heat.total += if counted.insert(frame.to_string()) { count } else { 0 };
        }
    }
    let mut functions: Vec<_> = functions.into_values().collect();
    functions.sort_by_key(|heat| std::cmp::Reverse((heat.own, heat.total)));
    functions.truncate(MAX_FUNCTIONS);
    functions
}

/// A function that has no name goes by what it is assigned to, as in `Plan.prototype.run = function`.
fn name(frame: &Frame) -> String {
    let [before, ..] = cut_line(frame.position());
    let assigned = before.trim_end().strip_suffix('=').map(str::trim_end).unwrap_or_default();
    let target = assigned.rsplit(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)).next().unwrap_or_default();
    escape([frame.function(), target].into_iter().find(|name| !name.is_empty()).unwrap_or("(anonymous)"))
}

fn place(at: &Position) -> String {
    escape(&format!("{}:{}", at.file().rsplit(['/', '\\']).next().unwrap_or_default(), at.line()))
}

fn kind(mark: &Mark) -> &'static str {
    match mark.kind {
        MarkKind::Polymorphic => "polymorphic",
        MarkKind::Megamorphic => "megamorphic",
        MarkKind::Deoptimized => "deoptimized",
    }
}

fn row(number: u32, code: &str) -> String {
    format!("<tr><th>{number}<td><code>{code}</code>")
}

/// A line of source with its mark's token picked out, and what the mark has seen.
fn marked_row(mark: &Mark) -> String {
    let [before, _, after] = cut_line(&mark.position);
    let word = after.find(|c: char| !c.is_alphanumeric() && !"_$#".contains(c)).unwrap_or(after.len());
    let (token, after) = after.split_at(after.ceil_char_boundary(word.max(1)));
    let code = format!("{}<mark class={}>{}</mark>{}", escape(&before), kind(mark), escape(token), escape(after));
    let details: String = mark.details.iter().map(|line| format!("<li>{}", escape(line))).collect();
    format!(
        "{}<div class=note><b class={1}>{1}</b><ul>{details}</ul></div>",
        row(mark.position.line(), &code),
        kind(mark)
    )
}

fn listing(insight: &FunctionInsight) -> String {
    let start = insight.frame.position();
    let rows = (start.line()..=insight.last_line).zip(start.lines()).flat_map(|(number, line)| {
        let mut rows: Vec<_> =
            insight.marks.iter().filter(|mark| mark.position.line() == number).map(marked_row).collect();
        let plain = rows.is_empty() && number - start.line() < MAX_LINES;
        let line = Some(line).filter(|line| plain && line.len() <= MAX_LINE_BYTES);
        rows.extend(line.map(|line| row(number, &escape(&line.replace('\t', "    ")))));
        rows
    });
    format!("<table class=source>{}</table>", rows.take(4 * MAX_LINES as usize).collect::<String>())
}

pub fn page(rt: &mut Runtime, profile: &Profile) -> String {
    let insights: HashMap<_, _> = rt.function_insights().into_iter().map(|it| (it.frame.to_string(), it)).collect();
    let (mut table, mut sources) = (String::new(), String::new());
    for (index, Heat { frame, own, total }) in hottest(profile).into_iter().enumerate() {
        let [own, total] = [own, total].map(|count| 100.0 * count as f64 / profile.samples.len() as f64);
        let insight = insights.get(&frame.to_string());
        let tier = if insight.is_some_and(|insight| insight.optimized) { "optimized" } else { "interpreted" };
        let marks = insight.map_or(&[][..], |insight| &insight.marks);
        let badge = |wanted: &&str| {
            Some(marks.iter().filter(|mark| kind(mark) == *wanted).count())
                .filter(|&count| count > 0)
                .map(|count| format!("<b class={wanted}>{count} {wanted}</b> "))
        };
        let badges: String = ["polymorphic", "megamorphic", "deoptimized"].iter().filter_map(badge).collect();
        let (name, place) = (name(frame), place(frame.position()));
        table += &format!(
            "<tr><td><a href=#f{index}>{name}</a> <small>{place}</small><td><b class={tier}>{tier}</b>\
             <td class=number>{own:.1}%<td><div class=bar style=width:{own:.0}%></div><td class=number>{total:.1}%<td>{badges}"
        );
        let open = if index < 5 && !marks.is_empty() || index == 0 { " open" } else { "" };
        let listing = insight.map(listing).unwrap_or_default();
        sources += &format!(
            "<details id=f{index}{open}><summary>{name} <small>{place}</small> {badges}</summary>{listing}</details>"
        );
    }
    let (tiers, heap) = (rt.tier_stats(), rt.heap_stats());
    let totals = [
        (format!("{:.1?}", profile.duration), "run time"),
        (tiers.optimized_functions.to_string(), "compilations"),
        (tiers.deoptimizations.to_string(), "deoptimizations"),
        (format!("{:.1} MiB", heap.allocated_bytes as f64 / f64::from(1 << 20)), "allocated"),
        (format!("{:.1?}", heap.total_pause), "collecting"),
        (format!("{:.1?}", heap.longest_pause), "longest pause"),
    ];
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        totals = totals.map(|(value, label)| format!("<div><big>{value}</big>{label}</div>")).concat(),
        samples = profile.samples.len(),
        table = table,
        sources = sources,
        timeline = drawings::timeline(profile),
        shapes = drawings::shapes(rt.shape_trees()),
    )
}
