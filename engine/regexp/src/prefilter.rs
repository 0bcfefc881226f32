//! Works out where a match can start, so that a search tries few positions.
//!
//! Everything here may err towards "anywhere". The walks are bounded in depth and work, and give that answer beyond.

use memchr::memmem::Finder;

use crate::Flags;
use crate::program::{Assertion, Start, UNBOUNDED};
use crate::summary::Filter;
use crate::tree::{Kind, Node};

/// How many code units from the start of a match are described.
const WINDOW: usize = 16;
const MAX_PROBES: usize = 3;
const MAX_DEPTH: u32 = 12;
const MAX_STEPS: u32 = 4096;
/// A probe that passes more of typical text than this, by the measure of [`frequency`], is not worth making.
const USEFUL_FREQUENCY: u32 = 800;

/// Gives the description of the start, and the probes that it lacks as offsets and filters.
pub(crate) fn analyse(root: &Node, flags: Flags) -> (Start, Vec<(u32, Filter)>) {
    let summary = root.summary();
    let mut start = Start {
        anchored: is_anchored(root, Assertion::Start, MAX_DEPTH),
        min_length: summary.min,
        max_distance: if is_anchored(root, Assertion::End, MAX_DEPTH) { summary.max } else { UNBOUNDED },
        probes: Vec::new(),
        prefix: None,
        required: None,
    };
    if start.anchored || flags.has(Flags::STICKY) {
        return (start, Vec::new());
    }

    let mut window = Window { filters: [Filter::NONE; WINDOW], steps: MAX_STEPS };
    window.walk(root, 1, MAX_DEPTH);
    window.filters[0] = window.filters[0] & summary.first(Filter::ANY);
    let filters = &window.filters[..WINDOW.min(summary.min as usize)];

    let prefix: Vec<u8> = filters.iter().map_while(|&filter| sole_byte(filter)).collect();
    start.prefix = (prefix.len() > 2).then(|| Box::new(Finder::new(&prefix).into_owned()));
    let mut probes: Vec<_> = (0..).zip(filters).map(|(offset, &filter)| (frequency(filter), offset, filter)).collect();
    probes.retain(|probe| probe.0 <= USEFUL_FREQUENCY);
    probes.sort_by_key(|probe| probe.0);
    probes.truncate(MAX_PROBES);
    let rarest = probes.first().map_or(u32::MAX, |probe| probe.0);
    start.required = required_unit(root, MAX_DEPTH).filter(|&unit| frequency(Filter::of_char(unit.into())) < rarest);
    (start, probes.into_iter().map(|(_, offset, filter)| (offset, filter)).collect())
}

/// Whether every match starts with `^` or ends with `$`, whichever `anchor` is.
fn is_anchored(node: &Node, anchor: Assertion, depth: u32) -> bool {
    let within = |node| depth > 0 && is_anchored(node, anchor, depth - 1);
    match node.kind() {
        None => matches!(node, &Node::Assertion(assertion) if assertion == anchor),
        Some(Kind::Sequence(nodes)) => {
            if anchor == Assertion::Start { nodes.first() } else { nodes.last() }.is_some_and(within)
        }
        Some(Kind::Alternatives(nodes)) => nodes.iter().all(within),
        Some(Kind::Capture { body, .. }) => within(body),
        Some(Kind::Repeat(_) | Kind::Look(_)) => false,
    }
}

/// The rarest code unit that every match contains.
fn required_unit(node: &Node, depth: u32) -> Option<u16> {
    let within = |node| required_unit(node, depth.checked_sub(1)?);
    match (node, node.kind()) {
        (&Node::Char(c), _) => c.try_into().ok(),
        (_, Some(Kind::Sequence(nodes))) => {
            nodes.iter().filter_map(within).min_by_key(|&unit| unit_frequency(unit.into()))
        }
        (_, Some(Kind::Capture { body, .. })) => within(body),
        (_, Some(Kind::Repeat(repeat))) if repeat.min > 0 => within(&repeat.body),
        _ => None,
    }
}

fn sole_byte(filter: Filter) -> Option<u8> {
    let mut members = filter.members();
    members.next().filter(|_| members.next().is_none())?.try_into().ok()
}

/// Roughly how many in a thousand units of prose, markup and code pass `filter`.
fn frequency(filter: Filter) -> u32 {
    filter.members().map(unit_frequency).sum()
}

fn unit_frequency(unit: usize) -> u32 {
    match u8::try_from(unit) {
        Ok(b' ') => 130,
        Ok(b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r') => 45,
        Ok(b'j' | b'k' | b'q' | b'x' | b'z') => 4,
        Ok(b'a'..=b'z' | b'\n' | b'.' | b',') => 16,
        Ok(b'0'..=b'9') => 6,
        Ok(b'!'..=b'~' | b'\t') => 3,
        Ok(_) => 0,
        Err(_) => 10,
    }
}

/// What may stand at each of the first offsets of a match.
struct Window {
    filters: [Filter; WINDOW],
    steps: u32,
}

/// A set of offsets within the window, as bits.
type Offsets = u16;

impl Window {
    /// Adds what `node` matches when it starts at any of `offsets`, and gives the offsets at which it may end.
    fn walk(&mut self, node: &Node, offsets: Offsets, depth: u32) -> Offsets {
        if offsets == 0 {
            return 0;
        }
        if depth == 0 || self.steps == 0 {
            return self.give_up(offsets);
        }
        self.steps -= 1;
        match (node, node.kind()) {
            (Node::Char(_) | Node::Set(_), _) => {
                let summary = node.summary();
                let after_one = self.add(offsets, summary.consumes);
                let after_two = if summary.max == 2 { self.add(after_one, Filter::WIDE) } else { 0 };
                if summary.min == 1 { after_one | after_two } else { after_two }
            }
            (Node::BackReference { .. }, _) => self.give_up(offsets),
            (_, None | Some(Kind::Look(_))) => offsets,
            (_, Some(Kind::Capture { body, .. })) => self.walk(body, offsets, depth - 1),
            (_, Some(Kind::Sequence(nodes))) => nodes.iter().fold(offsets, |at, node| self.walk(node, at, depth - 1)),
            (_, Some(Kind::Alternatives(nodes))) => {
                nodes.iter().fold(0, |ends, node| ends | self.walk(node, offsets, depth - 1))
            }
            (_, Some(Kind::Repeat(repeat))) => {
                let (mut at, mut ends) = (offsets, 0);
                // More iterations than the window has units reach no new offset.
                for count in 0..repeat.max.min(WINDOW as u32) {
                    ends |= if count >= repeat.min { at } else { 0 };
                    at = self.walk(&repeat.body, at, depth - 1);
                }
                ends | at
            }
        }
    }

    fn add(&mut self, offsets: Offsets, filter: Filter) -> Offsets {
        for offset in (0..WINDOW).filter(|offset| offsets >> offset & 1 != 0) {
            self.filters[offset] = self.filters[offset] | filter;
        }
        offsets << 1
    }

    /// Allows anything from the first of `offsets` on.
    fn give_up(&mut self, offsets: Offsets) -> Offsets {
        self.filters[offsets.trailing_zeros() as usize..].fill(Filter::ANY);
        0
    }
}
