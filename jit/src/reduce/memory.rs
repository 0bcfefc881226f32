//! What is known about the heap at one point of one path.

use crate::ir::{Field, Graph, NodeId, Op, Regions, Shapes};

/// The most facts of one sort that a path carries, so that copying and merging them take constant time.
const CAPACITY: usize = 48;

/// A load: its operation, its object, and its index if it has one.
#[derive(Clone, Copy, PartialEq)]
pub struct Place(pub Op, pub NodeId, pub Option<NodeId>);

#[derive(Clone, Default)]
pub struct Memory {
    /// Each with the regions that it depends on.
    loads: Vec<(Place, Regions, NodeId)>,
    shapes: Vec<(NodeId, Shapes)>,
    /// Allocations, each with the regions in which it may no longer hold what it started with.
    fresh: Vec<(NodeId, Regions)>,
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() == CAPACITY {
        list.remove(0);
    }
    list.push(item);
}

/// Whether two different nodes may be the same cell.
fn may_alias(graph: &Graph, first: NodeId, second: NodeId) -> bool {
    match (graph[first].op, graph[second].op) {
        _ if first == second => true,
        (Op::Allocate(_) | Op::Constant(_), Op::Allocate(_) | Op::Constant(_)) => false,
        (Op::Allocate(_), Op::Parameter(_)) | (Op::Parameter(_), Op::Allocate(_)) => false,
        _ => true,
    }
}

impl Memory {
    pub fn get(&self, graph: &Graph, place: Place) -> Option<NodeId> {
        let known = self.loads.iter().rev().find(|load| load.0.1 == place.1 && load.0 == place);
        known.map(|load| load.2).or_else(|| match (place.0, graph[place.1].op) {
            (Op::Load(field), Op::Allocate(_)) => self.initial(graph, place.1, field),
            _ => None,
        })
    }

    /// What an allocation put in a field, if that is still there.
    fn initial(&self, graph: &Graph, cell: NodeId, field: Field) -> Option<NodeId> {
        let untouched = |&(fresh, changed): &(NodeId, Regions)| fresh == cell && !changed.intersects(field.region);
        let holds = field.region.is_empty() || self.fresh.iter().any(untouched);
        graph[cell].inputs.get(field.input()?).copied().filter(|_| holds)
    }

    pub fn set(&mut self, place: Place, value: NodeId) {
        push_bounded(&mut self.loads, (place, place.0.reads(), value));
    }

    pub fn allocate(&mut self, cell: NodeId) {
        push_bounded(&mut self.fresh, (cell, Regions::empty()));
    }

    pub fn shapes(&self, object: NodeId) -> Option<Shapes> {
        self.shapes.iter().find(|known| known.0 == object).map(|known| known.1)
    }

    pub fn set_shapes(&mut self, object: NodeId, shapes: Shapes) {
        self.shapes.retain(|known| known.0 != object);
        push_bounded(&mut self.shapes, (object, shapes));
    }

    /// Follows a write to these regions of any cell.
    pub fn forget(&mut self, written: Regions) {
        if written.is_empty() {
            return;
        }
        self.loads.retain(|load| !load.1.intersects(written));
        if written.intersects(Regions::SHAPE | Regions::SCRIPT) {
            self.shapes.retain(|known| known.1.stable);
        }
        // A script can give a field its first value, which is no write to a constant one.
        let changed = if written.contains(Regions::SCRIPT) { Regions::all() } else { written };
        self.fresh.iter_mut().for_each(|fresh| fresh.1 |= changed);
    }

    /// Follows a write to one cell: at one offset, if that is given.
    pub fn forget_in(&mut self, graph: &Graph, cell: NodeId, written: Regions, offset: Option<u32>) {
        self.loads.retain(|&(Place(op, other, _), read, _)| {
            let elsewhere = matches!((op, offset), (Op::Load(field), Some(offset)) if field.offset != offset);
            !read.intersects(written) || elsewhere || !may_alias(graph, cell, other)
        });
        if written.contains(Regions::SHAPE) {
            self.shapes.retain(|&(other, shapes)| shapes.stable || !may_alias(graph, cell, other));
        }
        self.fresh.iter_mut().filter(|fresh| may_alias(graph, cell, fresh.0)).for_each(|fresh| fresh.1 |= written);
    }

    /// Keeps what also holds on another path.
    pub fn merge(&mut self, other: &Memory) {
        self.loads.retain(|load| other.loads.iter().any(|theirs| theirs.2 == load.2 && theirs.0 == load.0));
        self.shapes.retain_mut(|(object, shapes)| {
            other.shapes(*object).and_then(|theirs| shapes.union(theirs)).map(|both| *shapes = both).is_some()
        });
        self.fresh.retain_mut(|(cell, changed)| {
            other.fresh.iter().find(|theirs| theirs.0 == *cell).map(|theirs| *changed |= theirs.1).is_some()
        });
    }
}
