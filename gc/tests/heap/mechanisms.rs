//! Each mechanism of the heap, seen at work.

use std::sync::{Arc, Mutex};

use windlass_gc::{Cell, Collection, Config, Heap, Pause, Roots, TOMBSTONE, platform};

use crate::embedder::{Embedder, Kind, cell, get, id, take_dropped, word};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

fn verified() -> Embedder {
    Embedder::new(Config { verify: true, ..Config::default() })
}

/// Makes the next root a young cell.
fn rooted(embedder: &mut Embedder, kind: Kind, words: usize, id: usize) -> Cell {
    let cell = embedder.young(kind, words, id);
    embedder.roots.precise.push(word(cell));
    cell
}

/// Makes the next root a list of cells numbered down to 1, linked by word 2.
fn list(embedder: &mut Embedder, length: usize, words: usize) {
    let root = embedder.roots.precise.len();
    embedder.roots.precise.push(0);
    for id in 1..=length {
        let link = embedder.young(Kind::Node, words, id);
        embedder.set(link, 2, embedder.roots.precise[root]);
        embedder.roots.precise[root] = word(link);
        embedder.poll();
    }
}

fn links(first: Cell) -> impl Iterator<Item = Cell> {
    std::iter::successors(Some(first), |&link| cell(get(link, 2)))
}

fn churn(embedder: &mut Embedder, bytes: usize) {
    for _ in 0..bytes / 512 {
        embedder.young(Kind::Leaf, 64, 0);
        embedder.poll();
    }
}

#[test]
fn a_cell_is_promoted_when_it_survives_twice() {
    let mut embedder = verified();
    let born = rooted(&mut embedder, Kind::Node, 3, 7);
    embedder.collect(Collection::Young);
    assert!(embedder.root(0) != born && !embedder.root(0).is_old());
    embedder.collect(Collection::Young);
    assert!(embedder.root(0).is_old());
    assert_eq!(id(embedder.root(0)), 7);
}

#[test]
fn an_ambiguous_word_pins_a_cell_from_its_start_to_just_past_its_end() {
    for words in [4, Heap::MAX_SMALL_WORDS + 4] {
        for offset in [0, 13, words * 8] {
            let mut embedder = verified();
            let pinned = embedder.young(Kind::Resource, words, 7);
            embedder.roots.ambiguous.push(word(pinned) + offset as u64);
            for kind in [Collection::Young, Collection::Young, Collection::Full, Collection::Shrink] {
                embedder.collect(kind);
                assert_eq!((id(pinned), take_dropped()), (7, vec![]));
            }
            embedder.roots.ambiguous[0] = word(pinned) + words as u64 * 8 + 1;
            embedder.collect(Collection::Full);
            assert_eq!(take_dropped(), [7]);
        }
    }
}

#[test]
fn a_stale_word_revives_no_neighbour_of_a_pinned_cell() {
    let mut embedder = verified();
    let cells = [1, 2, 3].map(|id| embedder.young(Kind::Resource, 4, id));
    embedder.roots.ambiguous.push(word(cells[0]));
    embedder.collect(Collection::Young);
    assert_eq!(take_dropped(), [2, 3]);
    embedder.roots.ambiguous.push(word(cells[2]));
    embedder.collect(Collection::Young);
    embedder.collect(Collection::Full);
    assert_eq!((embedder.heap.live_bytes(), take_dropped()), (32, vec![]));
}

#[test]
fn the_native_stack_is_scanned() {
    struct Stack;
    impl Roots for Stack {
        fn conservative(&mut self, scan: &mut dyn FnMut(*const u64, *const u64)) {
            platform::with_registers_spilled(|low| scan(low as _, platform::stack_bounds().end as _));
        }
        fn precise(&mut self, _full: bool, _visit: &mut dyn FnMut(&mut u64)) {}
        fn sweep_weak(&mut self, _is_live: &dyn Fn(Cell) -> bool, _dead: &[Cell]) {}
    }
    assert!(platform::stack_bounds().contains(&platform::stack_pointer()));
    let mut embedder = Embedder::new(Config { stress: Some(1), ..Config::default() });
    let local = embedder.young(Kind::Resource, 4, 7);
    for _ in 0..20 {
        // SAFETY: the only cell in use is on the stack.
        unsafe { embedder.heap.collect(Collection::Auto, &mut Stack) };
    }
    assert_eq!((id(local), take_dropped()), (7, vec![]));
}

/// Leaves every tenth link of the list in root 0.
fn thin_out(embedder: &mut Embedder) {
    let kept: Vec<Cell> = links(embedder.root(0)).step_by(10).collect();
    for (index, &link) in kept.iter().enumerate() {
        embedder.set(link, 2, kept.get(index + 1).map_or(0, |&next| word(next)));
    }
}

