//! Random mutations of a heap and of a plain graph, which must agree.
//!
//! At any time all that the graph can reach is intact in the heap. After a full collection the converse holds too:
//! every other resource has been dropped, and every weak reference to any other cell is cleared.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::Relaxed;

use windlass_gc::{Cell, Collection, Config, Header, Heap, Stats, TOMBSTONE};

use crate::embedder::{Embedder, Kind, cell, get, header, id, take_dropped, word};

const ROOTS: usize = 24;
const AMBIGUOUS_ROOTS: usize = 4;
const NUMBER: u64 = 0xfffe_0000_0000_0007;

#[repr(C)]
struct Immortal(Header, u64);
static IMMORTAL: Immortal = Immortal(Header::immortal(0, Kind::Leaf as u8, 2), 0);

struct Object {
    kind: Kind,
    /// By word, the ids of the cells that it points at.
    edges: Vec<Option<usize>>,
    shape: Option<usize>,
    /// Where it has to stay.
    address: Option<Cell>,
}

struct World {
    embedder: Embedder,
    random: u64,
    objects: Vec<Object>,
    roots: [usize; ROOTS],
    ambiguous: [Option<(usize, Cell)>; AMBIGUOUS_ROOTS],
    dropped: HashSet<usize>,
}

impl World {
    fn new(seed: u64, config: Config) -> World {
        let mut embedder = Embedder::new(config);
        embedder.roots.precise = vec![&raw const IMMORTAL as u64; ROOTS];
        embedder.roots.ambiguous = vec![0; AMBIGUOUS_ROOTS];
        let objects = vec![Object { kind: Kind::Leaf, edges: vec![None; 2], shape: None, address: None }];
        let (ambiguous, dropped) = Default::default();
        World { embedder, random: seed, objects, roots: [0; ROOTS], ambiguous, dropped }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 33) as usize % bound
    }

    /// A cell at the end of a random walk from a root. The walk also reads weak references, as a script may.
    fn pick(&mut self) -> Cell {
        let root = self.below(ROOTS);
        let mut current = self.embedder.root(root);
        for _ in 0..self.below(12) {
            let index = match self.objects[id(current)].kind {
                Kind::Leaf | Kind::Table => break,
                Kind::Reference => 1,
                _ if current.words() == 2 => break,
                _ => self.traced_index(current),
            };
            let expected = self.objects[id(current)].edges[index];
            if let Some(next) = cell(get(current, index)) {
                assert_eq!(Some(id(next)), expected);
                current = next;
            }
        }
        current
    }

    /// Favours the first few words, so that walks through big cells lead somewhere.
    fn traced_index(&mut self, cell: Cell) -> usize {
        let range = if self.below(4) == 0 { cell.words() - 2 } else { (cell.words() - 2).min(6) };
        2 + self.below(range)
    }

    fn create(&mut self) -> Cell {
        use Kind::*;
        let kind = [Node, Node, Node, Node, Leaf, Resource, Resource, Shaped, Shaped, Reference, Table][self.below(11)];
        let words = match self.below(200) {
            0 => Heap::MAX_SMALL_WORDS - 2 + self.below(1500),
            1..5 => 10 + self.below(200),
            _ => 2 + self.below(8),
        };
        let words = if matches!(kind, Reference | Table) { (words & !1).max(4) } else { words };
        let (id, is_fixed) = (self.objects.len(), self.below(16) == 0);
        let cell = if is_fixed { self.embedder.fixed(kind, words, id) } else { self.embedder.young(kind, words, id) };
        self.objects.push(Object { kind, edges: vec![None; words], shape: None, address: is_fixed.then_some(cell) });
        cell
    }

    fn write(&mut self, owner: Cell, index: usize, target: Option<Cell>) {
        self.embedder.set(owner, index, target.map_or(NUMBER, word));
        self.objects[id(owner)].edges[index] = target.map(id);
    }

    fn link(&mut self, owner: Cell, target: Option<Cell>) {
        match self.objects[id(owner)].kind {
            Kind::Leaf => {}
            Kind::Reference if target.is_some() => self.write(owner, 1, target),
            Kind::Reference => {}
            Kind::Table => {
                let (index, key) = (self.traced_index(owner) & !1, self.pick());
                if self.below(4) == 0 {
                    self.write(owner, index, Some(key));
                    self.write(owner, index + 1, target);
                } else {
                    self.embedder.set_pair(owner, index, [word(key), target.map_or(NUMBER, word)]);
                    self.objects[id(owner)].edges[index..index + 2].copy_from_slice(&[Some(id(key)), target.map(id)]);
                }
            }
            _ if owner.words() == 2 => {}
            _ => {
                let index = self.traced_index(owner);
                self.write(owner, index, target);
            }
        }
    }

    fn reshape(&mut self, owner: Cell) {
        // Like a transition table, the table of shapes may hand out one that nothing else refers to.
        let index = self.below(self.embedder.roots.shapes.len() + 2);
        let (index, shape) = match self.embedder.roots.shapes.get(index) {
            Some(&Some(shape)) => (index as u32, shape),
            _ => {
                let (index, shape) = self.embedder.shape(self.objects.len());
                self.objects.push(Object { kind: Kind::Node, edges: vec![None; 4], shape: None, address: Some(shape) });
                let prototype = self.pick();
                self.write(shape, 2, Some(prototype));
                (index, shape)
            }
        };
        self.embedder.set_shape(owner, index);
        self.objects[id(owner)].shape = Some(id(shape));
    }

    fn step(&mut self) {
        let (subject, other) = (self.pick(), self.pick());
        let (kind, words) = (self.objects[id(subject)].kind, subject.words());
        match self.below(100) {
            0..50 => {
                let fresh = self.create();
                self.link(fresh, Some(other));
                self.link(subject, Some(fresh));
                if id(subject) == 0 || self.below(40) == 0 {
                    self.set_root(fresh);
                }
            }
            50..70 => self.link(subject, Some(other)),
            70..74 => self.link(subject, None),
            74 => self.set_root(subject),
            75..78 => {
                let (index, offset) = (self.below(AMBIGUOUS_ROOTS), self.below(words * 8 + 1));
                self.embedder.roots.ambiguous[index] = word(subject) + offset as u64;
                self.ambiguous[index] = Some((id(subject), subject));
            }
            78 => {
                self.embedder.heap.pin(subject);
                self.objects[id(subject)].address = Some(subject);
            }
            79..84 if kind == Kind::Node && words > 3 => {
                let count = 1 + self.below(words - 3);
                let (to, from) = (2 + self.below(words - 1 - count), 2 + self.below(words - 1 - count));
                self.embedder.shift(subject, to, from, count);
                self.objects[id(subject)].edges.copy_within(from..from + count, to);
            }
            _ if kind == Kind::Shaped => self.reshape(subject),
            _ => {}
        }
    }

    fn set_root(&mut self, cell: Cell) {
        let index = self.below(ROOTS);
        (self.embedder.roots.precise[index], self.roots[index]) = (word(cell), id(cell));
    }

    /// Walks the heap and the graph side by side, and returns all that is reachable.
    fn compare(&mut self) -> HashMap<usize, Cell> {
        for id in take_dropped() {
            assert!(self.dropped.insert(id), "{id} was dropped twice");
        }
        let mut work: Vec<_> = (0..ROOTS).map(|index| (self.roots[index], self.embedder.root(index))).collect();
        work.extend(self.ambiguous.iter().flatten());
        work.push((0, cell(&raw const IMMORTAL as u64).unwrap()));
        let (mut reached, mut pairs) = (HashMap::new(), Vec::new());
        while !work.is_empty() {
            while let Some((expected, current)) = work.pop() {
                assert_eq!(id(current), expected);
                if let Some(earlier) = reached.insert(expected, current) {
                    assert_eq!(earlier, current, "{expected} has two copies");
                    continue;
                }
                let object = &self.objects[expected];
                assert_eq!((header(current).kind, current.words()), (object.kind as u8, object.edges.len()));
                assert!(object.address.is_none_or(|address| address == current), "{expected} has moved");
                assert!(!self.dropped.contains(&expected), "{expected} was dropped alive");
                if let Some(shape) = object.shape {
                    let index = header(current).shape.load(Relaxed) as usize;
                    work.push((shape, self.embedder.roots.shapes[index].expect("the shape is alive")));
                }
                for (index, &edge) in object.edges.iter().enumerate().skip(2) {
                    match (object.kind, edge) {
                        (Kind::Table, Some(key)) if index % 2 == 0 => pairs.push((current, index, key)),
                        (Kind::Table | Kind::Reference | Kind::Leaf, _) => {}
                        (_, Some(target)) => work.push((target, cell(get(current, index)).expect("a pointer"))),
                        (_, None) => assert_eq!(cell(get(current, index)), None),
                    }
                }
            }
            for (table, index, key) in pairs.extract_if(.., |(_, _, key)| reached.contains_key(key)) {
                // A key that was unreachable for a while and came back through a weak table may have lost its pair.
                if get(table, index) != TOMBSTONE {
                    work.push((key, cell(get(table, index)).expect("a key")));
                    work.extend(self.objects[id(table)].edges[index + 1].zip(cell(get(table, index + 1))));
                }
            }
        }
        reached
    }

    /// Collects, and checks that no weak reference or pair of what was reachable before has been lost.
    fn collect(&mut self, kind: Collection) -> HashMap<usize, Cell> {
        let before = self.compare();
        let intact = |world: &World, reached: &HashMap<usize, Cell>| -> HashSet<(usize, usize)> {
            let slots = reached.iter().flat_map(|(&id, &owner)| {
                let object = &world.objects[id];
                let weak =
                    object.edges.iter().enumerate().filter(|_| matches!(object.kind, Kind::Reference | Kind::Table));
                weak.filter(move |&(index, edge)| edge.is_some() && cell(get(owner, index)).is_some())
                    .filter(|&(index, _)| object.kind == Kind::Reference || index % 2 == 0)
                    .filter(|(_, edge)| reached.contains_key(&edge.unwrap()))
                    .map(move |(index, _)| (id, index))
            });
            slots.collect()
        };
        let weak_before = intact(self, &before);
        self.embedder.collect(kind);
        let after = self.compare();
        assert_eq!((after.len(), intact(self, &after)), (before.len(), weak_before));
        after
    }

    fn check_that_nothing_else_survives(&mut self, kind: Collection) {
        // An ambiguous word may keep a neighbour too.
        self.ambiguous = Default::default();
        self.embedder.roots.ambiguous.fill(0);
        let reached = self.collect(kind);
        for (id, object) in self.objects.iter().enumerate() {
            if object.kind == Kind::Resource {
                assert_eq!(self.dropped.contains(&id), !reached.contains_key(&id), "resource {id}");
            }
            let Some(&owner) = reached.get(&id) else { continue };
            for (index, edge) in object.edges.iter().enumerate() {
                match (object.kind, edge.is_some_and(|target| !reached.contains_key(&target))) {
                    (Kind::Reference, true) => assert_eq!(get(owner, 1), 0),
                    (Kind::Table, true) if index % 2 == 0 => {
                        assert_eq!([get(owner, index), get(owner, index + 1)], [TOMBSTONE; 2]);
                    }
                    _ => {}
                }
            }
        }
        assert!(self.embedder.roots.shapes.iter().flatten().all(|&shape| reached.contains_key(&id(shape))));
        let words: usize = reached.iter().filter(|&(&id, _)| id != 0).map(|(_, cell)| cell.words()).sum();
        assert_eq!(self.embedder.heap.live_bytes(), words * 8);
    }
}

