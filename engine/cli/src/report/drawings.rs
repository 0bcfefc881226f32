//! The report's pictures, as inline SVG.

use super::escape;
use std::collections::BTreeMap;
use std::time::Duration;
use windlass::tools::{Profile, ShapeNode};

const WIDTH: f64 = 900.0;
const MARGIN: f64 = 70.0;
const MAX_TREES: usize = 30;
const MAX_BRANCHES: usize = 8;
const MAX_ROWS: usize = 24;
const ROW_HEIGHT: usize = 30;

/// Round values from zero up to `most`, about `count` of them.
fn ticks(most: f64, count: f64) -> impl Iterator<Item = f64> {
    let power = 10f64.powf((most / count).log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| step * count >= most);
    (0..=count as u32)
        .map(move |index| f64::from(index) * step.unwrap_or(10.0 * power))
        .filter(move |&tick| tick <= most)
}

/// One chart's vertical scale.
struct Scale {
    most: f64,
    bottom: f64,
    height: f64,
}

impl Scale {
    fn y(&self, value: f64) -> f64 {
        self.bottom - self.height * value / self.most
    }

    fn grid(&self, unit: &str) -> String {
        let line = |tick: f64| {
            let (y, label) = (self.y(tick), tick as f32);
            format!(
                "<path class=grid d='M{MARGIN} {y:.1}H{WIDTH}'/><text x=64 y={y:.1} dy=4 text-anchor=end>{label} {unit}</text>"
            )
        };
        ticks(self.most, self.height / 28.0).map(line).collect()
    }
}

/// The heap's size above, and a bar for each pause below.
pub fn timeline(profile: &Profile) -> String {
    if profile.pauses.is_empty() {
        return "<p>The collector never ran.".into();
    }
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    let x_of = |time: f64| MARGIN + time / milliseconds(profile.duration) * (WIDTH - MARGIN);
    // One column of pixels shows the extremes of the pauses that fall in it.
    let mut columns = BTreeMap::new();
    for pause in &profile.pauses {
        let [start, end] = pause.footprint.map(|bytes| bytes as f64 / f64::from(1 << 20));
        let (before, after, longest) = columns.entry(x_of(milliseconds(pause.time)) as u32).or_insert((0.0, 0.0, 0.0));
        (*before, *after, *longest) = (start.max(*before), end, milliseconds(pause.duration).max(*longest));
    }
    let most = |part: fn(&(f64, f64, f64)) -> f64| columns.values().map(part).fold(1e-3, f64::max);
    let heap = Scale { most: most(|column| column.0.max(column.1)), bottom: 170.0, height: 160.0 };
    let pauses = Scale { most: most(|column| column.2), bottom: 290.0, height: 95.0 };
    let (mut points, mut bars, mut last) = (format!("{MARGIN},{}", heap.bottom), String::new(), heap.bottom);
    for (x, &(before, after, pause)) in &columns {
        last = heap.y(after);
        points += &format!(" {x},{:.1} {x},{last:.1}", heap.y(before));
        let top = pauses.y(pause).min(pauses.bottom - 1.0);
        bars += &format!(
            "<rect x={} y={top:.1} width=2 height={:.1}><title>{pause:.2} ms</title></rect>",
            x - 2,
            pauses.bottom - top
        );
    }
    let label = |tick: f64| format!("<text x={:.1} y=310 text-anchor=middle>{} ms</text>", x_of(tick), tick as f32);
    format!(
        "<svg class=timeline viewBox='0 0 {} 320' role=img>{}{}<polygon points='{points} {WIDTH},{last:.1} {WIDTH},{}'/>{bars}{}</svg>",
        WIDTH + 30.0,
        heap.grid("MiB"),
        pauses.grid("ms"),
        heap.bottom,
        ticks(milliseconds(profile.duration), 8.0).map(label).collect::<String>()
    )
}

#[derive(Default)]
struct Tree {
    svg: String,
    rows: usize,
    right: usize,
}

impl Tree {
    /// Draws a shape in the current row, its first child beside it and the others below that.
    fn draw(&mut self, node: &ShapeNode, x: usize, class: &str) {
        let label: String = node.label.chars().take(24).collect();
        let (y, end) = (self.rows * ROW_HEIGHT + 15, x + 16 + 8 * label.chars().count());
        self.right = self.right.max(end);
        self.svg += &format!(
            "<g class={class}><title>{}</title><rect x={x} y={} width={} height=22 rx=6 /><text x={} y={}>{}</text></g>",
            escape(&node.history),
            y - 11,
            end - x,
            x + 8,
            y + 4,
            escape(&label)
        );
        for (index, child) in node.children.iter().enumerate() {
            self.rows += usize::from(index > 0);
            self.svg += &format!("<path d='M{end} {y}h10V{}h10'/>", self.rows * ROW_HEIGHT + 15);
            if index == MAX_BRANCHES || index > 0 && self.rows >= MAX_ROWS {
                let label = format!("{} more", node.children.len() - index);
                return self.draw(&ShapeNode { label, history: String::new(), children: vec![] }, end + 20, "more");
            }
            self.draw(child, end + 20, "field");
        }
    }
}

fn size(node: &ShapeNode) -> usize {
    1 + node.children.iter().map(size).sum::<usize>()
}

/// The largest trees of shapes.
pub fn shapes(mut roots: Vec<ShapeNode>) -> String {
    if roots.is_empty() {
        return "<p>The program used no objects with fields.".into();
    }
    roots.sort_by_cached_key(|root| std::cmp::Reverse(size(root)));
    let draw = |root: &ShapeNode| {
        let mut tree = Tree::default();
        tree.draw(root, 1, "root");
        format!(
            "<div class=tree><svg width={} height={} role=img>{}</svg></div>",
            tree.right + 2,
            (tree.rows + 1) * ROW_HEIGHT,
            tree.svg
        )
    };
    roots.iter().take(MAX_TREES).map(draw).collect()
}
