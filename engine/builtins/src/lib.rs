//! The standard library of the Windlass JavaScript engine.
