//! A generational, mostly moving heap with concurrent marking. It knows cells, tracing and roots, and nothing of
//! JavaScript.
//!
//! What the embedder must uphold, and everything here relies on:
//!
//! - Every traced word of a cell is initialized before the next collection, and is either not a pointer or points at
//!   the header of a cell of this heap or an immortal one.
//! - Every write of a traced word of an old cell goes through [`Heap::store`] or is followed by a barrier.
//! - No cell changes its size or kind, and one that can move has at least two words.
//! - A cell that has a destructor is fit for it from the start, and is registered with [`Heap::register_drop`].
//! - A [`Cell`] is only given to the heap that it belongs to, and is not used once that is dropped.
//! - Nothing is collected or moved outside [`Heap::collect`].

mod barrier;
mod block;
mod cell;
mod collect;
mod compact;
mod conservative;
mod cycle;
mod ephemerons;
mod heap;
mod helper;
mod large;
mod lifetimes;
mod mark;
mod nursery;
mod nursery_policy;
mod old_space;
pub mod platform;
mod policy;
mod pool;
mod scavenge;
mod stats;
mod verify;
mod window;

pub use cell::{Cell, Header, LARGE, Layout, NOT_POINTER, OLD, SHADED, TOMBSTONE, Weak, young_header};
pub use collect::{Collection, Roots};
pub use heap::{Config, Heap};
pub use stats::{Event, Pause, Stats};
pub use window::WINDOW_WORDS;
