//! The optimizing compiler of the Windlass JavaScript engine.