#[test]
fn shrinking_compacts_around_pinned_cells_and_returns_memory() {
    let mut embedder = Embedder::new(Config::default());
    list(&mut embedder, 100_000, 20);
    thin_out(&mut embedder);
    let pinned = links(embedder.root(0)).nth(5000).unwrap();
    embedder.heap.pin(pinned);
    embedder.collect(Collection::Shrink);
    assert_eq!(embedder.heap.live_bytes(), 10_000 * 160);
    assert!(embedder.heap.footprint() < 2 * MIB, "{:?}", embedder.heap.stats());
    assert!(links(embedder.root(0)).map(id).eq((1..=100_000).rev().step_by(10)));
    assert_eq!(links(embedder.root(0)).nth(5000), Some(pinned));
}

#[test]
fn a_fragmented_heap_that_stays_busy_compacts_by_itself() {
    let mut embedder = Embedder::new(Config::default());
    list(&mut embedder, 100_000, 64);
    thin_out(&mut embedder);
    let before = embedder.heap.footprint();
    churn(&mut embedder, 1024 * MIB);
    assert!(embedder.heap.footprint() < before / 3, "{before} {:?}", embedder.heap.stats());
    assert_eq!(links(embedder.root(0)).count(), 10_000);
}

#[test]
fn a_long_list_is_tenured_without_copying_and_marked_without_recursion() {
    let mut embedder = Embedder::new(Config::default());
    list(&mut embedder, 1_000_000, 3);
    let stats = embedder.heap.stats();
    assert!(stats.tenurings > stats.scavenges && stats.copied_bytes < stats.allocated_bytes / 2, "{stats:?}");
    embedder.collect(Collection::Full);
    assert_eq!((links(embedder.root(0)).count(), embedder.heap.live_bytes()), (1_000_000, 24_000_000));
}

#[test]
fn a_big_heap_is_marked_over_many_pauses_while_it_changes() {
    const COUNT: usize = 50_000;
    for concurrent in [false, true] {
        let mut embedder = Embedder::new(Config { concurrent, ..Config::default() });
        let table = rooted(&mut embedder, Kind::Node, 2 + COUNT, 0);
        let mut expected = vec![0; COUNT];
        let mut serial = 0;
        while embedder.heap.stats().concurrent_cycles < 3 {
            for _ in 0..1000 {
                serial += 1;
                let (replaced, a, b) = (serial % COUNT, serial * 7919 % COUNT, serial * 104_729 % COUNT);
                let fresh = embedder.young(Kind::Node, 32, serial);
                embedder.set(table, 2 + replaced, word(fresh));
                expected[replaced] = serial;
                // Swapping hides cells behind the marker's back, unless the barrier tells it.
                let (first, second) = (get(table, 2 + a), get(table, 2 + b));
                embedder.set(table, 2 + a, second);
                embedder.set(table, 2 + b, first);
                expected.swap(a, b);
                embedder.poll();
            }
        }
        assert!((0..COUNT).map(|index| cell(get(table, 2 + index)).map_or(0, id)).eq(expected));
        assert!(embedder.heap.footprint() < 4 * COUNT * 256, "{:?}", embedder.heap.stats());
    }
}

#[test]
fn storing_into_one_slot_again_and_again_takes_no_memory() {
    let mut embedder = verified();
    let owners = [4, 100_000].map(|words| embedder.fixed(Kind::Node, words, 0));
    let young = embedder.young(Kind::Leaf, 2, 7);
    let mut store = |times| {
        (0..times).for_each(|_| owners.iter().for_each(|&owner| embedder.set(owner, 3, word(young))));
        embedder.heap.footprint()
    };
    assert_eq!(store(1), store(10_000));
    embedder.collect(Collection::Young);
    assert_eq!(owners.map(|owner| cell(get(owner, 3)).map(id)), [Some(7); 2]);
}

#[test]
fn a_chain_of_ephemerons_lives_and_dies_with_its_first_key() {
    const LENGTH: usize = 50_000;
    let mut embedder = verified();
    let table = rooted(&mut embedder, Kind::Table, 2 + 2 * LENGTH, 0);
    let mut key = rooted(&mut embedder, Kind::Leaf, 2, 0);
    // Against the order of scanning, in which a pass over the table would get one link further.
    for pair in (1..=LENGTH).rev() {
        let value = embedder.young(Kind::Leaf, 2, pair);
        embedder.set(table, 2 * pair, word(key));
        embedder.set(table, 2 * pair + 1, word(value));
        key = value;
    }
    embedder.collect(Collection::Full);
    assert!((1..=LENGTH).all(|pair| cell(get(table, 2 * pair + 1)).map(id) == Some(pair)));
    embedder.roots.precise.pop();
    embedder.collect(Collection::Full);
    assert!((2..table.words()).all(|index| get(table, index) == TOMBSTONE));
}