fn run(seed: u64, steps: usize, config: Config) -> Stats {
    let mut world = World::new(seed, config);
    for _ in 0..steps {
        world.step();
        match world.below(3000) {
            0 => world.check_that_nothing_else_survives(Collection::Full),
            1 => world.check_that_nothing_else_survives(Collection::Shrink),
            2..10 => drop(world.collect(Collection::Young)),
            10 => {
                let patience = world.below(12);
                world.embedder.roots.patience.set(Some(patience));
                world.collect(Collection::Shrink);
                world.embedder.roots.patience.set(None);
            }
            _ if world.embedder.heap.wants_collection() => drop(world.collect(Collection::Auto)),
            _ => {}
        }
    }
    let World { embedder, objects, mut dropped, .. } = world;
    let stats = embedder.heap.stats();
    drop(embedder);
    assert!(take_dropped().into_iter().all(|id| dropped.insert(id)), "a resource was dropped twice");
    assert_eq!(dropped.len(), objects.iter().filter(|object| object.kind == Kind::Resource).count());
    stats
}

/// The seeds to try. `WINDLASS_SEEDS=1000` makes a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("WINDLASS_SEEDS").map_or(2, |count| count.parse().expect("a number of seeds"))
}

fn run_stressed(concurrent: bool) {
    for seed in seeds() {
        println!("seed {seed}");
        let stats = run(seed, 8_000, Config { stress: Some(10 + seed as u32 % 8 * 10), verify: true, concurrent });
        assert!(stats.concurrent_cycles > 0 && stats.tenurings > 0 && stats.compacted_bytes > 0, "{stats:?}");
    }
}

#[test]
fn mutation_between_steps_of_marking() {
    run_stressed(false);
}

#[test]
fn mutation_while_the_helper_marks() {
    run_stressed(true);
}

#[test]
fn the_ordinary_schedule() {
    for seed in seeds() {
        println!("seed {seed}");
        assert!(run(seed, 30_000, Config { verify: true, ..Config::default() }).cycles > 0);
    }
}
