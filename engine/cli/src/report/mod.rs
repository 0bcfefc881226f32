//! `--report`: one self-contained page about a run. It has no script, and all text from the program is escaped.

mod drawings;

use crate::outcome::cut_line;
use std::collections::{BTreeMap, HashSet};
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

fn name(frame: &Frame) -> String {
    match (frame.label(), frame.position().line(), frame.position().column()) {
        ("", 1, 1) => "(top level)".into(),
        ("", ..) => "(anonymous)".into(),
        (label, ..) => escape(label),
    }
}

fn file_name(path: &str) -> String {
    escape(path.rsplit(['/', '\\']).next().unwrap_or_default())
}

fn place(at: &Position) -> String {
    if at.file().is_empty() { String::new() } else { format!("{}:{}", file_name(at.file()), at.line()) }
}

fn kind(mark: &Mark) -> &'static str {
    match mark.kind {
        MarkKind::Polymorphic => "polymorphic",
        MarkKind::Megamorphic => "megamorphic",
        MarkKind::Deoptimized => "deoptimized",
    }
}

fn badges(marks: &[Mark]) -> String {
    let badge = |wanted: &str| match marks.iter().filter(|mark| kind(mark) == wanted).count() {
        0 => String::new(),
        count => format!("<b class={wanted}>{count} {wanted}</b> "),
    };
    ["polymorphic", "megamorphic", "deoptimized"].map(badge).concat()
}

/// A row of source, with the token at each mark picked out and what that has seen below. A mark comes with its offset.
fn row(number: u32, line: &str, marks: &[(usize, &Mark)]) -> String {
    let (mut code, mut notes, mut done) = (String::new(), String::new(), 0);
    for &(start, mark) in marks {
        let rest = &line[start..];
        let word = rest.find(|c: char| !c.is_alphanumeric() && !"_$#".contains(c)).unwrap_or(rest.len());
        let (token, kind) = (&rest[..rest.ceil_char_boundary(word.max(1))], kind(mark));
        if start >= done {
            code += &format!("{}<mark class={kind}>{}</mark>", escape(&line[done..start]), escape(token));
            done = start + token.len();
        }
        let details: String = mark.details.iter().map(|line| format!("<li>{}", escape(line))).collect();
        let which = if marks.len() > 1 { format!("<code>{}</code>", escape(token)) } else { String::new() };
        notes += &format!("<div class=note><b class={kind}>{kind}</b>{which}<ul>{details}</ul></div>");
    }
    format!("<tr><th>{number}<td><code>{code}{}</code>{notes}", escape(&line[done..]))
}

fn listing(insight: &FunctionInsight) -> String {
    let start = insight.frame.position();
    let rows = (start.line()..=insight.last_line).zip(start.lines()).flat_map(|(number, line)| {
        let marks = insight.marks.iter().filter(|mark| mark.position.line() == number);
        if line.len() > MAX_LINE_BYTES {
            let excerpt = |mark: &Mark| {
                let [before, _, after] = cut_line(&mark.position);
                row(number, &[&*before, &after].concat(), &[(before.len(), mark)])
            };
            return marks.map(excerpt).collect();
        }
        let mut marks: Vec<_> =
            marks.map(|mark| (line.floor_char_boundary(mark.position.excerpt().1.start), mark)).collect();
        marks.sort_by_key(|&(offset, _)| offset);
        let is_shown = !marks.is_empty() || number - start.line() < MAX_LINES;
        Vec::from_iter(is_shown.then(|| row(number, &line, &marks)))
    });
    format!("<table class=source>{}</table>", rows.take(4 * MAX_LINES as usize).collect::<String>())
}

fn source_box(id: usize, insight: &FunctionInsight, is_open: bool) -> String {
    format!(
        "<details id=f{id}{}><summary>{} <small>{}</small> {}</summary>{}</details>",
        if is_open { " open" } else { "" },
        name(&insight.frame),
        place(insight.frame.position()),
        badges(&insight.marks),
        listing(insight)
    )
}

pub fn page(rt: &mut Runtime, title: &str, profile: &Profile) -> String {
    let mut insights: BTreeMap<_, _> =
        rt.function_insights().into_iter().map(|it| (it.frame.to_string(), it)).collect();
    let (mut table, mut sources) = (String::new(), vec![]);
    for Heat { frame, own, total } in hottest(profile) {
        let [own, total] = [own, total].map(|count| 100.0 * count as f64 / profile.samples.len() as f64);
        let (mut name, place, mut slow_sites, mut tier) =
            (name(frame), place(frame.position()), String::new(), "native");
        if let Some(insight) = insights.remove(&frame.to_string()) {
            name = format!("<a href=#f{}>{name}</a>", sources.len());
            (slow_sites, tier) = (badges(&insight.marks), if insight.optimized { "optimized" } else { "interpreted" });
            sources.push(source_box(
                sources.len(),
                &insight,
                sources.is_empty() || !insight.marks.is_empty() && sources.len() < 10,
            ));
        } else if !place.is_empty() {
            tier = "collected";
        }
        table += &format!(
            "<tr><td>{name} <small>{place}</small><td><b class={tier}>{tier}</b><td class=number>{own:.1}%\
             <td><div class=bar style=width:{own:.0}%></div><td class=number>{total:.1}%<td>{slow_sites}"
        );
    }
    // These may have been inlined in hot functions, or too brief for a sample.
    let mut others: Vec<_> = insights.values().filter(|insight| !insight.marks.is_empty()).collect();
    others.sort_by_key(|insight| std::cmp::Reverse((insight.optimized, insight.marks.len())));
    for insight in others.into_iter().take(MAX_FUNCTIONS) {
        sources.push(source_box(sources.len(), insight, false));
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
        title = file_name(title),
        style = include_str!("page.css"),
        totals = totals.map(|(value, label)| format!("<div><big>{value}</big>{label}</div>")).concat(),
        samples = profile.samples.len(),
        table = table,
        sources = sources.concat(),
        timeline = drawings::timeline(profile),
        shapes = drawings::shapes(rt.shape_trees()),
    )
}