#[test]
fn an_ephemeron_dies_young_with_its_key() {
    for is_old in [false, true] {
        let mut embedder = verified();
        let table = if is_old { embedder.fixed(Kind::Table, 8, 0) } else { embedder.young(Kind::Table, 8, 0) };
        embedder.roots.precise.push(word(table));
        let kept = rooted(&mut embedder, Kind::Resource, 3, 1);
        let [link, end, key, value] = [2, 3, 4, 5].map(|id| embedder.young(Kind::Resource, 3, id));
        embedder.set(value, 2, word(key));
        for (index, pair) in [(2, [link, end]), (4, [kept, link]), (6, [key, value])] {
            embedder.set_pair(table, index, pair.map(word));
        }
        embedder.collect(Collection::Young);
        let ids =
            |embedder: &Embedder| [2, 3, 4, 5, 6, 7].map(|index| cell(get(embedder.root(0), index)).map_or(0, id));
        assert_eq!((ids(&embedder), take_dropped()), ([2, 3, 1, 2, 0, 0], vec![4, 5]));
        embedder.roots.precise.pop();
        embedder.collect(Collection::Young);
        assert_eq!((ids(&embedder), take_dropped()), ([0; 6], vec![1, 2, 3]));
    }
}

#[test]
fn an_interrupted_full_collection_stops_early_and_loses_nothing() {
    let mut embedder = Embedder::new(Config::default());
    list(&mut embedder, 100_000, 20);
    embedder.collect(Collection::Full);
    let cycles = embedder.heap.stats().cycles;
    embedder.roots.patience.set(Some(2));
    embedder.collect(Collection::Full);
    assert_eq!(embedder.heap.stats().cycles, cycles);
    embedder.roots.patience.set(None);
    embedder.collect(Collection::Full);
    assert_eq!((links(embedder.root(0)).count(), embedder.heap.live_bytes()), (100_000, 16_000_000));
}

#[test]
fn the_nursery_grows_only_if_that_lets_cells_die() {
    let last_size = |drops_lists: bool| {
        let mut embedder = Embedder::new(Config { concurrent: false, ..Config::default() });
        for _ in 0..32 {
            list(&mut embedder, 2 * MIB / 512, 64);
            if drops_lists {
                embedder.roots.precise.clear();
            }
        }
        embedder.heap.stats().nursery_size
    };
    assert!(last_size(true) >= 8 * MIB && last_size(false) == MIB);
}

#[test]
fn short_lived_large_cells_die_young() {
    let mut embedder = Embedder::new(Config::default());
    for id in 0..2000 {
        let large = embedder.young(Kind::Resource, 100 * KIB / 8, id);
        assert_eq!(get(large, 5000), 0);
        embedder.set(large, 5000, TOMBSTONE);
        embedder.poll();
    }
    let stats = embedder.heap.stats();
    assert!(stats.cycles == 0 && stats.footprint < 8 * MIB && take_dropped().len() > 1900, "{stats:?}");
    assert_eq!(embedder.heap.alloc_large(0, Kind::Leaf as u8, usize::MAX / 16), None);
}

#[test]
fn external_memory_is_pressure() {
    let mut embedder = verified();
    embedder.heap.charge_external(64 * MIB);
    assert!(embedder.heap.wants_collection() && embedder.heap.footprint() >= 64 * MIB);
    embedder.collect(Collection::Full);
    assert_eq!(embedder.heap.live_bytes(), 64 * MIB);
    embedder.heap.release_external(64 * MIB);
    assert!(embedder.heap.footprint() < MIB);
}

#[test]
fn the_footprint_follows_the_limit() {
    for limit in [256 * KIB, MIB, 16 * MIB] {
        let mut embedder = Embedder::new(Config::default());
        embedder.heap.set_limit_hint(limit);
        let count = limit / 2 / 256;
        let table = rooted(&mut embedder, Kind::Node, 2 + count, 0);
        embedder.heap.pin(table);
        let mut peak = 0;
        for serial in 0..12 * count {
            let fresh = embedder.young(Kind::Leaf, 32, serial);
            if serial % 2 == 0 {
                embedder.set(table, 2 + serial / 2 * 7919 % count, word(fresh));
            }
            embedder.poll();
            peak = peak.max(embedder.heap.footprint());
        }
        assert!(peak <= limit * 13 / 10, "{peak} bytes under a limit of {limit}");
    }
}

#[test]
fn a_fresh_heap_holds_nothing() {
    let heap = Embedder::new(Config::default()).heap;
    assert_eq!(heap.footprint(), 0);
}

#[test]
fn an_observer_sees_every_pause() {
    let mut embedder = Embedder::new(Config::default());
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    embedder.heap.set_observer(move |event| log.lock().unwrap().push(event.pause));
    for kind in [Collection::Young, Collection::Full, Collection::Shrink] {
        embedder.collect(kind);
    }
    assert_eq!(*seen.lock().unwrap(), [Pause::Scavenge, Pause::Full, Pause::Shrink]);
    let stats = embedder.heap.stats();
    assert!(stats.pauses == 3 && stats.median_pause <= stats.p99_pause && stats.p99_pause <= stats.longest_pause);
}

#[test]
#[should_panic(expected = "stored without a barrier")]
fn the_verifier_notices_a_missing_barrier() {
    let mut embedder = verified();
    let (old, young) = (embedder.fixed(Kind::Node, 3, 1), embedder.young(Kind::Leaf, 2, 2));
    // SAFETY: the slot is inside the cell, and the verifier stops the collection before the mistake can do harm.
    unsafe { old.as_raw().cast::<u64>().add(2).write(word(young)) };
    embedder.collect(Collection::Young);
}
