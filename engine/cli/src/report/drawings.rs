//! The report's pictures, as inline SVG.

use super::escape;
use windlass::tools::{Profile, ShapeNode};

const WIDTH: f64 = 900.0;
const MARGIN: f64 = 70.0;
const MAX_TREES: usize = 30;
const MAX_BRANCHES: usize = 8;
const MAX_ROWS: usize = 24;
const ROW_HEIGHT: usize = 30;

/// The heap's size above, and a bar for each pause below.
pub fn timeline(profile: &Profile) -> String {
    if profile.pauses.is_empty() {
        return "<p>The collector never ran.".into();
    }
    // One column of pixels shows the extremes of the pauses that fall in it.
    let mut columns = std::collections::BTreeMap::new();
    for pause in &profile.pauses {
        let x = MARGIN + pause.time.div_duration_f64(profile.duration) * (WIDTH - MARGIN);
        let (before, after, longest) = columns.entry(x as u32).or_insert((0, 0, pause.duration));
        (*before, *after, *longest) =
            (pause.footprint[0].max(*before), pause.footprint[1], pause.duration.max(*longest));
    }
    let peak = columns.values().map(|&(before, after, _)| before.max(after)).max().unwrap_or(1) as f64;
    let longest = columns.values().map(|column| column.2).max().unwrap_or_default();
    let (mut points, mut bars) = (format!("{MARGIN},150"), String::new());
    for (x, (before, after, pause)) in &columns {
        [before, after]
            .iter()
            .for_each(|&&bytes| points += &format!(" {x},{:.1}", 150.0 - 135.0 * bytes as f64 / peak));
        let height = (70.0 * pause.div_duration_f64(longest)).max(1.0);
        bars += &format!(
            "<rect x={x} y={:.1} width=2 height={height:.1}><title>{pause:.2?}</title></rect>",
            250.0 - height
        );
    }
    let (last, peak) = (columns.keys().last().unwrap_or(&0), peak / f64::from(1 << 20));
    format!(
        "<svg class=timeline viewBox='0 0 {WIDTH} 275' role=img><polygon points='{points} {last},150'/>{bars}\
         <path d='M{MARGIN} 10V150H{WIDTH}M{MARGIN} 175V250H{WIDTH}'/>\
         <g text-anchor=end><text x=64 y=20>{peak:.1} MiB</text><text x=64 y=150>heap</text>\
         <text x=64 y=186>{longest:.1?}</text><text x=64 y=250>pauses</text>\
         <text x={WIDTH} y=268>{:.1?}</text></g><text x={MARGIN} y=268>0</text></svg>",
        profile.duration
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
