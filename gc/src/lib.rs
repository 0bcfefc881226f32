//! The generational heap of the Windlass JavaScript engine.
